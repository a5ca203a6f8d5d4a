'use client'
import { type ReactElement, type ReactNode, useMemo } from 'react'
import { CostFooter } from '../components/cost/CostFooter.tsx'
import type { Prices } from '../components/cost/prices.ts'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { saveAs, toJsonLines, toMarkdown } from './export.ts'
import { useInspectorLabels } from './labels.ts'
import { filterRecords } from './query.ts'
import type { ViewProps } from './state.ts'
import { useClock, useNow } from './time.ts'
import { type Fault, timeOfRecord } from './trace.ts'

interface HeaderProps extends ViewProps {
  readonly title: string
  readonly model?: string
  readonly live: boolean
  readonly prices?: Prices
  readonly children?: ReactNode
}

/** The failure after the selected record, or before it, going round at the ends. */
export function nextFault(
  faults: readonly Fault[],
  record: number | undefined,
  backwards = false,
): number | undefined {
  const found = backwards
    ? faults.findLast((fault) => fault.record < (record ?? Infinity))
    : faults.find((fault) => fault.record > (record ?? -1))
  return (found ?? faults.at(backwards ? -1 : 0))?.record
}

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
  const { timeline, records, failures } = trace
  const { turns, status } = timeline
  const outcome = turns.at(-1)?.outcome
  const totals = useMemo(
    () => ({
      started: timeOfRecord(records.find(timeOfRecord)),
      latest: timeOfRecord(records.findLast(timeOfRecord)),
      calls: timeline.items.reduce((count, item) => count + Number(item.kind === 'tool'), 0),
      unanswered: timeline.diagnostics.filter(({ code }) => code === 'unanswered-call').length,
      failedTurns: failures.filter((fault) => fault.turn),
      failedCalls: failures.filter((fault) => fault.call),
    }),
    [records, timeline, failures],
  )
  const silence = (useNow(live && outcome === 'running') ?? NaN) - (totals.latest ?? NaN)
  const standing =
    status === 'expired' || status === 'deleted' || status === 'suspended'
      ? kit.sessionStatus[status]
      : outcome && labels.outcomes[outcome]
  const jump = (faults: readonly Fault[]) => () =>
    change({ record: nextFault(faults, state.record), position: undefined })
  const count = (name: string, value: number, onClick: () => void) => (
    <Fact name={name}>
      {value ? (
        <button
          type="button"
          className="tl-link"
          aria-label={`${name} ${format.count(value)}`}
          onClick={onClick}
        >
          {format.count(value)}
        </button>
      ) : (
        format.count(0)
      )}
    </Fact>
  )

  function save(what: string): void {
    if (what === 'markdown') return saveAs(title, 'md', toMarkdown(timeline, kit, labels))
    saveAs(
      title,
      'jsonl',
      toJsonLines(what === 'all' ? records : filterRecords(trace, state).map((index) => records[index])),
    )
  }

  return (
    <div className="tl-inspector-head">
      <div className="tl-toolbar">
        <b className="tl-inspector-title">{title}</b>
        {standing && (
          <span className="tl-tag" data-status={turns.at(-1)?.error ? 'failed' : outcome}>
            {standing}
          </span>
        )}
        {silence >= 1000 && (
          <span className="tl-note-detail">
            {labels.sinceLastEvent(format.duration(silence - (silence % 1000)))}
          </span>
        )}
        <span className="tl-toolbar-gap" />
        {children}
        {failures.length > 0 && (
          <Button aria-keyshortcuts="F" onClick={jump(failures)}>
            {labels.nextFailure} <kbd aria-hidden>F</kbd>
          </Button>
        )}
        <Menu
          label={labels.export}
          onPick={save}
          choices={{
            all: labels.exportAll,
            filtered: labels.exportFiltered,
            markdown: labels.exportMarkdown,
          }}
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
        {count(labels.failedTurns, totals.failedTurns.length, jump(totals.failedTurns))}
        {count(labels.failedCalls, totals.failedCalls.length, jump(totals.failedCalls))}
        {count(labels.unansweredCalls, totals.unanswered, () => change({ view: 'anomalies' }))}
      </dl>
      {/* In a file, a cost that is pending will stay so. */}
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

function Menu({
  label,
  choices,
  onPick,
}: {
  label: string
  choices: Record<string, string>
  onPick: (choice: string) => void
}) {
  const close = (inside: Element) => {
    const menu = inside.closest('details')
    menu?.removeAttribute('open')
    menu?.querySelector('summary')?.focus()
  }
  return (
    <details
      className="tl-menu"
      onKeyDown={({ key, currentTarget }) => key === 'Escape' && close(currentTarget)}
      onBlur={({ currentTarget, relatedTarget }) =>
        relatedTarget && !currentTarget.contains(relatedTarget) && currentTarget.removeAttribute('open')
      }
    >
      <summary className="tl-button">{label}</summary>
      <div>
        {Object.entries(choices).map(([choice, text]) => (
          <Button
            key={choice}
            variant="quiet"
            onClick={({ currentTarget }) => (close(currentTarget), onPick(choice))}
          >
            {text}
          </Button>
        ))}
      </div>
    </details>
  )
}
