// Time travel: a log's timeline as it stood after any record.
import { firstChange } from '../../util/data.ts'
import { pathAt, readTree, updateTree } from '../log/tree.ts'
import { createCheckpoints } from './checkpoints.ts'
import { type Cursor, foldTo, type Observer } from './cursor.ts'
import type { Dialect } from './dialect.ts'
import { createMarker, type Mark } from './marks.ts'
import type { Timeline } from './timeline.ts'
import { createView } from './view.ts'

export type { Mark } from './marks.ts'

/** A log that can be seen as it stood after any record. */
export interface Replay {
  /** One for each record that has been folded. */
  readonly marks: readonly Mark[]
  /** Takes the log as it now is: in order, and without duplicates. What it shares with the last is not folded again. */
  sync(records: readonly unknown[]): void
  /** Folds up to `limit` more records, so that a long log can be spread over many tasks. Says whether any are left. */
  advance(limit: number): boolean
  /** The timeline of the first `count` records. */
  at(count: number): Timeline
}

const RECORDS_PER_CHECKPOINT = 1000

export function createReplay(dialect: Dialect): Replay {
  const marks: Mark[] = []
  const checkpoints = createCheckpoints(dialect, Infinity)
  const view = createView()
  let records: readonly unknown[] = []
  let tree = readTree(records, dialect)
  let cursor: Cursor | undefined

  /** Folds `count` records of the path that was shown when the log had `shownAt` records. */
  function seek(count: number, shownAt: number): Cursor {
    const path = pathAt(tree, shownAt)
    const start = checkpoints.nearest(count, path, cursor)
    start.path = path
    while (start.state.position < count) step(start, count)
    cursor = start
    return start
  }

  /** Folds towards `count`, as far as the next checkpoint. */
  function step(current: Cursor, count: number, observer?: Observer): void {
    const due = (Math.floor(current.state.position / RECORDS_PER_CHECKPOINT) + 1) * RECORDS_PER_CHECKPOINT
    foldTo(current, records, Math.min(count, due), dialect, observer)
    if (current.state.position === due) checkpoints.save(current)
  }

  /** A mark tells what its record did when it was new, so each is made on the path that was shown then. */
  function advance(limit: number): boolean {
    const end = Math.min(records.length, marks.length + limit)
    while (marks.length < end) {
      const from = marks.length
      const nextJump = tree.jumps.find((jump) => jump.position > from)?.position ?? Infinity
      const to = Math.min(end, nextJump)
      const current = seek(from, from + 1)
      const marker = createMarker(current.state, marks)
      while (current.state.position < to) step(current, to, marker)
    }
    return marks.length < records.length
  }

  return {
    marks,
    advance,
    sync(next) {
      const changedFrom = firstChange(next, records)
      records = next
      tree = updateTree(tree, records, changedFrom)
      checkpoints.dropAfter(changedFrom)
      if (cursor && cursor.state.position > changedFrom) cursor = undefined
      marks.length = Math.min(marks.length, changedFrom)
    },
    at(wanted) {
      const count = Math.max(0, Math.min(wanted, records.length))
      advance(count - marks.length)
      return view(seek(count, count))
    },
  }
}

/** The latest time that the first `count` records give. */
export function timeAt(marks: readonly Mark[], count: number): number | undefined {
  let index = Math.min(count, marks.length) - 1
  while (index > 0 && marks[index]?.at === undefined) index--
  return marks[index]?.at
}
