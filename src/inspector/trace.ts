import { isLocal } from '../core/log/record.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import type { Mark, Replay } from '../core/timeline/replay.ts'
import type { Failure, Item, Timeline, ToolItem, Turn } from '../core/timeline/timeline.ts'
import { asFields, asText, asTime } from '../util/fields.ts'

/** A folded log, with the links between its records and its timeline. */
export interface Trace {
  readonly dialect: Dialect
  readonly records: readonly unknown[]
  readonly marks: readonly Mark[]
  readonly timeline: Timeline
  readonly at: (count: number) => Timeline
  /** By record. */
  readonly types: readonly string[]
  readonly sources: readonly string[]
  readonly hidden: readonly boolean[]
  readonly tools: readonly (string | undefined)[]
  /** The distinct names in those lists. */
  readonly vocabulary: Readonly<Record<'types' | 'sources' | 'tools', ReadonlySet<string>>>
  /** By the id of an item or a turn: the thing, and its first and last records. */
  readonly spans: ReadonlyMap<string, Span>
  /** In order. */
  readonly failures: readonly Fault[]
}

export interface Span {
  readonly first: number
  last: number
  item?: Item
  turn?: Turn
}

export interface Fault extends Failure {
  readonly record: number
  readonly turn?: Turn
  readonly call?: ToolItem
}

const RECORDS_PER_SLICE = 2000

/** Folds and indexes a log. It yields its progress, from 0 to 1, wherever the caller may take a break. */
export function* buildTrace(
  records: readonly unknown[],
  dialect: Dialect,
  replay: Replay,
): Generator<number, Trace> {
  replay.sync(records)
  while (replay.advance(RECORDS_PER_SLICE)) yield (0.8 * replay.marks.length) / records.length
  const marks = replay.marks.slice()
  const timeline = replay.at(records.length)
  const spans = new Map<string, Span>()
  const [types, sources, hidden]: [string[], string[], boolean[]] = [[], [], []]
  let turnSpan: Span | undefined
  const owners: (Span | undefined)[] = []
  const failedAt = new Map<string | undefined, number>()
  const touch = (id: string | undefined, index: number) => {
    if (id === undefined) return undefined
    const span = spans.get(id) ?? { first: index, last: index, item: undefined, turn: undefined }
    if (span.first === index) spans.set(id, span)
    span.last = index
    return span
  }

  for (const [index, { turnId, itemId, failsTurn }] of marks.entries()) {
    const record = asFields(records[index])
    types.push(asText(record.type) ?? '')
    sources.push(asText(record.source) ?? (isLocal(record) ? 'turnline' : ''))
    hidden.push(record.channel === 'log' || record.type === 'LOG')
    if (turnSpan && turnId === marks[index - 1]?.turnId) turnSpan.last = index
    else turnSpan = touch(turnId, index)
    owners.push(touch(itemId, index))
    if (failsTurn && !failedAt.has(turnId)) failedAt.set(turnId, index)
    if (index % (4 * RECORDS_PER_SLICE) === 0) yield 0.8 + (0.2 * index) / records.length
  }

  const failures: Fault[] = []
  for (const turn of timeline.turns) {
    const span = spans.get(turn.id)
    if (span) span.turn = turn
    if (span && turn.error) failures.push({ ...turn.error, record: failedAt.get(turn.id) ?? span.last, turn })
  }
  yield 1
  for (const item of timeline.items) {
    const span = spans.get(item.id)
    if (span) span.item = item
    if (span && item.kind === 'tool' && item.status === 'failed')
      failures.push({ code: item.name, message: item.output, record: span.last, call: item })
  }
  failures.sort((a, b) => a.record - b.record)
  const tools = owners.map((span) => (span?.item?.kind === 'tool' ? span.item.name : undefined))
  yield 1
  const distinct = (names: readonly (string | undefined)[]) =>
    new Set([...new Set(names)].filter((name): name is string => Boolean(name)))
  const vocabulary = { types: distinct(types), sources: distinct(sources), tools: distinct(tools) }
  return {
    vocabulary,
    dialect,
    records,
    marks,
    timeline,
    at: (count) => replay.at(count),
    types,
    sources,
    hidden,
    tools,
    spans,
    failures,
  }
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

export function durationOf({
  at,
  endedAt,
}: {
  readonly at?: number
  readonly endedAt?: number
}): number | undefined {
  return at !== undefined && endedAt !== undefined && endedAt >= at ? endedAt - at : undefined
}
