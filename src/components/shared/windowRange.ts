/** The items that a window renders, from `start` up to `end`. An infinite end takes in new items as they come. */
export interface Range {
  readonly start: number
  readonly end: number
  /** How to size the spacers once the range has rendered. Without it, their heights are estimated. */
  readonly spacing?: Spacing
  /** The index of an item to scroll to once the range has rendered. */
  readonly reveal?: number
}

/** Heights in pixels. */
export interface Spacing {
  readonly above: number
  readonly below: number
  /** The height that the spacers and the rows must keep between them. */
  readonly total?: number
  /** A row that is in both the old range and the new, and must stay `above` pixels from the top. */
  readonly pivot?: Element
}

/** The scroller, and the two spacers between which its rows lie. */
export interface WindowElements {
  readonly scroller: HTMLElement
  readonly top: HTMLElement
  readonly bottom: HTMLElement
}

/** Rows are rendered up to this many pixels past the view, and dropped at twice that distance. */
const MARGIN = 400
/** Rows are added this many at a time. */
const STEP = 6

export const ALL: Range = { start: 0, end: Infinity }

function rangeOf(start: number, end: number, count: number): Range {
  return { start: Math.max(0, start), end: end < count ? end : Infinity }
}

/** The range as it has to be for a list that may have grown or shrunk. It is the same object if nothing has to change. */
export function clampRange(range: Range, count: number, maxUnwindowed: number, atEnd: boolean): Range {
  const { start, end } = range
  if (count <= maxUnwindowed) return start === 0 && end === Infinity ? range : ALL
  const tooLong = Math.min(end, count) - start > maxUnwindowed + STEP
  if (start >= count || (tooLong && atEnd)) return rangeOf(count - STEP, count, count)
  if (tooLong) return rangeOf(start, start + maxUnwindowed, count)
  const passesLastItem = end !== Infinity && end >= count
  return passesLastItem ? { start, end: Infinity } : range
}

/** A range with enough rows on both sides of an item to scroll it to the middle of the view. */
export function rangeAround(index: number, count: number): Range {
  return rangeOf(index - 2 * STEP, index + 2 * STEP, count)
}

/** The range that the scroll position calls for, or `undefined` if the current one will do. */
export function nextRange(elements: WindowElements, range: Range, count: number): Range | undefined {
  const view = elements.scroller.getBoundingClientRect()
  const above = elements.top.getBoundingClientRect()
  const below = elements.bottom.getBoundingClientRect()
  const { start } = range
  const end = Math.min(range.end, count)
  const total = below.bottom - above.top

  /** The view has landed in a spacer, as after a drag of the scrollbar. Its items are taken to be equally tall. */
  function rangeInSpacer(spacer: DOMRect, firstIndex: number, length: number): Range {
    const share = Math.max(0, view.top - spacer.top) / spacer.height
    const index = firstIndex + Math.min(length - 1, Math.floor(share * length))
    const offset = Math.max(0, view.top - above.top)
    return {
      ...rangeOf(index, index + STEP, count),
      spacing: { above: offset, below: total - offset, total },
    }
  }

  if (start > 0 && above.bottom > view.bottom + MARGIN) return rangeInSpacer(above, 0, start)
  if (end < count && below.top < view.top - MARGIN) return rangeInSpacer(below, end, count - end)

  const rows = renderedRows(elements)
  const rectOf = (index: number) => rows[index]?.getBoundingClientRect() ?? below
  let keepFrom = 0
  let keepTo = rows.length
  while (keepFrom < keepTo - 1 && rectOf(keepFrom).bottom < view.top - 2 * MARGIN) keepFrom += 1
  while (keepTo > keepFrom + 1 && rectOf(keepTo - 1).top > view.bottom + 2 * MARGIN) keepTo -= 1

  const needsAbove = start > 0 && above.bottom > view.top - MARGIN
  const needsBelow = end < count && below.top < view.bottom + MARGIN
  const worthDropping = rows.length - (keepTo - keepFrom) >= 2 * STEP
  const pivot = rows[keepFrom]
  if (!pivot || !(needsAbove || needsBelow || worthDropping)) return undefined
  return {
    ...rangeOf(needsAbove ? start - STEP : start + keepFrom, needsBelow ? end + STEP : start + keepTo, count),
    spacing: {
      above: rectOf(keepFrom).top - above.top,
      below: below.bottom - rectOf(keepTo).top,
      total,
      pivot,
    },
  }
}

export function renderedRows({ top, bottom }: WindowElements): Element[] {
  const rows: Element[] = []
  for (let row = top.nextElementSibling; row && row !== bottom; row = row.nextElementSibling) rows.push(row)
  return rows
}
