// A text or a call's arguments as few events: its deltas joined, and then in the protocol's own short form, the chunk.
import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asFields, toText } from '../../../util/fields.ts'
import { type Delta, joinDeltas } from '../../runs/joinDeltas.ts'
import { endsRun } from '../ending.ts'
import { CLOSES_NONE } from '../expand.ts'
import { badFieldsOf, isKnown } from '../shapes.ts'
import { splitIntoRuns } from './echoes.ts'

const TEXT: Delta = { field: 'delta' }
const REASONING: Delta = { field: 'delta', hasEndTime: true }
const DELTAS = new Map<unknown, Delta>([
  ['TEXT_MESSAGE_CONTENT', TEXT],
  ['TEXT_MESSAGE_CHUNK', TEXT],
  ['TOOL_CALL_ARGS', TEXT],
  ['TOOL_CALL_CHUNK', TEXT],
  ['REASONING_MESSAGE_CONTENT', REASONING],
  ['REASONING_MESSAGE_CHUNK', REASONING],
  ['THINKING_TEXT_MESSAGE_CONTENT', REASONING],
])

interface Form {
  readonly prefix: string
  readonly continues: string
  readonly idField: string
}

/** By the type of the event that starts the stream. */
const FORMS = new Map<unknown, Form>([
  ['TEXT_MESSAGE_START', { prefix: 'TEXT_MESSAGE', continues: 'CONTENT', idField: 'messageId' }],
  ['REASONING_MESSAGE_START', { prefix: 'REASONING_MESSAGE', continues: 'CONTENT', idField: 'messageId' }],
  ['TOOL_CALL_START', { prefix: 'TOOL_CALL', continues: 'ARGS', idField: 'toolCallId' }],
])
/** These end no chunks, and do the same whether a stream ends before them or after. */
const ASIDES = /^(ACTIVITY_\w+|REASONING_ENCRYPTED_VALUE)$/
/** The timeline takes no time from these. */
const UNTIMED = /^(STEP_\w+|STATE_\w+|REASONING_(START|END)|\w+_MESSAGE_START|TOOL_CALL_END)$/

export function joinStreams(records: readonly unknown[]): unknown[] {
  const runs = splitIntoRuns(records)
  const apart = new Set([...runs.flatMap(cutOffArgumentsOf), ...runs.flatMap(disputedEventsOf)])
  return joinDeltas(records, (record) => {
    const delta = DELTAS.get(record.type)
    // A malformed delta has a diagnostic of its own.
    return delta && !apart.has(record) && !badFieldsOf(record).length ? delta : undefined
  })
}

/** Events that name a sub-agent, while others of their stream name another or none. Each may have a diagnostic. */
function disputedEventsOf(run: readonly unknown[]): unknown[] {
  const events = run.map(asFields)
  const tagged = events.filter(({ subagentRunId }) => subagentRunId != null)
  if (!tagged.length) return []
  const streamOf = ({ toolCallId, messageId }: RecordObject) => toolCallId ?? messageId
  const firstAgents = new Map(events.toReversed().map((event) => [streamOf(event), event.subagentRunId]))
  const disputed = new Set(
    events.filter((event) => firstAgents.get(streamOf(event)) !== event.subagentRunId).map(streamOf),
  )
  return tagged.filter((event) => streamOf(event) !== undefined && disputed.has(streamOf(event)))
}

/** Arguments that were cut off show as they were last parsed, which depends on their pieces. */
function cutOffArgumentsOf(run: readonly unknown[]): unknown[] {
  const cutOff: unknown[] = []
  const ended = new Set<unknown>()
  let hasEnding = false
  for (const record of run.toReversed()) {
    const event = asFields(record)
    const { type, toolCallId } = event
    if (endsRun(event)) hasEnding = true
    if (type === 'TOOL_CALL_END') ended.add(toolCallId)
    if (type === 'TOOL_CALL_ARGS' && !ended.has(toolCallId)) cutOff.push(record)
    if (type === 'TOOL_CALL_CHUNK' && !hasEnding) cutOff.push(record)
  }
  return cutOff
}

/** A run that has chunks of its own keeps its long forms, since a new chunk could be taken for more of one of those. */
export function shortenStreams(records: readonly unknown[]): unknown[] {
  return splitIntoRuns(records).flatMap((run) => {
    const isOwnRun = localKindOf(asFields(run[0])) === 'run'
    const hasChunks = run.some((record) => toText(asFields(record).type).endsWith('_CHUNK'))
    return (isOwnRun && !hasChunks ? asChunks(run) : run).map(withoutUnusedTime)
  })
}

function withoutUnusedTime(record: unknown): unknown {
  const event = asFields(record)
  if (!Number.isInteger(event.timestamp) || !UNTIMED.test(toText(event.type))) return record
  const { timestamp: _, ...untimed } = event
  return untimed
}

function asChunks(run: readonly unknown[]): unknown[] {
  const kept: unknown[] = []
  let position = 0
  while (position < run.length) {
    const stream = streamAt(run, position)
    for (const record of stream?.chunks ?? [run[position]]) kept.push(record)
    position += stream?.length ?? 1
  }
  return kept
}

/** The chunks for a start, its deltas and its end, if those lie together at this position. */
function streamAt(
  run: readonly unknown[],
  position: number,
): { chunks: unknown[]; length: number } | undefined {
  const start = asFields(run[position])
  const form = FORMS.get(start.type)
  if (!form) return undefined
  const { prefix, continues, idField } = form
  const isPart = (record: unknown, phase: string) => {
    const event = asFields(record)
    return event.type === `${prefix}_${phase}` && event[idField] === start[idField] && isPlain(event)
  }
  let end = position + 1
  while (isPart(run[end], continues)) end++
  let after = end + 1
  while (ASIDES.test(toText(asFields(run[after]).type))) after++
  const next = asFields(run[after])
  const isWhole = isPart(start, 'START') && isPart(run[end], 'END')
  const startsAgain = next.type === start.type && next[idField] === start[idField]
  const [first, ...rest] = run.slice(position + 1, end).map(asFields)
  if (!first || !isWhole || !isAgents(start) || !endsChunks(next) || startsAgain) return undefined

  const type = `${prefix}_CHUNK`
  const { role: _, ...fields } = start
  // A call's time is that of its start, and a text's that of its first delta.
  const { timestamp } = prefix === 'TOOL_CALL' ? start : first
  const more = rest.map(({ delta, timestamp }) => ({ type, delta, timestamp }))
  return { chunks: [{ ...fields, type, delta: first.delta, timestamp }, ...more], length: end + 1 - position }
}

/** Valid, the main agent's, and with no metadata. */
function isPlain(event: RecordObject): boolean {
  return event.subagentRunId == null && event.metadata == null && !badFieldsOf(event).length
}

function isAgents({ type, role, delta }: RecordObject): boolean {
  return delta === undefined && (type !== 'TEXT_MESSAGE_START' || (role ?? 'assistant') === 'assistant')
}

/** Chunks have no end of their own. The main agent's next event ends them, just as an end ahead of it would. */
function endsChunks(next: RecordObject): boolean {
  const { type, subagentRunId } = next
  return isKnown(type) && !CLOSES_NONE.test(type) && subagentRunId == null && !badFieldsOf(next).length
}
