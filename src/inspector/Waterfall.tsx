'use client'
import { type ReactElement, useMemo } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Icon } from '../components/shared/Icon.tsx'
import { STATUS_ICONS } from '../components/tool/ToolCall.tsx'
import { tellingArgument } from '../components/tool/toolSummary.ts'
import { bisect } from '../util/data.ts'
import { type Bar, fitAxis, layOut } from './bars.ts'
import { Grid } from './Grid.tsx'
import { useInspectorLabels } from './labels.ts'
import type { ViewProps } from './state.ts'
import { styled } from './styled.ts'
import { useClock } from './time.ts'

/** Turns, steps and calls on a time axis, which zooms to the rows in view. */
export function Waterfall({ trace, state, change }: ViewProps): ReactElement {
  const labels = useInspectorLabels()
  const { format, toolStatus } = useLabels()
  const clock = useClock()
  const { bars, timed } = useMemo(() => layOut(trace), [trace])

  // A record that has no bar of its own selects its call's, or else its step's or its turn's.
  const { itemId = '', turnId = '', step } = trace.marks[state.record ?? -1] ?? {}
  const call = trace.spans.get(itemId)
  const owner =
    call?.item?.kind === 'tool' ? call.first : step ? state.record : trace.spans.get(turnId)?.first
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
        {call.name} <code>{tellingArgument(call.input)}</code>
      </span>
    )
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
        const { from, to, call, turn } = bar
        const status = call?.status ?? (bar.step ? undefined : turn.error ? 'failed' : turn.outcome)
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
        return {
          status,
          cells: [
            name(bar),
            timed && to !== undefined && to >= from ? format.duration(to - from) : labels.unknown,
            track,
          ],
        }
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
