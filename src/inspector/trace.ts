import { workTimeOf } from '../components/tool/workTime.ts'
import { isLocal } from '../core/log/record.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import type { Mark, Replay } from '../core/timeline/replay.ts'
import type { Failure, Item, Timeline, ToolItem, Turn } from '../core/timeline/timeline.ts'
import { asFields, asText, asTime } from '../util/fields.ts'

/** A folded log, with the links between its records and its timeline. A record is named by its index in the log. */
export interface Trace {
  readonly dialect: Dialect
  readonly records: readonly unknown[]
  readonly marks: readonly Mark[]
  readonly timeline: Timeline
  /** The timeline of the first `count` records. */
  readonly at: (count: number) => Timeline
  /** These four have an entry for each record. */
  readonly types: readonly string[]
  readonly sources: readonly string[]
  readonly isLog: readonly boolean[]
  readonly tools: readonly (string | undefined)[]
  /** The distinct names in those lists. */
  readonly vocabulary: Readonly<Record<'types' | 'sources' | 'tools', ReadonlySet<string>>>
  /** By the id of an item or a turn. */
  readonly spans: ReadonlyMap<string, Span>
  /** The turns and calls that failed, in the order of their records. */
  readonly failures: readonly TracedFailure[]
  /** The last record of each call that was denied, in order. */
  readonly denials: readonly number[]
}

/** The first and last records of an item or a turn. One from a version that is not shown has neither `item` nor `turn`. */
export interface Span {
  readonly first: number
  last: number
  item?: Item
  turn?: Turn
}

export interface TracedFailure extends Failure {
  readonly record: number
  readonly turn?: Turn
  readonly call?: ToolItem
}

const RECORDS_PER_SLICE = 2000
/** The share of the progress bar that folding takes. Indexing takes the rest. */
const FOLDING_SHARE = 0.8

/** Folds and indexes a log. It yields its progress, from 0 to 1, wherever the caller may take a break. */
export function* buildTrace(
  records: readonly unknown[],
  dialect: Dialect,
  replay: Replay,
): Generator<number, Trace> {
  replay.sync(records)
  while (replay.advance(RECORDS_PER_SLICE)) yield (FOLDING_SHARE * replay.marks.length) / records.length
  const marks = replay.marks.slice()
  const timeline = replay.at(records.length)

  const spans = new Map<string, Span>()
  const types: string[] = []
  const sources: string[] = []
  const isLog: boolean[] = []
  const itemSpans: (Span | undefined)[] = []
  const turnFailedAt = new Map<string | undefined, number>()
  for (const [index, { turnId, itemId, failsTurn }] of marks.entries()) {
    const record = asFields(records[index])
    types.push(asText(record.type) ?? '')
    sources.push(asText(record.source) ?? (isLocal(record) ? 'turnline' : ''))
    isLog.push(record.channel === 'log' || record.type === 'LOG')
    extendSpan(spans, turnId, index)
    itemSpans.push(extendSpan(spans, itemId, index))
    if (failsTurn && !turnFailedAt.has(turnId)) turnFailedAt.set(turnId, index)
    if (index % (4 * RECORDS_PER_SLICE) === 0)
      yield FOLDING_SHARE + ((1 - FOLDING_SHARE) * index) / records.length
  }

  const failures: TracedFailure[] = []
  for (const turn of timeline.turns) {
    const span = spans.get(turn.id)
    if (!span) continue
    span.turn = turn
    if (turn.error) failures.push({ ...turn.error, record: turnFailedAt.get(turn.id) ?? span.last, turn })
  }
  yield 1

  const denials: number[] = []
  for (const item of timeline.items) {
    const span = spans.get(item.id)
    if (!span) continue
    span.item = item
    if (item.kind !== 'tool') continue
    if (item.status === 'denied') denials.push(span.last)
    if (item.status === 'failed')
      failures.push({ code: item.name, message: item.output, record: span.last, call: item })
  }
  failures.sort((a, b) => a.record - b.record)
  denials.sort((a, b) => a - b)
  const tools = itemSpans.map((span) => (span?.item?.kind === 'tool' ? span.item.name : undefined))
  yield 1

  return {
    dialect,
    records,
    marks,
    timeline,
    at: (count) => replay.at(count),
    types,
    sources,
    isLog,
    tools,
    vocabulary: { types: distinct(types), sources: distinct(sources), tools: distinct(tools) },
    spans,
    failures,
    denials,
  }
}

/** Makes `record` the last of the span of `id`, and starts that span if it is the first. */
function extendSpan(spans: Map<string, Span>, id: string | undefined, record: number): Span | undefined {
  if (id === undefined) return undefined
  const span = spans.get(id) ?? { first: record, last: record, item: undefined, turn: undefined }
  if (span.first === record) spans.set(id, span)
  span.last = record
  return span
}

function distinct(names: readonly (string | undefined)[]): Set<string> {
  return new Set([...new Set(names)].filter((name): name is string => Boolean(name)))
}

/** The first of `records` after `selected`, or the last before it. It wraps around at the ends. */
export function nextRecord(
  records: readonly number[],
  selected: number | undefined,
  direction: 'forward' | 'backward' = 'forward',
): number | undefined {
  if (direction === 'forward') return records.find((record) => record > (selected ?? -1)) ?? records[0]
  return records.findLast((record) => record < (selected ?? Infinity)) ?? records.at(-1)
}

export function timeOf({ records, marks }: Trace, index: number): number | undefined {
  return marks[index]?.at ?? timeOfRecord(records[index])
}

export function timeOfRecord(record: unknown): number | undefined {
  const { time, at, timestamp } = asFields(record)
  return asTime(time ?? at ?? timestamp)
}

export function sessionOf(record: unknown): string | undefined {
  const { subject, sessionId, threadId } = asFields(record)
  return asText(subject ?? sessionId ?? threadId)
}

/** How long a call worked, without the wait for its approval. */
export function durationOfCall(call: ToolItem): number | undefined {
  const time = workTimeOf(call)
  return timeBetween(time?.from, time?.to)
}

export function timeBetween(from: number | undefined, to: number | undefined): number | undefined {
  return from !== undefined && to !== undefined && to >= from ? to - from : undefined
}
