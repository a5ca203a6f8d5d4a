// Reading one run into the log, through drops.
import type { SessionLink } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import type { Outcome } from '../../core/timeline/timeline.ts'
import { backoff, sleep } from '../../net/retry.ts'
import { isObject } from '../../util/fields.ts'
import type { Engine } from './protocol.ts'
import { countOfLastRun, isCutOff, reopen, startOfResumedRun } from './resume.ts'
import { type Batches, drain } from './stream.ts'

/** A run's response from its start, the same again from `resumeUrl`, or the rest of one that went on long after its ending. */
export interface Source {
  readonly kind: 'live' | 'resumed' | 'late'
  readonly batches: Batches
}

interface FollowOptions {
  readonly signal: AbortSignal
  /** Whether the turn goes on after the run, which has succeeded, as it does if that left calls for the browser. */
  readonly needsAnotherRun: () => boolean
  readonly onLate: (source: Source) => void
  /** Appends records once they would outlast the page. */
  readonly appendSafely: (records: readonly unknown[]) => Promise<void>
}

/** `continues` means that the turn goes on with another run. Otherwise the stream has simply stopped. */
type Progress = 'streaming' | 'ended' | 'continues'

/** How many resumed streams in a row may break off with nothing new. */
const MAX_IDLE_RESUMES = 5

/** Resolves when there is no more to read, to how far the run got. */
export async function follow<Message>(
  engine: Engine<Message>,
  first: Source,
  { signal, needsAnotherRun, onLate, appendSafely }: FollowOptions,
): Promise<Progress> {
  const { link, protocol, options } = engine
  const endsRun = (record: unknown) => isObject(record) && protocol.ends?.(record) === true
  const endsCall = (record: unknown) => isObject(record) && protocol.endsCall?.(record) === true
  const toRecord = (data: unknown) => (isObject(data) ? data : (protocol.readText?.(String(data)) ?? data))
  let progress: Progress = first.kind === 'late' ? 'ended' : 'streaming'
  /** How many of the run's records the log has. */
  let logged = first.kind === 'resumed' && isCutOff(link) ? countOfLastRun(link.records()) : 0
  /** The server gave the run up while its stream was down, so there is no more of it to read. */
  let isAbandoned = false

  function updateProgress(): void {
    const outcome = outcomeOf(link)
    if (outcome === 'running') {
      if (progress === 'ended') progress = 'streaming'
    } else if (outcome === 'succeeded' && needsAnotherRun()) {
      // The turn is resumed at once, or the outbox would take it for finished.
      link.append([localRecord('resume', {})])
      progress = 'continues'
    } else {
      progress = 'ended'
    }
  }

  /** `replayStart` removes the first copy of a run, and so enters the log together with the second. */
  async function log(records: unknown[], isLive: boolean, replayStart?: unknown): Promise<void> {
    logged += records.length
    accept(engine, records, isLive)
    const all = replayStart ? [replayStart, ...records] : records
    if (records.some(endsCall)) await appendSafely(all)
    else link.append(all)
    if (signal.aborted) return
    // Asking for the outcome folds the log, so a batch of plain tokens does not.
    const mayEnd = !protocol.ends || records.some(endsRun)
    if (mayEnd || progress !== 'streaming') updateProgress()
  }

  /** Nobody stopped a run that the server aborted after a drop. Without that ending, the turn reads as cut off. */
  function beforeAbort(records: unknown[]): unknown[] {
    if (isAbandoned) return []
    const index = records.findIndex((record) => isObject(record) && protocol.aborts?.(record))
    isAbandoned = index >= 0
    return isAbandoned ? records.slice(0, index) : records
  }

  /** A resumed stream starts over. It replaces the first copy only once it has caught up, so the text does not shrink. */
  function createCatchUp(): (records: unknown[]) => Promise<void> {
    let behind: unknown[] | undefined = []
    const wasCutOff = isCutOff(link)
    return async (batch) => {
      const records = wasCutOff ? beforeAbort(batch) : batch
      if (!records.length) return
      if (!behind) return log(records, false)
      for (const record of records) behind.push(record)
      if (behind.length < logged && !records.some(endsRun)) return
      logged = 0
      await log(behind, false, startOfResumedRun(engine, behind[0]))
      behind = undefined
    }
  }

  function read({ kind, batches }: Source): Promise<void> {
    const take = kind === 'resumed' ? createCatchUp() : (records: unknown[]) => log(records, true)
    async function onBatch(batch: unknown[]): Promise<boolean> {
      if (!signal.aborted) await take(batch.map(toRecord))
      return signal.aborted || isAbandoned || progress !== 'streaming'
    }
    return drain(batches, onBatch, (rest) => onLate({ kind: 'late', batches: rest }))
  }

  await read(first)
  let idleResumes = 0
  while (protocol.resumeUrl && idleResumes < MAX_IDLE_RESUMES) {
    if (progress !== 'streaming' || signal.aborted || isAbandoned || !isCutOff(link)) break
    link.setState('reconnecting')
    await sleep(backoff(idleResumes, options.retry), signal).catch(() => {})
    const resumed = await reopen(engine, protocol.resumeUrl(link.sessionId), signal)
    link.setState('live')
    if (!resumed) break
    const loggedBefore = logged
    await read({ kind: 'resumed', batches: resumed })
    idleResumes = logged > loggedBefore ? 0 : idleResumes + 1
  }
  return progress
}

function accept<Message>({ link, options }: Engine<Message>, records: unknown[], isLive: boolean): void {
  const now = Date.now()
  for (const record of records.filter(isObject)) {
    // Durations come from these times. A resumed stream arrives all at once, and so has none to give.
    if (isLive) record.timestamp ??= now
    if (options.onRecord) queueMicrotask(() => options.onRecord?.(record, link.sessionId))
  }
}

export function outcomeOf(link: SessionLink): Outcome | undefined {
  return link.timeline().turns.at(-1)?.outcome
}
