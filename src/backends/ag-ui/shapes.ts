import * as v from 'valibot'
import type { RecordObject } from '../../core/log/record.ts'
import { isObject } from '../../util/fields.ts'

const Text = v.string()
/** Optional fields are nullish, since some servers write an absent field as null. */
const OptionalText = v.nullish(Text)
const Integer = v.pipe(v.number(), v.integer())
const List = v.array(v.unknown())
/** Not `v.object`, which also takes an array. */
const Fields = v.custom(isObject)
const Defined = v.nonOptional(v.unknown())
const Messages = v.array(v.object({ id: Text }))
const TEXT_ROLES = ['developer', 'system', 'assistant', 'user']
const Role = v.picklist(TEXT_ROLES)

const COMMON_FIELDS = {
  timestamp: v.nullish(Integer),
  metadata: v.nullish(Fields),
  subagentRunId: OptionalText,
}

const FIELDS_BY_TYPE: Readonly<Record<EventType, v.ObjectEntries>> = {
  RUN_STARTED: {
    threadId: Text,
    runId: Text,
    protocolVersion: OptionalText,
    parentRunId: OptionalText,
    input: v.nullish(Fields),
  },
  RUN_FINISHED: { threadId: Text, runId: Text, outcome: v.nullish(Fields), usage: v.nullish(List) },
  RUN_ERROR: { message: Text, code: OptionalText, usage: v.nullish(List) },
  STEP_STARTED: { stepName: Text },
  STEP_FINISHED: { stepName: Text },
  TEXT_MESSAGE_START: { messageId: Text, role: v.nullish(Role), name: OptionalText },
  TEXT_MESSAGE_CONTENT: { messageId: Text, delta: Text },
  TEXT_MESSAGE_END: { messageId: Text },
  TEXT_MESSAGE_CHUNK: {
    messageId: OptionalText,
    role: v.nullish(Role),
    name: OptionalText,
    delta: OptionalText,
  },
  TOOL_CALL_START: { toolCallId: Text, toolCallName: Text, parentMessageId: OptionalText },
  TOOL_CALL_ARGS: { toolCallId: Text, delta: Text },
  TOOL_CALL_END: { toolCallId: Text },
  TOOL_CALL_CHUNK: {
    toolCallId: OptionalText,
    toolCallName: OptionalText,
    parentMessageId: OptionalText,
    delta: OptionalText,
  },
  TOOL_CALL_RESULT: { messageId: Text, toolCallId: Text, content: v.union([Text, List]) },
  REASONING_START: { messageId: Text },
  REASONING_END: { messageId: Text },
  REASONING_MESSAGE_START: { messageId: Text, role: v.literal('reasoning') },
  REASONING_MESSAGE_CONTENT: { messageId: Text, delta: Text },
  REASONING_MESSAGE_END: { messageId: Text },
  REASONING_MESSAGE_CHUNK: { messageId: OptionalText, delta: OptionalText },
  REASONING_ENCRYPTED_VALUE: {
    subtype: v.picklist(['tool-call', 'message']),
    entityId: Text,
    encryptedValue: Text,
  },
  STATE_SNAPSHOT: { snapshot: Defined },
  STATE_DELTA: { delta: List },
  MESSAGES_SNAPSHOT: { messages: Messages },
  ACTIVITY_SNAPSHOT: {
    messageId: Text,
    activityType: Text,
    content: Fields,
    replace: v.nullish(v.boolean()),
  },
  ACTIVITY_DELTA: { messageId: Text, activityType: Text, patch: List },
  SUBAGENT_STARTED: {
    subagentRunId: Text,
    name: Text,
    description: OptionalText,
    parentSubagentRunId: OptionalText,
    parentToolCallId: OptionalText,
    parentMessageId: OptionalText,
  },
  SUBAGENT_FINISHED: { subagentRunId: Text, outcome: v.nullish(Fields) },
  SUBAGENT_ERROR: { subagentRunId: Text, message: Text, code: OptionalText },
  RAW: { event: Defined, source: OptionalText },
  CUSTOM: { name: Text, value: Defined },
}

