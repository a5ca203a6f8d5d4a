// Adding and removing items in the flat list, whatever their kind.
import { bisect, merge } from '../../../util/data.ts'
import type { Item, Turn } from '../timeline.ts'
import { DEFAULT_PART, endPart } from './parts.ts'
import { indexOf, itemAt } from './refs.ts'
import type { ItemRef, State } from './state.ts'

export function nextItemId(state: State, turn: Turn, kind: Item['kind']): string {
  const serial = state.current.itemCounts[kind]
  state.current.itemCounts[kind] = serial + 1
  return `${turn.id}:${kind}:${serial}`
}

/** The number at the end of an item's id. `NaN` for a prompt, which has none. */
export function serialOf(item: Item): number {
  return Number(item.id.slice(item.id.lastIndexOf(':') + 1))
}

/** The index at which a turn's items begin, or would if it had any. */
export function startOfTurn({ items, turnIndexes }: State, turnId: string): number {
  const turnIndex = turnIndexes.get(turnId) ?? Infinity
  return bisect(items.length, (index) => (turnIndexes.get(items[index]?.turnId ?? '') ?? 0) >= turnIndex)
}

/** Puts an item last, or last among what is under its parent. `parent` names a call or a notice of the same turn. */
export function addItem(state: State, item: Item, parent?: string): ItemRef {
  // This is what makes text, call, text three items.
  endPart(state, DEFAULT_PART)
  const { items, current, notices } = state
  const parentRef =
    parent === undefined ? undefined : (current.latestCalls.get(parent) ?? notices.get(parent))
  const parentItem = itemAt(state, parentRef)
  if (parentItem?.turnId !== item.turnId) {
    items.push(item)
    return { id: item.id, index: items.length - 1 }
  }
  const depth = (parentItem.depth ?? 0) + 1
  // The last item is usually a sibling, which spares a walk over all the others.
  let index = items.at(-1)?.parentId === parentItem.id ? items.length : indexOf(state, parentRef) + 1
  while ((items[index]?.depth ?? 0) >= depth) index++
  items.splice(index, 0, merge(item, { parentId: parentItem.id, depth }))
  return { id: item.id, index }
}

/** If it was the newest of its kind, the next such item gets its id, and so takes its place on screen. */
export function removeItem(state: State, itemId: string): void {
  const { items, turns, current } = state
  const index = items.findLastIndex((item) => item.id === itemId)
  const item = items[index]
  if (!item) return
  items.splice(index, 1)
  const serial = serialOf(item)
  const isNewest = item.turnId === turns.at(-1)?.id && serial === current.itemCounts[item.kind] - 1
  if (isNewest) current.itemCounts[item.kind] = serial
  // The next item may get the same id, and must not be taken for this call or notice.
  if (item.kind === 'tool') {
    forget(current.openCalls, item.toolCallId, itemId)
    forget(current.latestCalls, item.toolCallId, itemId)
  }
  if (item.kind === 'notice' && item.messageId !== undefined) forget(state.notices, item.messageId, itemId)
  // The next text of its part begins a new item.
  const part = item.messageId ?? DEFAULT_PART
  if (current.parts.get(part)?.item?.id !== itemId) return
  current.parts.delete(part)
  current.openParts.delete(part)
}

function forget(refs: Map<string, ItemRef>, name: string, itemId: string): void {
  if (refs.get(name)?.id === itemId) refs.delete(name)
}
