// Text and reasoning. Each belongs to a named part, and a part's deltas grow one item.
import type { EventOf } from '../events.ts'
import type { Item, Turn } from '../timeline.ts'
import { changeItem, indexOf, insertItem, nextItemId, removeItem } from './items.ts'
import type { ItemRef, State } from './state.ts'

/** The part of text that names none. */
export const DEFAULT_PART = ''

export function addText(state: State, turn: Turn, event: EventOf<'delta' | 'text'>): void {
  const { items, current } = state
  const { kind = 'text', part = DEFAULT_PART } = event
  const ref = current.parts.get(part)?.item
  const index = indexOf(state, ref)
  const item = index < 0 ? undefined : items[index]
  // A part that has ended goes on in its item only if nothing has come after it.
  const goesOn = item?.kind === kind && (item.streaming || isLastOfSiblings(items, index))
  if (!goesOn) return startItem(state, turn, event)
  if (index !== ref?.index) current.parts.set(part, { item: { id: item.id, index } })
  if (!item.streaming) current.openParts.add(part)
  // Each field is spelled out, since this runs for every token and a spread is several times slower.
  items[index] = {
    id: item.id,
    kind,
    turnId: item.turnId,
    parentId: item.parentId,
    depth: item.depth,
    messageId: item.messageId,
    at: item.at,
    endedAt: kind === 'reasoning' ? event.at : undefined,
    text: item.text + event.text,
    streaming: true,
  }
}

function startItem(state: State, turn: Turn, event: EventOf<'delta' | 'text'>): void {
  const { parts, openParts } = state.current
  const { kind = 'text', part = DEFAULT_PART, at } = event
  const text = (parts.get(part)?.leadingSpace ?? '') + event.text
  // Text and reasoning may share a name, and the name stands for one item at a time.
  endPart(state, part)
  if (!event.text.trim()) {
    parts.set(part, { leadingSpace: text })
    return
  }
  const id = nextItemId(state, turn, kind)
  const streaming = event.type === 'delta'
  const item = { id, kind, turnId: turn.id, messageId: event.part, at, text, streaming }
  parts.set(part, { item: addItem(state, item, event.parent) })
  if (streaming) openParts.add(part)
}

export function addWholeText(state: State, turn: Turn, event: EventOf<'text'>): void {
  const { part = DEFAULT_PART, truncated } = event
  endPart(state, DEFAULT_PART)
  addText(state, turn, event)
  if (truncated) changeItem(state, state.current.parts.get(part)?.item, { truncated })
  endPart(state, part)
}

/** Removes an item of any kind. If it was a part's, the part's next text begins a new item. */
export function withdrawItem(state: State, itemId: string): void {
  const { parts, openParts } = state.current
  const part = removeItem(state, itemId)?.messageId ?? DEFAULT_PART
  if (parts.get(part)?.item?.id !== itemId) return
  parts.delete(part)
  openParts.delete(part)
}

/** Adds an item of any kind. That ends the default part, so text, call, text makes three items. */
export function addItem(state: State, item: Item, parent?: string): ItemRef {
  endPart(state, DEFAULT_PART)
  return insertItem(state, item, parent)
}

export function endPart(state: State, part: string): void {
  const { parts, openParts } = state.current
  const known = parts.get(part)
  if (!known) return
  const wasOpen = openParts.delete(part)
  if (wasOpen) changeItem(state, known.item, { streaming: false })
  // Nothing can name the default part's item again, so the next such text makes a new one.
  if (part === DEFAULT_PART) parts.delete(part)
}

export function endAllParts(state: State): void {
  for (const part of state.current.openParts) endPart(state, part)
  endPart(state, DEFAULT_PART)
}

function isLastOfSiblings(items: readonly Item[], index: number): boolean {
  const next = items[index + 1]
  return !next || (next.depth ?? 0) < (items[index]?.depth ?? 0)
}
