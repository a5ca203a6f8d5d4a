import { asCount, asText } from '../../util/fields.ts'
import { growInput, type InputText, parsePartial } from '../runs/toolInput.ts'
import { filePart, isErrorReport, readArguments, readContent } from './content.ts'
import type { AgUiEvent } from './shapes.ts'
import type { Reader, Run } from './state.ts'
import { parentOf } from './subagents.ts'

/** Reads a TOOL_CALL_START, or the first arguments of a call whose start was missed. Gives the call's input so far. */
export function startCall(reader: Reader, event: AgUiEvent, run: Run): InputText {
  const { emit, state } = reader
  const { toolCallId } = event
  const open = run.inputs.get(toolCallId)
  if (open) return open
  const owner = run.open.call.get(toolCallId)
  const name = asText(event.toolCallName) ?? state.unanswered.get(toolCallId) ?? ''
  // Text, tool, text are three items, even under one message id.
  for (const [part, agent] of run.open.message) if (agent === owner) emit({ type: 'text-end', part })
  const again = state.unanswered.get(toolCallId) === name
  // A run that resumes may announce a denied call again, which the reducer would take for a new one.
  if (!again || !state.interrupted.has(toolCallId)) {
    const parent = parentOf(reader, owner)
    emit({ type: 'tool-call', toolCallId, name, input: undefined, at: asCount(event.timestamp), parent })
  }
  emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
  state.unanswered.set(toolCallId, name)
  state.answeredEarly.delete(toolCallId)
  const input = { text: '', parsedLength: 0, again }
  run.inputs.set(toolCallId, input)
  return input
}

export function addArguments(reader: Reader, event: AgUiEvent, run: Run): void {
  const input = startCall(reader, event, run)
  if (!event.delta) return
  const isDue = growInput(input, event.delta as string)
  if (!isDue) return
  reader.emit({
    type: 'tool-update',
    toolCallId: event.toolCallId,
    change: { input: parsePartial(input.text) },
  })
}

export function endArguments({ emit }: Reader, { toolCallId }: AgUiEvent, { inputs }: Run): void {
  const open = inputs.get(toolCallId)
  if (!open) return
  inputs.delete(toolCallId)
  // A call that is announced again need not repeat its arguments.
  const input = open.again && !open.text ? {} : { input: readArguments(open.text) }
  emit({ type: 'tool-update', toolCallId, change: { ...input, inputStreaming: undefined } })
}

export function addResult(reader: Reader, event: AgUiEvent): void {
  const { emit, state } = reader
  const { toolCallId, messageId } = event
  const at = asCount(event.timestamp)
  const { text: output, files = [] } = readContent(event.content)
  state.unanswered.delete(toolCallId)
  const hasResult = state.answeredEarly.delete(toolCallId)
  if (hasResult) emit({ type: 'tool-update', toolCallId, change: { output } })
  else {
    const parent = parentOf(reader, event.subagentRunId)
    emit({ type: 'tool-result', toolCallId, output, isError: isErrorReport(output), at, parent })
  }
  for (const [index, file] of files.entries()) {
    const part = filePart(messageId, index)
    emit({ type: 'notice', part, notice: { type: 'file', ...file }, at, parent: toolCallId })
  }
}
