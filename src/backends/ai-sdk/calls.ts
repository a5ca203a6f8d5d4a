// The chunks that are about a tool call.
import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import { violation } from '../../core/timeline/events.ts'
import { needText, toText } from '../../util/fields.ts'
import { growInput, type InputText, parsePartial } from '../runs/toolInput.ts'

/** One run's calls, by `toolCallId`. */
export interface Calls {
  /** The inputs that are still arriving. */
  readonly inputs: Map<string, InputText & { readonly plain: boolean }>
  readonly stages: Map<string, 'open' | 'answered'>
  readonly awaitingApproval: Set<string>
}

export function createCalls(answered: readonly string[] = []): Calls {
  return {
    inputs: new Map(),
    stages: new Map(answered.map((id) => [id, 'answered'])),
    awaitingApproval: new Set(),
  }
}

export function readCallChunk(chunk: RecordObject, emit: Emit, calls: Calls, at?: number): void {
  const { inputs, stages, awaitingApproval } = calls
  const { type, input } = chunk
  const toolCallId = needText(chunk, 'toolCallId')
  const streamed = inputs.get(toolCallId)
  switch (type) {
    case 'tool-input-start':
      emit({ type: 'tool-call', toolCallId, name: needText(chunk, 'toolName'), input: undefined, at })
      stages.set(toolCallId, 'open')
      inputs.set(toolCallId, { text: '', parsedLength: 0, plain: chunk.inputEncoding === 'text' })
      return emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
    case 'tool-input-delta': {
      if (!streamed) return emit(violation(`The input of ${toolCallId} has no start.`))
      const isDue = growInput(streamed, needText(chunk, 'inputTextDelta'))
      if (!isDue) return
      const change = { input: streamed.plain ? streamed.text : parsePartial(streamed.text) }
      return emit({ type: 'tool-update', toolCallId, change })
    }
    case 'tool-input-available':
    case 'tool-input-error':
      if (streamed) {
        inputs.delete(toolCallId)
        emit({ type: 'tool-update', toolCallId, change: { input, inputStreaming: undefined } })
      } else {
        emit({ type: 'tool-call', toolCallId, name: needText(chunk, 'toolName'), input, at })
        stages.set(toolCallId, 'open')
      }
      if (type === 'tool-input-error') answer(toolCallId, chunk, emit, calls, at)
      return
    case 'tool-approval-request':
      // With no call there are no buttons, so a pause would never end.
      if (stages.get(toolCallId) !== 'open')
        return emit(violation(`The approval of ${toolCallId} has no call.`))
      emit({ type: 'approval-request', toolCallId, approvalId: needText(chunk, 'approvalId') })
      awaitingApproval.add(toolCallId)
      return
    case 'tool-output-denied':
      awaitingApproval.delete(toolCallId)
      return emit({ type: 'approval-answer', toolCallId, approved: false })
    case 'tool-output-available':
    case 'tool-output-error':
      if (!chunk.preliminary) return answer(toolCallId, chunk, emit, calls, at)
      return emit({ type: 'tool-update', toolCallId, change: { output: toText(chunk.output) } })
    default:
      return emit({ type: 'unknown', kind: String(type) })
  }
}

function answer(toolCallId: string, chunk: RecordObject, emit: Emit, calls: Calls, at?: number): void {
  const isError = chunk.type !== 'tool-output-available'
  const output = toText(isError ? chunk.errorText : chunk.output)
  // A second result replaces the first. The SDK itself reports a bad input twice.
  if (calls.stages.get(toolCallId) === 'answered')
    return emit({
      type: 'tool-update',
      toolCallId,
      change: { output, status: isError ? 'failed' : 'succeeded' },
    })
  const wasStreaming = calls.inputs.delete(toolCallId)
  if (wasStreaming) emit({ type: 'tool-update', toolCallId, change: { inputStreaming: undefined } })
  calls.stages.set(toolCallId, 'answered')
  calls.awaitingApproval.delete(toolCallId)
  emit({ type: 'tool-result', toolCallId, output, isError, at })
}
