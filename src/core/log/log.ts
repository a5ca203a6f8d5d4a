import { bisect } from '../../util/data.ts'
import { asText, isObject } from '../../util/fields.ts'
import { isLocal, type RecordObject } from './record.ts'

/** A session's records: each once, and in order. */
export interface Log {
  /** In order only after `settle`. */
  readonly records: readonly unknown[]
  add(record: unknown): void
  /** Puts late records in their places. Returns the first index that changed other than by appending. */
  settle(): number
}

export function createLog(dialect: {
  key?(record: RecordObject): string | number | undefined
  order?(record: RecordObject): number | undefined
}): Log {
  const records: unknown[] = []
  /** A record with no order of its own takes the highest so far, and so stays where it arrived. */
  const orders: number[] = []
  // A live frame can overtake the replay, so a lower order may still be new: a high-water mark will not do.
  const keys = new Set<string | number>()
  const runHeads = new Map<unknown, unknown>()
  let highest = -Infinity
  let unsortedFrom = Infinity
  let changedFrom = Infinity

  function add(record: unknown): void {
    let order: number | undefined
    if (isObject(record)) {
      const local = isLocal(record)
      const key = local ? asText(record.key) && `turnline:${String(record.key)}` : dialect.key?.(record)
      if (key !== undefined && keys.size === keys.add(key).size) return
      if (local && record.type === 'turnline.run') {
        if (runHeads.has(record.runId)) return voidRun(runHeads.get(record.runId))
        runHeads.set(record.runId, record)
      }
      order = local ? (typeof record.order === 'number' ? record.order : undefined) : dialect.order?.(record)
    }
    if (order !== undefined && order < highest) {
      const sorted = Math.min(unsortedFrom, orders.length)
      unsortedFrom = bisect(sorted, (index) => (orders[index] ?? 0) > order)
    } else if (order !== undefined && order > highest) highest = order
    records.push(record)
    orders.push(order ?? highest)
  }

  function sort(): void {
    if (unsortedFrom === Infinity) return
    const tailOrders = orders.splice(unsortedFrom)
    const tail = records
      .splice(unsortedFrom)
      .map((record, index) => ({ record, order: tailOrders[index] ?? 0 }))
    for (const { record, order } of tail.sort((a, b) => a.order - b.order || 0)) {
      records.push(record)
      orders.push(order)
    }
    changedFrom = Math.min(changedFrom, unsortedFrom)
    unsortedFrom = Infinity
  }

  /** Drops what the backend sent for a run, and the note that it broke off. What the user did stays. */
  function voidRun(head: unknown): void {
    sort()
    let kept = records.lastIndexOf(head) + 1
    let end = kept
    changedFrom = Math.min(changedFrom, kept)
    for (; end < records.length; end++) {
      const record = records[end]
      if (!isObject(record)) continue
      if (record.type === 'turnline.run') break
      if (!isLocal(record)) keys.delete(dialect.key?.(record) ?? '')
      else if (record.type !== 'turnline.broken') {
        records[kept] = record
        orders[kept++] = orders[end] ?? 0
      }
    }
    for (const list of [records, orders]) list.splice(kept, end - kept)
  }

  function settle(): number {
    sort()
    const changed = changedFrom
    changedFrom = Infinity
    return changed
  }

  return { records, add, settle }
}
