import type { RecordObject } from '../../core/log/record.ts'
import type { Transport } from '../../core/session/transport.ts'
import { segment } from '../../net/http.ts'
import { asFields, asList } from '../../util/fields.ts'
import type { Protocol, RunOptions } from '../runs/options.ts'
import { runTransport } from '../runs/transport.ts'
import { isToolPart, toolNameOf } from './content.ts'
import { aiSdk, createDialect } from './dialect.ts'
import { closeOldCalls, type MessageLike, toUIMessages, type UIMessage } from './messages.ts'
import type { ReadUsage } from './usage.ts'

export interface AiSdkTransportOptions<Message = UIMessage> extends Omit<RunOptions<Message>, 'url'> {
  /** Default `/api/chat`. */
  readonly url?: string
  /** Reads a run in progress again, after a drop or a reload: from `<url>/<id>/stream`, or from where a function says. */
  readonly resume?: boolean | ((sessionId: string) => string)
  /** For metadata that holds its usage under other names than the SDK's own. */
  readonly readUsage?: ReadUsage
}

/** For a route that answers `useChat` with a UI message stream. `Message` is the type that the app has for its messages. */
export function aiSdkTransport<Message extends MessageLike = UIMessage>({
  url = '/api/chat',
  resume,
  readUsage,
  ...options
}: AiSdkTransportOptions<Message> = {}): Transport {
  const protocol: Protocol<Message> = {
    dialect: readUsage ? createDialect(readUsage) : aiSdk,
    ends: ({ type }) => type === 'finish' || type === 'abort' || type === 'error' || type === 'done',
    readText: (data) => (data === '[DONE]' ? { type: 'done' } : undefined),
    messagesOf: toUIMessages,
    recordsOf({ messages }, head) {
      const last = asFields(messages.at(-1))
      if (last.role !== 'assistant') return [...messages, head]
      const parts = asList(last.parts)
      const start = startOfLastRun(parts.map(asFields), options.tools ?? {})
      if (!start) return messages.toSpliced(-1, 0, head)
      // A replay would tell only the last run again, so the message is logged in two halves.
      const rest =
        start < parts.length
          ? [{ id: last.id, role: last.role, parts: parts.slice(start), continues: true }]
          : []
      return [...messages.slice(0, -1), { ...last, parts: parts.slice(0, start) }, head, ...rest]
    },
    bodyOf({ sessionId, records, replaced }, extra) {
      const messages = toUIMessages<Message & UIMessage>(records)
      closeOldCalls(messages)
      const last = messages.at(-1)
      const messageId =
        last?.role === 'assistant' ? last.id : replaced?.same ? undefined : replaced?.messageId
      return {
        ...extra,
        id: sessionId,
        messages,
        trigger: replaced?.same ? 'regenerate-message' : 'submit-message',
        messageId,
      }
    },
    resumeUrl: resume === true ? (sessionId) => streamUrl(url, sessionId) : resume || undefined,
    repeats: ({ messageId }, messages) => messageId !== undefined && messageId === messages.at(-1)?.id,
  }
  return runTransport(protocol, { ...options, url })
}

/** A reply takes a new run after each step that has a call for the user or the browser to answer. */
function startOfLastRun(parts: readonly RecordObject[], tools: object): number {
  const answered = parts.findLastIndex(
    (part) =>
      'approved' in asFields(part.approval) || (isToolPart(part) && Object.hasOwn(tools, toolNameOf(part))),
  )
  if (answered < 0) return 0
  const step = parts.findIndex(({ type }, index) => index > answered && type === 'step-start')
  return step < 0 ? parts.length : step
}

function streamUrl(url: string, sessionId: string): string {
  return url.replace(/\/?(?=[?#]|$)/, () => `/${segment(sessionId)}/stream`)
}
