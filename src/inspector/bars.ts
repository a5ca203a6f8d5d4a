import type { ToolItem, Turn } from '../core/timeline/timeline.ts'
import { bisect } from '../util/data.ts'
import { timeOf, type Trace } from './trace.ts'

/** A turn, a step or a call on the waterfall's axis. */
export interface Bar {
  readonly record: number
  readonly from: number
  /** Absent when nothing says when it ended. */
  to?: number
  readonly turn: Turn
  readonly step?: number
  readonly call?: ToolItem
}

/** In the order of their records. Without `timed`, the axis counts records. */
export function layOut(trace: Trace): { bars: Bar[]; timed: boolean } {
  const { marks, spans } = trace
  const timed = marks.some((mark) => mark.at !== undefined && mark.event !== 'prompt')
  const bars: Bar[] = []
  const placeOf = (record: number) => (timed ? timeOf(trace, record) : record)
  let [place, turn, step]: [number, Bar?, Bar?] = [0]
  marks.forEach((mark, record) => {
    const turnSpan = spans.get(mark.turnId ?? '')
    if (!turnSpan?.turn) return
    place = (timed ? mark.at : record) ?? place
    if (turnSpan.first === record) {
      const { startedAt, endedAt, outcome } = turnSpan.turn
      const to = timed ? endedAt : outcome === 'running' ? undefined : turnSpan.last
      bars.push(
        (turn = {
          record,
          from: (timed ? startedAt : undefined) ?? placeOf(record) ?? place,
          to,
          turn: turnSpan.turn,
        }),
      )
      step = undefined
    }
    if (!turn) return
    if (step && (mark.step || mark.event === 'run-end')) [step.to, step] = [placeOf(record), undefined]
    if (mark.step)
      bars.push((step = { record, from: placeOf(record) ?? place, turn: turn.turn, step: mark.step }))
    const span = spans.get(mark.itemId ?? '')
    if (span?.first === record && span.item?.kind === 'tool') {
      const call = span.item
      bars.push({
        record,
        from: place,
        to: call.output === undefined ? undefined : placeOf(span.last),
        turn: turn.turn,
        call,
      })
    }
  })
  return { bars, timed }
}

export interface Axis {
  readonly from: number
  readonly to: number
  /** From 0 to 1. */
  readonly scale: (place: number) => number
  readonly gaps: readonly { readonly from: number; readonly to: number }[]
}

const LONG_GAP_MS = 20_000

/** An axis that just holds these bars. A long stretch in which no call runs is squeezed to a sliver. */
export function fitAxis(bars: readonly Bar[], timed: boolean): Axis {
  const last = Math.max(...bars.map((bar) => (bar.call ? (bar.to ?? bar.from) : bar.from)))
  // A turn that goes on past the rows in view does not stretch the axis.
  const ends = bars.flatMap(({ from, to = from, turn, call }) => [
    from,
    call || turn !== bars.at(-1)?.turn || bars.at(-1)?.call === undefined ? to : Math.min(to, last),
  ])
  const points = [...new Set(ends)].sort((a, b) => a - b)
  const stretches = points.slice(1).map((to, index) => {
    const from = points[index] ?? to
    const idle =
      timed &&
      to - from > LONG_GAP_MS &&
      !bars.some((bar) => bar.call && bar.from <= from && (bar.to ?? bar.from) >= to)
    return { from, to, idle, offset: 0, width: to - from }
  })
  const busy = stretches.reduce((sum, { idle, width }) => sum + (idle ? 0 : width), 0)
  let total = 0
  for (const stretch of stretches) {
    if (stretch.idle) stretch.width = Math.min(stretch.width, busy / 25 || 1)
    stretch.offset = total
    total += stretch.width
  }
  return {
    from: points[0] ?? 0,
    to: points.at(-1) ?? 0,
    gaps: stretches.filter(({ idle, width, from, to }) => idle && width < to - from),
    scale(place) {
      const stretch = stretches[bisect(stretches.length, (index) => (stretches[index]?.to ?? 0) >= place)]
      if (!stretch) return stretches.length ? 1 : 0
      return (
        (stretch.offset + (stretch.width * Math.max(0, place - stretch.from)) / (stretch.to - stretch.from)) /
        total
      )
    },
  }
}
