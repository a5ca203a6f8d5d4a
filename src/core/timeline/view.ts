// From the reducer's changing state to a `Timeline` that never changes. React renders again only what is a new
// object, so each timeline shares with the last one everything that is the same.
import { equal } from '../../util/data.ts'
import type { Fork, Path } from '../log/path.ts'
import type { Cursor } from './cursor.ts'
import type { State } from './reducer/state.ts'
import { costOf, usageOf } from './reducer/usage.ts'
import { isPrompt, loggedIdOf, type Timeline, type Turn } from './timeline.ts'

export const EMPTY_TIMELINE: Timeline = {
  items: [],
  turns: [],
  pending: [],
  usage: {},
  cost: { status: 'unavailable' },
  status: undefined,
  state: undefined,
  diagnostics: [],
}

const FIELDS = /* @__PURE__ */ Object.keys(EMPTY_TIMELINE) as (keyof Timeline)[]

/** Gives a function that takes the timeline of a cursor as it stands. */
export function createView(): (cursor: Cursor) => Timeline {
  let last = EMPTY_TIMELINE
  /** What `last` was taken from. */
  let source: { readonly state: State; readonly path: Path; readonly turnChanges: number } | undefined

  return ({ state, path }) => {
    const refolded = state !== source?.state
    const turnsChanged = refolded || path !== source?.path || state.turnChanges !== source.turnChanges
    // Folding again makes new objects for items and turns that did not change. The state takes the old ones back.
    if (refolded) {
      reuseEqualEntries(state.items, last.items)
      reuseEqualEntries(state.turns, last.turns)
    }
    const next: Timeline = {
      items: copyIfChanged(state.items, last.items),
      turns: turnsChanged ? turnsOf(state, path.forks, last.turns) : last.turns,
      pending: reuseIfEqual(state.pending, last.pending),
      usage: reuseIfEqual(usageOf(state), last.usage),
      cost: reuseIfEqual(costOf(state), last.cost),
      status: state.current.status,
      state: refolded ? reuseIfEqual(state.shared, last.state) : state.shared,
      diagnostics: copyIfChanged(state.diagnostics, last.diagnostics),
    }
    source = { state, path, turnChanges: state.turnChanges }
    if (FIELDS.some((field) => next[field] !== last[field])) last = next
    return last
  }
}

/** The turns, each with its place among its versions. */
function turnsOf(state: State, forks: readonly Fork[], last: readonly Turn[]): readonly Turn[] {
  if (!forks.length) return copyIfChanged(state.turns, last)
  const turns = state.turns.slice()
  for (const { turnId, messageId, index, count } of forks) {
    const id =
      turnId ?? state.items.findLast((item) => isPrompt(item) && loggedIdOf(item) === messageId)?.turnId
    const turnIndex = state.turnIndexes.get(id ?? '') ?? -1
    const turn = turns[turnIndex]
    if (turn) turns[turnIndex] = { ...turn, versions: { index, count } }
  }
  reuseEqualEntries(turns, last)
  return copyIfChanged(turns, last)
}

function copyIfChanged<T>(list: readonly T[], last: readonly T[]): readonly T[] {
  if (list.length !== last.length) return list.slice()
  // Changes are nearly always at the end.
  for (let index = list.length - 1; index >= 0; index--) if (list[index] !== last[index]) return list.slice()
  return last
}

function reuseIfEqual<T>(value: T, last: T | undefined): T {
  return last !== undefined && equal(value, last) ? last : value
}

/** Replaces each entry of `list` by the entry of `last` that has the same id and content. */
function reuseEqualEntries<T extends { readonly id: string }>(list: T[], last: readonly T[]): void {
  const start = list.findIndex((entry, index) => entry !== last[index])
  if (start < 0 || start === last.length) return
  const lastById = new Map(last.slice(start).map((entry) => [entry.id, entry]))
  for (let index = start; index < list.length; index++) {
    const entry = list[index] as T
    list[index] = reuseIfEqual(entry, lastById.get(entry.id))
  }
}
