import type { Dialect } from './dialect.ts'
import { isObject } from './errors.ts'
import { bisect } from './data.ts'
import { isLocal } from './local.ts'
import { asText } from './shape.ts'

/** A session's records: each once, and in order. */
export interface Log {
  /** In order only after `settle`. */
  readonly records: readonly unknown[]
  add(record: unknown): void
  /** Puts late records in their places. Returns the first index that changed other than by appending. */
  settle(): number
}

export function createLog(dialect: Dialect): Log {
  const records: unknown[] = []
  /** A record with no order of its own takes the highest so far, and so stays where it arrived. */
  const orders: number[] = []
  // A live frame can overtake the replay, so a lower order may still be new: a high-water mark will not do.
  const keys = new Set<string | number>()
  const runs = new Set<unknown>()
  let highest = -Infinity
  let unsortedFrom = Infinity
  let changedFrom = Infinity

  function add(record: unknown): void {
    let order: number | undefined
    if (isObject(record)) {
      const local = isLocal(record)
      const key = local ? asText(record.key) && `turnline:${String(record.key)}` : dialect.key?.(record)
      if (key !== undefined && keys.size === keys.add(key).size) return
      if (local && record.type === 'turnline.run' && runs.size === runs.add(record.runId).size) {
        return voidRun(record.runId)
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

  function rewriteFrom(start: number, arrange: (tail: Entry[]) => Entry[]): void {
    const tailOrders = orders.splice(start)
    const tail = records.splice(start).map((record, index) => ({ record, order: tailOrders[index] ?? 0 }))
    for (const { record, order } of arrange(tail)) {
      records.push(record)
      orders.push(order)
    }
    changedFrom = Math.min(changedFrom, start)
  }

  function sort(): void {
    if (unsortedFrom < Infinity)
      rewriteFrom(unsortedFrom, (tail) => tail.sort((a, b) => a.order - b.order || 0))
    unsortedFrom = Infinity
  }

  /** Drops what the backend sent for a run, and the note that it broke off. What the user did stays. */
  function voidRun(runId: unknown): void {
    sort()
    const start = records.findLastIndex((record) => isRunHead(record) && record.runId === runId) + 1
    let inRun = true
    rewriteFrom(start, (tail) =>
      tail.filter(({ record }) => {
        inRun &&= !isRunHead(record)
        if (!inRun || !isObject(record)) return !inRun
        if (isLocal(record)) return record.type !== 'turnline.broken'
        keys.delete(dialect.key?.(record) ?? '')
        return false
      }),
    )
  }

  function settle(): number {
    sort()
    const changed = changedFrom
    changedFrom = Infinity
    return changed
  }

  return { records, add, settle }
}

interface Entry {
  readonly record: unknown
  readonly order: number
}

function isRunHead(record: unknown): record is { runId: unknown } {
  return isObject(record) && record.type === 'turnline.run'
}
