import type { Transport } from '../../core/session/transport.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { segment } from '../../net/http.ts'
import { isObject } from '../../util/fields.ts'
import type { RunOptions } from '../runs/options.ts'
import type { RunProtocol } from '../runs/protocol.ts'
import { runTransport } from '../runs/transport.ts'
import { compact, endsRun } from './compact.ts'
import { messageWithoutFiles } from './content.ts'
import { aiSdk, createDialect } from './dialect.ts'
import { messagesOf } from './messages/build.ts'
import type { MessageLike, SdkVersion, UIMessage } from './messages/message.ts'
import { toRequest } from './messages/request.ts'
import { withNotes } from './messages/withNotes.ts'
import { withoutNote } from './note.ts'
import { recordsOf } from './records.ts'
import type { ReadUsage } from './usage.ts'

export interface AiSdkTransportOptions<Message = UIMessage> extends Omit<RunOptions<Message>, 'url'> {
  /** Default `/api/chat`. */
  readonly url?: string
  /** Reads a run in progress again, after a drop or a reload: from `<url>/<id>/stream`, or from where a function says. */
  readonly resume?: boolean | ((sessionId: string) => string)
  /** For metadata that holds its usage under other names than the SDK's own. */
  readonly readUsage?: ReadUsage
  /** The route's major version of `ai`, which its stream does not tell. By default, messages suit 5, 6 and 7 alike. */
  readonly sdkVersion?: SdkVersion
}

/** For a route that answers `useChat` with a UI message stream. `Message` is the type that the app has for its messages. */
export function aiSdkTransport<Message extends MessageLike = UIMessage>({
  url = '/api/chat',
  resume,
  readUsage,
  sdkVersion,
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
    messagesOf: (records) => messagesOf(records, sdkVersion) as unknown as Message[],
    compact,
    withoutFiles: messageWithoutFiles,
    notes: {
      add: withNotes,
      remove: (message) => (isObject(message) ? withoutNote(message) : message),
    },
    recordsOf: (saved, runStart) => recordsOf(saved, runStart, options.tools ?? {}),
    bodyOf({ sessionId, records, replaced }, extra) {
      const messages = toRequest(messagesOf(records, sdkVersion), sdkVersion)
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

function streamUrl(url: string, sessionId: string): string {
  return url.replace(/\/?(?=[?#]|$)/, () => `/${segment(sessionId)}/stream`)
}
