// Reading one run into the log, through drops.
import type { RecordObject } from '../../core/log/record.ts'
import { shownRecords } from '../../core/log/versions.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { factOf, localRecord } from '../../core/timeline/local.ts'
import type { Outcome } from '../../core/timeline/timeline.ts'
import { backoff, retry, sleep } from '../../net/retry.ts'
import { asFields, isObject } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import type { Engine } from './protocol.ts'
import { type Batches, drain, openStream } from './stream.ts'

/** A run's response from its start, a replay of that, or the rest of one that went on long after its ending. */
export interface Source {
  readonly kind: 'live' | 'replay' | 'late'
  readonly batches: Batches
}

interface FollowOptions {
  readonly signal: AbortSignal
  /** Whether the run, which has succeeded, left calls for the browser. */
  readonly hasBrowserCalls: () => boolean
  readonly onLate: (source: Source) => void
}

/** `browser-calls` means that the turn goes on in the browser. Otherwise the stream has simply stopped. */
type Progress = 'streaming' | 'ended' | 'browser-calls'

/** How many replays in a row may break off with nothing new. */
const MAX_IDLE_REPLAYS = 5
const REPLAY_ATTEMPTS = 8

/** Resolves when there is no more to read, to how far the run got. */
export async function follow<Message>(
  engine: Engine<Message>,
  first: Source,
  { signal, hasBrowserCalls, onLate }: FollowOptions,
): Promise<Progress> {
  const { link, protocol, options } = engine
  const mayEndRun = (record: unknown) => isObject(record) && (protocol.ends?.(record) ?? true)
  const toRecord = (data: unknown) => (isObject(data) ? data : (protocol.readText?.(String(data)) ?? data))
  let progress: Progress = first.kind === 'late' ? 'ended' : 'streaming'
  /** How many of the run's records the log has. */
  let logged = 0

  function updateProgress(): void {
    const outcome = outcomeOf(link)
    if (outcome === 'running') {
      if (progress === 'ended') progress = 'streaming'
    } else if (outcome === 'succeeded' && hasBrowserCalls()) {
      // The turn is resumed at once, or the outbox would take it for finished.
      link.append([localRecord('resume', {})])
      progress = 'browser-calls'
    } else {
      progress = 'ended'
    }
  }

  function read({ kind, batches }: Source): Promise<void> {
    // A replay takes the place of what the log has only once it has caught up, so the text never shrinks.
    let catchingUp: unknown[] | undefined = kind === 'replay' ? [] : undefined

    function take(batch: unknown[]): boolean {
      if (signal.aborted) return true
      let records = batch.map(toRecord)
      const mayEnd = records.some(mayEndRun)
      if (catchingUp) {
        for (const record of records) catchingUp.push(record)
        if (catchingUp.length < logged && !(mayEnd && protocol.ends)) return false
        link.append([markOfReplay(engine, catchingUp[0])])
        records = catchingUp
        catchingUp = undefined
        logged = 0
      }
      logged += records.length
      accept(engine, records, kind !== 'replay')
      // Asking for the outcome folds the log, so a batch of plain tokens does not.
      if (mayEnd || progress !== 'streaming') updateProgress()
      return progress !== 'streaming'
    }

    return drain(batches, take, (rest) => onLate({ kind: 'late', batches: rest }))
  }

  await read(first)
  let idleReplays = 0
  while (protocol.resumeUrl && idleReplays < MAX_IDLE_REPLAYS) {
    if (progress !== 'streaming' || signal.aborted || !isCutOff(link)) break
    link.setState('reconnecting')
    await sleep(backoff(idleReplays, options.retry), signal).catch(() => {})
    const replay = await openReplay(engine, signal, REPLAY_ATTEMPTS)
    link.setState('live')
    if (!replay) break
    const loggedBefore = logged
    await read(replay)
    idleReplays = logged > loggedBefore ? 0 : idleReplays + 1
  }
  return progress
}

/** The run in progress from its start, if the server has one and can give it. */
export async function openReplay<Message>(
  engine: Engine<Message>,
  signal: AbortSignal,
  attempts: number,
): Promise<Source | undefined> {
  const { link, protocol, options } = engine
  const { resumeUrl } = protocol
  if (!resumeUrl) return undefined
  const open = async () => openStream(engine, resumeUrl(link.sessionId), signal)
  const batches = await retry(open, { attempts, ...options.retry }, signal).catch(() => undefined)
  return batches && { kind: 'replay', batches }
}

/** A replay of the last run gets that run's id, so that it replaces the first copy. Any other run gets a new one. */
function markOfReplay<Message>({ link, protocol }: Engine<Message>, first: unknown): RecordObject {
  const messages = () => protocol.messagesOf(shownRecords(link.records(), protocol.dialect))
  const isLastRun = isCutOff(link) || protocol.repeats?.(asFields(first), messages())
  return localRecord('run', { runId: isLastRun ? String(lastRunId(link.records())) : randomId() })
}

function accept<Message>({ link, options }: Engine<Message>, records: unknown[], isLive: boolean): void {
  const now = Date.now()
  for (const record of records.filter(isObject)) {
    // Durations come from these times. A replay arrives all at once, and so has none to give.
    if (isLive) record.timestamp ??= now
    if (options.onRecord) queueMicrotask(() => options.onRecord?.(record, link.sessionId))
  }
  link.append(records)
}

export function outcomeOf(link: SessionLink): Outcome | undefined {
  return link.timeline().turns.at(-1)?.outcome
}

/** Whether the last turn's stream stopped before its ending. */
export function isCutOff(link: SessionLink): boolean {
  const turn = link.timeline().turns.at(-1)
  return turn?.outcome === 'running' || turn?.error?.code === 'stream_ended'
}

export function lastRunId(records: readonly unknown[]): unknown {
  return asFields(records.findLast((record) => factOf(asFields(record)) === 'run')).runId
}
