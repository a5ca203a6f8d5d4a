import type { Connection, SessionLink, Transport } from '../../core/session/transport.ts'
import { randomId } from '../../util/id.ts'
import { nah } from './dialect/dialect.ts'
import { type AnswerOptions, createAnswers } from './http/answers.ts'
import type { EndpointOptions } from './http/endpoint.ts'
import type { FeedOptions } from './http/feed.ts'
import { createMessages } from './http/messages.ts'
import { startParts } from './http/parts.ts'
import { createStop } from './http/stop.ts'

export interface NahTransportOptions extends EndpointOptions, FeedOptions, AnswerOptions {}

/** For nah's Server-Sent Events endpoint. */
export function nahTransport(options: NahTransportOptions): Transport {
  /** The ids that were made here and not used yet. nah cannot say that a session is empty, but these are. */
  const unused = new Set<string>()

  function connect(link: SessionLink): Connection {
    const parts = startParts(link, options)
    const answers = createAnswers(parts, options)
    if (unused.delete(link.sessionId)) link.setState('live')
    return { ...createMessages(parts), respond: answers.respond, cancel: createStop(parts, answers) }
  }

  async function open(): Promise<string> {
    const id = randomId()
    unused.add(id)
    return id
  }

  return { dialect: nah, connect, open }
}
