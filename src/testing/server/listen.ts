import { once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { Hono } from 'hono'
import { cors } from 'hono/cors'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { parseJson } from '../../util/json.ts'
import { aexRoutes } from './aex-routes.ts'
import { AexSession } from './aex-session.ts'
import { createSockets } from './aex-sockets.ts'
import { ApiError, type Env } from './http.ts'
import { nahRoutes } from './nah-routes.ts'
import { NahSession } from './nah-session.ts'
import { type Connection, Network } from './network.ts'
import { withDefaults, type LocalServerOptions } from './options.ts'
import type { LocalServer, SeenRequest } from './start.ts'
import { newId } from './wire.ts'

const LOADED_SESSION_CONFIG = {
  provider: 'anthropic',
  model: 'scripted',
  idleTtl: '3m',
  streams: true,
  gatedTools: [],
}

/** The server itself. It needs the optional peers, so only `startLocalServer` imports it, on demand. */
export async function listen(options: LocalServerOptions): Promise<LocalServer> {
  const settings = withDefaults(options)
  const apiKey = newId('aex_local')
  const aexSessions = new Map<string, AexSession>()
  const nahSessions = new Map<string, NahSession>()
  const requests: SeenRequest[] = []
  const network = new Network({
    store(sessionId, record) {
      const session = find(sessionId)
      if (session instanceof NahSession) session.append(record)
      else session.journal.append('runtime', 'CUSTOM', { name: 'aex.notification', value: {} }, record)
    },
    crash() {
      server.closeAllConnections()
      sockets.forgetTickets()
      for (const session of nahSessions.values()) session.crash()
    },
  })
  const sockets = createSockets(settings, network)

  function find(id: string): AexSession | NahSession {
    const session = aexSessions.get(id) ?? nahSessions.get(id)
    if (!session) throw new Error(`The local server has no session "${id}".`)
    return session
  }

  function noteRequest({ method = 'GET', url = '', headers }: IncomingMessage, body?: unknown): void {
    const [path = '', search] = url.split('?')
    requests.push({ method, path, query: Object.fromEntries(new URLSearchParams(search)), headers, body })
  }

  const app = new Hono<Env>()
    .use('/nah', cors())
    .use('/links/*', cors())
    .use(async (c, next) => {
      noteRequest(c.env.incoming, parseJson(await c.req.text()))
      await next()
    })
    .use(network.intercept)
    .route('/nah', nahRoutes(nahSessions, settings, network))
    .route('/', aexRoutes({ apiKey, sessions: aexSessions, settings, faults: network, sockets }))
    .all('*', (c) => {
      throw new ApiError(404, 'not_found', `No route for ${c.req.method} ${c.req.path}.`)
    })
    .onError((thrown, c) => {
      const error = thrown instanceof ApiError ? thrown : new ApiError(500, 'internal_error', thrown.message)
      const requestId = newId('req')
      c.header('x-request-id', requestId)
      return c.json({ ...error.body, requestId }, error.status as ContentfulStatusCode)
    })

  // By default the adapter would replace the host process's Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false })
  const server = createServer((request, response) => {
    void listener(request, response)
  })
  // During an outage the server resets connections but keeps its port, which another process could otherwise take.
  server.on('connection', (socket) => {
    if (network.outages > 0) socket.resetAndDestroy()
  })
  server.on('upgrade', (request, socket, head) => {
    noteRequest(request)
    sockets.upgrade(request, socket, head)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const count = (kind: Connection['kind']) => [...network.connections].filter((it) => it.kind === kind).length

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    apiKey,
    faults: network,
    requests,
    journal(sessionId) {
      const session = find(sessionId)
      if (session instanceof NahSession) return [...session.frames]
      return session.journal.entries.map(({ envelope }) => envelope)
    },
    prompts(sessionId) {
      const session = find(sessionId)
      if (session instanceof NahSession) return [...session.prompts]
      return session.journal.messages.filter(({ sender }) => sender === 'user').map(({ text }) => text)
    },
    openSockets: () => count('socket'),
    openStreams: () => count('stream'),
    load(envelopes, prompts = []) {
      const subject = envelopes[0]?.subject
      const id = typeof subject === 'string' ? subject : newId('ses')
      if (aexSessions.has(id)) throw new Error(`The local server already has a session "${id}".`)
      const session = new AexSession(id, LOADED_SESSION_CONFIG, settings, network)
      session.journal.load(envelopes, prompts)
      aexSessions.set(id, session)
      return id
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve))
      network.drop()
      server.closeAllConnections()
      await closed
      for (const session of aexSessions.values()) session.dispose()
      for (const session of nahSessions.values()) session.crash()
    },
  }
}