export type EventType =
  | 'RUN_STARTED'
  | 'RUN_FINISHED'
  | 'RUN_ERROR'
  | 'STEP_STARTED'
  | 'STEP_FINISHED'
  | 'TEXT_MESSAGE_START'
  | 'TEXT_MESSAGE_CONTENT'
  | 'TEXT_MESSAGE_END'
  | 'TEXT_MESSAGE_CHUNK'
  | 'TOOL_CALL_START'
  | 'TOOL_CALL_ARGS'
  | 'TOOL_CALL_END'
  | 'TOOL_CALL_CHUNK'
  | 'TOOL_CALL_RESULT'
  | 'REASONING_START'
  | 'REASONING_END'
  | 'REASONING_MESSAGE_START'
  | 'REASONING_MESSAGE_CONTENT'
  | 'REASONING_MESSAGE_END'
  | 'REASONING_MESSAGE_CHUNK'
  | 'REASONING_ENCRYPTED_VALUE'
  | 'STATE_SNAPSHOT'
  | 'STATE_DELTA'
  | 'MESSAGES_SNAPSHOT'
  | 'ACTIVITY_SNAPSHOT'
  | 'ACTIVITY_DELTA'
  | 'SUBAGENT_STARTED'
  | 'SUBAGENT_FINISHED'
  | 'SUBAGENT_ERROR'
  | 'RAW'
  | 'CUSTOM'

/** An event whose fields have been checked. `messageId` and `toolCallId` are present only on the types that need them. */
export interface AgUiEvent extends RecordObject {
  readonly type: EventType
  readonly messageId: string
  readonly toolCallId: string
  readonly subagentRunId?: string
}

const SCHEMAS = new Map<unknown, readonly [field: string, schema: v.GenericSchema][]>(
  Object.entries(FIELDS_BY_TYPE).map(([type, fields]) => [
    type,
    [...Object.entries(fields), ...Object.entries(COMMON_FIELDS)],
  ]),
)

export function isKnown(type: unknown): type is EventType {
  return SCHEMAS.has(type)
}

/** The names of the fields that are missing or of the wrong kind. */
export function badFieldsOf(record: RecordObject): string[] {
  if (isValidToken(record)) return []
  const schemas = SCHEMAS.get(record.type) ?? []
  return schemas.filter(([field, schema]) => !v.is(schema, record[field])).map(([field]) => field)
}

/** Whether this is the commonest record of all: a valid piece of the main agent's text, with no metadata. */
export function isPlainToken(record: RecordObject): record is AgUiEvent {
  const { type, messageId, delta, timestamp = 0, metadata, subagentRunId } = record
  const isPlain = Number.isSafeInteger(timestamp) && metadata === undefined && subagentRunId === undefined
  return type === 'TEXT_MESSAGE_CONTENT' && isText(messageId) && isText(delta) && isPlain
}

/**
 * Deltas and chunks are nearly all of a log, and a schema is too slow to run for each. These checks repeat
 * their schemas, so that only a malformed token reaches valibot, to have its bad fields named.
 */
function isValidToken(record: RecordObject): boolean {
  return hasTokenFields(record) && hasValidCommonFields(record)
}

function hasTokenFields(record: RecordObject): boolean {
  switch (record.type) {
    case 'TEXT_MESSAGE_CONTENT':
    case 'REASONING_MESSAGE_CONTENT':
      return isText(record.messageId) && isText(record.delta)
    case 'TOOL_CALL_ARGS':
      return isText(record.toolCallId) && isText(record.delta)
    case 'TEXT_MESSAGE_CHUNK':
      return (
        isOptionalText(record.messageId) &&
        isOptionalRole(record.role) &&
        isOptionalText(record.name) &&
        isOptionalText(record.delta)
      )
    case 'REASONING_MESSAGE_CHUNK':
      return isOptionalText(record.messageId) && isOptionalText(record.delta)
    case 'TOOL_CALL_CHUNK':
      return (
        isOptionalText(record.toolCallId) &&
        isOptionalText(record.toolCallName) &&
        isOptionalText(record.parentMessageId) &&
        isOptionalText(record.delta)
      )
    default:
      return false
  }
}

function hasValidCommonFields({ timestamp, metadata, subagentRunId }: RecordObject): boolean {
  return (
    (timestamp == null || Number.isInteger(timestamp)) &&
    (metadata == null || isObject(metadata)) &&
    isOptionalText(subagentRunId)
  )
}

function isText(value: unknown): value is string {
  return typeof value === 'string'
}

function isOptionalText(value: unknown): boolean {
  return value == null || isText(value)
}

function isOptionalRole(value: unknown): boolean {
  return value == null || (isText(value) && TEXT_ROLES.includes(value))
}
