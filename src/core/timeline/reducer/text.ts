// Text and reasoning. Each belongs to a named part, and a part's deltas grow one item.
import type { EventOf } from '../events.ts'
import type { Item, Turn } from '../timeline.ts'
import { addItem, nextItemId } from './items.ts'
import { DEFAULT_PART, endPart } from './parts.ts'
import { changeItem, indexOf } from './refs.ts'
import type { State } from './state.ts'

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
    gaps: event.gaps ? [...(item.gaps ?? []), ...event.gaps.map((at) => item.text.length + at)] : item.gaps,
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
  const item = { id, kind, turnId: turn.id, messageId: event.part, at, text, streaming, gaps: event.gaps }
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

function isLastOfSiblings(items: readonly Item[], index: number): boolean {
  const next = items[index + 1]
  return !next || (next.depth ?? 0) < (items[index]?.depth ?? 0)
}
