import { createLogReader, type LogProblem } from '../core/log/readLog.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import { isObject, toText } from '../util/fields.ts'
import { createYielder } from './scheduler.ts'
import { sessionOf } from './trace.ts'

/** A larger file, once it is parsed, is more than a browser tab can hold comfortably. */
export const MAX_BYTES = 250_000_000
export const MAX_RECORDS = 1_000_000
const CHARACTERS_PER_SLICE = 250_000
const DETECTION_SAMPLE = 500

export interface OpenedLog {
  readonly name: string
  /** The records of each session in the file, by its id where it has one. */
  readonly sessions: ReadonlyMap<string, readonly unknown[]>
  readonly problems: readonly LogProblem[]
}

export type Refusal = 'too-large' | 'too-many-records'

/** Reads a file in slices, so that the page stays responsive. */
export async function openLog(
  file: File,
  signal: AbortSignal,
  onProgress: (fraction: number) => void,
): Promise<OpenedLog | Refusal> {
  if (file.size > MAX_BYTES) return 'too-large'
  const reader = createLogReader()
  const yieldToPage = createYielder()
  const stream = file.stream().pipeThrough(new TextDecoderStream(), { signal }).getReader()
  let read = 0
  for (let chunk = await stream.read(); !chunk.done; chunk = await stream.read()) {
    for (let at = 0; at < chunk.value.length; at += CHARACTERS_PER_SLICE) {
      reader.push(chunk.value.slice(at, at + CHARACTERS_PER_SLICE))
      await yieldToPage(() => onProgress((read + at) / file.size))
    }
    read += chunk.value.length
    if (reader.records.length > MAX_RECORDS) {
      await stream.cancel()
      return 'too-many-records'
    }
  }
  const { records, problems } = reader.end()
  return records.length > MAX_RECORDS
    ? 'too-many-records'
    : { name: file.name, sessions: bySession(records), problems }
}

/**
 * Groups records by the session that they name. A record that names none stays with the session before it,
 * except that a prompt, and what follows the prompt, goes with the next session.
 */
function bySession(records: readonly unknown[]): Map<string, unknown[]> {
  const sessions = new Map<string, unknown[]>()
  let current: unknown[] = []
  let firstUnplaced = 0

  function placeUpTo(end: number): void {
    for (; firstUnplaced < end; firstUnplaced += 1) current.push(records[firstUnplaced])
  }

  for (const [index, record] of records.entries()) {
    const id = sessionOf(record)
    if (id === undefined) continue
    const session = sessions.get(id) ?? []
    if (session !== current) {
      const promptOffset = records.slice(firstUnplaced, index).findIndex(isPrompt)
      if (sessions.size > 0) placeUpTo(promptOffset < 0 ? index : firstUnplaced + promptOffset)
      current = session
      sessions.set(id, session)
    }
    placeUpTo(index + 1)
  }
  placeUpTo(records.length)
  if (sessions.size === 0 && records.length > 0) sessions.set('', current)
  return sessions
}

function isPrompt(record: unknown): boolean {
  return isObject(record) && /^turnline\.(prompt|pending)$/.test(toText(record.type))
}

/** The dialect that recognises most of the first records. */
export function detectDialect(
  records: readonly unknown[],
  dialects: readonly Dialect[],
): Dialect | undefined {
  const sample = records.slice(0, DETECTION_SAMPLE).filter(isObject)
  const scores = dialects.map((dialect) => sample.filter((record) => dialect.recognizes(record)).length)
  const best = Math.max(0, ...scores)
  return best || !records.length ? dialects[scores.indexOf(best)] : undefined
}
