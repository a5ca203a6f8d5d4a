import type { RecordObject } from '../../core/log/record.ts'
import { asFields, isObject } from '../../util/fields.ts'

const isText = (value: unknown) => typeof value === 'string'
const TESTS: Readonly<Record<string, (value: unknown) => boolean>> = {
  '': isText,
  list: Array.isArray,
  messages: (value) => Array.isArray(value) && value.every((message) => isText(asFields(message).id)),
  object: isObject,
  any: (value) => value !== undefined,
  whole: Number.isInteger,
  flag: (value) => typeof value === 'boolean',
  content: (value) => isText(value) || Array.isArray(value),
  role: (value) => ['developer', 'system', 'assistant', 'user'].some((role) => role === value),
  reasoning: (value) => value === 'reasoning',
  subtype: (value) => value === 'tool-call' || value === 'message',
}

/** Each event's fields, as `name:test`. The default test is for text, and `?` marks a field as optional. */
const FIELDS = {
  RUN_STARTED: 'threadId runId protocolVersion? parentRunId? input?:object',
  RUN_FINISHED: 'threadId runId outcome?:object usage?:list',
  RUN_ERROR: 'message code? usage?:list',
  STEP_STARTED: 'stepName',
  STEP_FINISHED: 'stepName',
  TEXT_MESSAGE_START: 'messageId role?:role name?',
  TEXT_MESSAGE_CONTENT: 'messageId delta',
  TEXT_MESSAGE_END: 'messageId',
  TEXT_MESSAGE_CHUNK: 'messageId? role?:role name? delta?',
  TOOL_CALL_START: 'toolCallId toolCallName parentMessageId?',
  TOOL_CALL_ARGS: 'toolCallId delta',
  TOOL_CALL_END: 'toolCallId',
  TOOL_CALL_CHUNK: 'toolCallId? toolCallName? parentMessageId? delta?',
  TOOL_CALL_RESULT: 'messageId toolCallId content:content',
  REASONING_START: 'messageId',
  REASONING_END: 'messageId',
  REASONING_MESSAGE_START: 'messageId role:reasoning',
  REASONING_MESSAGE_CONTENT: 'messageId delta',
  REASONING_MESSAGE_END: 'messageId',
  REASONING_MESSAGE_CHUNK: 'messageId? delta?',
  REASONING_ENCRYPTED_VALUE: 'subtype:subtype entityId encryptedValue',
  STATE_SNAPSHOT: 'snapshot:any',
  STATE_DELTA: 'delta:list',
  MESSAGES_SNAPSHOT: 'messages:messages',
  ACTIVITY_SNAPSHOT: 'messageId activityType content:object replace?:flag',
  ACTIVITY_DELTA: 'messageId activityType patch:list',
  SUBAGENT_STARTED: 'subagentRunId name description? parentSubagentRunId? parentToolCallId? parentMessageId?',
  SUBAGENT_FINISHED: 'subagentRunId outcome?:object',
  SUBAGENT_ERROR: 'subagentRunId message code?',
  RAW: 'event:any source?',
  CUSTOM: 'name value:any',
} as const

const COMMON = 'timestamp?:whole metadata?:object subagentRunId?'

export type EventType = keyof typeof FIELDS

/** An event whose fields have been checked. Each of these is there where its type calls for it. */
export interface AgUiEvent extends RecordObject {
  readonly type: EventType
  readonly messageId: string
  readonly toolCallId: string
  readonly subagentRunId?: string
}

const SHAPES = new Map<
  unknown,
  readonly { name: string; optional: boolean; test: (value: unknown) => boolean }[]
>(
  Object.entries(FIELDS).map(([type, fields]) => [
    type,
    `${fields} ${COMMON}`.split(' ').map((field) => {
      const [name = '', test = ''] = field.split(':')
      return { name: name.replace('?', ''), optional: name.endsWith('?'), test: TESTS[test] ?? isText }
    }),
  ]),
)

export function isKnown(type: unknown): type is EventType {
  return SHAPES.has(type)
}

/** The fields that are missing or of the wrong kind. Some servers write an absent field as null. */
export function badFieldsOf(record: RecordObject): string[] {
  const bad: string[] = []
  for (const { name, optional, test } of SHAPES.get(record.type) ?? []) {
    const value = record[name]
    if (!(optional && value == null) && !test(value)) bad.push(name)
  }
  return bad
}

/** A short cut past `badFieldsOf`, whose lookups by name are slow for each token. */
export function isPlainToken(record: RecordObject): record is AgUiEvent {
  const { type, messageId, delta, timestamp = 0, metadata, subagentRunId } = record
  const isPlain = Number.isSafeInteger(timestamp) && metadata === undefined && subagentRunId === undefined
  return type === 'TEXT_MESSAGE_CONTENT' && isText(messageId) && isText(delta) && isPlain
}
