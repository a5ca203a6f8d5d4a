// A part is a name for text that is streaming. Ending the part stops its item's spinner.
import { changeItem } from './refs.ts'
import type { State } from './state.ts'

/** The part of text that names none. */
export const DEFAULT_PART = ''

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
