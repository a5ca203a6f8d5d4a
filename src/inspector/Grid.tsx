'use client'
import {
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import { onResize } from '../components/shared/layout.ts'

interface GridProps {
  readonly label: string
  readonly kind: string
  readonly count: number
  /** -1 for none. */
  readonly selected: number
  readonly onSelect: (index: number) => void
  /** Given the rows that are in view, it gives the header's cells and a function for each row's. */
  readonly render: (
    first: number,
    end: number,
  ) => { readonly head: readonly ReactNode[]; readonly row: (index: number) => GridRow }
  /** Stays at the end as rows come. */
  readonly follow?: boolean
  readonly onLeaveEnd?: () => void
  readonly empty: string
}

export interface GridRow {
  readonly cells: readonly ReactNode[]
  readonly status?: string
}

/** In pixels. It has to match the stylesheet. */
const ROW_HEIGHT = 28
/** Rows that are rendered above and below the view. */
const OVERSCAN = 4

/** A table of any length whose rows have one height. It is one tab stop, and the arrow keys select. */
export function Grid({
  label,
  kind,
  count,
  selected,
  onSelect,
  render,
  follow,
  onLeaveEnd,
  empty,
}: GridProps): ReactElement {
  const id = useId()
  const ref = useRef<HTMLDivElement>(null)
  const [{ top, height }, setView] = useState({ top: 0, height: 600 })
  const measure = (box: HTMLElement) => setView({ top: box.scrollTop, height: box.clientHeight })

  useEffect(() => {
    const box = ref.current
    return box ? onResize([box], () => measure(box)) : undefined
  }, [])

  const target = follow ? count - 1 : selected
  useLayoutEffect(() => {
    const box = ref.current
    if (!box || target < 0) return
    // The target row is in view between these two scroll positions. The sticky header takes the height of one row.
    const least = (target + 2) * ROW_HEIGHT - box.clientHeight
    const most = target * ROW_HEIGHT
    // A row that is far out of view is centred, and one just outside it is scrolled to the edge.
    const far = box.scrollTop < least - ROW_HEIGHT || box.scrollTop > most + ROW_HEIGHT
    box.scrollTop = far ? (least + most) / 2 : Math.min(most, Math.max(least, box.scrollTop))
    measure(box)
  }, [target])

  const page = Math.max(1, Math.floor(height / ROW_HEIGHT) - 1)
  function onKeyDown(event: KeyboardEvent): void {
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: count,
      Home: -count,
    }
    const move = moves[event.key]
    if (!move || !count) return
    event.preventDefault()
    const from = selected < 0 ? Math.floor(top / ROW_HEIGHT) - 1 : selected
    onSelect(Math.max(0, Math.min(count - 1, from + move)))
  }

  const firstInView = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT), count - page))
  const first = Math.max(0, firstInView - OVERSCAN)
  const end = Math.min(count, firstInView + page + OVERSCAN)
  const { head, row } = render(firstInView, Math.min(count, firstInView + page + 2))
  const rows = Array.from({ length: end - first }, (_, offset) => {
    const index = first + offset
    const { cells, status } = row(index)
    return (
      <div
        key={index}
        id={`${id}${index}`}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={index === selected}
        data-status={status}
        onClick={() => onSelect(index)}
      >
        {cells.map((cell, column) => (
          <div key={column} role="gridcell">
            {cell}
          </div>
        ))}
      </div>
    )
  })
  return (
    <>
      <div
        ref={ref}
        role="grid"
        aria-label={label}
        aria-rowcount={count + 1}
        aria-activedescendant={selected >= first && selected < end ? `${id}${selected}` : undefined}
        tabIndex={0}
        className="tl-grid"
        data-kind={kind}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget: box }) => {
          measure(box)
          const distanceToEnd = box.scrollHeight - box.scrollTop - box.clientHeight
          const movedUp = box.scrollTop < top
          if (follow && movedUp && distanceToEnd > ROW_HEIGHT) onLeaveEnd?.()
        }}
      >
        <div role="row" aria-rowindex={1} className="tl-grid-head">
          {head.map((cell, column) => (
            <div key={column} role="columnheader">
              {cell}
            </div>
          ))}
        </div>
        <div
          role="rowgroup"
          ref={(body) =>
            body?.style.setProperty(
              'padding-block',
              `${first * ROW_HEIGHT}px ${(count - end) * ROW_HEIGHT}px`,
            )
          }
        >
          {rows}
        </div>
      </div>
      {!count && <div className="tl-inspector-empty">{empty}</div>}
    </>
  )
}
