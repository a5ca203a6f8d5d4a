// The chunks that are about a tool call.
import type { RecordObject } from '../../core/log/record.ts'
import type { Emit, TimelineSoFar } from '../../core/timeline/dialect.ts'
import { violation } from '../../core/timeline/events.ts'
import { lastTurnCalls, type ToolStatus } from '../../core/timeline/timeline.ts'
import { asText, needOneOf, needText, toText } from '../../util/fields.ts'
import { unlessTooDeep } from '../../util/limits.ts'
import { growInput, type InputText, parsePartial } from '../runs/toolInput.ts'
import { isErrorOutput } from './content.ts'

/** One run's calls, by `toolCallId`. */
export interface Calls {
  /** The inputs that are still arriving. */
  readonly inputs: Map<string, StreamedInput>
  readonly stages: Map<string, 'open' | 'answered'>
  readonly awaitingApproval: Set<string>
}

interface StreamedInput extends InputText {
  readonly plain: boolean
}

export function createCalls(answered: readonly string[] = []): Calls {
  return {
    inputs: new Map(),
    stages: new Map(answered.map((id) => [id, 'answered'])),
    awaitingApproval: new Set(),
  }
}

export function readCallChunk(
  chunk: RecordObject,
  emit: Emit,
  calls: Calls,
  soFar: TimelineSoFar,
  at?: number,
): void {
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
      return emit({ type: 'tool-update', toolCallId, change: { input: valueOf(streamed) } })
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
      if (!isOpenCall(toolCallId, calls, soFar))
        return emit(violation(`The approval of ${toolCallId} has no call.`))
      emit({
        type: 'approval-request',
        toolCallId,
        approvalId: needText(chunk, 'approvalId'),
        reason: asText(chunk.reason),
      })
      endInput(toolCallId, emit, calls)
      awaitingApproval.add(toolCallId)
      return
    case 'tool-output-denied':
      endInput(toolCallId, emit, calls)
      awaitingApproval.delete(toolCallId)
      return emit({ type: 'approval-answer', toolCallId, approved: false })
    case 'tool-output-available':
    case 'tool-output-error':
      endInput(toolCallId, emit, calls)
      if (!chunk.preliminary) return answer(toolCallId, chunk, emit, calls, at)
      return emit({ type: 'tool-update', toolCallId, change: { output: toText(chunk.output) } })
    default:
      return emit({ type: 'unknown', kind: String(type) })
  }
}

/** The route has answered an approval itself. The chunk names only the approval, which an earlier run may have asked for. */
export function readApprovalResponse(
  chunk: RecordObject,
  emit: Emit,
  calls: Calls,
  soFar: TimelineSoFar,
  at?: number,
): void {
  const approvalId = needText(chunk, 'approvalId')
  const approved = needOneOf(chunk, 'approved', [true, false])
  const call = lastTurnCalls(soFar).findLast(({ approval }) => approval?.id === approvalId)
  if (!call) return emit(violation(`The approval ${approvalId} has no request.`))
  const { toolCallId } = call
  calls.awaitingApproval.delete(toolCallId)
  emit({ type: 'approval-answer', toolCallId, approved, reason: asText(chunk.reason), at })
}

/** A framework that asks about one call at a time asks about the second in a later run. */
function isOpenCall(toolCallId: string, { stages }: Calls, soFar: TimelineSoFar): boolean {
  if (stages.has(toolCallId)) return stages.get(toolCallId) === 'open'
  return statusOf(toolCallId, soFar) === 'running'
}

/** Whether a call has its result, or has been denied. */
export function isSettled(toolCallId: unknown, soFar: TimelineSoFar): boolean {
  const status = statusOf(toolCallId, soFar)
  return status === 'succeeded' || status === 'failed' || status === 'denied'
}

function statusOf(toolCallId: unknown, soFar: TimelineSoFar): ToolStatus | undefined {
  return lastTurnCalls(soFar).findLast((call) => call.toolCallId === toolCallId)?.status
}

export function forgetCall({ stages, awaitingApproval }: Calls, toolCallId: string): void {
  stages.delete(toolCallId)
  awaitingApproval.delete(toolCallId)
}

/** Not every stream sends the whole input after its deltas. Once the call moves on, the deltas are all there is. */
function endInput(toolCallId: string, emit: Emit, { inputs }: Calls): void {
  const streamed = inputs.get(toolCallId)
  if (!streamed) return
  inputs.delete(toolCallId)
  emit({ type: 'tool-update', toolCallId, change: { input: valueOf(streamed), inputStreaming: undefined } })
}

function valueOf({ plain, text }: StreamedInput): unknown {
  return plain ? text : unlessTooDeep(parsePartial(text))
}

function answer(toolCallId: string, chunk: RecordObject, emit: Emit, calls: Calls, at?: number): void {
  const hasOutput = chunk.type === 'tool-output-available'
  const isError = !hasOutput || isErrorOutput(chunk.output)
  const output = toText(hasOutput ? chunk.output : chunk.errorText)
  // A second result replaces the first. The SDK itself reports a bad input twice.
  if (calls.stages.get(toolCallId) === 'answered')
    return emit({
      type: 'tool-update',
      toolCallId,
      change: { output, status: isError ? 'failed' : 'succeeded' },
    })
  calls.stages.set(toolCallId, 'answered')
  calls.awaitingApproval.delete(toolCallId)
  emit({ type: 'tool-result', toolCallId, output, isError, at })
}
