import { segment } from '../core/http.ts'
import type { Protocol, RunOptions } from '../core/runs/options.ts'
import { runTransport } from '../core/runs/transport.ts'
import { asFields, asList } from '../core/shape.ts'
import type { Transport } from '../core/transport.ts'
import { isToolPart, type ReadUsage, toolNameOf } from './content.ts'
import { aiSdk, createDialect } from './dialect.ts'
import { messagesOf, type UIMessage, withResults } from './messages.ts'

export interface AiSdkTransportOptions extends Omit<RunOptions<UIMessage>, 'url'> {
  /** Default `/api/chat`. */
  readonly url?: string
  /** Reads a run in progress again, after a drop or a reload: from `<url>/<id>/stream`, or from where a function says. */
  readonly resume?: boolean | ((sessionId: string) => string)
  /** For metadata that holds its usage under other names than the SDK's own. */
  readonly readUsage?: ReadUsage
}

/** For a route that answers `useChat` with a UI message stream. */
export function aiSdkTransport({
  url = '/api/chat',
  resume,
  readUsage,
  ...options
}: AiSdkTransportOptions = {}): Transport {
  /** The next run would add to this message, so a resumed stream is that run and not the one that made it. */
  const awaitsMore = ({ parts }: { readonly parts?: unknown }) => {
    const last = asFields(asList(parts).at(-1))
    const answeredHere = isToolPart(last) && Object.hasOwn(options.tools ?? {}, toolNameOf(last))
    return answeredHere || asList(parts).some((part) => asFields(part).state === 'approval-responded')
  }
  const protocol: Protocol<UIMessage> = {
    dialect: readUsage ? createDialect(readUsage) : aiSdk,
    ends: ({ type }) => type === 'finish' || type === 'abort' || type === 'error' || type === 'done',
    readText: (data) => (data === '[DONE]' ? { type: 'done' } : undefined),
    messagesOf,
    recordsOf({ messages }, head) {
      const last = asFields(messages.at(-1))
      return messages.toSpliced(
        last.role === 'assistant' && !awaitsMore(last) ? -1 : messages.length,
        0,
        head,
      )
    },
    bodyOf({ sessionId, records, replaced }, extra) {
      const messages = withResults(messagesOf(records))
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

function streamUrl(url: string, sessionId: string): string {
  return url.replace(/\/?(?=[?#]|$)/, () => `/${segment(sessionId)}/stream`)
}
