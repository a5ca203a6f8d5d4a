import { bisect } from '../../util/data.ts'

/** Keeps an element still on the screen while the content around it changes. Not every browser does this itself. */
export interface Anchor {
  /** Anchors `element`, or by default the first block that starts in view. */
  set(element?: Element): void
  clear(): void
  /** How far the element has moved within the content since this was last asked. */
  takeShift(): number
}

export function createAnchor(scroller: HTMLElement, content: HTMLElement): Anchor {
  let anchored: { readonly element: Element; offset: number } | undefined
  const offsetOf = (element: Element) => topOf(element) - topOf(content)
  return {
    set(element = firstInView(content, topOf(scroller))) {
      // A window's spacer changes size as the reader scrolls, so only a row, or something in one, will do.
      anchored = element?.closest('.tl-row') ? { element, offset: offsetOf(element) } : undefined
    },
    clear() {
      anchored = undefined
    },
    takeShift() {
      if (!anchored?.element.isConnected) return 0
      const shift = offsetOf(anchored.element) - anchored.offset
      if (Math.abs(shift) < 0.5) return 0
      anchored.offset += shift
      return shift
    },
  }
}

/**
 * A minimum height for the content. When content shrinks above the bottom of the view, the browser scrolls up and no
 * anchor can stay still. The minimum leaves empty space there instead.
 */
export interface MinHeight {
  isSet(): boolean
  /** Keeps the content from ending above the bottom of the view. It never makes the content taller than it is. */
  fitToView(): void
  shiftBy(pixels: number): void
  clear(): void
}

export function createMinHeight(scroller: HTMLElement, content: HTMLElement): MinHeight {
  let height: number | undefined

  function set(next: number | undefined): void {
    height = next
    content.style.minBlockSize = next === undefined ? '' : `${Math.max(0, next)}px`
  }

  return {
    isSet: () => height !== undefined,
    fitToView() {
      // A timeline with no height of its own is as tall as its content, and it is the page that scrolls.
      const viewBottom = scroller.getBoundingClientRect().bottom
      const scrolls = scroller.scrollHeight > scroller.clientHeight
      const { top, bottom } = content.getBoundingClientRect()
      const padding = Number.parseFloat(getComputedStyle(content).paddingBottom) || 0
      set(Math.min(bottom, viewBottom, scrolls ? Infinity : innerHeight) - top - padding)
    },
    shiftBy(pixels) {
      if (height !== undefined) set(height + pixels)
    },
    clear() {
      if (height !== undefined) set(undefined)
    },
  }
}

function topOf(element: Element): number {
  return element.getBoundingClientRect().top
}

/** The first block that starts below `viewTop`. It looks inside a block that is cut off there. */
function firstInView({ children }: Element, viewTop: number): Element | undefined {
  const index = bisect(children.length, (at) => (children[at]?.getBoundingClientRect().bottom ?? 0) > viewTop)
  const child = children[index]
  if (!child || topOf(child) >= viewTop) return child
  return firstInView(child, viewTop) ?? child
}
