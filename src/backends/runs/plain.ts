// A ready protocol for a backend that has no message format of its own. Its messages are made from the timeline.
import * as v from 'valibot'
import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect, Emit } from '../../core/timeline/dialect.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localRecord, readFiles, readLocal } from '../../core/timeline/local.ts'
import type { Attachment, Item, ToolStatus } from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { messageOf } from '../../util/fields.ts'
import { optionalText, parseFields } from '../../util/schema.ts'
import { createPlainCompact } from './plainCompact.ts'
import type { RunProtocol } from './protocol.ts'

export type PlainMessage =
  | {
      readonly role: 'user'
      readonly id?: string
      readonly text: string
      readonly files?: readonly Attachment[]
    }
  | { readonly role: 'assistant'; readonly text: string }
  | {
      readonly role: 'tool'
      readonly toolCallId: string
      readonly name: string
      readonly input?: unknown
      /** In a request, `running` with `approved` asks the server to make the call now. */
      readonly status: ToolStatus
      readonly approved?: boolean
      /** The result, or the user's reason for a denial. */
      readonly output?: string
    }

const MessageSchema = v.variant('role', [
  v.object({
    role: v.literal('user'),
    id: optionalText,
    text: v.string(),
    files: v.optional(v.pipe(v.unknown(), v.transform(readFiles))),
  }),
  v.object({ role: v.literal('assistant'), text: v.string() }),
  v.object({
    role: v.literal('tool'),
    toolCallId: v.string(),
    name: v.string(),
    input: v.optional(v.unknown()),
    status: v.picklist(['running', 'awaiting-approval', 'succeeded', 'failed', 'denied', 'interrupted']),
    approved: v.optional(v.boolean()),
    output: v.optional(v.string()),
  }),
])
const ReplySchema = v.object({ messages: v.array(MessageSchema) })

/** The type of the local record that holds one turn's saved reply. */
const REPLY = 'turnline.reply'

/** Each request is `{ sessionId, messages }`, with `state` if the dialect has shared any. */
export function plainProtocol<State>(given: Dialect<State>): RunProtocol<PlainMessage> {
  const dialect: Dialect<State> = {
    ...given,
    readLocal(record, emit, state, soFar) {
      if (record.type === REPLY) return readReply(record, emit)
      if (given.readLocal) return given.readLocal(record, emit, state, soFar)
      return readLocal(record, emit)
    },
  }
  const messagesOf = (records: readonly unknown[]) => buildTimeline(records, dialect).items.flatMap(toMessage)
  return {
    dialect,
    messagesOf,
    compact: createPlainCompact(given),
    recordsOf: ({ messages, state, from = 0 }, runStart) => [...toRecords(messages, state, from), runStart],
    bodyOf: ({ sessionId, records, state }, extra) => ({
      sessionId,
      state,
      ...extra,
      messages: messagesOf(records),
    }),
  }
}

function toMessage(item: Item): PlainMessage[] {
  // A sub-agent's work reaches the model as the result of the call that started it.
  if (item.parentId !== undefined) return []
  if (item.kind === 'user') return [{ role: 'user', id: item.messageId, text: item.text, files: item.files }]
  if (item.kind === 'text') return [{ role: 'assistant', text: item.text }]
  if (item.kind !== 'tool') return []
  const { toolCallId, name, input, status, approval, output } = item
  return [{ role: 'tool', toolCallId, name, input, status, approved: approval?.approved, output }]
}

/** A prompt for each of the user's messages, and a reply for what follows it. */
function toRecords(saved: readonly unknown[], state: unknown, from: number): RecordObject[] {
  const records: RecordObject[] = state === undefined ? [] : [{ type: REPLY, v: 1, messages: [], state }]
  let reply: PlainMessage[] | undefined
  for (const [index, message] of parseSaved(saved).entries()) {
    if (index < from) continue
    if (message.role === 'user') {
      const { id = `saved-${index}`, text, files } = message
      records.push(localRecord('prompt', { text, files, messageId: id, turnId: `saved-${index}` }))
      reply = undefined
    } else if (reply) {
      reply.push(message)
    } else {
      reply = [message]
      records.push({ type: REPLY, v: 1, messages: reply })
    }
  }
  return records
}

function parseSaved(messages: readonly unknown[]): PlainMessage[] {
  try {
    return parseFields(ReplySchema, { messages }).messages
  } catch (error) {
    throw new TurnlineError(
      'invalid_response',
      `\`load\` gave a message that cannot be read. ${messageOf(error) ?? ''}`,
    )
  }
}

function readReply(record: RecordObject, emit: Emit): void {
  const { messages } = parseFields(ReplySchema, record)
  if (record.state !== undefined) emit({ type: 'state', value: record.state })
  if (!messages.length) return
  for (const message of messages) {
    if (message.role === 'assistant') emit({ type: 'text', text: message.text })
    if (message.role === 'tool') readCall(message, emit)
  }
  const isWaiting = messages.some(
    (message) => message.role === 'tool' && message.status === 'awaiting-approval',
  )
  emit({ type: 'run-end', outcome: isWaiting ? 'awaiting-approval' : 'succeeded' })
}

function readCall(call: PlainMessage & { readonly role: 'tool' }, emit: Emit): void {
  const { toolCallId, name, input, status, approved, output } = call
  emit({ type: 'tool-call', toolCallId, name, input })
  if (status === 'awaiting-approval') emit({ type: 'approval-request', toolCallId })
  if (approved !== undefined) emit({ type: 'approval-answer', toolCallId, approved, reason: output })
  if (status === 'succeeded' || status === 'failed')
    emit({ type: 'tool-result', toolCallId, output: output ?? '', isError: status === 'failed' })
}
