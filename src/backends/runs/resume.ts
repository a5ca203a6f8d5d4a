// Reading a run again from its start, after a drop or a reload, where the server can give it.
import type { RecordObject } from '../../core/log/record.ts'
import { shownRecords } from '../../core/log/versions.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { isOffline, nextOnline } from '../../net/online.ts'
import { isTransient, retry } from '../../net/retry.ts'
import { asFields } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import type { Engine } from './protocol.ts'
import { type Batches, openStream } from './stream.ts'

const REOPEN_ATTEMPTS = 8

/** The run in progress from its start, if the server has one and can give it. */
export async function openResumed<Message>(
  engine: Engine<Message>,
  signal: AbortSignal,
  attempts: number,
): Promise<Batches | undefined> {
  const { link, protocol, options } = engine
  const { resumeUrl } = protocol
  if (!resumeUrl) return undefined
  const open = async () => openStream(engine, resumeUrl(link.sessionId), signal)
  return retry(open, { attempts, ...options.retry }, signal).catch(() => undefined)
}

/** Like `openResumed`, for a run whose stream has dropped. While the browser is offline it waits, and uses up no try. */
export async function reopen<Message>(
  engine: Engine<Message>,
  url: string,
  signal: AbortSignal,
): Promise<Batches | undefined> {
  const open = () => openStream(engine, url, signal)
  const tries = { attempts: REOPEN_ATTEMPTS, ...engine.options.retry }
  try {
    // A server on the same machine answers even offline, so the first try is always made.
    return await retry(open, tries, signal, () => !isOffline())
  } catch (error) {
    if (!isOffline() || !isTransient(error)) return undefined
    return nextOnline(signal).then(
      () => reopen(engine, url, signal),
      () => undefined,
    )
  }
}

/** A resumed stream of the last run gets that run's id, so that it replaces the first copy. Any other run gets a new one. */
export function startOfResumedRun<Message>(engine: Engine<Message>, first: unknown): RecordObject {
  const runId = repeatsLastRun(engine, first) ? String(lastRunId(engine.link.records())) : randomId()
  return localRecord('run', { runId })
}

function repeatsLastRun<Message>({ link, protocol }: Engine<Message>, first: unknown): boolean {
  if (isCutOff(link)) return true
  const messages = protocol.messagesOf(shownRecords(link.records(), protocol.dialect))
  return protocol.repeats?.(asFields(first), messages) ?? false
}

/**
 * The kit saves each prompt as its run begins. So if what it saved ends in a finished answer, or is empty, a run that
 * does not repeat that answer has no prompt here. It is of a version that was erased, or that had no output to save yet.
 */
export async function* unlessOfAnotherVersion<Message>(engine: Engine<Message>, batches: Batches): Batches {
  const { turns, items } = engine.link.timeline()
  const isFinished = turns.at(-1)?.outcome === 'succeeded' && items.at(-1)?.kind !== 'tool'
  let isInDoubt = engine.options.save !== undefined && (isFinished || !turns.length)
  for await (const batch of batches) {
    if (isInDoubt && !repeatsLastRun(engine, batch[0])) return
    isInDoubt = false
    yield batch
  }
}

/** Whether the last turn's stream stopped before its ending. */
export function isCutOff(link: SessionLink): boolean {
  const turn = link.timeline().turns.at(-1)
  return turn?.outcome === 'running' || turn?.error?.code === 'stream_ended'
}

/** The position of the record that marks the last run's start, or -1 if there has been no run. */
export function startOfLastRun(records: readonly unknown[]): number {
  return records.findLastIndex((record) => localKindOf(asFields(record)) === 'run')
}

export function countOfLastRun(records: readonly unknown[]): number {
  return records.slice(startOfLastRun(records) + 1).filter((record) => !localKindOf(asFields(record))).length
}

export function lastRunId(records: readonly unknown[]): unknown {
  return asFields(records[startOfLastRun(records)]).runId
}
