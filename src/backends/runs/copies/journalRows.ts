// How the journal lies in the browser's database.
//
// Each time a page writes to a session, it begins a segment: row 0 is the whole log, and each later row is the records
// that came since. No other page adds to a segment, and any two can be merged, so nothing is lost if two pages write
// at once. A row is JSON text, which is quicker to store and to send to another tab than objects are.
import * as v from 'valibot'
import { createLog } from '../../../core/log/log.ts'
import type { RecordFormat } from '../../../core/log/record.ts'
import type { Database, RowKey } from '../../../core/session/database.ts'
import type { SessionSummary } from '../../../core/session/transport.ts'
import { asList } from '../../../util/fields.ts'
import type { Standing } from './appStore.ts'

/** Stored beside each segment, so that sessions can be listed without their records. */
export interface Summary extends SessionSummary {
  readonly segment: string
  readonly rowCount: number
  /** The id of the page that wrote it. */
  readonly page: string
  readonly standing: Standing
  readonly updatedAt: number
}

/** The last rows of a segment. */
export interface Rows {
  readonly summary: Summary
  readonly texts: readonly string[]
}

const SummarySchema = v.object({
  id: v.string(),
  segment: v.string(),
  rowCount: v.number(),
  page: v.string(),
  updatedAt: v.number(),
})

/** `rest` is a session's id, then a segment's, as far as they are given. */
export function keysOf(url: string, ...rest: string[]): { readonly summary: RowKey; readonly rows: RowKey } {
  return { summary: ['journal', url, 'summaries', ...rest], rows: ['journal', url, 'rows', ...rest] }
}

/** The latest comes last. */
export async function readSummaries(
  database: Database,
  url: string,
  ...sessionId: string[]
): Promise<Summary[]> {
  const rows = await database.read(keysOf(url, ...sessionId).summary)
  const summaries = rows
    .map(({ value }) => value)
    .filter((value): value is Summary => v.is(SummarySchema, value))
  return summaries.sort((a, b) => a.updatedAt - b.updatedAt)
}

/** All of a segment, which may have grown since its summary was read. It has no rows if it has been removed. */
export async function readSegment(database: Database, url: string, summary: Summary): Promise<Rows> {
  const rows = await database.read(keysOf(url, summary.id, summary.segment).rows)
  // A row that could not be written leaves a gap, and what follows that would make no sense.
  const texts = rows.filter(({ key }, index) => key.at(-1) === index).map(({ value }) => String(value))
  return { summary: { ...summary, rowCount: texts.length }, texts }
}

export function recordsIn(texts: readonly string[]): unknown[] {
  return texts.flatMap((text) => asList(JSON.parse(text)))
}

/** The log that a whole segment makes: with no record twice, and with a replay in the place of the run that it repeats. */
export function logIn(texts: readonly string[], format: RecordFormat): readonly unknown[] {
  const log = createLog(format)
  for (const record of recordsIn(texts)) log.add(record)
  log.settle()
  return log.records
}
