'use client'
import { type ReactElement, useMemo, useState } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import type { LogProblem } from '../core/log/readLog.ts'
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
  // A line has no record, and one record can have two rows.
  const [cursor, setCursor] = useState(-1)
  const recordOf = (row = rows[cursor]) => (row && 'position' in row ? row.position : undefined)
  const selected =
    recordOf() === state.record
      ? cursor
      : rows.findIndex((row) => 'position' in row && row.position === state.record)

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
      onSelect={(index) => (setCursor(index), change({ record: recordOf(rows[index]) }))}
      empty={labels.noAnomalies}
      render={() => ({ head: [labels.type, labels.source, labels.summary], row })}
    />
  )
}
