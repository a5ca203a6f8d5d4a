import type { SnapshotItem } from './entry.ts'

/** Moves each part of a new text that came after a call to just behind that call. A known text has its places already. */
export function splitAtCalls(
  items: readonly SnapshotItem[],
  isNew: (item: SnapshotItem) => boolean,
): SnapshotItem[] {
  /** Each item, or what is left of it, with the parts that follow it. */
  const places = items.map((item) => [item])
  /** The index of the nearest later call with each id. */
  const calls = new Map<string, number>()
  for (const [index, item] of [...items.entries()].reverse()) {
    if (item.kind === 'tool') calls.set(item.toolCallId, index)
    if (item.kind !== 'text' || !item.splits?.length || !isNew(item)) continue
    places[index] = []
    let place = index
    let start = 0
    for (const { offset, after } of [...item.splits, { offset: item.text.length, after: '' }]) {
      const text = item.text.slice(start, offset)
      // White space alone would be an empty item, so it stays with the next part.
      if (text.trim()) {
        places[place]?.push({ ...item, text })
        start = offset
      }
      // Calls can be listed in another order than they came in, and the parts must keep theirs.
      place = Math.max(place, calls.get(after) ?? place)
    }
  }
  return places.flat()
}
