import type { RecordObject } from '../../core/log/record.ts'
import type { Transport } from '../../core/session/transport.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { segment } from '../../net/http.ts'
import { asFields, asList } from '../../util/fields.ts'
import type { RunOptions } from '../runs/options.ts'
import type { RunProtocol } from '../runs/protocol.ts'
import { withMessageId } from '../runs/savedRun.ts'
import { runTransport } from '../runs/transport.ts'
import { compact, endsRun } from './compact.ts'
import { isToolPart, messageWithoutFiles, toolNameOf } from './content.ts'
import { aiSdk, createDialect } from './dialect.ts'
import { closeOldCalls, type MessageLike, messagesOf, type UIMessage } from './messages.ts'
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
  const protocol: RunProtocol<Message> = {
    dialect: readUsage ? createDialect(readUsage) : aiSdk,
    ends: endsRun,
    // An abort that names a time limit reads as a timeout, and not as a Stop.
    aborts: (record) =>
      record.type === 'abort' && buildTimeline([record], aiSdk).turns[0]?.outcome === 'cancelled',
    endsCall: ({ type, preliminary }) =>
      typeof type === 'string' && type.startsWith('tool-output-') && !preliminary,
    readText: (data) => (data === '[DONE]' ? { type: 'done' } : undefined),
    messagesOf: (records) => messagesOf(records) as unknown as Message[],
    compact,
    withoutFiles: messageWithoutFiles,
    recordsOf(saved, runStart) {
      const messages = saved.messages.map(withMessageId).slice(saved.from)
      const last = asFields(messages.at(-1))
      if (last.role !== 'assistant') return [...messages, runStart]
      const parts = asList(last.parts)
      const start = startOfLastRun(parts.map(asFields), options.tools ?? {})
      if (!start) return messages.toSpliced(-1, 0, runStart)
      // A replay would repeat only the last run, so the message is logged in two halves.
      const rest =
        start < parts.length
          ? [{ id: last.id, role: last.role, parts: parts.slice(start), continues: true }]
          : []
      return [...messages.slice(0, -1), { ...last, parts: parts.slice(0, start) }, runStart, ...rest]
    },
    bodyOf({ sessionId, records, replaced }, extra) {
      const messages = messagesOf(records)
      closeOldCalls(messages)
      const last = messages.at(-1)
      const editedId = replaced?.same ? undefined : replaced?.messageId
      return {
        ...extra,
        id: sessionId,
        messages: messages as unknown as Message[],
        trigger: replaced?.same ? 'regenerate-message' : 'submit-message',
        messageId: last?.role === 'assistant' ? last.id : editedId,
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
