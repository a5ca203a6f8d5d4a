// aex streams deltas that it does not store, and then the whole message, which it does. The deltas make a preview.
// The stored message replaces that, and fixes both the words and their place, as a reload will show them.
import type { EventOf } from '../../../core/timeline/events.ts'
import type { TextItem } from '../../../core/timeline/timeline.ts'
import type { Preview, Reader, TurnNotes } from './state.ts'

/** Stands for lost deltas until the stored message arrives, so that a hole does not read as a sentence. */
export const GAP = ' … '

export function addToPreview(
  reader: Reader,
  text: string,
  messageId: string | undefined,
  gaps?: readonly number[],
): void {
  const { emit, state, soFar } = reader
  const preview = state.turn.previews[state.turn.previews.length - 1]
  const last = soFar.items[soFar.items.length - 1]
  const isStreaming = last?.kind === 'text' && last.streaming
  if (isStreaming && preview?.messageId === messageId) return emit({ type: 'delta', text, gaps })
  if (isStreaming) emit({ type: 'text-end' })
  emit({ type: 'delta', text, gaps })
  if (text.trim()) trackPreview(reader, messageId)
}

function trackPreview({ state, soFar }: Reader, messageId: string | undefined): void {
  const item = soFar.items.at(-1)
  if (item) state.turn.previews.push({ itemId: item.id, messageId })
}

/** `message.part` is the message's id. */
export function addStoredMessage(reader: Reader, message: EventOf<'text'>): void {
  const { emit, state } = reader
  const { storedMessageIds } = state.turn
  if (message.part !== undefined) storedMessageIds.add(message.part)
  if (!state.turn.previews.length) return emit(message)

  const previews = state.turn.previews
    .splice(0)
    .map((preview) => ({ ...preview, item: itemOf(reader, preview) }))
  // The two need not share an id. Then the message stands for the oldest preview.
  const replaced = Math.max(
    previews.findLastIndex((preview) => preview.messageId === message.part),
    0,
  )
  const previewId = previews[replaced]?.messageId
  if (previewId !== undefined) storedMessageIds.add(previewId)

  // Newest first, so that each id is free again, and the message gets the one that a reload will give it.
  for (const { itemId } of previews.toReversed()) emit({ type: 'remove', itemId })
  emit(message)
  for (const { item, messageId } of previews.slice(replaced + 1)) {
    if (!item) continue
    const { text, gaps } = item
    if (item.streaming) emit({ type: 'delta', text, gaps })
    else emit({ type: 'text', text, gaps, late: true })
    trackPreview(reader, messageId)
  }
}

/** When a turn stops, a preview that nothing replaced stays, unless it only repeats a stored message. */
export function dropRepeatedPreviews(reader: Reader, notes: TurnNotes): void {
  if (!notes.previews.length) return
  const { items } = reader.soFar
  const end = items.findLastIndex((item) => item.turnId === notes.id) + 1
  const start = items.findLastIndex((item, index) => index < end && item.turnId !== notes.id) + 1
  const previewIds = new Set(notes.previews.map(({ itemId }) => itemId))
  const stored = items
    .slice(start, end)
    .flatMap((item) => (item.kind === 'text' && !previewIds.has(item.id) ? item.text : []))
    .join('\n')
  const repeats = notes.previews.filter((preview) =>
    (itemOf(reader, preview)?.text ?? '').split(GAP).every((piece) => stored.includes(piece)),
  )
  notes.previews = notes.previews.filter((preview) => !repeats.includes(preview))
  for (const { itemId } of repeats.toReversed()) reader.emit({ type: 'remove', itemId })
}

function itemOf({ soFar }: Reader, { itemId }: Preview): TextItem | undefined {
  const item = soFar.items.findLast(({ id }) => id === itemId)
  return item?.kind === 'text' ? item : undefined
}
