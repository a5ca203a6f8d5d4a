import type { AexApi, Page } from '../backends/aex/client/api.ts'
import type { AexControl } from '../backends/aex/wire.ts'
import { asCount } from '../util/fields.ts'
import { noRoute, readBody, readMessage, scopedKey } from './incoming.ts'
import type { Action, Caller } from './options.ts'
import { publicRecord } from './outgoing.ts'

/** A request under `/api/sessions/:id`. */
export interface SessionRequest extends Caller {
  readonly sessionId: string
  /** The path after the session's id, such as `events/ticket`. A file's link is `files/:id/link`. */
  readonly route: string
  readonly fileId?: string
  readonly cursor?: string
}

interface Context {
  readonly api: AexApi
  readonly maxBodyBytes: number
  /** Rejects unless the app lets the caller do this. */
  readonly permit: (action: Action) => Promise<void>
}

export const FILE_LINK_ROUTE = 'files/:id/link'
const CONTROLS = new Set<string>(['cancel', 'suspend', 'resume', 'approve', 'deny'])
/** A link goes on working after the caller has lost access to the session, so its life is capped. */
const MAX_LINK_SECONDS = 86_400

/** Forwards a request about one session to aex, once it is permitted, and gives the body of the answer. */
export async function serveSession(
  { caller, request, sessionId, route, fileId = '', cursor }: SessionRequest,
  { api, maxBodyBytes, permit }: Context,
): Promise<object> {
  const { method, signal } = request

  async function readLinkOptions() {
    const body = await readBody(request, maxBodyBytes)
    const seconds = asCount(body.expiresInSeconds)
    return { seconds: seconds ? Math.min(Math.ceil(seconds), MAX_LINK_SECONDS) : undefined, signal }
  }

  if (method === 'POST' && isControl(route)) {
    await permit({ action: route === 'deny' ? 'approve' : route, sessionId })
    return { session: publicRecord(await api.control(sessionId, route)) }
  }

  switch (`${method} /${route}`) {
    case 'GET /':
      await permit({ action: 'read', sessionId })
      return { session: publicRecord(await api.get(sessionId, { signal })) }
    case 'GET /events': {
      await permit({ action: 'read', sessionId })
      const { rows, nextCursor } = await firstPage(api.eventPages(sessionId, { cursor, signal }))
      return { events: rows, nextCursor }
    }
    case 'POST /events/ticket':
      await permit({ action: 'read', sessionId })
      return api.ticket(sessionId, { signal })
    case 'GET /messages': {
      await permit({ action: 'read', sessionId })
      const { rows, nextCursor } = await firstPage(api.messagePages(sessionId, { cursor, signal }))
      // A system message would give away the app's instructions.
      const messages = rows.filter(({ sender }) => sender === 'user' || sender === 'assistant')
      return { messages, nextCursor }
    }
    case 'GET /outputs':
      await permit({ action: 'read', sessionId })
      return { outputs: await api.outputs(sessionId, { signal }) }
    case `POST /${FILE_LINK_ROUTE}`:
      await permit({ action: 'read', sessionId })
      return api.outputLink(sessionId, fileId, await readLinkOptions())
    case 'POST /events/link':
      await permit({ action: 'archive', sessionId })
      return api.archiveLink(sessionId, await readLinkOptions())
    case 'POST /messages': {
      const message = readMessage(await readBody(request, maxBodyBytes))
      await permit({ action: 'send', sessionId, message })
      const idempotencyKey = await scopedKey(request, caller, sessionId)
      const { session, ...turn } = await api.send(sessionId, message, { idempotencyKey })
      return { session: publicRecord(session), turn }
    }
    case 'DELETE /':
      await permit({ action: 'delete', sessionId })
      await api.remove(sessionId)
      return {}
    default:
      throw noRoute()
  }
}

function isControl(route: string): route is AexControl {
  return CONTROLS.has(route)
}

/** The browser does the paging, so each of its requests reads one page. */
async function firstPage<Row>(pages: AsyncIterable<Page<Row>>): Promise<Page<Row>> {
  for await (const page of pages) return page
  return { rows: [] }
}
