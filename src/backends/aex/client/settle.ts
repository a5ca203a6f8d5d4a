import { isRetryable, sleep } from '../../../net/retry.ts'
import { asTime } from '../../../util/fields.ts'
import type { AexSessionRecord } from '../wire.ts'
import type { AexApi } from './api.ts'

const PARKED = new Set([
  'idle',
  'suspended',
  'awaiting_approval',
  'succeeded',
  'failed',
  'timed_out',
  'cancelled',
  'error',
  'deleted',
  'expired',
  'cleanup_failed',
])

export interface SettleOptions {
  readonly turnSeq?: number
  /** When the turn parked, in epoch ms by the service's clock. */
  readonly parkedAt?: number
  /** The session record as it was while the turn ran. Figures that have not changed since belong to an earlier turn. */
  readonly before?: AexSessionRecord
  readonly signal?: AbortSignal
  /** Default 750. */
  readonly intervalMs?: number
  /** Default 60,000. */
  readonly timeoutMs?: number
  readonly onRecord?: (record: AexSessionRecord) => void
}

export interface Settlement {
  readonly record: AexSessionRecord
  /** When false, any cost or usage on the record may be another turn's. */
  readonly settled: boolean
}

/** Polls the session record until it has this turn's cost, or never will. It reads the record at least once. */
export async function awaitSettled(
  api: AexApi,
  sessionId: string,
  options: SettleOptions = {},
): Promise<Settlement> {
  const { turnSeq, signal, intervalMs = 750, timeoutMs = 60_000 } = options
  const deadline = Date.now() + timeoutMs
  let record = await api.get(sessionId, { signal })
  for (;;) {
    options.onRecord?.(record)
    const settled = isSettled(record, options)
    const laterTurnStarted = (record.turnSeq ?? 0) > (turnSeq ?? Infinity)
    // The run-terminal generation writes the record before it ends the run, so waiting would change nothing.
    const isRunTerminal = record.acceptsMessages !== undefined
    if (settled || laterTurnStarted || isRunTerminal || Date.now() >= deadline) return { record, settled }
    await sleep(Math.min(intervalMs, deadline - Date.now()), signal)
    try {
      record = await api.get(sessionId, { signal })
    } catch (error) {
      if (!isRetryable(error)) throw error
    }
  }
}

/** Whether the agent has stopped working, for now or for good. */
export function isParked(record: AexSessionRecord): boolean {
  return PARKED.has(record.status)
}

function isSettled(record: AexSessionRecord, { turnSeq, parkedAt = 0, before }: SettleOptions): boolean {
  const namedTurns = [record.turnSeq, record.lastRun?.turnSeq, record.costTelemetry?.turnSeq]
  const namesAnotherTurn =
    turnSeq !== undefined && namedTurns.some((turn) => turn != null && turn !== turnSeq)
  if (namesAnotherTurn) return false
  if (record.lastRun) return true
  if (!isParked(record)) return false
  const settledAt = asTime(record.settledAt)
  if (settledAt !== undefined) return settledAt >= parkedAt
  // Without `settledAt`, the only sign is that the record has figures, and that they changed during this turn.
  const hasFigures = fingerprint(record) !== fingerprint({})
  const isUnchanged = before !== undefined && !isParked(before) && fingerprint(before) === fingerprint(record)
  return hasFigures && !isUnchanged
}

/** A record's figures as text, for comparing. */
function fingerprint({ costUsd, costTelemetry, lastTurnOutcome }: Partial<AexSessionRecord>): string {
  // The outcome can change before the figures do, so it stands in for them only when there are none.
  const figures = [costUsd, costTelemetry?.providerUsage]
  return JSON.stringify(figures.some((figure) => figure != null) ? figures : [lastTurnOutcome])
}
