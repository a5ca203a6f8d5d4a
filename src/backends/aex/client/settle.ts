import { isRetryable, sleep } from '../../../net/retry.ts'
import { asTime } from '../../../util/fields.ts'
import type { AexApi } from './api.ts'
import type { AexSessionRecord } from '../wire.ts'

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
  /** The record from while the turn ran. Figures that have not changed since are an earlier turn's. */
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

/** Reads the record, at least once, until it carries this turn's cost or no longer can. */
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
    const overtaken = (record.turnSeq ?? 0) > (turnSeq ?? Infinity)
    // The run-terminal generation commits the record before it ends the run.
    const final = overtaken || record.acceptsMessages !== undefined
    if (settled || final || Date.now() >= deadline) return { record, settled }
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
  const turns = [record.turnSeq, record.lastRun?.turnSeq, record.costTelemetry?.turnSeq]
  if (turnSeq !== undefined && turns.some((turn) => (turn ?? turnSeq) !== turnSeq)) return false
  if (record.lastRun) return true
  if (!isParked(record)) return false
  const settledAt = asTime(record.settledAt)
  if (settledAt !== undefined) return settledAt >= parkedAt
  const stale = before && !isParked(before) && stampOf(before) === stampOf(record)
  return !stale && stampOf(record) !== stampOf({})
}

function stampOf({ costUsd, costTelemetry, lastTurnOutcome }: Partial<AexSessionRecord>): string {
  // An outcome can change ahead of the figures, so it counts only where there are none.
  const figures = [costUsd, costTelemetry?.providerUsage]
  return JSON.stringify(figures.some((figure) => figure != null) ? figures : [lastTurnOutcome])
}
