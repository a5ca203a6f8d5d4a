import { workTimeOf } from '../components/tool/workTime.ts'
import type { ToolItem, Turn } from '../core/timeline/timeline.ts'
import { bisect } from '../util/data.ts'
import { type Span, timeOf, type Trace } from './trace.ts'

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

/** The bars of the versions that are shown, in the order of their records. Without `timed`, the axis counts records. */
export function layOut(trace: Trace): { bars: Bar[]; timed: boolean } {
  const { marks, spans } = trace
  const timed = marks.some((mark) => mark.at !== undefined && mark.event !== 'prompt')
  const placeOf = (record: number) => (timed ? timeOf(trace, record) : record)
  const bars: Bar[] = []
  /** The latest place on the axis, which stands in for that of a record with no time. */
  let place = 0
  let openStep: Bar | undefined

  function turnBar(turn: Turn, { first, last }: Span): Bar {
    if (timed)
      return { record: first, turn, from: turn.startedAt ?? placeOf(first) ?? place, to: turn.endedAt }
    return { record: first, turn, from: first, to: turn.outcome === 'running' ? undefined : last }
  }

  function callBar(call: ToolItem, turn: Turn, { first, last }: Span): Bar {
    const hasResult = call.output !== undefined && call.status !== 'denied'
    const bar = { record: first, turn, call, from: place, to: hasResult ? placeOf(last) : undefined }
    if (!timed || !call.wait) return bar
    // A call's bar leaves out the wait for its approval, and has no length if the end of that wait is unknown.
    const work = workTimeOf(call)
    return work ? { ...bar, from: work.from } : { ...bar, to: undefined }
  }

  for (const [record, mark] of marks.entries()) {
    const turnSpan = spans.get(mark.turnId ?? '')
    const turn = turnSpan?.turn
    if (!turn) continue
    place = (timed ? mark.at : record) ?? place
    if (turnSpan.first === record) {
      bars.push(turnBar(turn, turnSpan))
      openStep = undefined
    }
    if (openStep && (mark.step || mark.event === 'run-end')) {
      openStep.to = placeOf(record)
      openStep = undefined
    }
    if (mark.step) {
      openStep = { record, turn, step: mark.step, from: placeOf(record) ?? place }
      bars.push(openStep)
    }
    const itemSpan = spans.get(mark.itemId ?? '')
    if (itemSpan?.first === record && itemSpan.item?.kind === 'tool')
      bars.push(callBar(itemSpan.item, turn, itemSpan))
  }
  return { bars, timed }
}

export interface Axis {
  readonly from: number
  readonly to: number
  /** Where a time, or a record's index, lies on the axis: from 0 to 1. */
  readonly scale: (place: number) => number
  readonly gaps: readonly { readonly from: number; readonly to: number }[]
}

const LONG_GAP_MS = 20_000

/** A long gap is drawn no wider than this share of the time in which something happened. */
const GAP_SHARE = 1 / 25

/** The shortest axis that fits these bars. A long stretch in which no call runs is squeezed to a sliver. */
export function fitAxis(bars: readonly Bar[], timed: boolean): Axis {
  const lastBar = bars.at(-1)
  const lastInView = Math.max(...bars.map((bar) => (bar.call ? (bar.to ?? bar.from) : bar.from)))
  const ends = bars.flatMap(({ from, to = from, turn, call }) => {
    // A turn or a step that goes on past the rows in view does not stretch the axis.
    const mayGoOn = !call && turn === lastBar?.turn && lastBar.call !== undefined
    return [from, mayGoOn ? Math.min(to, lastInView) : to]
  })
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
    if (stretch.idle) stretch.width = Math.min(stretch.width, busy * GAP_SHARE || 1)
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
      const share = Math.max(0, place - stretch.from) / (stretch.to - stretch.from)
      return (stretch.offset + share * stretch.width) / total
    },
  }
}
