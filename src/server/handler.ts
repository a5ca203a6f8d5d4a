import { createApi } from '../backends/aex/client/api.ts'
import { toOpenBody } from '../backends/aex/client/config.ts'
import type { AexControl } from '../backends/aex/wire.ts'
import { toTurnlineError } from '../net/errors.ts'
import { asCount } from '../util/fields.ts'
import { readBody, readId, readMessage, Refusal, refuseCrossSite, scopedKey } from './incoming.ts'
import type { Action, AexHandlerOptions, Caller } from './options.ts'
import { publicRecord, reply, replyToError } from './outgoing.ts'

const ROUTE = /\/api\/sessions(?:\/([^/]+)(?:\/(?:files\/([^/]+)\/link|([a-z/]+)))?)?$/
const CONTROLS = new Set<string>(['cancel', 'suspend', 'resume', 'approve', 'deny'])
const SESSIONS_PER_PAGE = 20
/** A link outlives the permission that it was made under. */
const MAX_LINK_SECONDS = 86_400

/** Serves what `aexTransport` asks for, under any path, and adds the workspace key on the way to aex. */
export function createAexHandler(options: AexHandlerOptions): (request: Request) => Promise<Response> {
  const {
    apiKey,
    baseUrl = 'https://api.aex.dev',
    maxBodyBytes = 2 ** 20,
    onError = (error) => console.error(error),
  } = options
  for (const name of ['identify', 'authorize'] as const) {
    if (typeof options[name] !== 'function')
      throw new TypeError(`createAexHandler needs an ${name} function.`)
  }
  const api = createApi({
    apiKey,
    baseUrl,
    // The browser does the retrying.
    retry: { attempts: 1 },
    // A redirect would take the key, or a session's secrets, somewhere else.
    fetch: (url, init) => (options.fetch ?? fetch)(url, { ...init, redirect: 'manual' }),
  })

  /** Until a request is let through, an error is the app's own, even if it looks like aex's. */
  const permitted = new WeakSet<Request>()

  async function permit(who: Caller, action: Action): Promise<void> {
    const verdict = await options.authorize({ ...who, ...action })
    if (verdict !== true)
      throw new Refusal(403, 'forbidden', (verdict && verdict.reason) || 'You are not allowed to do this.')
    permitted.add(who.request)
  }

  async function open(who: Caller): Promise<object> {
    await permit(who, { action: 'open' })
    if (!options.sessionConfig) throw new Refusal(403, 'forbidden', 'New sessions cannot be opened here.')
    const body = toOpenBody(await options.sessionConfig(who))
    const record = await api.open(body, { idempotencyKey: await scopedKey(who.request, who.caller) })
    await options.onOpen?.({ ...who, sessionId: record.id })
    return { session: publicRecord(record) }
  }

  /** The workspace's own list is never read, so neither a row nor a cursor of it can leak. */
  async function list(who: Caller, cursor: string | undefined): Promise<object> {
    await permit(who, { action: 'list' })
    const all = (await options.listSessions?.(who)) ?? []
    const start = asCount(Number(cursor)) ?? 0
    const end = start + SESSIONS_PER_PAGE
    const rows = all.slice(start, end).map(async (entry) => {
      const { id, title } = typeof entry === 'string' ? { id: entry, title: undefined } : entry
      try {
        return [{ ...publicRecord(await api.get(id, { signal: who.request.signal })), title }]
      } catch (error) {
        if (toTurnlineError(error).status === 404) return []
        throw error
      }
    })
    return {
      sessions: (await Promise.all(rows)).flat(),
      nextCursor: end < all.length ? String(end) : undefined,
    }
  }

  async function serveSession(
    who: Caller,
    sessionId: string,
    route: string,
    cursor?: string,
    fileId = '',
  ): Promise<object> {
    const { request } = who
    const { signal } = request
    const may = (action: Exclude<Action['action'], 'open' | 'list' | 'send'>) =>
      permit(who, { action, sessionId })
    const linkOptions = async () => {
      const asked = asCount((await readBody(request, maxBodyBytes)).expiresInSeconds)
      return { seconds: asked ? Math.min(Math.ceil(asked), MAX_LINK_SECONDS) : undefined, signal }
    }
    switch (`${request.method} ${route}`) {
      case 'GET ':
        await may('read')
        return { session: publicRecord(await api.get(sessionId, { signal })) }
      case 'GET events':
        await may('read')
        for await (const { rows, nextCursor } of api.eventPages(sessionId, { cursor, signal }))
          return { events: rows, nextCursor }
        break
      case 'POST events/ticket':
        await may('read')
        return api.ticket(sessionId, { signal })
      case 'GET messages':
        await may('read')
        for await (const { rows, nextCursor } of api.messagePages(sessionId, { cursor, signal })) {
          // A system row would give away the app's instructions.
          const messages = rows.filter(({ sender }) => sender === 'user' || sender === 'assistant')
          return { messages, nextCursor }
        }
        return { messages: [] }
      case 'GET outputs':
        await may('read')
        return { outputs: await api.outputs(sessionId, { signal }) }
      case 'POST file-link':
        await may('read')
        return api.outputLink(sessionId, fileId, await linkOptions())
      case 'POST events/link':
        await may('archive')
        return api.archiveLink(sessionId, await linkOptions())
      case 'POST messages': {
        const message = readMessage(await readBody(request, maxBodyBytes))
        await permit(who, { action: 'send', sessionId, message })
        const idempotencyKey = await scopedKey(request, who.caller, sessionId)
        const { session, ...turn } = await api.send(sessionId, message, { idempotencyKey })
        return { session: publicRecord(session), turn }
      }
      case 'DELETE ':
        await may('delete')
        await api.remove(sessionId)
        return {}
    }
    if (request.method !== 'POST' || !isControl(route)) throw noRoute()
    await may(route === 'deny' ? 'approve' : route)
    return { session: publicRecord(await api.control(sessionId, route)) }
  }

  return async (request) => {
    const { pathname, searchParams } = new URL(request.url)
    const [path, id, file, route = ''] = ROUTE.exec(pathname) ?? []
    const cursor = searchParams.get('cursor') ?? undefined
    try {
      if (!path) throw noRoute()
      refuseCrossSite(request, options.allowedOrigins)
      const caller = await options.identify(request)
      if (!caller) throw new Refusal(401, 'unauthorized', 'Sign in to continue.')
      const who = { caller, request }
      if (id)
        return reply(
          await serveSession(who, readId(id), file ? 'file-link' : route, cursor, file && readId(file)),
        )
      if (request.method === 'GET') return reply(await list(who, cursor))
      if (request.method === 'POST') return reply(await open(who), 201)
      throw noRoute()
    } catch (error) {
      const aboutCaller = Boolean(id) && permitted.has(request)
      return replyToError(error, aboutCaller, () => request.signal.aborted || onError(error, request))
    }
  }
}

function isControl(route: string): route is AexControl {
  return CONTROLS.has(route)
}

function noRoute(): Refusal {
  return new Refusal(404, 'not_found', 'There is no such route.')
}
