// Saved cursors, so that a late record, another version or an earlier moment need not fold the log from its start.
import { type Path, sharedLength } from '../log/path.ts'
import { createCursor, type Cursor } from './cursor.ts'
import type { Dialect } from './dialect.ts'
import { copyCurrentTurn, type State } from './reducer/state.ts'

export interface Checkpoints {
  /** Keeps a copy of the cursor as it stands. */
  save(cursor: Cursor): void
  /** The log has changed from this position on, so what was folded beyond it is void. */
  dropAfter(position: number): void
  /**
   * The cursor from which the least is left to fold, to have `count` records of this path. That is `cursor` itself
   * if it is still of use, or else a new one.
   */
  nearest(count: number, path: Path, cursor: Cursor | undefined): Cursor
}

/** Its long lists are kept in chunks, most of which it shares with the checkpoint before, so memory stays linear. */
interface Checkpoint extends Cursor {
  readonly chunks: { readonly [List in 'items' | 'turns' | 'diagnostics']: readonly State[List][] }
}

const CHUNK_LENGTH = 512

/** Past `limit`, the earliest checkpoint is dropped. */
export function createCheckpoints(dialect: Dialect, limit: number): Checkpoints {
  /** In the order of their positions. */
  let saved: Checkpoint[] = []

  return {
    save(cursor) {
      const { position } = cursor.state
      const earlier = saved.filter(({ state }) => state.position < position)
      const later = saved.filter(({ state }) => state.position > position)
      saved = [...earlier, freeze(cursor, earlier.at(-1)), ...later].slice(-limit)
    },
    dropAfter(position) {
      saved = saved.filter(({ state }) => state.position <= position)
    },
    nearest(count, path, cursor) {
      const isOnTheWay = (start: Cursor) =>
        start.state.position <= Math.min(count, sharedLength(start.path, path))
      const checkpoint = saved.findLast(isOnTheWay)
      if (cursor && isOnTheWay(cursor) && cursor.state.position >= (checkpoint?.state.position ?? 0))
        return cursor
      return checkpoint ? thaw(checkpoint) : createCursor(dialect)
    },
  }
}

function freeze(cursor: Cursor, previous: Checkpoint | undefined): Checkpoint {
  const { items, turns, diagnostics } = cursor.state
  return {
    ...copyWithLists(cursor, { items: [], turns: [], diagnostics: [] }),
    chunks: {
      items: toChunks(items, previous?.chunks.items),
      turns: toChunks(turns, previous?.chunks.turns),
      diagnostics: toChunks(diagnostics, previous?.chunks.diagnostics),
    },
  }
}

function thaw(checkpoint: Checkpoint): Cursor {
  const { items, turns, diagnostics } = checkpoint.chunks
  return copyWithLists(checkpoint, { items: join(items), turns: join(turns), diagnostics: join(diagnostics) })
}

/** Copies whatever folding changes in place. */
function copyWithLists(cursor: Cursor, lists: Pick<State, 'items' | 'turns' | 'diagnostics'>): Cursor {
  const { state } = cursor
  return {
    path: cursor.path,
    dialectState: structuredClone(cursor.dialectState),
    otherDialectState: cursor.otherDialectState && structuredClone(cursor.otherDialectState),
    state: {
      ...state,
      ...lists,
      turnIndexes: new Map(lists.turns.map(({ id }, index) => [id, index])),
      current: copyCurrentTurn(state.current),
      abandonedCalls: new Map(state.abandonedCalls),
      notices: new Map(state.notices),
    },
  }
}

function toChunks<T>(list: readonly T[], previous: readonly T[][] = []): T[][] {
  const chunks: T[][] = []
  for (let from = 0; from < list.length; from += CHUNK_LENGTH) {
    const old = previous[chunks.length] ?? []
    let same = 0
    while (same < old.length && old[same] === list[from + same]) same++
    chunks.push(same === CHUNK_LENGTH ? old : list.slice(from, from + CHUNK_LENGTH))
  }
  return chunks
}

/** `flat` is many times slower. */
function join<T>(chunks: readonly T[][]): T[] {
  return ([] as T[]).concat(...chunks)
}
