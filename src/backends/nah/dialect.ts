import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect, Emit, TimelineSoFar } from '../../core/timeline/dialect.ts'
import type { Ending } from '../../core/timeline/events.ts'
import { localKindOf, readLocal } from '../../core/timeline/local.ts'
import { isPaused, lastTurnCalls } from '../../core/timeline/timeline.ts'
import { growth } from '../../util/data.ts'
import {
  asCount,
  asText,
  asTime,
  isObject,
  messageOf,
  needOneOf,
  needText,
  toText,
} from '../../util/fields.ts'

const TOTALS = [
  'inputTokens',
  'outputTokens',
  'cachedInputTokens',
  'cacheCreationInputTokens',
  'spendUsd',
] as const

export interface NahDialectState {
  runId?: string
  /** A `turn-start` frame has announced the `run-start` that comes next. */
  announced?: boolean
  /** The run's cumulative usage, as far as it has been counted. */
  totals: Partial<Record<(typeof TOTALS)[number], number>>
  /** The calls that the user has answered in this tab, and that nah has not yet confirmed with a frame. */
  readonly unconfirmed: Set<string>
  /** The run whose request dropped. nah aborts such a run, though nobody stopped it. */
  droppedRunId?: string
  /** The run in which nah refused an answer that came too late. It is no part of the conversation. */
  refusedRunId?: string
}

const OUTCOMES = new Map<unknown, Ending['outcome']>([
  ['completed', 'succeeded'],
  ['aborted', 'cancelled'],
  ['error', 'failed'],
  ['max-steps', 'limit-reached'],
  ['max-tokens', 'limit-reached'],
  ['max-output', 'limit-reached'],
  ['max-context', 'limit-reached'],
  ['no-progress', 'limit-reached'],
  ['awaiting-approval', 'awaiting-approval'],
  ['suspended', 'suspended'],
])

/** Reads nah's in-process events, and the frames of its SSE endpoint. */
export const nah: Dialect<NahDialectState> = {
  name: 'nah',
  recognizes: ({ type, step }) =>
    typeof step === 'number' || type === 'run-start' || type === 'turn-start' || type === 'user-message',
  key: (record) => asCount(record.seq),
  order: (record) => asCount(record.seq),
  start: () => ({ totals: {}, unconfirmed: new Set() }),
  readLocal(record, emit, state, soFar) {
    const kind: string | undefined = localKindOf(record)
    // These two are the transport's own kinds.
    if (kind === 'attempt') return
    if (kind === 'dropped') {
      state.droppedRunId = asText(record.runId)
      return
    }
    if (kind === 'prompt') cancelPausedTurn(emit, state, soFar)
    readLocal(record, emit)
    if (kind === 'answer') state.unconfirmed.add(String(record.toolCallId))
  },
  read(record, emit, state, soFar) {
    const { type } = record
    const at = asTime(record.at)
    if (type === 'ping') return
    if (refusesAnswer(record) && !isPaused(soFar.turns.at(-1)?.outcome))
      state.refusedRunId = asText(record.runId)
    if (state.refusedRunId !== undefined && record.runId === state.refusedRunId) return
    if (type === 'tool-approval-response' || type === 'tool-result')
      state.unconfirmed.delete(String(record.toolCallId))
    if (type === 'finish' || type === 'error') takeBackUnconfirmed(emit, state, soFar)
    if (type === 'turn-start' || type === 'run-start' || (record.runId ?? state.runId) !== state.runId) {
      startRun(record, emit, state, soFar)
    }
    switch (type) {
      case 'text-delta':
        return emit({ type: 'delta', text: needText(record, 'text'), at })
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
        return countUsage(record.usage, emit, state)
      case 'tool-call':
        return announceCall(record, emit)
      case 'tool-result': {
        const toolCallId = callIdOf(record)
        const output = toText(record.output)
        const isError = record.isError === true
        return emit({ type: 'tool-result', toolCallId, output, isError, name: asText(record.toolName), at })
      }
      case 'tool-approval-request': {
        announceCall(record, emit)
        if (record.isAutomatic === true) return
        const ask = { approvalId: asText(record.approvalId), reason: asText(record.reason) }
        return emit({ type: 'approval-request', toolCallId: callIdOf(record), ...ask })
      }
      case 'tool-approval-response':
        return emit({
          type: 'approval-answer',
          toolCallId: callIdOf(record),
          approved: needOneOf(record, 'approved', [true, false]),
          reason: asText(record.reason),
          at,
        })
      case 'tool-suspended':
        announceCall(record, emit)
        return emit({ type: 'tool-suspended', toolCallId: callIdOf(record), payload: record.payload })
      case 'tool-resumed':
        return emit({ type: 'tool-resumed', toolCallId: callIdOf(record) })
      case 'compacted': {
        const counts = { dropped: asCount(record.droppedMessages), kept: asCount(record.keptMessages) }
        return emit({ type: 'notice', notice: { type: 'compaction', ...counts }, at })
      }
      case 'wrap-up':
        return emit({ type: 'notice', notice: { type: 'wrap-up', reason: asText(record.reason) }, at })
      case 'user-message': {
        const phase = needOneOf(record, 'phase', ['queued', 'delivered'])
        const delivery = needOneOf(record, 'delivery', ['steer', 'follow-up'])
        return emit({ type: `message-${phase}`, text: asText(record.text) ?? '', delivery, at })
      }
      case 'error':
        return emit({ type: 'run-end', ...unlessDropped(endingOfError(record.error), state), at })
      case 'finish':
        // Its `text` only repeats what was streamed.
        emit({ type: 'run-end', ...unlessDropped(endingOfReason(asText(record.reason)), state), at })
        return countUsage(record.usage, emit, state)
      default:
        return emit({ type: 'unknown', kind: needText(record, 'type') })
    }
  },
}

