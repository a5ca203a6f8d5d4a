'use client'
import { type ReactElement, type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'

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
}: WindowOptions<Item>): ReactElement[] {
  const count = items.length
  const topSpacer = useRef<HTMLDivElement>(null)
  const bottomSpacer = useRef<HTMLDivElement>(null)
  // An infinite end takes in new items as they come.
  const [range, setRange] = useState<{ start: number; end: number; plan?: Plan }>({ start: 0, end: Infinity })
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

    const rows: Element[] = []
    for (let row = top.nextElementSibling; row && row !== bottom; row = row.nextElementSibling) rows.push(row)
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
    if (count <= whole) return
    const edge = () => top.getBoundingClientRect().top
    if (pivot?.row.isConnected)
      size(top, start, pivot.top - (pivot.row.getBoundingClientRect().top - edge() - top.offsetHeight))
    if (total && after) size(bottom, after, total - (bottom.getBoundingClientRect().top - edge()))
    if (atEnd) box.scrollTop = box.scrollHeight
    move()
  })
  useLayoutEffect(() => fit(), [range])

  const windowed = count > whole
  useLayoutEffect(() => {
    const box = scroller.current
    if (!box || !windowed) return undefined
    // At once, so that no frame shows a spacer.
    const onScroll = () => flushSync(() => move())
    const observer = new ResizeObserver(() => move())
    for (const element of [box, topSpacer.current?.parentElement ?? box]) observer.observe(element)
    box.addEventListener('scroll', onScroll, { passive: true })
    return () => {
      observer.disconnect()
      box.removeEventListener('scroll', onScroll)
    }
  }, [scroller, windowed])

  return [
    <div key="above" ref={topSpacer} />,
    ...items.slice(start, end).map((item, index) => render(item, start + index)),
    <div key="below" ref={bottomSpacer} />,
  ]
}
