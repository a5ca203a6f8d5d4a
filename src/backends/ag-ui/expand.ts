import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import { violation } from '../../core/timeline/events.ts'
import { asCount, asText, toText } from '../../util/fields.ts'
import { isAnnouncement } from './interrupts/pause.ts'
import { type AgUiEvent, badFieldsOf, isKnown, isPlainToken } from './shapes.ts'

/** What it takes to spell out AG-UI's short forms. */
export interface Shorthand {
  /** The chunk stream that each agent has open, as the start event that it stands for. The main agent's key is ''. */
  readonly lanes: Map<string, AgUiEvent>
  /** Numbers the ids that have to be made up. */
  serial: number
  thinking?: string
  /** What was wrong with the run's first event that had to be dropped, with all that it had to show. */
  unreadable?: string
}

interface Expander {
  /** Takes the protocol violations. */
  readonly emit: Emit
  readonly state: Shorthand
}

type Visit<Reader> = (reader: Reader, event: AgUiEvent) => void

/** The events that a kind of chunk stands for, and the fields that its first chunk fixes. */
interface LongForm {
  readonly opens: AgUiEvent['type']
  readonly continues: AgUiEvent['type']
  readonly idField: string
  readonly fixed: readonly string[]
}

const CHUNKS = new Map<unknown, LongForm>([
  [
    'TEXT_MESSAGE_CHUNK',
    {
      opens: 'TEXT_MESSAGE_START',
      continues: 'TEXT_MESSAGE_CONTENT',
      idField: 'messageId',
      fixed: ['role', 'name'],
    },
  ],
  [
    'REASONING_MESSAGE_CHUNK',
    {
      opens: 'REASONING_MESSAGE_START',
      continues: 'REASONING_MESSAGE_CONTENT',
      idField: 'messageId',
      fixed: [],
    },
  ],
  [
    'TOOL_CALL_CHUNK',
    {
      opens: 'TOOL_CALL_START',
      continues: 'TOOL_CALL_ARGS',
      idField: 'toolCallId',
      fixed: ['toolCallName', 'parentMessageId'],
    },
  ],
])
const CLOSES_ALL = /^RUN_|^MESSAGES_SNAPSHOT$/
export const CLOSES_NONE: RegExp = /^(RAW|ACTIVITY_\w+|REASONING_ENCRYPTED_VALUE|SUBAGENT_STARTED)$/
/** A wrong one of these costs the event nothing that is shown. */
const INCIDENTAL = new Set(['timestamp', 'metadata', 'role', 'name'])

/** Nothing of the conversation is lost with one of these. */
const DISPENSABLE = /^(RAW|CUSTOM|STEP_\w+|REASONING_(START|END)|\w+_MESSAGE_END)$/

export function createShorthand(): Shorthand {
  return { lanes: new Map(), serial: 0 }
}

/** Checks a record, and visits it as the events of the long form: chunks and the older THINKING events are spelled out. */
export function expand<Reader extends Expander>(
  given: RecordObject,
  reader: Reader,
  visit: Visit<Reader>,
): void {
  const { emit, state } = reader
  // Nearly every record is a plain token.
  if (!state.lanes.size && isPlainToken(given)) return visit(reader, given)
  const record = isKnown(given.type) ? given : fromThinking(given, state)
  if (!record) return emit({ type: 'unknown', kind: toText(given.type) })
  let event = record as AgUiEvent
  const { type } = event
  for (const field of badFieldsOf(record)) {
    const fault = describeFault(record, field)
    emit(violation(fault))
    if (INCIDENTAL.has(field)) event = { ...event, [field]: undefined }
    // The start or end of a run is read whatever is wrong with it, or the turn would never end.
    else if (!type.startsWith('RUN_')) {
      if (hasSomethingToLose(event)) state.unreadable ??= fault
      return
    }
  }
  const form = CHUNKS.get(type)
  if (form) return expandChunk(event, form, reader, visit)
  if (state.lanes.size && !CLOSES_NONE.test(type)) {
    const owners = CLOSES_ALL.test(type) ? [...state.lanes.keys()] : [event.subagentRunId ?? '']
    for (const owner of owners) closeLane(owner, reader, visit)
  }
  visit(reader, event)
}

function hasSomethingToLose(event: AgUiEvent): boolean {
  if (DISPENSABLE.test(event.type)) return isAnnouncement(event)
  // Some servers pass on a model's empty chunk as a null.
  const isEmpty = event.delta === null && /_(CONTENT|ARGS|DELTA)$/.test(event.type)
  return !isEmpty
}

function describeFault(record: RecordObject, field: string): string {
  return `${toText(record.type)} has no valid "${field}".${spellingHint(record, field)}`
}

