import type { RecordObject } from '../../core/log/record.ts'
import { equal } from '../../util/data.ts'
import { asFields, isObject } from '../../util/fields.ts'

/**
 * Joins each series of records that differ only in `delta` and `timestamp`. The first stays apart, since an item's
 * times are those of its first visible delta and its last. A series that begins with a record in `apart` is not joined.
 */
export function joinDeltas(records: readonly unknown[], apart?: ReadonlySet<unknown>): unknown[] {
  const kept: unknown[] = []
  let index = 0
  while (index < records.length) {
    const first = asFields(records[index])
    kept.push(records[index])
    index++
    if (typeof first.delta !== 'string' || !first.delta.trim() || apart?.has(first)) continue
    const seriesStart = index
    let delta = ''
    for (; continues(records[index], first); index++) delta += String(asFields(records[index]).delta)
    if (index > seriesStart) kept.push({ ...asFields(records[index - 1]), delta })
  }
  return kept
}

function continues(record: unknown, first: RecordObject): boolean {
  if (!isObject(record) || typeof record.delta !== 'string') return false
  for (const field in first) if (!(field in record) && field !== 'timestamp') return false
  for (const field in record)
    if (field !== 'delta' && field !== 'timestamp' && !equal(record[field], first[field])) return false
  return true
}
