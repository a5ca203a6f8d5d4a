import type { SessionLink } from '../../core/session/transport.ts'
import { localRecord, type SessionSnapshot } from '../../core/timeline/local.ts'
import { isPaused, type SessionStatus } from '../../core/timeline/timeline.ts'
import { isRetryable, sleep } from '../../net/retry.ts'
import { equal } from '../../util/data.ts'
import { asCount } from '../../util/fields.ts'
import type { AexApi } from './client/api.ts'
import { recordEnding } from './ending.ts'
import { awaitSettled, isParked } from './client/settle.ts'
import { readProviderUsage } from './usage.ts'
import type { AexSessionRecord } from './wire.ts'

export interface WatchOptions {
  /** How often to read the session record while its cost is pending. Default 750. */
  readonly settleIntervalMs?: number
  /** How long a cost may be pending before it counts as unavailable. Default 60,000. */
  readonly settleTimeoutMs?: number
}

export interface RecordWatcher {
  /** Logs the session record now, and again as it changes, until it has nothing more to say of the last turn. */
  watch(options?: { readonly justEnded: boolean }): void
}

/** For this many reads after a pause, a record that says "running" may only be behind. */
const LAG_READS = 6

export function createRecordWatcher(
  api: AexApi,
  link: SessionLink,
  here: () => number,
  options: WatchOptions,
): RecordWatcher {
  const { settleIntervalMs: intervalMs = 750, settleTimeoutMs = 60_000 } = options
  const lastTurn = () => link.timeline().turns.at(-1)
  let current: AbortController | undefined
  link.signal.addEventListener('abort', () => current?.abort())

  async function follow(justEnded: boolean, signal: AbortSignal): Promise<void> {
    const { number: turnSeq, outcome = 'running', endedAt: parkedAt } = lastTurn() ?? {}
    const lagEnds = Date.now() + intervalMs * LAG_READS
    let logged: SessionSnapshot | undefined
    /** The turn was taken to be running only because the record never said that it was waiting. */
    let guessed = false

    /** After a denial the session is busy too, but with cancelling, or with a later turn. */
    function isAtWork(record: AexSessionRecord): boolean {
      const { status, turn = turnSeq } = toSnapshot(record)
      return status === 'running' && record.status !== 'cancelling' && turn === turnSeq
    }

    /** If another tab has approved, no event says so until the tool has finished. The record does. */
    function followApproval(record: AexSessionRecord): void {
      const recordWasWaiting = logged?.status === 'awaiting-approval'
      const isOverdue = lastTurn()?.outcome === 'awaiting-approval' && Date.now() > lagEnds
      if (isAtWork(record) && (recordWasWaiting || isOverdue)) {
        if (lastTurn()?.outcome !== 'awaiting-approval') return
        link.append([localRecord('resume', { order: here() })])
        guessed = !recordWasWaiting
        confirmApproval(here()).catch(() => {})
      } else if (guessed && record.status === 'awaiting_approval') {
        link.append([localRecord('hold', { order: here() })])
        guessed = false
      }
    }

    /**
     * The record also says "running" for a moment after a denial. If it still does a while later, the call was
     * approved. Should the turn then be stopped, only this note tells that from a denial, so it outlasts a reload.
     */
    async function confirmApproval(order: number): Promise<void> {
      await sleep(intervalMs * LAG_READS, signal)
      const record = await api.get(link.sessionId, { signal })
      if (isAtWork(record) && here() === order)
        link.remember(localRecord('answer', { approved: true, order }))
    }

    function onRecord(record: AexSessionRecord, more?: Partial<SessionSnapshot>): void {
      if (signal.aborted) return
      followApproval(record)
      const snapshot = { ...toSnapshot(record), ...more }
      if (!equal(snapshot, logged)) link.append([localRecord('session', { ...snapshot, order: here() })])
      logged = snapshot
    }

    if (outcome === 'running') return onRecord(await api.get(link.sessionId, { signal }))

    // A turn that ended long before this page opened gets one read, not a minute of "pending".
    const waited = justEnded ? 0 : Math.max(0, Date.now() - (parkedAt ?? Date.now()))
    const timeoutMs = settleTimeoutMs - waited
    const { record, settled } = await awaitSettled(api, link.sessionId, {
      turnSeq,
      parkedAt,
      signal,
      intervalMs,
      timeoutMs,
      onRecord,
    })
    // Where runs are named, their terminals carry the figures.
    if (record.acceptsMessages === undefined) {
      const figures = {
        models: readProviderUsage(record.costTelemetry?.providerUsage),
        costUsd: asCount(record.costUsd),
      }
      onRecord(record, { turn: turnSeq, report: settled ? figures : {} })
    }
    // Someone else may deny or resume, and no event need say so.
    const mayChange = (latest: AexSessionRecord) =>
      isParked(latest)
        ? statusOf(latest) !== 'idle' && isPaused(lastTurn()?.outcome)
        : lastTurn()?.outcome !== 'running'
    let latest = record
    while (mayChange(latest)) {
      await sleep(intervalMs * 4, signal)
      latest = await api.get(link.sessionId, { signal })
      onRecord(latest)
    }
  }

  function watch({ justEnded } = { justEnded: false }): void {
    current?.abort()
    if (link.signal.aborted) return
    current = new AbortController()
    const { signal } = current
    follow(justEnded, signal).catch(async (error: unknown) => {
      if (signal.aborted) return
      if (!isRetryable(error)) return link.fail(error)
      await sleep(intervalMs * 4, signal).then(
        () => watch(),
        () => {},
      )
    })
  }

  return { watch }
}

export function statusOf(record: AexSessionRecord): SessionStatus {
  switch (record.status) {
    case 'awaiting_approval':
      return 'awaiting-approval'
    case 'suspended':
      return 'suspended'
    case 'expired':
      return 'expired'
    case 'deleting':
    case 'deleted':
      return 'deleted'
    default:
      return isParked(record) ? 'idle' : 'running'
  }
}

function toSnapshot(record: AexSessionRecord): SessionSnapshot {
  return {
    status: statusOf(record),
    turn: asCount(record.turnSeq ?? record.currentRun?.turnSeq ?? record.lastRun?.turnSeq),
    ending: recordEnding(record),
  }
}