/**
 * A request that carries answers can be cut off before nah records them. No other tab and no reload will then know of
 * them, so when the run ends, or a new turn begins, an answer that nah has not confirmed is taken back.
 */
function takeBackUnconfirmed(emit: Emit, { unconfirmed }: NahDialectState, soFar: TimelineSoFar): void {
  if (!unconfirmed.size) return
  for (const { toolCallId, approval } of lastTurnCalls(soFar)) {
    if (!unconfirmed.has(toolCallId)) continue
    emit({ type: 'approval-request', toolCallId, approvalId: approval?.id, reason: approval?.reason })
  }
  unconfirmed.clear()
}

/** nah cannot cancel a paused turn, so Stop does that in one tab only. The next prompt is what ends it for all. */
function cancelPausedTurn(emit: Emit, state: NahDialectState, soFar: TimelineSoFar): void {
  takeBackUnconfirmed(emit, state, soFar)
  if (isPaused(soFar.turns.at(-1)?.outcome)) emit({ type: 'run-end', outcome: 'cancelled' })
}

function startRun(record: RecordObject, emit: Emit, state: NahDialectState, soFar: TimelineSoFar): void {
  const announced = record.type === 'run-start' && state.announced
  state.announced = record.type === 'turn-start'
  state.runId = asText(record.runId)
  state.totals = {}
  if (announced) return
  const fresh = record.resumed === false
  if (fresh) cancelPausedTurn(emit, state, soFar)
  emit({ type: 'run-start', fresh, at: asTime(record.at) })
}

function callIdOf(record: RecordObject): string {
  return needText(record, 'toolCallId')
}

function announceCall(record: RecordObject, emit: Emit): void {
  const toolCallId = callIdOf(record)
  const name = needText(record, 'toolName')
  emit({ type: 'tool-call', toolCallId, name, input: record.input, at: asTime(record.at) })
}

/** Whether a frame says that what was answered is not waiting any more. */
export function refusesAnswer({ type, error }: RecordObject): boolean {
  return (
    type === 'error' && isObject(error) && (error.name === 'StaleApproval' || error.name === 'StaleResume')
  )
}

function unlessDropped(ending: Ending, { runId, droppedRunId }: NahDialectState): Ending {
  const isCutOff = ending.outcome === 'cancelled' && runId !== undefined && runId === droppedRunId
  return isCutOff ? { outcome: 'failed', error: { code: 'stream_ended' } } : ending
}

export function endingOfError(error: unknown): Ending {
  const name = isObject(error) ? asText(error.name) : undefined
  if (name === 'AbortError') return { outcome: 'cancelled' }
  return {
    outcome: 'failed',
    error: { code: name === 'Error' ? undefined : name, message: messageOf(error) },
  }
}

function endingOfReason(reason: string | undefined): Ending {
  // A reason that we do not know is not taken for success.
  const outcome = OUTCOMES.get(reason) ?? 'failed'
  if (outcome !== 'failed' && outcome !== 'limit-reached') return { outcome }
  return { outcome, error: { code: reason === 'error' ? undefined : reason } }
}

/** nah reports running totals, and zeros for a failed run, so only growth is counted. */
function countUsage(usage: unknown, emit: Emit, { totals }: NahDialectState): void {
  if (!isObject(usage)) return
  const reported = Object.fromEntries(TOTALS.map((field) => [field, asCount(usage[field])]))
  const grown = growth<(typeof TOTALS)[number]>(reported, totals)
  const {
    inputTokens,
    outputTokens,
    cachedInputTokens,
    cacheCreationInputTokens: cacheWriteTokens,
    spendUsd: costUsd,
  } = grown
  if (!inputTokens && !outputTokens && !costUsd) return
  const models = [
    { inputTokens: inputTokens ?? 0, outputTokens: outputTokens ?? 0, cachedInputTokens, cacheWriteTokens },
  ]
  emit({ type: 'usage', models, costUsd, estimated: usage.estimated === true })
  emit({ type: 'budget', budget: { tokens: (totals.inputTokens ?? 0) + (totals.outputTokens ?? 0) } })
}