/** A Python server that serialises its events without their aliases sends each field in snake case. */
function spellingHint(record: RecordObject, field: string): string {
  const snakeCase = field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  const isMisspelt = snakeCase !== field && snakeCase in record
  return isMisspelt ? ` It has "${snakeCase}", but AG-UI's fields are in camel case.` : ''
}

function expandChunk<Reader extends Expander>(
  chunk: AgUiEvent,
  form: LongForm,
  reader: Reader,
  visit: Visit<Reader>,
): void {
  const { emit, state } = reader
  const owner = ownerOf(chunk, form, reader)
  const open = state.lanes.get(owner)
  const goesOn = open && continuesStream(chunk, open, form)
  const start = goesOn ? open : openLane(owner, chunk, form, reader, visit)
  const changed = goesOn && form.fixed.find((field) => chunk[field] != null && chunk[field] !== start[field])
  if (changed) emit(violation(`${chunk.type} changes the "${changed}" of its stream.`))
  const { delta, timestamp, metadata } = chunk
  const { messageId, toolCallId, subagentRunId } = start
  visit(reader, {
    type: form.continues,
    messageId,
    toolCallId,
    subagentRunId,
    delta: delta ?? '',
    timestamp,
    metadata,
  })
}

/** The agent whose lane a chunk belongs in. A chunk need name neither its agent nor its stream. */
function ownerOf(chunk: AgUiEvent, form: LongForm, { emit, state }: Expander): string {
  const tag = chunk.subagentRunId ?? undefined
  const named = tag ?? ''
  const namesOnlyItsAgent = tag !== undefined && chunk[form.idField] == null
  if (namesOnlyItsAgent || continuesStream(chunk, state.lanes.get(named), form)) return named
  const holders = [...state.lanes].filter(([, start]) => continuesStream(chunk, start, form))
  if (holders.length > 1)
    emit(violation(`${chunk.type} does not say which of ${holders.length} open streams it continues.`))
  else if (holders[0] && tag !== undefined) emit(violation(`${chunk.type} continues another agent's stream.`))
  return holders[0]?.[0] ?? named
}

function continuesStream(
  chunk: AgUiEvent,
  start: AgUiEvent | undefined,
  { opens, idField }: LongForm,
): boolean {
  return start?.type === opens && (chunk[idField] ?? start[idField]) === start[idField]
}

/** Visits the start event that a first chunk stands for, and gives it. */
function openLane<Reader extends Expander>(
  owner: string,
  chunk: AgUiEvent,
  { opens, idField }: LongForm,
  reader: Reader,
  visit: Visit<Reader>,
): AgUiEvent {
  const { emit, state } = reader
  closeLane(owner, reader, visit)
  const required = opens === 'TOOL_CALL_START' ? [idField, 'toolCallName'] : [idField]
  const missing = required.find((field) => chunk[field] == null)
  if (missing) {
    const fault = `The first ${chunk.type} has no "${missing}".${spellingHint(chunk, missing)}`
    emit(violation(fault))
    // Text shows under an id that is made up. A call could not be told apart, or matched with its result.
    if (opens === 'TOOL_CALL_START') state.unreadable ??= fault
  }
  const role = opens === 'TEXT_MESSAGE_START' ? (chunk.role ?? 'assistant') : undefined
  const id = chunk[idField] ?? `chunk-${nextSerial(state)}`
  const start = { ...chunk, type: opens, [idField]: id, role, delta: undefined } as AgUiEvent
  state.lanes.set(owner, start)
  visit(reader, start)
  return start
}

function closeLane<Reader extends Expander>(owner: string, reader: Reader, visit: Visit<Reader>): void {
  const start = reader.state.lanes.get(owner)
  if (!start) return
  reader.state.lanes.delete(owner)
  const { messageId, toolCallId, subagentRunId } = start
  const type = start.type.replace('START', 'END') as AgUiEvent['type']
  visit(reader, { type, messageId, toolCallId, subagentRunId })
}

function nextSerial(state: Shorthand): number {
  state.serial++
  return state.serial
}

function fromThinking(record: RecordObject, state: Shorthand): RecordObject | undefined {
  const [, message, phase] =
    /^THINKING(_TEXT_MESSAGE)?_(START|CONTENT|END)$/.exec(asText(record.type) ?? '') ?? []
  if (!phase || (!message && phase === 'CONTENT')) return undefined
  if (!message) return { ...record, type: `REASONING_${phase}`, messageId: 'thinking' }
  // The id must differ from those in saved messages, and the time is all that there is to go by.
  if (phase === 'START') state.thinking = `thinking-${nextSerial(state)}-${asCount(record.timestamp) ?? 0}`
  return {
    ...record,
    type: `REASONING_MESSAGE_${phase}`,
    messageId: state.thinking ?? 'thinking',
    role: 'reasoning',
  }
}
