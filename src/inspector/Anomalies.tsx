'use client'
import { type ReactElement, useMemo, useState } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import type { LogProblem } from '../core/log/readLog.ts'
import type { Diagnostic } from '../core/timeline/timeline.ts'
import { Grid } from './Grid.tsx'
import { useInspectorLabels } from './labels.ts'
import type { ViewProps } from './state.ts'

/** The timeline's diagnostics, each linked to its record, after the file's lines that could not be read. */
export function Anomalies({
  trace,
  state,
  change,
  problems,
}: ViewProps & { readonly problems: readonly LogProblem[] }): ReactElement {
  const labels = useInspectorLabels()
  const { format } = useLabels()
  const rows = useMemo(
    () => [...problems, ...trace.timeline.diagnostics.toSorted((a, b) => a.position - b.position)],
    [trace, problems],
  )
  // The selected record does not say which row is selected: an unreadable line has none, and a record can have two rows.
  const [clickedRow, setClickedRow] = useState(-1)
  const selected =
    recordOf(rows[clickedRow]) === state.record
      ? clickedRow
      : rows.findIndex((row) => 'position' in row && row.position === state.record)

  function select(index: number): void {
    setClickedRow(index)
    change({ record: recordOf(rows[index]) })
  }

  function row(index: number) {
    const found = rows[index] as (typeof rows)[number]
    const [kind, place] =
      'line' in found
        ? [labels.unreadLine, labels.lineNumber(format.count(found.line))]
        : [labels.diagnostics[found.code], labels.recordNumber(format.count(found.position + 1))]
    return { cells: [kind, place, found.message] }
  }

  return (
    <Grid
      label={labels.views.anomalies}
      kind="anomalies"
      count={rows.length}
      selected={selected}
      onSelect={select}
      empty={labels.noAnomalies}
      render={() => ({ head: [labels.type, labels.source, labels.summary], row })}
    />
  )
}

function recordOf(row: LogProblem | Diagnostic | undefined): number | undefined {
  return row && 'position' in row ? row.position : undefined
}
