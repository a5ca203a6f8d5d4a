import type { Emit } from '../../core/timeline/dialect.ts'
import { asCount, asText } from '../../util/fields.ts'
import { growInput, type InputText, parsePartial } from '../runs/toolInput.ts'
import { filePart, readArguments, readContent } from './content.ts'
import type { AgUiEvent } from './shapes.ts'
import type { AgUiDialectState, Run } from './state.ts'
import { parentOf } from './subagents.ts'

/** A TOOL_CALL_START, or whatever stands for it when that was missed. */
export function startCall(event: AgUiEvent, emit: Emit, state: AgUiDialectState, run: Run): InputText {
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
    const parent = parentOf(owner, emit, state)
    emit({ type: 'tool-call', toolCallId, name, input: undefined, at: asCount(event.timestamp), parent })
  }
  emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
  state.unanswered.set(toolCallId, name)
  state.foretold.delete(toolCallId)
  const input = { text: '', parsedLength: 0, again }
  run.inputs.set(toolCallId, input)
  return input
}

export function addArguments(event: AgUiEvent, emit: Emit, state: AgUiDialectState, run: Run): void {
  const input = startCall(event, emit, state, run)
  if (event.delta && growInput(input, event.delta as string))
    emit({ type: 'tool-update', toolCallId: event.toolCallId, change: { input: parsePartial(input.text) } })
}

export function endArguments({ toolCallId }: AgUiEvent, emit: Emit, { inputs }: Run): void {
  const open = inputs.get(toolCallId)
  if (!open) return
  inputs.delete(toolCallId)
  // A call that is announced again need not repeat its arguments.
  const input = open.again && !open.text ? {} : { input: readArguments(open.text) }
  emit({ type: 'tool-update', toolCallId, change: { ...input, inputStreaming: undefined } })
}

export function addResult(event: AgUiEvent, emit: Emit, state: AgUiDialectState): void {
  const { toolCallId, messageId } = event
  const at = asCount(event.timestamp)
  const { text: output, files = [] } = readContent(event.content)
  state.unanswered.delete(toolCallId)
  if (state.foretold.delete(toolCallId)) emit({ type: 'tool-update', toolCallId, change: { output } })
  else
    emit({ type: 'tool-result', toolCallId, output, at, parent: parentOf(event.subagentRunId, emit, state) })
  files.forEach((file, index) => {
    const part = filePart(messageId, index)
    emit({ type: 'notice', part, notice: { type: 'file', ...file }, at, parent: toolCallId })
  })
}
