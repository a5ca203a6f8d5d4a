import type { Ending } from '../../../core/timeline/events.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import type { Failure } from '../../../core/timeline/timeline.ts'
import { isTransient } from '../../../net/retry.ts'
import { asCount, asList, asTime, isObject } from '../../../util/fields.ts'
import { aex } from '../dialect/dialect.ts'
import { readEnding, recordEnding } from '../ending.ts'
import type { AexAccepted, AexUsage } from '../wire.ts'
import type { Abortable, AexApi } from './api.ts'
import { isDelta } from './order.ts'
import { awaitSettled, type Settlement } from './settle.ts'
import type { AexEventView } from './view.ts'

export interface ResultOptions extends Abortable {
  /** `park` returns as the turn ends, without waiting for its cost. Default `settle`. */
  readonly await?: 'settle' | 'park'
  /** How often and how long to wait for the cost. Defaults: 750 and 60,000. */
  readonly settleIntervalMs?: number
  readonly settleTimeoutMs?: number
}

export interface AssistantTextEntry {
  readonly text: string
}

export interface AexTurnResult {
  readonly sessionId: string
  /** The session's id, except in the run-terminal generation. */
  readonly runId: string
  readonly status: 'succeeded' | 'failed' | 'timed_out' | 'cancelled' | 'suspended' | 'awaiting_approval'
  /** The turn's messages, with a blank line between them. */
  readonly text: string
  readonly messages: readonly AssistantTextEntry[]
  readonly events: readonly AexEventView[]
  /** Absent, like `costUsd`, if it never settled. */
  readonly usage?: AexUsage
  readonly costUsd?: number
  readonly error?: Failure
}

/** A turn whose events have all arrived. */
export interface EndedTurn {
  readonly accepted: AexAccepted
  readonly events: readonly AexEventView[]
  /** How the turn ended, going by its events alone. */
  readonly ending: Ending
}

const STATUSES: Record<Ending['outcome'], AexTurnResult['status']> = {
  succeeded: 'succeeded',
  failed: 'failed',
  'limit-reached': 'failed',
  'timed-out': 'timed_out',
  cancelled: 'cancelled',
  suspended: 'suspended',
  'awaiting-approval': 'awaiting_approval',
}
const USAGE_FIELDS = [
  'inputTokens',
  'outputTokens',
  'cacheReadInputTokens',
  'cacheCreationInputTokens',
  'totalTokens',
]

/** Sums a turn up. What its events leave open, its cost or its outcome, comes from the session record. */
export async function collectResult(
  api: AexApi,
  id: string,
  turn: EndedTurn,
  options: ResultOptions,
): Promise<AexTurnResult> {
  const { accepted, events } = turn
  const terminal = events.findLast(readEnding)
  // In the run-terminal generation, whose events have a `runId`, the cost is in the terminal event.
  const awaitsCost = options.await !== 'park' && terminal?.runId === undefined
  let { ending } = turn
  let figures = { costUsd: terminal?.data.costUsd, providerUsage: terminal?.data.providerUsage }

  if (awaitsCost || isAmbiguous(ending)) {
    const settlement = await awaitSettled(api, id, {
      turnSeq: accepted.turnSeq,
      parkedAt: asTime(terminal?.time),
      before: accepted.session,
      intervalMs: options.settleIntervalMs,
      timeoutMs: awaitsCost ? options.settleTimeoutMs : 0,
      signal: options.signal,
    }).catch((error: unknown) => {
      // During an outage the turn can be reported without its cost, but not without its outcome.
      if (!isTransient(error) || isAmbiguous(turn.ending)) throw error
      return { record: accepted.session, settled: false }
    })
    ending = completeEnding(ending, settlement)
    if (awaitsCost && settlement.settled) {
      const { costUsd, costTelemetry } = settlement.record
      figures = { costUsd, providerUsage: costTelemetry?.providerUsage }
    }
  }

  const messages = assistantMessages(events)
  return {
    sessionId: id,
    runId: accepted.runId ?? id,
    status: STATUSES[ending.outcome],
    text: messages.map(({ text }) => text).join('\n\n'),
    messages,
    events,
    usage: sumUsage(figures.providerUsage),
    costUsd: asCount(figures.costUsd),
    error: ending.error,
  }
}

/** Whether only the session record can say how the turn ended. A wait for approval can look like a suspension. */
function isAmbiguous(ending: Ending): boolean {
  return Boolean(ending.tentative) || ending.outcome === 'suspended'
}

/** Fills in what the turn's events did not say about its ending, from the session record. */
function completeEnding(ending: Ending, { record, settled }: Settlement): Ending {
  if (record.status === 'awaiting_approval' && isAmbiguous(ending)) return { outcome: 'awaiting-approval' }
  const recorded = settled ? recordEnding(record) : undefined
  if (recorded && ending.tentative) return recorded
  const code = ending.error?.code ?? recorded?.error?.code
  const lacksMessage = !ending.error?.message && ending.outcome !== 'cancelled'
  if (recorded?.error && lacksMessage) return { ...recorded, error: { ...recorded.error, code } }
  return ending.error ? { ...ending, error: { ...ending.error, code } } : ending
}

export function assistantMessages(events: readonly AexEventView[]): AssistantTextEntry[] {
  const { items } = buildTimeline(
    events.filter((event) => !isDelta(event)),
    aex,
  )
  return items.flatMap((item) => (item.kind === 'text' ? { text: item.text } : []))
}

/** Adds up the usage of every provider. A field that none of them reports stays absent. */
function sumUsage(providerUsage: unknown): AexUsage | undefined {
  const entries = asList(providerUsage).filter(isObject)
  const sums = USAGE_FIELDS.flatMap((field) => {
    const counts = entries.flatMap((entry) => asCount(entry[field]) ?? [])
    return counts.length ? [[field, counts.reduce((sum, count) => sum + count)]] : []
  })
  return sums.length ? Object.fromEntries(sums) : undefined
}
