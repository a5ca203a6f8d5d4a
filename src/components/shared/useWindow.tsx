'use client'
import { type ReactElement, type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { onResize } from './layout.ts'
import { ALL, clampRange, nextRange, rangeAround, renderedRows, type WindowElements } from './windowRange.ts'

interface WindowOptions<Item> {
  readonly items: readonly Item[]
  /** Gives one keyed element. */
  readonly render: (item: Item, index: number) => ReactElement
  readonly scroller: RefObject<HTMLElement | null>
  /** Up to this many items are all rendered. */
  readonly maxUnwindowed: number
  /** A first guess at an item's height, in pixels. */
  readonly estimatedHeight: number
  /** The view is being kept at the end. */
  readonly atEnd?: boolean
  /** The index of an item to bring into view, each time that it changes. */
  readonly reveal?: number
}

/** An element counts as in view when at least this many pixels of it show above the bottom edge: one line. */
const MIN_VISIBLE = 28

/**
 * Renders the items near the view, in normal flow between two spacers. The spacers give and take exactly the
 * height of the rows that come and go, so nothing moves, the scrollbar is steady and a fling is never cut short.
 */
export function useWindow<Item>(options: WindowOptions<Item>): ReactElement[] {
  const { items, render, scroller, maxUnwindowed, estimatedHeight, atEnd = false, reveal = -1 } = options
  const count = items.length
  const windowed = count > maxUnwindowed
  const topSpacer = useRef<HTMLDivElement>(null)
  const bottomSpacer = useRef<HTMLDivElement>(null)
  /** How many items the top spacer was last sized for. */
  const sizedStart = useRef(0)
  const [storedRange, setRange] = useState(ALL)
  const range = clampRange(storedRange, count, maxUnwindowed, atEnd)
  if (range !== storedRange) setRange(range)
  const { start, end } = range

  function findElements(): WindowElements | undefined {
    if (!scroller.current || !topSpacer.current || !bottomSpacer.current) return undefined
    return { scroller: scroller.current, top: topSpacer.current, bottom: bottomSpacer.current }
  }

  const updateRange = useEffectEvent(() => {
    const elements = findElements()
    // A hidden scroller has no height, and nothing in it can be measured.
    if (!windowed || !elements?.scroller.clientHeight) return
    const next = nextRange(elements, range, count)
    if (next) setRange(next)
  })

  const layOut = useEffectEvent(() => {
    const elements = findElements()
    if (!elements) return
    const { top, bottom } = elements
    const { spacing } = range
    const itemsBelow = Math.max(0, count - end)
    // When only the end of the range has changed, a new estimate for the top spacer would move the rows in view.
    if (spacing || start !== sizedStart.current) sizeSpacer(top, start * estimatedHeight, spacing?.above)
    sizedStart.current = start
    sizeSpacer(bottom, itemsBelow * estimatedHeight, spacing?.below)

    const revealed = range.reveal === undefined ? undefined : renderedRows(elements)[range.reveal - start]
    if (revealed) bringIntoView(revealed.querySelector('[data-selected]') ?? revealed, elements.scroller)
    if (!windowed) return

    // The rows that were added can now be measured, and the spacers give up exactly their height.
    const offsetOf = (element: Element) =>
      element.getBoundingClientRect().top - top.getBoundingClientRect().top
    if (spacing?.pivot?.isConnected) {
      const addedAbove = offsetOf(spacing.pivot) - top.offsetHeight
      sizeSpacer(top, start * estimatedHeight, spacing.above - addedAbove)
    }
    if (spacing?.total && itemsBelow > 0)
      sizeSpacer(bottom, itemsBelow * estimatedHeight, spacing.total - offsetOf(bottom))
    if (atEnd && !revealed) elements.scroller.scrollTop = elements.scroller.scrollHeight
    updateRange()
  })
  // oxlint-disable-next-line react/set-state-in-effect -- The next range depends on measuring the rows of this one.
  useLayoutEffect(() => layOut(), [range])

  const revealItem = useEffectEvent((index: number) => {
    const isRendered = index >= start && index < end
    const spacing = {
      above: topSpacer.current?.offsetHeight ?? 0,
      below: bottomSpacer.current?.offsetHeight ?? 0,
    }
    const next = isRendered ? { start, end, spacing } : rangeAround(index, count)
    setRange({ ...next, reveal: index })
  })
  useLayoutEffect(() => {
    if (reveal >= 0) revealItem(reveal)
  }, [reveal])

  useLayoutEffect(() => {
    const element = scroller.current
    if (!element || !windowed) return undefined
    // The new rows render within the scroll event, so that no frame shows a spacer.
    const onScroll = () => flushSync(() => updateRange())
    const stopObserving = onResize([element, topSpacer.current?.parentElement ?? element], () =>
      updateRange(),
    )
    element.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      stopObserving()
      element.removeEventListener('scroll', onScroll)
    }
  }, [scroller, windowed])

  return [
    <div key="tl-spacer-above" ref={topSpacer} />,
    ...items.slice(start, end).map((item, index) => render(item, start + index)),
    <div key="tl-spacer-below" ref={bottomSpacer} />,
  ]
}

/** `estimate` is for all the items that the spacer stands for, and is 0 when there are none. */
function sizeSpacer(spacer: HTMLElement, estimate: number, measured = 0): void {
  // A spacer runs short when its rows turn out taller than the estimate, and then starts again from the estimate.
  const usable = estimate > 0 && measured >= estimate / 8
  spacer.style.height = `${usable ? measured : estimate}px`
}

/** Unlike `scrollIntoView`, this leaves the page around the scroller alone. */
function bringIntoView(element: Element, scroller: HTMLElement): void {
  const { top, bottom } = element.getBoundingClientRect()
  const view = scroller.getBoundingClientRect()
  const outOfView = bottom <= view.top || top >= view.bottom - MIN_VISIBLE
  if (outOfView) scroller.scrollTop += top - view.top - view.height / 3
}
