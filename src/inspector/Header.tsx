'use client'
import { type ReactElement, type ReactNode, useMemo } from 'react'
import { CostFooter } from '../components/cost/CostFooter.tsx'
import type { Prices } from '../components/cost/prices.ts'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { wholeSeconds } from '../components/shared/Duration.tsx'
import { saveAs, toJsonLines, toMarkdown } from './export.ts'
import { useInspectorLabels } from './labels.ts'
import { Menu } from './Menu.tsx'
import { filterRecords } from './query.ts'
import type { ViewProps } from './state.ts'
import { useClock, useNow } from './time.ts'
import { nextRecord, timeBetween, timeOfRecord } from './trace.ts'

interface HeaderProps extends ViewProps {
  readonly title: string
  readonly model?: string
  readonly live: boolean
  readonly prices?: Prices
  readonly children?: ReactNode
}

/** A log's title, status, totals and cost, with its commands. Children go among the commands. */
export function Header({
  trace,
  state,
  change,
  title,
  model,
  live,
  prices,
  children,
}: HeaderProps): ReactElement {
  const labels = useInspectorLabels()
  const kit = useLabels()
  const { format } = kit
  const clock = useClock()
  const { timeline, records, failures, denials } = trace
  const { turns, status } = timeline
  const outcome = turns.at(-1)?.outcome
  const totals = useMemo(
    () => ({
      started: timeOfRecord(records.find(timeOfRecord)),
      latest: timeOfRecord(records.findLast(timeOfRecord)),
      calls: timeline.items.filter((item) => item.kind === 'tool').length,
      unanswered: timeline.diagnostics.filter(({ code }) => code === 'unanswered-call').length,
      failed: failures.map(({ record }) => record),
      failedTurns: failures.filter(({ turn }) => turn).map(({ record }) => record),
      failedCalls: failures.filter(({ call }) => call).map(({ record }) => record),
    }),
    [records, timeline, failures],
  )
  const now = useNow(live && outcome === 'running')
  const silence = timeBetween(totals.latest, now) ?? 0
  const sessionHasEnded = status === 'expired' || status === 'deleted' || status === 'suspended'
  const statusText = sessionHasEnded ? kit.sessionStatus[status] : outcome && labels.outcomes[outcome]

  function selectNext(candidates: readonly number[]): void {
    change({ record: nextRecord(candidates, state.record), position: undefined })
  }

  function saveFiltered(): void {
    const filtered = filterRecords(trace, state).map((index) => records[index])
    saveAs(title, 'jsonl', toJsonLines(filtered))
  }

  return (
    <div className="tl-inspector-head">
      <div className="tl-toolbar">
        <b className="tl-inspector-title">{title}</b>
        {statusText && (
          <span className="tl-tag" data-status={turns.at(-1)?.error ? 'failed' : outcome}>
            {statusText}
          </span>
        )}
        {silence >= 1000 && (
          <span className="tl-note-detail">
            {labels.sinceLastEvent(format.duration(wholeSeconds(silence)))}
          </span>
        )}
        <span className="tl-toolbar-gap" />
        {children}
        {failures.length > 0 && (
          <Button aria-keyshortcuts="F" onClick={() => selectNext(totals.failed)}>
            {labels.nextFailure} <kbd aria-hidden>F</kbd>
          </Button>
        )}
        <Menu
          label={labels.export}
          choices={[
            { label: labels.exportAll, onPick: () => saveAs(title, 'jsonl', toJsonLines(records)) },
            { label: labels.exportFiltered, onPick: saveFiltered },
            {
              label: labels.exportMarkdown,
              onPick: () => saveAs(title, 'md', toMarkdown(timeline, kit, labels)),
            },
          ]}
        />
      </div>
      <dl className="tl-facts">
        <Fact name={labels.model}>
          {turns.findLast((turn) => turn.model)?.model ?? timeline.usage.models?.[0]?.model ?? model}
        </Fact>
        <Fact name={labels.started}>{clock.dateTime(totals.started)}</Fact>
        <Fact name={labels.lastEvent}>{clock.dateTime(totals.latest)}</Fact>
        <Fact name={labels.turns}>{format.count(turns.length)}</Fact>
        <Fact name={labels.calls}>{format.count(totals.calls)}</Fact>
        <Count
          name={labels.failedTurns}
          value={totals.failedTurns.length}
          onClick={() => selectNext(totals.failedTurns)}
        />
        <Count
          name={labels.failedCalls}
          value={totals.failedCalls.length}
          onClick={() => selectNext(totals.failedCalls)}
        />
        {denials.length > 0 && (
          <Count name={labels.deniedCalls} value={denials.length} onClick={() => selectNext(denials)} />
        )}
        <Count
          name={labels.unansweredCalls}
          value={totals.unanswered}
          onClick={() => change({ view: 'anomalies' })}
        />
      </dl>
      {/* A file never changes, so a cost that is pending in it is unknown. */}
      <CostFooter
        timeline={timeline}
        prices={prices}
        labels={live ? undefined : { costPending: labels.unknown }}
      />
    </div>
  )
}

function Fact({ name, children }: { name: string; children: ReactNode }) {
  const { unknown } = useInspectorLabels()
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children ?? unknown}</dd>
    </div>
  )
}

/** A count that is a link to what it counts, unless it is zero. */
function Count({ name, value, onClick }: { name: string; value: number; onClick: () => void }) {
  const text = useLabels().format.count(value)
  if (value === 0) return <Fact name={name}>{text}</Fact>
  return (
    <Fact name={name}>
      <button type="button" className="tl-link" aria-label={`${name} ${text}`} onClick={onClick}>
        {text}
      </button>
    </Fact>
  )
}
