import type { EventOf } from '../events.ts'
import type { Turn } from '../timeline.ts'
import { addItem, nextItemId } from './items.ts'
import { changeItem, itemAt } from './refs.ts'
import type { State } from './state.ts'

export function addNotice(state: State, turn: Turn, { notice, part, parent, at }: EventOf<'notice'>): void {
  const known = part === undefined ? undefined : state.notices.get(part)
  const namesake = itemAt(state, known)
  // Only the app's own data lives on from turn to turn.
  const replaces = namesake && (namesake.turnId === turn.id || notice.type === 'data')
  if (replaces) return changeItem(state, known, { notice })
  const id = nextItemId(state, turn, 'notice')
  const ref = addItem(state, { id, kind: 'notice', turnId: turn.id, messageId: part, at, notice }, parent)
  if (part !== undefined) state.notices.set(part, ref)
}
