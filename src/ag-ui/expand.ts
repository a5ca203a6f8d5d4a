import type { RecordObject } from '../core/dialect.ts'
import { asCount, asText } from '../core/shape.ts'
import { type AgUiEvent, badFieldsOf, isKnown } from './shapes.ts'

/** The chunk stream that each agent has open, as the start event that it stands for. The parent's key is ''. */
export interface Shorthand {
  readonly lanes: Map<string, AgUiEvent>
  /** Numbers the ids that have to be made up. */
  serial: number
  thinking?: string
}

export interface Visitor {
  event(event: AgUiEvent): void
  violation(message: string): void
  unknown(type: unknown): void
}

const CHUNKS = new Map<unknown, { kind: string; id: string; piece: string; fixed: readonly string[] }>([
  [
    'TEXT_MESSAGE_CHUNK',
    { kind: 'TEXT_MESSAGE', id: 'messageId', piece: 'CONTENT', fixed: ['role', 'name'] },
  ],
  ['REASONING_MESSAGE_CHUNK', { kind: 'REASONING_MESSAGE', id: 'messageId', piece: 'CONTENT', fixed: [] }],
  [
    'TOOL_CALL_CHUNK',
    { kind: 'TOOL_CALL', id: 'toolCallId', piece: 'ARGS', fixed: ['toolCallName', 'parentMessageId'] },
  ],
])
const CLOSES_ALL = /^RUN_|^MESSAGES_SNAPSHOT$/
const CLOSES_NONE = /^(RAW|ACTIVITY_\w+|REASONING_ENCRYPTED_VALUE|SUBAGENT_STARTED)$/
/** A wrong one of these costs the event nothing that is shown. */
const INCIDENTAL = new Set(['timestamp', 'metadata', 'role', 'name'])

export function createShorthand(): Shorthand {
  return { lanes: new Map(), serial: 0 }
}

/** Checks a record, and visits it as the events of the long form: chunks and the older THINKING events are spelled out. */
export function expand(given: RecordObject, state: Shorthand, visit: Visitor): void {
  const record = isKnown(given.type) ? given : fromThinking(given, state)
  if (!record) return visit.unknown(given.type)
  let event = record as AgUiEvent
  const { type } = event
  for (const field of badFieldsOf(record)) {
    visit.violation(`${type} has no valid "${field}".`)
    if (INCIDENTAL.has(field)) event = { ...event, [field]: undefined }
    // However it is spelled, the end of a run must be heard.
    else if (!type.startsWith('RUN_')) return
  }
  if (CHUNKS.has(type)) return expandChunk(event, state, visit)
  if (state.lanes.size && !CLOSES_NONE.test(type))
    for (const owner of CLOSES_ALL.test(type) ? [...state.lanes.keys()] : [event.subagentRunId ?? ''])
      close(owner, state, visit)
  visit.event(event)
}

function expandChunk(chunk: AgUiEvent, state: Shorthand, visit: Visitor): void {
  const { kind = '', id: idField = '', piece, fixed = [] } = CHUNKS.get(chunk.type) ?? {}
  const id = chunk[idField] ?? undefined
  const tag = chunk.subagentRunId ?? undefined
  const fits = (start: AgUiEvent | undefined) =>
    start?.type === `${kind}_START` && (id ?? start[idField]) === start[idField]
  let owner = tag ?? ''
  if (!fits(state.lanes.get(owner)) && (id !== undefined || tag === undefined)) {
    const holders = [...state.lanes].filter(([, start]) => fits(start))
    if (holders.length > 1)
      visit.violation(`${chunk.type} does not say which of ${holders.length} open streams it continues.`)
    else if (holders[0] && tag !== undefined)
      visit.violation(`${chunk.type} continues another agent's stream.`)
    owner = holders[0]?.[0] ?? owner
  }
  let start = state.lanes.get(owner)
  if (start && fits(start)) {
    const changed = fixed.find((field) => chunk[field] != null && chunk[field] !== start?.[field])
    if (changed) visit.violation(`${chunk.type} changes the "${changed}" of its stream.`)
  } else {
    close(owner, state, visit)
    const lacking =
      id === undefined ? idField : kind === 'TOOL_CALL' && chunk.toolCallName == null && 'toolCallName'
    if (lacking) visit.violation(`The first ${chunk.type} has no "${lacking}".`)
    const role = kind === 'TEXT_MESSAGE' ? (chunk.role ?? 'assistant') : undefined
    start = {
      ...chunk,
      type: `${kind}_START` as AgUiEvent['type'],
      [idField]: id ?? `chunk-${++state.serial}`,
      role,
      delta: undefined,
    } as AgUiEvent
    state.lanes.set(owner, start)
    visit.event(start)
  }
  const { delta, timestamp, metadata } = chunk
  const { messageId, toolCallId, subagentRunId } = start
  const type = `${kind}_${piece}` as AgUiEvent['type']
  visit.event({ type, messageId, toolCallId, subagentRunId, delta: delta ?? '', timestamp, metadata })
}

function close(owner: string, { lanes }: Shorthand, visit: Visitor): void {
  const start = lanes.get(owner)
  if (!start || !lanes.delete(owner)) return
  const { type, messageId, toolCallId, subagentRunId } = start
  visit.event({
    type: type.replace('START', 'END') as AgUiEvent['type'],
    messageId,
    toolCallId,
    subagentRunId,
  })
}

function fromThinking(record: RecordObject, state: Shorthand): RecordObject | undefined {
  const [, message, phase] =
    /^THINKING(_TEXT_MESSAGE)?_(START|CONTENT|END)$/.exec(asText(record.type) ?? '') ?? []
  if (!phase || (!message && phase === 'CONTENT')) return undefined
  if (!message) return { ...record, type: `REASONING_${phase}`, messageId: 'thinking' }
  // The id must differ from those in saved messages, and the time is all that there is to go by.
  if (phase === 'START') state.thinking = `thinking-${++state.serial}-${asCount(record.timestamp) ?? 0}`
  return {
    ...record,
    type: `REASONING_MESSAGE_${phase}`,
    messageId: state.thinking ?? 'thinking',
    role: 'reasoning',
  }
}
