'use client'
import { type ReactElement, useMemo } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Icon } from '../components/shared/Icon.tsx'
import { STATUS_ICONS } from '../components/tool/ToolCall.tsx'
import { mainArgument } from '../components/tool/toolSummary.ts'
import { bisect } from '../util/data.ts'
import { type Bar, fitAxis, layOut } from './bars.ts'
import { Grid } from './Grid.tsx'
import { useInspectorLabels } from './labels.ts'
import type { ViewProps } from './state.ts'
import { styled } from './styled.ts'
import { useClock } from './time.ts'
import { timeBetween, type Trace } from './trace.ts'

/** Turns, steps and calls on a time axis, which zooms to the rows in view. */
export function Waterfall({ trace, state, change }: ViewProps): ReactElement {
  const labels = useInspectorLabels()
  const { format, toolStatus } = useLabels()
  const clock = useClock()
  const { bars, timed } = useMemo(() => layOut(trace), [trace])

  const owner = barRecordOf(trace, state.record)
  const selected =
    owner === undefined ? -1 : bisect(bars.length, (index) => (bars[index]?.record ?? 0) > owner) - 1

  function name({ turn, step, call }: Bar) {
    if (step) return <span data-depth="1">{labels.stepNumber(format.count(step))}</span>
    if (!call)
      return (
        <span>
          <b>{labels.turnNumber(format.count(turn.number))}</b>{' '}
          {turn.outcome !== 'succeeded' && labels.outcomes[turn.outcome]}
        </span>
      )
    return (
      <span data-depth="2">
        <Icon name={STATUS_ICONS[call.status]} />
        <span className="tl-hidden">{toolStatus[call.status]}</span>
        {call.name} <code>{mainArgument(call.input)}</code>
      </span>
    )
  }

  function describeDuration({ from, to, call }: Bar): string {
    // A denied call never ran, so its duration is not unknown: it has none.
    if (call?.status === 'denied') return toolStatus.denied
    const ms = timed ? timeBetween(from, to) : undefined
    return ms === undefined ? labels.unknown : format.duration(ms)
  }

  function render(first: number, end: number) {
    const { scale, gaps, ...axis } = fitAxis(bars.slice(first, end), timed)
    const place = (from: number, to = from) =>
      styled({
        insetInlineStart: `${100 * scale(from)}%`,
        inlineSize: `${100 * (scale(to) - scale(from))}%`,
      })
    const edge = (at: number) => (timed ? clock.time(at) : labels.recordNumber(format.count(at + 1)))
    const breaks = gaps.map(({ from, to }) => (
      <i
        key={from}
        className="tl-gap"
        ref={place(from, to)}
        title={labels.idleGap(format.duration(to - from))}
      />
    ))
    return {
      head: [
        labels.name,
        labels.duration,
        <span key="axis" className="tl-axis">
          <span>{edge(axis.from)}</span> <span>{edge(axis.to)}</span>
        </span>,
      ],
      row(index: number) {
        const bar = bars[index] as Bar
        const { from, to, call } = bar
        const status = statusOf(bar)
        const track = (
          <span className="tl-track">
            {breaks}
            <i
              className="tl-bar"
              data-kind={call ? 'call' : 'turn'}
              ref={place(from, to ?? (status === 'running' ? axis.to : from))}
            />
          </span>
        )
        return { status, cells: [name(bar), describeDuration(bar), track] }
      },
    }
  }

  return (
    <>
      {!timed && bars.length > 0 && <div className="tl-inspector-note">{labels.untimed}</div>}
      <Grid
        label={labels.views.waterfall}
        kind="waterfall"
        count={bars.length}
        selected={selected}
        onSelect={(index) => change({ record: bars[index]?.record })}
        empty={labels.noRecords}
        render={render}
      />
    </>
  )
}

/** The record that starts the bar to which `record` belongs: its call's, or else its step's or its turn's. */
function barRecordOf({ marks, spans }: Trace, record: number | undefined): number | undefined {
  const { itemId = '', turnId = '', step } = marks[record ?? -1] ?? {}
  const turnSpan = spans.get(turnId)
  // A record of a version that is not shown has no bar.
  if (!turnSpan?.turn) return undefined
  const itemSpan = spans.get(itemId)
  if (itemSpan?.item?.kind === 'tool') return itemSpan.first
  return step ? record : turnSpan.first
}

function statusOf({ call, step, turn }: Bar): string | undefined {
  if (call) return call.status
  if (step) return undefined
  return turn.error ? 'failed' : turn.outcome
}
