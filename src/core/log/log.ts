import { bisect } from '../../util/data.ts'
import { asText, isObject } from '../../util/fields.ts'
import { createKeys } from './keys.ts'
import { isLocal, type RecordFormat, type RecordObject } from './record.ts'

/** A session's records: each once, and in order. */
export interface Log {
  /** In order only after `settle`. */
  readonly records: readonly unknown[]
  /** Ignores a duplicate. A second `turnline.run` with one `runId` instead removes what the backend sent for that run. */
  add(record: unknown): void
  /**
   * Puts late records in their places. Returns the first index at which the list has changed since the last call,
   * or `Infinity` if records were only added at its end.
   */
  settle(): number
  /** Whether any record names a parent or a version. A log with none is one straight path. */
  mayHaveVersions(): boolean
}

export function createLog(format: RecordFormat): Log {
  const records: unknown[] = []
  /** The order of each record. One with no order of its own takes the highest so far, and so stays where it arrived. */
  const orders: number[] = []
  // A live frame can overtake the replay, so a record with a lower order may still be new. So all keys are kept.
  const keys = createKeys()
  /** The `turnline.run` record that marks the start of each run, by its `runId`. */
  const runStarts = new Map<unknown, RecordObject>()
  let highestOrder = -Infinity
  let unsortedFrom = Infinity
  let changedFrom = Infinity
  let mayHaveVersions = false

  function add(record: unknown): void {
    if (!isObject(record)) return append(record, undefined)
    if (isLocal(record)) return addLocal(record)
    if (isNewKey(format.key?.(record))) append(record, format.order?.(record))
  }

  function addLocal(record: RecordObject): void {
    const key = asText(record.key)
    if (!isNewKey(key && `turnline:${key}`)) return
    if ('parentTurnId' in record || record.type === 'turnline.rewind' || record.type === 'turnline.show')
      mayHaveVersions = true
    if (record.type === 'turnline.run') {
      const firstStart = runStarts.get(record.runId)
      // The run is being replayed after a reconnect, and the replay replaces the first copy.
      if (firstStart) return dropRun(firstStart)
      runStarts.set(record.runId, record)
    }
    append(record, typeof record.order === 'number' ? record.order : undefined)
  }

  /** Also notes the key, so that it is new only once. */
  function isNewKey(key: string | number | undefined): boolean {
    return key === undefined || keys.add(key)
  }

  function append(record: unknown, order: number = highestOrder): void {
    if (order < highestOrder) {
      const sortedLength = Math.min(unsortedFrom, orders.length)
      unsortedFrom = bisect(sortedLength, (index) => (orders[index] ?? 0) > order)
    }
    if (order > highestOrder) highestOrder = order
    records.push(record)
    orders.push(order)
  }

  function sort(): void {
    if (unsortedFrom === Infinity) return
    const tailOrders = orders.splice(unsortedFrom)
    const tail = records
      .splice(unsortedFrom)
      .map((record, index) => ({ record, order: tailOrders[index] ?? 0 }))
    // Two orders of -Infinity differ by NaN.
    tail.sort((a, b) => a.order - b.order || 0)
    for (const { record, order } of tail) {
      records.push(record)
      orders.push(order)
    }
    changedFrom = Math.min(changedFrom, unsortedFrom)
    unsortedFrom = Infinity
  }

  /** Drops what the backend sent for a run, and the note that it broke off. What the user did stays. */
  function dropRun(runStart: RecordObject): void {
    sort()
    const start = records.lastIndexOf(runStart) + 1
    const laterOrders = orders.splice(start)
    const laterRecords = records.splice(start)
    let inRun = true
    for (const [index, record] of laterRecords.entries()) {
      const local = isObject(record) && isLocal(record) ? record : undefined
      if (local?.type === 'turnline.run') inRun = false
      if (!inRun || (local && local.type !== 'turnline.broken')) {
        records.push(record)
        orders.push(laterOrders[index] ?? 0)
      } else if (!local && isObject(record)) {
        keys.delete(format.key?.(record) ?? '')
      }
    }
    changedFrom = Math.min(changedFrom, start)
  }

  function settle(): number {
    sort()
    const changed = changedFrom
    changedFrom = Infinity
    return changed
  }

  return { records, add, settle, mayHaveVersions: () => mayHaveVersions }
}
