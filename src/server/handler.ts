import { createApi } from '../backends/aex/client/api.ts'
import { openWithConfig } from '../backends/aex/client/open.ts'
import { noRoute, readId, Refusal, refuseCrossSite, scopedKey } from './incoming.ts'
import type { Action, AexHandlerOptions, Caller } from './options.ts'
import {
  forwardError,
  isAboutCaller,
  publicRecord,
  reply,
  replyToRefusal,
  replyUnavailable,
} from './outgoing.ts'
import { listPage } from './sessionList.ts'
import { FILE_LINK_ROUTE, serveSession } from './sessionRoutes.ts'

/** Matches `/api/sessions`, which may go on with a session's id, and then with a file's link or another route. */
const PATH = /\/api\/sessions(?:\/(?<id>[^/]+)(?:\/(?:files\/(?<file>[^/]+)\/link|(?<route>[a-z/]+)))?)?$/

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

  /**
   * The requests that were permitted to act on a session. Only these may see an error from aex. Before that
   * point an error comes from the app's own functions, even if it looks like one of aex's.
   */
  const permittedOnSession = new WeakSet<Request>()

  async function permit(who: Caller, action: Action): Promise<void> {
    const verdict = await options.authorize({ ...who, ...action })
    if (verdict !== true) {
      const reason = verdict ? verdict.reason : undefined
      throw new Refusal(403, 'forbidden', reason || 'You are not allowed to do this.')
    }
    if (action.sessionId) permittedOnSession.add(who.request)
  }

  async function open(who: Caller): Promise<object> {
    await permit(who, { action: 'open' })
    if (!options.sessionConfig) throw new Refusal(403, 'forbidden', 'New sessions cannot be opened here.')
    const config = await options.sessionConfig(who)
    const record = await openWithConfig(api, config, {
      idempotencyKey: await scopedKey(who.request, who.caller),
    })
    await options.onOpen?.({ ...who, sessionId: record.id })
    return { session: publicRecord(record) }
  }

  async function list(who: Caller, cursor: string | undefined): Promise<object> {
    await permit(who, { action: 'list' })
    const all = (await options.listSessions?.(who)) ?? []
    const { request } = who
    return listPage(all, cursor, { api, signal: request.signal, onError: (error) => onError(error, request) })
  }

  async function serve(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url)
    const match = PATH.exec(pathname)
    if (!match) throw noRoute()
    refuseCrossSite(request, options.allowedOrigins)
    const caller = await options.identify(request)
    if (!caller) throw new Refusal(401, 'unauthorized', 'Sign in to continue.')

    const who = { caller, request }
    const { id, file, route = '' } = match.groups ?? {}
    const cursor = searchParams.get('cursor') ?? undefined
    if (id) {
      const sessionId = readId(id)
      const target = file ? { route: FILE_LINK_ROUTE, fileId: readId(file) } : { route }
      const context = { api, maxBodyBytes, permit: (action: Action) => permit(who, action) }
      return reply(await serveSession({ ...who, ...target, sessionId, cursor }, context))
    }
    if (request.method === 'GET') return reply(await list(who, cursor))
    if (request.method === 'POST') return reply(await open(who), 201)
    throw noRoute()
  }

  return async (request) => {
    try {
      return await serve(request)
    } catch (error) {
      if (error instanceof Refusal) return replyToRefusal(error)
      if (permittedOnSession.has(request) && isAboutCaller(error)) return forwardError(error)
      if (!request.signal.aborted) onError(error, request)
      return replyUnavailable(error)
    }
  }
}
