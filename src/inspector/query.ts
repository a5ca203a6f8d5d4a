import { failureReason, oneLine, mainArgument } from '../components/tool/toolSummary.ts'
import { isLocal } from '../core/log/record.ts'
import { readRecord } from '../core/timeline/cursor.ts'
import type { TurnlineEvent } from '../core/timeline/events.ts'
import { readLocal } from '../core/timeline/local.ts'
import { asFields, asText } from '../util/fields.ts'
import type { InspectorState } from './state.ts'
import type { Trace } from './trace.ts'

export type Filters = Pick<InspectorState, 'filter' | 'turn' | 'tool' | 'logs'>

const MAX_SEARCH_DEPTH = 100

/** A record passes if its type is listed or no type is, and likewise its source. Logs pass only when asked for. */
export function filterRecords(trace: Trace, { filter, turn, tool, logs }: Filters): number[] {
  const { marks, types, sources, isLog, tools, vocabulary } = trace
  const listed = (known: ReadonlySet<string>) => tokensOf(filter).filter((token) => known.has(token))
  const [wantedTypes, wantedSources] = [listed(vocabulary.types), listed(vocabulary.sources)]
  const turnId =
    turn === undefined ? undefined : (trace.timeline.turns.find(({ number }) => number === turn)?.id ?? '')
  const passed: number[] = []
  for (let index = 0; index < marks.length; index++) {
    if (isLog[index] && !logs) continue
    if (wantedTypes.length && !wantedTypes.includes(types[index] ?? '')) continue
    if (wantedSources.length && !wantedSources.includes(sources[index] ?? '')) continue
    if ((turnId === undefined || marks[index]?.turnId === turnId) && (!tool || tools[index] === tool))
      passed.push(index)
  }
  return passed
}

/** The first token that names nothing in the log, and what may have been meant. */
export function findUnknownToken(
  { vocabulary: { types, sources } }: Trace,
  filter?: string,
): { token: string; suggestion?: string } | undefined {
  const token = tokensOf(filter).find((name) => !types.has(name) && !sources.has(name))
  if (token === undefined) return undefined
  return { token, suggestion: closestName(token, [...types, ...sources]) }
}

/** The name that has most of the token's pairs of letters, if that is over a third of them. A tie goes to the shortest. */
function closestName(token: string, names: readonly string[]): string | undefined {
  const typed = token.toLowerCase()
  const pairs = Array.from(typed.slice(1), (_, at) => typed.slice(at, at + 2))
  const score = (name: string) =>
    pairs.filter((pair) => name.toLowerCase().includes(pair)).length - name.length / 100
  const [best] = names.toSorted((a, b) => score(b) - score(a))
  return best && score(best) > pairs.length / 3 ? best : undefined
}

function tokensOf(filter = ''): string[] {
  return filter.split(/[\s,]+/).filter(Boolean)
}

/** Keeps only the first of each run of deltas. */
export function foldDeltas({ marks }: Trace, records: readonly number[]): number[] {
  return records.filter((record) => marks[record]?.event !== 'delta' || marks[record - 1]?.event !== 'delta')
}

/** How many deltas there are in a row, starting at `record`. */
export function deltaRunAt({ marks }: Trace, record: number): number {
  let end = record
  while (marks[end]?.event === 'delta') end++
  return end - record
}

/** The rows that contain the text, in any value and any case. A folded run of deltas is searched as the text that it spells. */
export function search(trace: Trace, rows: readonly number[], text: string, folded: boolean): number[] {
  if (!text) return []
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i')
  const numeric = /^[\d.-]+$/.test(text)
  function contains(value: unknown, depth: number): boolean {
    if (typeof value === 'string') return value.length >= text.length && pattern.test(value)
    if (typeof value === 'number') return numeric && String(value).includes(text)
    if (typeof value !== 'object' || !value || depth > MAX_SEARCH_DEPTH) return false
    for (const key in value) if (contains((value as Record<string, unknown>)[key], depth + 1)) return true
    return false
  }
  return rows.filter(
    (row) =>
      (folded && trace.marks[row]?.event === 'delta' && pattern.test(textAt(trace, row))) ||
      contains(trace.records[row], 0),
  )
}

/** The whole text that a run of deltas belongs to. Empty if it is in a version that is not shown. */
function textAt({ marks, spans }: Trace, record: number): string {
  // Blank deltas ahead of the first word belong to no item.
  while (marks[record]?.event === 'delta' && !marks[record]?.itemId) record++
  const item = spans.get(marks[record]?.itemId ?? '')?.item
  return item && 'text' in item ? item.text : ''
}

/** A record in one line, in the words of the events that it stands for. */
export function summarize(trace: Trace, index: number, folded: boolean): string {
  const foldedText = folded && trace.marks[index]?.event === 'delta' ? textAt(trace, index) : ''
  if (foldedText) return oneLine(foldedText)
  const record = asFields(trace.records[index])
  const descriptions: (string | undefined)[] = []
  function emit(event: TurnlineEvent): void {
    descriptions.push(describe(event, trace.tools[index]))
  }
  try {
    if (isLocal(record)) readLocal(record, emit)
    else readRecord(record, trace.dialect, emit, trace.dialect.start())
  } catch {
    // A malformed record is shown as it is.
    return oneLine(JSON.stringify(trace.records[index]) ?? '')
  }
  const { message, name } = asFields(record.data)
  const prefix = asText(name) === trace.tools[index] ? undefined : asText(name)
  const description =
    descriptions.findLast((words) => words?.trim()) ??
    asText(record.message ?? message ?? record.delta ?? record.name)
  return oneLine([prefix, description].filter(Boolean).join(' '))
}

function describe(event: TurnlineEvent, tool = ''): string | undefined {
  switch (event.type) {
    case 'tool-call':
      return `${event.name} ${mainArgument(event.input) ?? ''}`
    case 'tool-result':
      return `${tool} → ${event.isError ? failureReason(event.output) : oneLine(event.output)}`
    case 'run-end':
      return [event.outcome, event.error?.code, event.error?.message].filter(Boolean).join(' · ')
    case 'run-start':
      return event.model
    case 'budget':
      return event.budget.stepName
    case 'pending':
      return `${event.message.phase} ${event.message.text}`
    case 'session':
      return event.status
    case 'notice':
      return Object.values(event.notice)
        .slice(1)
        .filter((value) => value !== undefined)
        .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
        .join(' ')
    default:
      return 'text' in event ? event.text : undefined
  }
}
