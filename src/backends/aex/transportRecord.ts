import type { SessionLink } from '../../core/session/transport.ts'
import type { SessionSnapshot } from '../../core/timeline/events.ts'
import { localRecord } from '../../core/timeline/local.ts'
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

/** For this many reads after a hold, a record that says "running" may only be behind. */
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
    let logged: SessionSnapshot | undefined
    const lagEnds = Date.now() + intervalMs * LAG_READS
    /** The hold was taken as approved only because the record never showed it. */
    let guessed = false
    const log = (snapshot: SessionSnapshot) => {
      if (signal.aborted) return
      const order = here()
      // Approved elsewhere: no event says so until the tool has finished.
      const seenHeld = logged?.status === 'awaiting-approval'
      const held = lastTurn()?.outcome === 'awaiting-approval'
      if (snapshot.status === 'running' && (seenHeld || (held && Date.now() > lagEnds))) {
        link.append([localRecord('answer', { approved: true, order })])
        guessed = !seenHeld
      } else if (guessed && snapshot.status === 'awaiting-approval') {
        link.append([localRecord('hold', { order })])
        guessed = false
      }
      if (!equal(snapshot, logged)) link.append([localRecord('session', { ...snapshot, order })])
      logged = snapshot
    }
    const { number: turnSeq, outcome = 'running', endedAt: parkedAt } = lastTurn() ?? {}
    if (outcome === 'running') return log(toSnapshot(await api.get(link.sessionId, { signal })))

    // A turn that ended long before this page opened gets one read, not a minute of "pending".
    const waited = justEnded ? 0 : Math.max(0, Date.now() - (parkedAt ?? Date.now()))
    const timeoutMs = settleTimeoutMs - waited
    const onRecord = (record: AexSessionRecord) => log(toSnapshot(record))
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
      log({ ...toSnapshot(record), turn: turnSeq, report: settled ? figures : {} })
    }
    // Someone else may deny or resume, and no event need say so.
    const mayChange = (latest: AexSessionRecord) =>
      isParked(latest)
        ? statusOf(latest) !== 'idle' && isPaused(lastTurn()?.outcome)
        : lastTurn()?.outcome !== 'running'
    for (let latest = record; mayChange(latest); onRecord(latest)) {
      await sleep(intervalMs * 4, signal)
      latest = await api.get(link.sessionId, { signal })
    }
  }

  function watch({ justEnded } = { justEnded: false }): void {
    current?.abort()
    if (link.signal.aborted) return
    const { signal } = (current = new AbortController())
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
