'use client'
import { type ReactElement, type SyntheticEvent, useMemo } from 'react'
import { NowContext } from '../components/shared/Line.tsx'
import { Timeline, type TimelineProps } from '../components/timeline/Timeline.tsx'
import { timeAt } from '../core/timeline/replay.ts'
import { useInspectorLabels } from './labels.ts'
import { Scrubber } from './Scrubber.tsx'
import type { ViewProps } from './state.ts'

export type Looks = Pick<TimelineProps, 'tools' | 'data' | 'components' | 'markdown' | 'hideTools'>

/** What the customer saw, as it stood after any record. */
export function Conversation({
  trace,
  state,
  change,
  looks,
}: ViewProps & { readonly looks: Looks }): ReactElement {
  const labels = useInspectorLabels()
  const { position, record = -1 } = state
  const timeline = useMemo(
    () => (position === undefined ? trace.timeline : trace.at(position)),
    [trace, position],
  )
  const promptless = useMemo(
    () => trace.timeline.turns.length > 0 && !trace.timeline.items.some((item) => item.kind === 'user'),
    [trace],
  )
  const { itemId, turnId } = trace.marks[record] ?? {}

  function select({ target }: SyntheticEvent): void {
    const { row, item } =
      (target instanceof Element && target.closest<HTMLElement>('[data-item], [data-row]')?.dataset) || {}
    const span = trace.spans.get(item ?? row ?? '')
    // The line that folds a run of calls is not any one of them.
    if (!span || (!item && span.item?.kind === 'tool')) return
    const fault = trace.failures.find(({ turn }) => turn && turn === span.turn)
    change({ record: fault?.record ?? (span.item?.kind === 'tool' ? span.first : span.last) })
  }

  return (
    <>
      {promptless && <div className="tl-inspector-note">{labels.noPrompts}</div>}
      <NowContext value={position === undefined ? undefined : timeAt(trace.marks, position)}>
        <Timeline
          timeline={timeline}
          {...looks}
          selectedId={position === undefined ? (itemId ?? turnId) : undefined}
          onClick={select}
        />
      </NowContext>
      <Scrubber
        length={trace.records.length}
        position={position}
        onChange={(next) => change({ position: next })}
        pauseAt={(at) => (trace.marks[at]?.event === 'delta' ? 16 : 300)}
      />
    </>
  )
}
