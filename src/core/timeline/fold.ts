// The live view of a log: its timeline as it now stands.
import { createLog } from '../log/log.ts'
import { pathAt, readTree, updateTree } from '../log/tree.ts'
import { createCheckpoints } from './checkpoints.ts'
import { createCursor, type Cursor, foldTo } from './cursor.ts'
import type { Dialect } from './dialect.ts'
import type { Timeline } from './timeline.ts'
import { createView, EMPTY_TIMELINE } from './view.ts'

/** A timeline that grows with its records. */
export interface Fold {
  /** Takes records in any order and any batch size. Nothing is folded until `timeline` is called. */
  add(records: Iterable<unknown>): void
  /** Whatever did not change since the last call keeps its identity, the timeline itself included. */
  timeline(): Timeline
  /** The log: each record once, in order, of all versions. It is the fold's own array, so copy it to keep it. */
  records(): readonly unknown[]
}

/**
 * Late records and new versions nearly always fall in the last two turns, so one checkpoint is kept before each. They
 * are saved as turns arrive live. A history that is loaded in one piece has none, and a change in it folds from the start.
 */
const CHECKPOINTS_KEPT = 2

/** The timeline of a list of records. It never throws: a bad record becomes a diagnostic. */
export function buildTimeline(records: Iterable<unknown>, dialect: Dialect): Timeline {
  const fold = createFold(dialect)
  fold.add(records)
  return fold.timeline()
}

export function createFold(dialect: Dialect): Fold {
  const log = createLog(dialect)
  const checkpoints = createCheckpoints(dialect, CHECKPOINTS_KEPT)
  const view = createView()
  let tree = readTree(log.records, dialect)
  /** Absent when the log has changed behind it. */
  let cursor: Cursor | undefined = createCursor(dialect)
  /** The turn after which the latest checkpoint was saved. */
  let checkpointedTurnId: string | undefined
  let timeline = EMPTY_TIMELINE

  function settle(): void {
    const changedFrom = log.settle()
    if (log.mayHaveVersions()) tree = updateTree(tree, log.records, changedFrom)
    if (changedFrom === Infinity) return
    checkpoints.dropAfter(changedFrom)
    if (cursor && cursor.state.position > changedFrom) cursor = undefined
  }

  function saveBetweenTurns(current: Cursor): void {
    const turn = current.state.turns.at(-1)
    if (!turn || turn.outcome === 'running' || turn.id === checkpointedTurnId) return
    checkpoints.save(current)
    checkpointedTurnId = turn.id
  }

  return {
    add(records) {
      for (const record of records) log.add(record)
    },
    timeline() {
      settle()
      const count = log.records.length
      if (cursor?.state.position === count) return timeline
      const path = pathAt(tree, count)
      cursor = checkpoints.nearest(count, path, cursor)
      cursor.path = path
      saveBetweenTurns(cursor)
      foldTo(cursor, log.records, count, dialect)
      timeline = view(cursor)
      return timeline
    },
    records() {
      settle()
      return log.records
    },
  }
}
