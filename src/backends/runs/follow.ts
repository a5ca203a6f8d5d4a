// Reading one run into the log, through drops.
import type { RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { factOf, localRecord } from '../../core/timeline/local.ts'
import type { Outcome } from '../../core/timeline/timeline.ts'
import { backoff, retry, sleep } from '../../net/retry.ts'
import { asFields, isObject } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import type { Session } from './options.ts'
import { type Batches, drain, openStream } from './stream.ts'

/** A run's response from its start, a replay of that, or the rest of one that went on long after its ending. */
export interface Source {
  readonly kind: 'live' | 'replay' | 'late'
  readonly batches: Batches
}

interface Watcher {
  readonly signal: AbortSignal
  /** Whether the turn has more to do, now that its run has succeeded. */
  readonly goesOn: () => boolean
  readonly onLate: (source: Source) => void
}

/** Replays in a row that may break off with nothing new. */
const MOST_REPLAYS = 5

/** Resolves when there is no more to read. Says whether the turn `goesOn`. */
export async function follow<Message>(
  session: Session<Message>,
  first: Source,
  { signal, goesOn, onLate }: Watcher,
): Promise<boolean> {
  const { link, protocol, options } = session
  const ends = (record: unknown) => isObject(record) && protocol.ends(record)
  const toRecord = (data: unknown) => (isObject(data) ? data : (protocol.readText?.(String(data)) ?? data))
  let over = first.kind === 'late'
  /** The run has succeeded, and the turn is the browser's. */
  let handedOver = false
  /** How many of the run's records the log has. */
  let logged = 0

  function read({ kind, batches }: Source): Promise<void> {
    // A replay takes the place of what the log has only once it has caught up, so the text never shrinks.
    let behind: unknown[] | undefined = kind === 'replay' ? [] : undefined
    function take(batch: unknown[]): boolean {
      if (signal.aborted) return true
      let records = batch.map(toRecord)
      const ending = records.some(ends)
      if (behind) {
        for (const record of records) behind.push(record)
        if (behind.length < logged && !ending) return false
        link.append([replayHead(session, behind[0])])
        records = behind
        behind = undefined
        logged = 0
      }
      logged += records.length
      accept(session, records, kind !== 'replay')
      // Tokens stop here: to ask for the timeline is to fold the log.
      if (!ending && !over) return false
      const outcome = outcomeOf(link)
      if (outcome !== 'running') {
        handedOver = outcome === 'succeeded' && goesOn()
        // At once, or the outbox would take the turn for finished.
        if (handedOver) link.append([localRecord('resume', {})])
      }
      return (over = handedOver || outcome !== 'running')
    }
    return drain(batches, take, (rest) => onLate({ kind: 'late', batches: rest }))
  }

  await read(first)
  for (let idle = 0; protocol.resumeUrl && idle < MOST_REPLAYS;) {
    if (over || signal.aborted || !isCutOff(link)) break
    link.setState('reconnecting')
    await sleep(backoff(idle, options.retry), signal).catch(() => {})
    const replay = await openReplay(session, signal, 8)
    link.setState('live')
    if (!replay) break
    const before = logged
    await read(replay)
    idle = logged > before ? 0 : idle + 1
  }
  return handedOver
}

/** The run in progress from its start, if the server has one and can give it. */
export async function openReplay<Message>(
  { link, protocol: { resumeUrl }, options }: Session<Message>,
  signal: AbortSignal,
  attempts: number,
): Promise<Source | undefined> {
  if (!resumeUrl) return undefined
  const open = async () => openStream(options, resumeUrl(link.sessionId), signal)
  const batches = await retry(open, { attempts, ...options.retry }, signal).catch(() => undefined)
  return batches && { kind: 'replay', batches }
}

/** The head of the same run voids what the log has of it. */
function replayHead<Message>({ link, protocol }: Session<Message>, first: unknown): RecordObject {
  const same = isCutOff(link) || protocol.repeats?.(asFields(first), protocol.messagesOf(link.records()))
  return localRecord('run', { runId: same ? String(lastRunId(link)) : randomId() })
}

function accept<Message>({ link, options }: Session<Message>, records: unknown[], live: boolean): void {
  const now = Date.now()
  for (const record of records.filter(isObject)) {
    // Durations come from these. A replay arrives all at once, and so has no times to give.
    if (live) record.timestamp ??= now
    if (options.onRecord) queueMicrotask(() => options.onRecord?.(record, link.sessionId))
  }
  link.append(records)
}

export function outcomeOf(link: SessionLink): Outcome | undefined {
  return link.timeline().turns.at(-1)?.outcome
}

export function isCutOff(link: SessionLink): boolean {
  const turn = link.timeline().turns.at(-1)
  return turn?.outcome === 'running' || turn?.error?.code === 'stream_ended'
}

export function lastRunId(link: SessionLink): unknown {
  return asFields(link.records().findLast((record) => factOf(asFields(record)) === 'run')).runId
}
