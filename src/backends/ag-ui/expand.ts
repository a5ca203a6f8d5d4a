import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import { violation } from '../../core/timeline/events.ts'
import { asCount, asText, toText } from '../../util/fields.ts'
import { type AgUiEvent, badFieldsOf, isKnown, isPlainToken } from './shapes.ts'

/** The chunk stream that each agent has open, as the start event that it stands for. The parent's key is ''. */
export interface Shorthand {
  readonly lanes: Map<string, AgUiEvent>
  /** Numbers the ids that have to be made up. */
  serial: number
  thinking?: string
}

type Visit<State> = (event: AgUiEvent, emit: Emit, state: State) => void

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
const CLOSES_NONE = /^(RAW|ACTIVITY_\w+|REASONING_ENCRYPTED_VALUE|SUBAGENT_STARTED)$/
/** A wrong one of these costs the event nothing that is shown. */
const INCIDENTAL = new Set(['timestamp', 'metadata', 'role', 'name'])

export function createShorthand(): Shorthand {
  return { lanes: new Map(), serial: 0 }
}

/** Checks a record, and visits it as the events of the long form: chunks and the older THINKING events are spelled out. */
export function expand<State extends Shorthand>(
  given: RecordObject,
  state: State,
  visit: Visit<State>,
  emit: Emit,
): void {
  // Nearly every record is a plain token.
  if (!state.lanes.size && isPlainToken(given)) return visit(given, emit, state)
  const record = isKnown(given.type) ? given : fromThinking(given, state)
  if (!record) return emit({ type: 'unknown', kind: toText(given.type) })
  let event = record as AgUiEvent
  const { type } = event
  for (const field of badFieldsOf(record)) {
    emit(violation(`${type} has no valid "${field}".`))
    if (INCIDENTAL.has(field)) event = { ...event, [field]: undefined }
    // However it is spelled, the end of a run must be heard.
    else if (!type.startsWith('RUN_')) return
  }
  const form = CHUNKS.get(type)
  if (form) return expandChunk(event, form, state, visit, emit)
  if (state.lanes.size && !CLOSES_NONE.test(type))
    for (const owner of CLOSES_ALL.test(type) ? [...state.lanes.keys()] : [event.subagentRunId ?? ''])
      close(owner, state, visit, emit)
  visit(event, emit, state)
}

function expandChunk<State extends Shorthand>(
  chunk: AgUiEvent,
  form: LongForm,
  state: State,
  visit: Visit<State>,
  emit: Emit,
): void {
  const { opens, continues, idField, fixed } = form
  const id = chunk[idField] ?? undefined
  const tag = chunk.subagentRunId ?? undefined
  let owner = tag ?? ''
  if (!fits(state.lanes.get(owner), form, id) && (id !== undefined || tag === undefined)) {
    const holders = [...state.lanes].filter(([, start]) => fits(start, form, id))
    if (holders.length > 1)
      emit(violation(`${chunk.type} does not say which of ${holders.length} open streams it continues.`))
    else if (holders[0] && tag !== undefined)
      emit(violation(`${chunk.type} continues another agent's stream.`))
    owner = holders[0]?.[0] ?? owner
  }
  let start = state.lanes.get(owner)
  if (start && fits(start, form, id)) {
    const changed = fixed.find((field) => chunk[field] != null && chunk[field] !== start?.[field])
    if (changed) emit(violation(`${chunk.type} changes the "${changed}" of its stream.`))
  } else {
    close(owner, state, visit, emit)
    const lacking =
      id === undefined ? idField : opens === 'TOOL_CALL_START' && chunk.toolCallName == null && 'toolCallName'
    if (lacking) emit(violation(`The first ${chunk.type} has no "${lacking}".`))
    const role = opens === 'TEXT_MESSAGE_START' ? (chunk.role ?? 'assistant') : undefined
    start = {
      ...chunk,
      type: opens,
      [idField]: id ?? `chunk-${++state.serial}`,
      role,
      delta: undefined,
    } as AgUiEvent
    state.lanes.set(owner, start)
    visit(start, emit, state)
  }
  const { delta, timestamp, metadata } = chunk
  const { messageId, toolCallId, subagentRunId } = start
  visit(
    { type: continues, messageId, toolCallId, subagentRunId, delta: delta ?? '', timestamp, metadata },
    emit,
    state,
  )
}

function fits(start: AgUiEvent | undefined, { opens, idField }: LongForm, id: unknown): boolean {
  return start?.type === opens && (id ?? start[idField]) === start[idField]
}

function close<State extends Shorthand>(owner: string, state: State, visit: Visit<State>, emit: Emit): void {
  const { lanes } = state
  const start = lanes.get(owner)
  if (!start || !lanes.delete(owner)) return
  const { type, messageId, toolCallId, subagentRunId } = start
  visit(
    {
      type: type.replace('START', 'END') as AgUiEvent['type'],
      messageId,
      toolCallId,
      subagentRunId,
    },
    emit,
    state,
  )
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
