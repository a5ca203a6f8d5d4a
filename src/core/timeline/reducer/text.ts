import type { EventOf } from '../events.ts'
import type { TextItem, Turn } from '../timeline.ts'
import { appendItem, indexOf, type ItemRef, nextItemId, type State, stopStreaming } from './state.ts'

/** Stands for lost deltas until the final text arrives, so that a hole does not read as a sentence. */
const GAP = ' … '

export function addDelta(state: State, turn: Turn, delta: EventOf<'delta'>): void {
  const { items, current } = state
  const { kind = 'text', messageId } = delta
  const last = items[items.length - 1]
  if (last?.kind === kind && last.streaming && current.streamingMessageId === messageId) {
    const text = last.text + (delta.afterGap ? GAP + delta.text : delta.text)
    // Spelled out, since this runs for every token and a spread is several times slower.
    const endedAt = kind === 'reasoning' ? delta.at : undefined
    items[items.length - 1] = {
      id: last.id,
      kind,
      turnId: last.turnId,
      at: last.at,
      endedAt,
      text,
      streaming: true,
    }
    return
  }
  if (!delta.text.trim()) {
    current.blank += delta.text
    return
  }
  const id = delta.provisional ? draftId(state, turn.id) : nextItemId(state, turn, kind)
  const text = current.blank + delta.text
  const ref = appendItem(state, { id, kind, turnId: turn.id, at: delta.at, text, streaming: true })
  current.streamingMessageId = messageId
  if (delta.provisional) current.drafts.push({ ...ref, messageId })
}

/** The final text fixes both the words and the place, as a reload would show them. */
export function addFinalText(state: State, turn: Turn, event: EventOf<'text'>): void {
  const { items, current } = state
  const { messageId, truncated, at } = event
  const drafts = current.drafts.map((draft) => ({ ...draft, item: takeText(state, draft) }))
  const own = drafts.findLastIndex((draft) => draft.messageId === messageId)
  const later = drafts.splice(Math.max(own, 0) + 1)
  for (const id of [messageId, drafts.at(-1)?.messageId])
    if (id !== undefined) current.finalMessageIds.add(id)
  current.drafts = []

  const last = items.at(-1)
  if (last?.kind === 'text' && messageId !== undefined && messageId === current.finalMessageId) {
    items[items.length - 1] = { ...last, text: last.text + event.text, truncated }
  } else if (event.text.trim()) {
    const id = nextItemId(state, turn, 'text')
    appendItem(state, {
      id,
      kind: 'text',
      turnId: turn.id,
      at,
      text: event.text,
      streaming: false,
      truncated,
    })
    current.finalMessageId = messageId
  }

  for (const { item, messageId } of later) {
    if (item)
      current.drafts.push({ ...appendItem(state, { ...item, id: draftId(state, turn.id) }), messageId })
  }
}

/** A draft that no final text replaced stays, unless it only repeats final text that came before it. */
export function closeText(state: State): void {
  stopStreaming(state)
  const { current, items } = state
  if (!current.drafts.length || !current.counts.text) return
  const turnId = items.at(-1)?.turnId
  const drafts = new Set(current.drafts.map((draft) => draft.id))
  const finalText = items
    .slice(items.findLastIndex((item) => item.turnId !== turnId) + 1)
    .flatMap((item) => (item.kind === 'text' && !drafts.has(item.id) ? item.text : []))
    .join('\n')
  for (const draft of current.drafts.splice(0)) {
    const index = indexOf(state, draft)
    const item = items[index]
    if (item?.kind !== 'text') continue
    if (finalText.includes(item.text)) items.splice(index, 1)
    else {
      const id = draftId(state, item.turnId)
      items[index] = { ...item, id }
      current.drafts.push({ ...draft, id, index })
    }
  }
}

/** The id that the draft's final text will get. */
function draftId({ current }: State, turnId: string): string {
  return `${turnId}:text:${current.counts.text + current.drafts.length}`
}

function takeText(state: State, ref: ItemRef): TextItem | undefined {
  const index = indexOf(state, ref)
  const item = state.items[index]
  if (item?.kind !== 'text') return undefined
  state.items.splice(index, 1)
  return item
}
