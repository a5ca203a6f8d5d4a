import { firstChange } from '../../util/data.ts'
import type { Dialect } from './dialect.ts'
import type { TurnlineEvent } from './events.ts'
import { foldEvent, foldRecord, view } from './fold.ts'
import { copyState, createState, type State } from './reducer/state.ts'
import { findCall } from './reducer/tools.ts'
import { turnFrom } from './reducer/turns.ts'
import type { Timeline } from './timeline.ts'

/** What one record did to the timeline. */
export interface Mark {
  event?: TurnlineEvent['type']
  turnId?: string
  itemId?: string
  at?: number
  /** The step that it began. */
  step?: number
  failsTurn?: boolean
}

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

interface Cursor {
  readonly state: State
  readonly dialectState: unknown
}

/** Its lists are kept in chunks, most of which it shares with the checkpoint before, so memory stays linear. */
interface Checkpoint extends Cursor {
  readonly lists: { readonly [Name in 'items' | 'turns' | 'diagnostics']: readonly State[Name][] }
}

const RECORDS_PER_CHECKPOINT = 1000
const CHUNK = 512

export function createReplay(dialect: Dialect): Replay {
  const marks: Mark[] = []
  const start = freeze({ state: createState(), dialectState: dialect.start() })
  const checkpoints = [start]
  let records: readonly unknown[] = []
  let head = thaw(start)
  let visitor: Cursor | undefined
  let last: Timeline | undefined
  const checkpointAt = (count: number) => checkpoints[Math.floor(count / RECORDS_PER_CHECKPOINT)] ?? start

  function advance(limit: number): boolean {
    const { state, dialectState } = head
    let mark: Mark
    const emit = (event: TurnlineEvent) => reduceAndMark(state, event, mark, dialect)
    for (const end = Math.min(records.length, state.position + limit); state.position < end;) {
      marks.push(
        (mark = { event: undefined, turnId: undefined, itemId: undefined, at: undefined, step: undefined }),
      )
      foldRecord(records[state.position], dialect, state, dialectState, emit)
      mark.turnId ??= state.turns.at(-1)?.id
      if (++state.position % RECORDS_PER_CHECKPOINT === 0) checkpoints.push(freeze(head, checkpoints.at(-1)))
    }
    return state.position < records.length
  }

  return {
    marks,
    advance,
    sync(next) {
      const changed = firstChange(next, records)
      records = next
      if (changed >= head.state.position) return
      head = thaw(checkpointAt(changed))
      marks.length = head.state.position
      checkpoints.length = marks.length / RECORDS_PER_CHECKPOINT + 1
      visitor = undefined
    },
    at(wanted) {
      const count = Math.max(0, Math.min(wanted, records.length))
      advance(count - head.state.position)
      if (count === head.state.position) return (last = view(head.state, last, true))
      const checkpoint = checkpointAt(count)
      const position = visitor?.state.position ?? -1
      if (!visitor || position > count || position < checkpoint.state.position) visitor = thaw(checkpoint)
      const { state, dialectState } = visitor
      const emit = (event: TurnlineEvent) => foldEvent(event, dialect, state)
      for (; state.position < count; state.position++)
        foldRecord(records[state.position], dialect, state, dialectState, emit)
      return (last = view(state, last, true))
    },
  }
}

/** The latest time that the first `count` records give. */
export function timeAt(marks: readonly Mark[], count: number): number | undefined {
  let index = Math.min(count, marks.length) - 1
  while (index > 0 && marks[index]?.at === undefined) index--
  return marks[index]?.at
}

function reduceAndMark(state: State, event: TurnlineEvent, mark: Mark, dialect: Dialect): void {
  const callId = 'toolCallId' in event ? event.toolCallId : undefined
  const openCall = () => (callId === undefined ? undefined : findCall(state, callId)?.id)
  const waiting = openCall()
  foldEvent(event, dialect, state)
  const { items, turns } = state
  mark.at ??= event.at
  switch (event.type) {
    case 'budget':
      mark.step = event.budget.steps || undefined
      return
    case 'run-end':
      mark.failsTurn = event.error !== undefined
      break
    case 'text-end':
    case 'cost-pending':
    case 'usage':
    case 'problem':
    case 'resume':
      return
    case 'prompt':
      mark.turnId = (turnFrom(state, event.turn ?? Infinity) ?? turns.at(-1))?.id
      mark.itemId = `${mark.turnId}:prompt`
      break
    case 'delta':
    case 'text': {
      const item = items[items.length - 1]
      if (event.part !== undefined) mark.itemId = state.current.parts?.get(event.part)?.id
      else if (item && 'streaming' in item) mark.itemId = item.id
      break
    }
    case 'notice':
    case 'notice-update':
    case 'message-delivered':
      mark.itemId = (event.part === undefined ? items.at(-1) : state.notices.get(event.part))?.id
      break
    default:
      mark.itemId = openCall() ?? waiting ?? mark.itemId
  }
  mark.event = event.type
}

function freeze({ state, dialectState }: Cursor, before?: Checkpoint): Checkpoint {
  return {
    state: copyState({ ...state, items: [], turns: [], diagnostics: [] }),
    dialectState: structuredClone(dialectState),
    lists: {
      items: chunk(state.items, before?.lists.items),
      turns: chunk(state.turns, before?.lists.turns),
      diagnostics: chunk(state.diagnostics, before?.lists.diagnostics),
    },
  }
}

function thaw({ state, dialectState, lists }: Checkpoint): Cursor {
  const join = <T>(chunks: readonly T[][]) => ([] as T[]).concat(...chunks)
  return {
    state: {
      ...copyState(state),
      items: join(lists.items),
      turns: join(lists.turns),
      diagnostics: join(lists.diagnostics),
    },
    dialectState: structuredClone(dialectState),
  }
}

function chunk<T>(list: readonly T[], before: readonly T[][] = []): T[][] {
  const chunks: T[][] = []
  for (let from = 0; from < list.length; from += CHUNK) {
    const old = before[chunks.length] ?? []
    let same = 0
    while (same < old.length && old[same] === list[from + same]) same++
    chunks.push(same === CHUNK ? old : list.slice(from, from + CHUNK))
  }
  return chunks
}
