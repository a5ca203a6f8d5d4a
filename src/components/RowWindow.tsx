'use client'
import { memo, type NamedExoticComponent, type ReactElement, type RefObject } from 'react'
import { Virtualizer } from 'virtua'
import { firstChange, type Row } from './rows.ts'

/** Up to this many rows are all in the DOM, so that find-in-page and printing work. */
const ORDINARY = 400
/** In a longer session, this many of the last rows are in normal flow, and they may grow to `LONGEST_FLOW`. */
const FLOW = 12
const LONGEST_FLOW = 150
const ROW_ESTIMATE = 72

/**
 * How many leading rows to window. Streaming happens below them, so a token never makes the window measure.
 * Rows move into the window only while the reader follows the end, where that cannot be seen.
 */
export function windowedCount(current: number, total: number, following: boolean): number {
  if (total <= ORDINARY) return 0
  const outgrown = total - current > (following ? LONGEST_FLOW : 10 * ORDINARY)
  return outgrown || current >= total ? total - FLOW : current
}

interface RowWindowProps {
  readonly rows: readonly Row[]
  readonly count: number
  readonly scroller: RefObject<HTMLElement | null>
  readonly render: (row: Row) => ReactElement
}

/** Of the first `count` rows, renders those that are near the view. */
export const RowWindow: NamedExoticComponent<RowWindowProps> = memo(
  function RowWindow({ rows, count, scroller, render }: RowWindowProps) {
    return (
      <Virtualizer data={rows.slice(0, count)} scrollRef={scroller} itemSize={ROW_ESTIMATE} bufferSize={600}>
        {render}
      </Virtualizer>
    )
  },
  (last, next) =>
    last.count === next.count &&
    last.render === next.render &&
    firstChange(next.rows, last.rows) >= next.count,
)
