import { createLogReader, type LogProblem } from '../core/log/readLog.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import { isObject, toText } from '../util/fields.ts'
import { sessionOf } from './trace.ts'
import { createBreather } from './useTrace.ts'

/** Above what a browser tab can hold comfortably once it is parsed. */
export const MAX_BYTES = 250_000_000
export const MAX_RECORDS = 1_000_000
const CHARACTERS_PER_SLICE = 250_000

export interface OpenedLog {
  readonly name: string
  /** The records of each session in the file, by its id where it has one. */
  readonly sessions: ReadonlyMap<string, readonly unknown[]>
  readonly problems: readonly LogProblem[]
}

export type Refusal = 'too-large' | 'too-many-records'

export async function openLog(
  file: File,
  signal: AbortSignal,
  onProgress: (fraction: number) => void,
): Promise<OpenedLog | Refusal> {
  if (file.size > MAX_BYTES) return 'too-large'
  const reader = createLogReader()
  const breathe = createBreather()
  const stream = file.stream().pipeThrough(new TextDecoderStream(), { signal }).getReader()
  let read = 0
  for (let chunk; !(chunk = await stream.read()).done;) {
    for (let at = 0; at < chunk.value.length; at += CHARACTERS_PER_SLICE) {
      reader.push(chunk.value.slice(at, at + CHARACTERS_PER_SLICE))
      await breathe(() => onProgress((read + at) / file.size))
    }
    read += chunk.value.length
    if (reader.records.length > MAX_RECORDS) return stream.cancel().then(() => 'too-many-records')
  }
  const { records, problems } = reader.end()
  return records.length > MAX_RECORDS
    ? 'too-many-records'
    : { name: file.name, sessions: bySession(records), problems }
}

/** A record that names no session, such as a prompt, goes with the next one that does, or at the end with the last. */
function bySession(records: readonly unknown[]): Map<string, unknown[]> {
  const sessions = new Map<string, unknown[]>()
  let unplaced = 0
  let current: unknown[] = []
  const placeUpTo = (end: number) => {
    while (unplaced < end) current.push(records[unplaced++])
  }
  records.forEach((record, index) => {
    const id = sessionOf(record)
    if (id === undefined) return
    const own = sessions.get(id) ?? []
    if (own !== current) {
      // At a change of session, only a prompt leads into the next one: the rest trails the last.
      const prompt = records
        .slice(unplaced, index)
        .findIndex((other) => isObject(other) && /^turnline\.(prompt|pending)$/.test(toText(other.type)))
      if (sessions.size) placeUpTo(prompt < 0 ? index : unplaced + prompt)
      sessions.set(id, (current = own))
    }
    placeUpTo(index + 1)
  })
  placeUpTo(records.length)
  return sessions.size || !records.length ? sessions : sessions.set('', current)
}

/** The dialect that recognises most of the first records. */
export function detectDialect(
  records: readonly unknown[],
  dialects: readonly Dialect[],
): Dialect | undefined {
  const sample = records.slice(0, 500).filter(isObject)
  const scores = dialects.map((dialect) => sample.filter((record) => dialect.recognizes(record)).length)
  const best = Math.max(0, ...scores)
  return best || !records.length ? dialects[scores.indexOf(best)] : undefined
}
