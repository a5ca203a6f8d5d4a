'use client'
import { type ReactElement, type SyntheticEvent, useMemo } from 'react'
import { NowContext } from '../components/shared/Duration.tsx'
import { Timeline, type TimelineProps } from '../components/timeline/Timeline.tsx'
import { timeAt } from '../core/timeline/replay.ts'
import { useInspectorLabels } from './labels.ts'
import { defaultPause, Scrubber } from './Scrubber.tsx'
import type { ViewProps } from './state.ts'

/** The props of `<Chat>` that decide how a conversation looks. */
export type DisplayOptions = Pick<TimelineProps, 'tools' | 'data' | 'components' | 'markdown' | 'hideTools'>

/** What the customer saw, as it stood after any record. */
export function Conversation({
  trace,
  state,
  change,
  display,
}: ViewProps & { readonly display: DisplayOptions }): ReactElement {
  const labels = useInspectorLabels()
  const { position, record = -1 } = state
  const timeline = useMemo(
    () => (position === undefined ? trace.timeline : trace.at(position)),
    [trace, position],
  )
  const lacksPrompts = useMemo(
    () => trace.timeline.turns.length > 0 && !trace.timeline.items.some((item) => item.kind === 'user'),
    [trace],
  )
  const { itemId, turnId } = trace.marks[record] ?? {}

  function select({ target }: SyntheticEvent): void {
    const clicked = target instanceof Element ? target.closest<HTMLElement>('[data-item], [data-row]') : null
    const { row, item } = clicked?.dataset ?? {}
    const span = trace.spans.get(item ?? row ?? '')
    if (!span) return
    const isCall = span.item?.kind === 'tool'
    // The row of a run of calls has its first call's id, but a click on the run's own line selects no call.
    if (isCall && item === undefined) return
    const failure = trace.failures.find(({ turn }) => turn && turn === span.turn)
    change({ record: failure?.record ?? (isCall ? span.first : span.last) })
  }

  return (
    <>
      {lacksPrompts && <div className="tl-inspector-note">{labels.noPrompts}</div>}
      <NowContext value={position === undefined ? undefined : timeAt(trace.marks, position)}>
        <Timeline
          timeline={timeline}
          {...display}
          selectedId={position === undefined ? (itemId ?? turnId) : undefined}
          onClick={select}
        />
      </NowContext>
      <Scrubber
        length={trace.records.length}
        position={position}
        onChange={(next) => change({ position: next })}
        pauseAt={(at) => defaultPause(trace.marks[at])}
      />
    </>
  )
}
