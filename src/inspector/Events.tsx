'use client'
import { type ReactElement, useDeferredValue, useId, useMemo, useState } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { bisect } from '../util/data.ts'
import { asFields } from '../util/fields.ts'
import { Grid } from './Grid.tsx'
import { useInspectorLabels } from './labels.ts'
import { deltaRunAt, filterRecords, findUnknownToken, foldDeltas, search, summarize } from './query.ts'
import type { ViewProps } from './state.ts'
import { useClock } from './time.ts'
import { timeOf } from './trace.ts'

/** The raw records, with filters and search. */
export function Events({ trace, state, change, live }: ViewProps & { readonly live: boolean }): ReactElement {
  const labels = useInspectorLabels()
  const { format, outOf, toolStatus } = useLabels()
  const clock = useClock()
  const listId = useId()
  const { record, filter, turn, tool, logs, deltas } = state
  const [follow, setFollow] = useState(live && record === undefined)
  // Selecting a record stops following, which would scroll the record out of view again.
  const [lastRecord, setLastRecord] = useState(record)
  if (record !== lastRecord) {
    setLastRecord(record)
    setFollow(false)
  }

  const { vocabulary } = trace
  const failed = useMemo(() => new Set(trace.failures.map((failure) => failure.record)), [trace])
  const denied = useMemo(() => new Set(trace.denials), [trace])
  const passed = useMemo(() => {
    const records = filterRecords(trace, { filter, turn, tool, logs })
    return deltas ? records : foldDeltas(trace, records)
  }, [trace, filter, turn, tool, logs, deltas])
  const selected = record === undefined || record >= trace.records.length ? -1 : indexFrom(passed, record)
  // The selected record is shown even if a filter would hide it.
  const rows = useMemo(
    () =>
      record === undefined || selected < 0 || passed[selected] === record
        ? passed
        : passed.toSpliced(selected, 0, record),
    [passed, selected, record],
  )

  const text = useDeferredValue(state.search ?? '')
  const matches = useMemo(() => search(trace, passed, text, !deltas), [trace, passed, text, deltas])
  const match = indexFrom(matches, record ?? -1)
  const onMatch = matches[match] === record
  const unknown = findUnknownToken(trace, filter)

  function step(by: 1 | -1): void {
    if (matches.length === 0) return
    // When the selection is between two matches, `match` is already the next one.
    const next = by > 0 && !onMatch ? match : match + by
    change({ record: matches.at(next % matches.length) })
  }

  function row(index: number) {
    const at = rows[index] ?? 0
    const run = deltas ? 0 : deltaRunAt(trace, at)
    const summary = summarize(trace, at, run > 1)
    const cells = [
      trace.dialect.order?.(asFields(trace.records[at])),
      clock.time(timeOf(trace, at)),
      trace.types[at],
      trace.sources[at],
      <>
        {denied.has(at) && <span className="tl-tag">{toolStatus.denied}</span>}
        {run > 1 && <span className="tl-tag">{labels.deltaCount(format.count(run))}</span>}
        {matches[indexFrom(matches, at)] === at ? <mark>{summary || trace.types[at]}</mark> : summary}
      </>,
    ]
    return { cells, status: failed.has(at) ? 'failed' : undefined }
  }

  return (
    <>
      <div className="tl-toolbar">
        <input
          className="tl-input"
          list={listId}
          aria-label={labels.filter}
          placeholder={labels.filter}
          aria-invalid={Boolean(unknown)}
          value={filter ?? ''}
          onChange={({ target }) => change({ filter: target.value || undefined })}
        />
        <datalist id={listId}>
          {[...vocabulary.types, ...vocabulary.sources].slice(0, 100).map((name) => (
            <option key={name} value={(filter?.replace(/[^\s,]*$/, '') ?? '') + name} />
          ))}
        </datalist>
        <input
          className="tl-input"
          type="number"
          min={1}
          aria-label={labels.turn}
          placeholder={labels.turn}
          value={turn ?? ''}
          onChange={({ target }) => change({ turn: target.value ? Number(target.value) : undefined })}
        />
        <select
          className="tl-input"
          aria-label={labels.tool}
          value={tool ?? ''}
          onChange={({ target }) => change({ tool: target.value || undefined })}
        >
          <option value="">{labels.anyTool}</option>
          {[...vocabulary.tools].slice(0, 500).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <Toggle label={labels.logs} checked={logs} onChange={(on) => change({ logs: on || undefined })} />
        <Toggle
          label={labels.eachDelta}
          checked={deltas}
          onChange={(on) => change({ deltas: on || undefined })}
        />
        {live && <Toggle label={labels.follow} checked={follow} onChange={setFollow} />}
        <div className="tl-search">
          <span role="status">
            {text &&
              (matches.length
                ? outOf(onMatch ? format.count(match + 1) : '–', format.count(matches.length))
                : labels.noMatches)}
          </span>
          <input
            className="tl-input"
            type="search"
            aria-label={labels.search}
            placeholder={labels.search}
            value={state.search ?? ''}
            onChange={({ target }) => change({ search: target.value || undefined })}
            onKeyDown={({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1)}
          />
          <Button icon="send" label={labels.previousMatch} onClick={() => step(-1)} />
          <Button icon="down" label={labels.nextMatch} onClick={() => step(1)} />
        </div>
      </div>
      {unknown && (
        <div role="alert" className="tl-inspector-note">
          {labels.unknownToken(unknown.token, unknown.suggestion)}
        </div>
      )}
      <Grid
        label={labels.views.events}
        kind="events"
        count={rows.length}
        selected={selected}
        onSelect={(index) => change({ record: rows[index] })}
        follow={follow}
        onLeaveEnd={() => setFollow(false)}
        empty={labels.noRecords}
        render={() => ({
          head: [labels.sequence, labels.time, labels.type, labels.source, labels.summary],
          row,
        })}
      />
    </>
  )
}

/** The index of the first of the sorted `records` that is `record` or comes after it. */
function indexFrom(records: readonly number[], record: number): number {
  return bisect(records.length, (index) => (records[index] ?? 0) >= record)
}

function Toggle({
  label,
  checked = false,
  onChange,
}: {
  label: string
  checked?: boolean
  onChange: (checked: boolean) => void
}) {
  return (
    <label className="tl-toggle">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  )
}
