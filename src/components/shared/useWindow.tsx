'use client'
import { type ReactElement, type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { onResize } from './layout.ts'

interface WindowOptions<Item> {
  readonly items: readonly Item[]
  /** Gives one keyed element. */
  readonly render: (item: Item, index: number) => ReactElement
  readonly scroller: RefObject<HTMLElement | null>
  /** Up to this many items are all rendered. */
  readonly whole: number
  /** A first guess at an item's height. */
  readonly estimate: number
  /** The view is held at the end. */
  readonly atEnd?: boolean
  /** The index of an item to bring into view, each time that it changes. */
  readonly reveal?: number
}

/** What the spacers must do once a new range has rendered. Positions are from the top of the content. */
interface Plan {
  readonly above: number
  readonly below: number
  readonly total: number
  /** A row of both ranges, which must not move. */
  readonly pivot?: { readonly row: Element; readonly top: number }
}

/** Rows are rendered this far past the view, a few at a time, and dropped at twice the distance. */
const MARGIN = 400
const STEP = 6

/**
 * Renders the items near the view, in normal flow between two spacers. The spacers give and take exactly the
 * height of the rows that come and go, so nothing moves, the scrollbar is steady and a fling is never cut short.
 */
export function useWindow<Item>({
  items,
  render,
  scroller,
  whole,
  estimate,
  atEnd,
  reveal = -1,
}: WindowOptions<Item>): ReactElement[] {
  const count = items.length
  const topSpacer = useRef<HTMLDivElement>(null)
  const bottomSpacer = useRef<HTMLDivElement>(null)
  // An infinite end takes in new items as they come.
  const [range, setRange] = useState<{ start: number; end: number; plan?: Plan; show?: number }>({
    start: 0,
    end: Infinity,
  })
  let { start, end } = range
  if (count <= whole) [start, end] = [0, Infinity]
  else if (Math.min(end, count) - start > whole + STEP || start >= count) {
    ;[start, end] = atEnd || start >= count ? [Math.max(0, count - STEP), Infinity] : [start, start + whole]
  }
  if (start !== range.start || end !== range.end) setRange({ start, end })
  const after = Math.max(0, count - end)

  const move = useEffectEvent(() => {
    const [top, bottom, box] = [topSpacer.current, bottomSpacer.current, scroller.current]
    if (!top || !bottom || !box?.clientHeight || count <= whole) return
    const view = box.getBoundingClientRect()
    const [a, b] = [top.getBoundingClientRect(), bottom.getBoundingClientRect()]
    const last = count - after
    const total = b.bottom - a.top
    const commit = (from: number, to: number, plan: Plan) =>
      setRange({ start: from, end: to >= count ? Infinity : to, plan })

    // The view has leapt into a spacer.
    const leap =
      a.bottom > view.bottom + MARGIN
        ? ([a, 0, start] as const)
        : after && b.top < view.top - MARGIN && ([b, last, after] as const)
    if (leap && leap[2]) {
      const [spacer, first, length] = leap
      const index =
        first +
        Math.min(length - 1, Math.floor((Math.max(0, view.top - spacer.top) / spacer.height) * length))
      const above = Math.max(0, view.top - a.top)
      return commit(index, index + STEP, { above, below: total - above, total })
    }

    const rows = rowsBetween(top, bottom)
    const rect = (index: number) => rows[index]?.getBoundingClientRect() ?? b
    let [from, to] = [0, rows.length]
    while (from < to - 1 && rect(from).bottom < view.top - 2 * MARGIN) from++
    while (to > from + 1 && rect(to - 1).top > view.bottom + 2 * MARGIN) to--
    const more = {
      above: start > 0 && a.bottom > view.top - MARGIN,
      below: after > 0 && b.top < view.bottom + MARGIN,
    }
    const row = rows[from]
    if (!row || (!more.above && !more.below && rows.length - (to - from) < 2 * STEP)) return
    const above = rect(from).top - a.top
    const plan = { above, below: b.bottom - rect(to).top, total, pivot: { row, top: above } }
    commit(more.above ? Math.max(0, start - STEP) : start + from, more.below ? last + STEP : start + to, plan)
  })

  const fit = useEffectEvent(() => {
    const [top, bottom, box] = [topSpacer.current, bottomSpacer.current, scroller.current]
    if (!top || !bottom || !box) return
    // A spacer that has run short, because its rows were taller than thought, is estimated anew.
    const size = (spacer: HTMLElement, rows: number, height = 0) => {
      spacer.style.height = `${rows && (height < (rows * estimate) / 8 ? rows * estimate : height)}px`
    }
    const { above, below = 0, total, pivot } = range.plan ?? {}
    size(top, start, above)
    size(bottom, after, below)
    const shown = range.show === undefined ? undefined : rowsBetween(top, bottom)[range.show - start]
    if (shown) bringIntoView(shown.querySelector('[data-selected]') ?? shown, box)
    if (count <= whole) return
    const edge = () => top.getBoundingClientRect().top
    if (pivot?.row.isConnected)
      size(top, start, pivot.top - (pivot.row.getBoundingClientRect().top - edge() - top.offsetHeight))
    if (total && after) size(bottom, after, total - (bottom.getBoundingClientRect().top - edge()))
    if (atEnd && !shown) box.scrollTop = box.scrollHeight
    move()
  })
  useLayoutEffect(() => fit(), [range])

  const show = useEffectEvent((index: number) => {
    const rendered = index >= start && index < end
    const above = topSpacer.current?.offsetHeight ?? 0
    const plan = { above, below: bottomSpacer.current?.offsetHeight ?? 0, total: 0 }
    // Some rows on both sides, so that there is room to centre it.
    const [from, to] = [Math.max(0, index - 2 * STEP), index + 2 * STEP]
    setRange(
      rendered
        ? { start, end, plan, show: index }
        : { start: from, end: to < count ? to : Infinity, show: index },
    )
  })
  useLayoutEffect(() => {
    if (reveal >= 0) show(reveal)
  }, [reveal])

  const windowed = count > whole
  useLayoutEffect(() => {
    const box = scroller.current
    if (!box || !windowed) return undefined
    // At once, so that no frame shows a spacer.
    const onScroll = () => flushSync(() => move())
    const unwatch = onResize([box, topSpacer.current?.parentElement ?? box], () => move())
    box.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      unwatch()
      box.removeEventListener('scroll', onScroll)
    }
  }, [scroller, windowed])

  return [
    <div key="above" ref={topSpacer} />,
    ...items.slice(start, end).map((item, index) => render(item, start + index)),
    <div key="below" ref={bottomSpacer} />,
  ]
}

function rowsBetween(top: Element, bottom: Element): Element[] {
  const rows: Element[] = []
  for (let row = top.nextElementSibling; row && row !== bottom; row = row.nextElementSibling) rows.push(row)
  return rows
}

/** Unlike `scrollIntoView`, it leaves the page around the scroller alone. */
function bringIntoView(element: Element, scroller: HTMLElement): void {
  const [{ top, bottom }, view] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()]
  if (bottom <= view.top || top >= view.bottom - 28) scroller.scrollTop += top - view.top - view.height / 3
}
