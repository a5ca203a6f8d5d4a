// Compacting a log at the cost of what is new in it. A session saves every few seconds, and its earlier turns stay the same.
import type { RecordObject } from '../../core/log/record.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { asFields, isObject } from '../../util/fields.ts'

/** A prompt and the records up to the next one. The log's first may lack the prompt. */
export type TurnRecords = readonly unknown[]

export interface Compactor {
  /** The compact form of each of `turns`. The log's `earlier` turns are compact already, as is any that `isMarked`. */
  readonly compact: (turns: readonly TurnRecords[], earlier: readonly TurnRecords[]) => TurnRecords[]
  /** Whether a record ends a run. */
  readonly ends?: (record: RecordObject) => boolean
}

interface Result {
  readonly records: TurnRecords
  readonly compacted: TurnRecords
  /** That of the turn before it in the log. A result holds only as long as all that came before it does. */
  readonly previous: Result | undefined
}

/** Makes a protocol's `compact`. */
export function compactByTurn({ compact, ends }: Compactor): (records: readonly unknown[]) => unknown[] {
  /** By the turn's first record, so that a result is freed with the log that it came from. */
  const results = new WeakMap<object, Result>()

  function knownResults(records: readonly unknown[]): { known: Result[]; length: number } {
    const known: Result[] = []
    let length = 0
    while (length < records.length) {
      const result = results.get(asFields(records[length]))
      if (!result || result.previous !== known.at(-1) || !isTurnAt(records, length, result.records)) break
      known.push(result)
      length += result.records.length
    }
    return { known, length }
  }

  function remember(known: Result[], records: TurnRecords, compacted: TurnRecords): void {
    const result = { records, compacted, previous: known.at(-1) }
    known.push(result)
    if (isObject(records[0])) results.set(records[0], result)
  }

  return (records) => {
    const { known, length } = knownResults(records)
    const turns = splitIntoTurns(records.slice(length))
    const earlier = known.map((result) => result.compacted)
    for (const [index, turn] of compact(turns, earlier).entries())
      remember(known, turns[index] ?? [], ends ? withMark(turn, ends) : turn)
    return flatten(known.map((result) => result.compacted))
  }
}

/** `Array.flat` is several times slower. */
export function flatten(turns: readonly TurnRecords[]): unknown[] {
  const records: unknown[] = []
  for (const turn of turns) for (const record of turn) records.push(record)
  return records
}

function splitIntoTurns(records: readonly unknown[]): TurnRecords[] {
  const turns: unknown[][] = []
  for (const record of records) {
    if (!turns.length || isPrompt(record)) turns.push([])
    turns.at(-1)?.push(record)
  }
  return turns
}

function isPrompt(record: unknown): boolean {
  return asFields(record).type === 'turnline.prompt'
}

function isTurnAt(records: readonly unknown[], start: number, turn: TurnRecords): boolean {
  const end = start + turn.length
  const endsThere = end === records.length || isPrompt(records[end])
  return endsThere && turn.every((record, index) => record === records[start + index])
}

/** A turn's last ending says that the turn is compact, which spares the work after a reload. */
function withMark(turn: TurnRecords, ends: (record: RecordObject) => boolean): TurnRecords {
  const index = lastStreamedOf(turn)
  const last = asFields(turn[index])
  return ends(last) && !last.compact ? turn.with(index, { ...last, compact: true }) : turn
}

export function isMarked(turn: TurnRecords): boolean {
  return asFields(turn[lastStreamedOf(turn)]).compact === true
}

function lastStreamedOf(turn: TurnRecords): number {
  return turn.findLastIndex((record) => !localKindOf(asFields(record)))
}
