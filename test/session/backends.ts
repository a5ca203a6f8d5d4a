// The four backends on loopback sockets, behind one shape.
import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { serve as listen } from '@hono/node-server'
import { Hono } from 'hono'
import { agUiTransport } from 'turnline/ag-ui'
import { aiSdkTransport } from 'turnline/ai-sdk'
import type { HttpOptions, RunOptions, Transport } from 'turnline/core'
import { nahTransport } from 'turnline/nah'
import type { Agent, LocalServer } from 'turnline/testing/server'
import { onTestFinished } from 'vitest'
import { agUiRoute } from '../../demo/backends/ag-ui.ts'
import { aiSdkRoute } from '../../demo/backends/ai-sdk.ts'
import { openTab, quickRetry, serve, serveAex } from '../support/live.ts'

export const REFUSAL = { status: 403, code: 'forbidden', message: 'Not today' } as const

export interface Backend {
  /** Each call is a new tab on the same session. */
  readonly tab: () => ReturnType<typeof openTab>
  readonly transport: Transport
  /** Whether all that the agent says from now on reaches a live tab. */
  readonly isHeard?: () => boolean
  /** Cuts every open stream. */
  readonly drop: () => void
  readonly refuseNextSend: () => void
  /** One header of each HTTP request so far. */
  readonly seen: (header: string) => unknown[]
}

function onLocalServer(server: LocalServer, transport: Transport, id: string, path?: string): Backend {
  return {
    tab: () => openTab(transport, id),
    transport,
    drop: () => server.faults.drop(),
    refuseNextSend: () => server.faults.refuse({ ...REFUSAL, method: 'POST', path }),
    // A browser's WebSocket cannot carry headers.
    seen: (name) => server.requests.filter(({ query }) => !query.ticket).map(({ headers }) => headers[name]),
  }
}

async function onRoute(route: Hono, create: (options: RunOptions) => Transport): Promise<Backend> {
  const requests: Headers[] = []
  let refusals = 0
  const app = new Hono()
    .use(async (c, next) => {
      requests.push(new Headers(c.req.header()))
      if (!refusals || c.req.method !== 'POST') return next()
      refusals--
      return c.json(REFUSAL, REFUSAL.status)
    })
    .route('/chat', route)
  const server = listen({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }) as Server
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  let saved = '[]'
  const transport = create({
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/chat`,
    retry: quickRetry,
    load: () => JSON.parse(saved),
    save: (conversation) => (saved = JSON.stringify(conversation)),
  })
  return {
    tab: () => openTab(transport, 's'),
    transport,
    drop: () => server.closeAllConnections(),
    refuseNextSend: () => refusals++,
    seen: (name) => requests.map((headers) => headers.get(name)),
  }
}

export const backends = {
  async aex(agent, http) {
    const { server, transport, id } = await serveAex({ agent }, http)
    // Deltas are not replayed, so those before the socket opens are lost.
    return { ...onLocalServer(server, transport, id, '/messages'), isHeard: () => server.openSockets() > 0 }
  },
  async nah(agent, http) {
    const server = await serve({ agent })
    return onLocalServer(server, nahTransport({ url: `${server.url}/nah`, retry: quickRetry, ...http }), 's')
  },
  'ag-ui': (agent, http) =>
    onRoute(agUiRoute({ agent, instant: true }), (options) => agUiTransport({ ...options, ...http })),
  'ai-sdk'(agent, http) {
    const { app, close } = aiSdkRoute({ agent, instant: true })
    onTestFinished(close)
    return onRoute(app, (options) => aiSdkTransport({ ...options, ...http, resume: true }))
  },
} satisfies Record<string, (agent: Agent, http: HttpOptions) => Promise<Backend>>
