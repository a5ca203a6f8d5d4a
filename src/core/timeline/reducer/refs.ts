// Reading and changing an item through a reference to it.
import { merge } from '../../../util/data.ts'
import type { Item } from '../timeline.ts'
import type { ItemRef, State } from './state.ts'

/** -1 if the item is gone. */
export function indexOf({ items }: State, ref: ItemRef | undefined): number {
  if (!ref) return -1
  if (items[ref.index]?.id === ref.id) return ref.index
  return items.findLastIndex((item) => item.id === ref.id)
}

export function itemAt(state: State, ref: ItemRef | undefined): Item | undefined {
  return ref && state.items[indexOf(state, ref)]
}

export function changeItem(state: State, ref: ItemRef | undefined, change: Partial<Item>): void {
  const index = indexOf(state, ref)
  const item = state.items[index]
  if (item) state.items[index] = merge(item, change)
}
