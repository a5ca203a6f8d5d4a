import type { RecordObject } from '../../../core/log/record.ts'
import type { Dialect, Emit } from '../../../core/timeline/dialect.ts'
import { asCount, asText, asTime, isObject, needOneOf, needText, toText } from '../../../util/fields.ts'
import { isOverlapping, orderOf, refusesAnswer, STOP_REASON } from '../frames.ts'
import { readNote } from './local.ts'
import { endRun, startRun } from './runs.ts'
import { createState, type NahDialectState } from './state.ts'
import { readUserMessage } from './steers.ts'
import { countUsage } from './usage.ts'

/** Reads nah's in-process events, and the frames of its SSE endpoint. */
export const nah: Dialect<NahDialectState> = {
  name: 'nah',
  recognizes: ({ type, step }) =>
    typeof step === 'number' || type === 'run-start' || type === 'turn-start' || type === 'user-message',
  key: orderOf,
  order: orderOf,
  start: createState,
  readLocal: readNote,
  read(record, emit, state, soFar) {
    const { type } = record
    const at = asTime(record.at)
    if (type === 'ping') return
    const isNewRun = (record.runId ?? state.run.id) !== state.run.id
    if (isNewRun && refusesAnswer(record)) state.refusedRunId = asText(record.runId)
    if (state.refusedRunId !== undefined && record.runId === state.refusedRunId) return
    if (type === 'tool-approval-response' || type === 'tool-result')
      state.unconfirmed.delete(String(record.toolCallId))
    if (type === 'turn-start' || type === 'run-start' || isNewRun) startRun(record, emit, state, soFar)
    if (isOverlapping(record)) state.run.overlaps = true
    const { followsCut } = state
    if (followsCut) markCut(emit, state, at)
    switch (type) {
      case 'text-delta':
        return emit({ type: 'delta', text: needText(record, 'text'), at, gaps: followsCut ? [0] : undefined })
      case 'turn-start':
        return
      case 'run-start': {
        // A token budget of 0 and a step budget of null both mean no limit.
        const tokenLimit = asCount(record.tokenBudget) || undefined
        const stepLimit = asCount(record.stepBudget)
        return emit({ type: 'budget', budget: { steps: 0, tokens: undefined, stepLimit, tokenLimit } })
      }
      case 'step-start':
        emit({ type: 'text-end' })
        return emit({ type: 'budget', budget: { steps: asCount(record.step) } })
      case 'step-finish':
        emit({ type: 'text-end' })
        return countUsage(record, emit, state.run)
      case 'tool-call':
        return announceCall(record, emit)
      case 'tool-result': {
        const toolCallId = callIdOf(record)
        const output = toText(record.output)
        const isError = record.isError === true
        return emit({ type: 'tool-result', toolCallId, output, isError, name: asText(record.toolName), at })
      }
      case 'tool-approval-request':
        return requestApproval(record, emit)
      case 'tool-approval-response':
        if (record.approved === false && record.reason === STOP_REASON) state.run.isStop = true
        return emit({
          type: 'approval-answer',
          toolCallId: callIdOf(record),
          approved: needOneOf(record, 'approved', [true, false]),
          reason: asText(record.reason),
          at,
        })
      case 'tool-suspended':
        return suspendCall(record, emit)
      case 'tool-resumed':
        return emit({ type: 'tool-resumed', toolCallId: callIdOf(record) })
      case 'compacted': {
        const counts = { dropped: asCount(record.droppedMessages), kept: asCount(record.keptMessages) }
        return emit({ type: 'notice', notice: { type: 'compaction', ...counts }, at })
      }
      case 'wrap-up':
        return emit({ type: 'notice', notice: { type: 'wrap-up', reason: asText(record.reason) }, at })
      case 'user-message':
        return readUserMessage(record, emit, state.steers)
      case 'error':
        return endRun(record, emit, state, soFar)
      case 'finish':
        if (state.run.isCut) restoreWaitingCalls(record, emit)
        // Its `text` only repeats what was streamed.
        endRun(record, emit, state, soFar)
        return countUsage(record, emit, state.run)
      default:
        return emit({ type: 'unknown', kind: needText(record, 'type') })
    }
  },
}

function markCut(emit: Emit, state: NahDialectState, at: number | undefined): void {
  state.followsCut = false
  state.run.isCut = true
  emit({ type: 'notice', notice: { type: 'history-cut' }, at })
}

/** A `finish` repeats the calls that wait, whose own frames may be among those that are missing. */
function restoreWaitingCalls({ pendingApprovals, pendingSuspensions }: RecordObject, emit: Emit): void {
  for (const call of callsIn(pendingApprovals)) requestApproval(call, emit)
  for (const call of callsIn(pendingSuspensions)) suspendCall(call, emit)
}

function callsIn(list: unknown): RecordObject[] {
  const entries: unknown[] = Array.isArray(list) ? list : []
  return entries.filter(isObject).filter(({ toolCallId, toolName }) => asText(toolCallId) && asText(toolName))
}

function callIdOf(record: RecordObject): string {
  return needText(record, 'toolCallId')
}

function announceCall(record: RecordObject, emit: Emit): void {
  const toolCallId = callIdOf(record)
  const name = needText(record, 'toolName')
  emit({ type: 'tool-call', toolCallId, name, input: record.input, at: asTime(record.at) })
}

function requestApproval(record: RecordObject, emit: Emit): void {
  announceCall(record, emit)
  if (record.isAutomatic === true) return
  const ask = { approvalId: asText(record.approvalId), reason: asText(record.reason) }
  emit({ type: 'approval-request', toolCallId: callIdOf(record), ...ask })
}

function suspendCall(record: RecordObject, emit: Emit): void {
  announceCall(record, emit)
  emit({ type: 'tool-suspended', toolCallId: callIdOf(record), payload: record.payload })
}
