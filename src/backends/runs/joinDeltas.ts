import type { RecordObject } from '../../core/log/record.ts'
import { equal } from '../../util/data.ts'
import { asFields, isObject } from '../../util/fields.ts'

/** How a record holds a piece of a longer text. */
export interface Delta {
  /** The field that has the piece. */
  readonly field: string
  /** The text shows when it ended, as reasoning does. It then takes two records, for its first time and its last. */
  readonly hasEndTime?: boolean
  /** Tells texts apart, if the record's other fields do not. */
  readonly name?: string
}

type ReadDelta = (record: RecordObject) => Delta | undefined

/** Joins each series of deltas that differ only in their piece and their `timestamp`. */
export function joinDeltas(records: readonly unknown[], readDelta: ReadDelta): unknown[] {
  const kept: unknown[] = []
  let start = 0
  while (start < records.length) {
    const first = asFields(records[start])
    const delta = readDelta(first)
    let end = start + 1
    // An item's time is that of its first visible piece, so a blank one begins no series.
    if (delta && pieceOf(first, delta)?.trim()) {
      while (continues(records[end], first, delta, readDelta)) end++
    }
    const series = records.slice(start, end)
    for (const record of delta ? join(series, delta, readDelta) : series) kept.push(record)
    start = end
  }
  return kept
}

function join(series: readonly unknown[], delta: Delta, readDelta: ReadDelta): readonly unknown[] {
  const apart = series.slice(0, delta.hasEndTime ? 1 : 0)
  const rest = series.slice(apart.length).map(asFields)
  if (rest.length < 2) return series
  const text = rest.map((record) => pieceOf(record, delta)).join('')
  const joined = { ...rest.at(delta.hasEndTime ? -1 : 0), [delta.field]: text }
  // The pieces may add up to something that a dialect reads in another way, such as a marker.
  return equal(readDelta(joined), delta) ? [...apart, joined] : series
}

function pieceOf(record: RecordObject, { field }: Delta): string | undefined {
  const piece = record[field]
  return typeof piece === 'string' ? piece : undefined
}

function continues(record: unknown, first: RecordObject, delta: Delta, readDelta: ReadDelta): boolean {
  if (!isObject(record) || pieceOf(record, delta) === undefined) return false
  for (const field in first) if (!(field in record) && field !== 'timestamp') return false
  for (const field in record)
    if (field !== delta.field && field !== 'timestamp' && !equal(record[field], first[field])) return false
  return equal(readDelta(record), delta)
}
