'use client'
import { type ReactNode, useState } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { useInspectorLabels } from './labels.ts'

export interface Column<Row> {
  readonly header: string
  /** A cell that is `undefined` reads "Unknown". */
  readonly cell: (row: Row) => ReactNode
}

interface FigureTableProps<Row> {
  readonly title: string
  readonly note?: string
  /** A column that is `false` is left out. */
  readonly columns: readonly (Column<Row> | false)[]
  readonly rows: readonly Row[]
  /** A last row that shows however many of the others do. */
  readonly footer?: Row
}

const FIRST_PAGE = 25
const LATER_PAGES = 250

/** A table of figures that shows its rows a page at a time. It renders nothing without rows. */
export function FigureTable<Row>({
  title,
  note,
  columns: given,
  rows,
  footer,
}: FigureTableProps<Row>): ReactNode {
  const { showMore, format } = useLabels()
  const { unknown } = useInspectorLabels()
  const [shown, setShown] = useState(FIRST_PAGE)
  if (rows.length === 0) return null
  const columns = given.filter((column) => column !== false)
  const more = Math.min(LATER_PAGES, rows.length - shown)

  function renderRow(row: Row, key?: number): ReactNode {
    return (
      <tr key={key}>
        {columns.map(({ cell }, index) => {
          const content = cell(row)
          return (
            <td key={index}>
              {content === undefined ? <span className="tl-note-detail">{unknown}</span> : content}
            </td>
          )
        })}
      </tr>
    )
  }

  return (
    <div>
      <table>
        <caption>
          {title} <span className="tl-note-detail">{note}</span>
        </caption>
        <thead>
          <tr>
            {columns.map(({ header }, index) => (
              <th key={index} scope="col">
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{rows.slice(0, shown).map(renderRow)}</tbody>
        {footer && <tfoot>{renderRow(footer)}</tfoot>}
      </table>
      {more > 0 && (
        <Button variant="quiet" onClick={() => setShown(shown + more)}>
          {showMore(format.count(more))}
        </Button>
      )}
    </div>
  )
}
