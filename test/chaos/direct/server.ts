// Serves one session's route. Each session has a port of its own, since a browser opens only six connections to one.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { agUiRoute } from './ag-ui.ts'
import type { Agent } from './agent.ts'
import { aiSdkRoute } from './ai-sdk.ts'
import { type DirectBackend, LOST_STATUS } from './contract.ts'

export interface RouteServer {
  readonly url: string
  readonly isServing: (pageId: string) => boolean
  /** Breaks off the responses to a page. */
  readonly cut: (pageId: string) => void
  readonly close: () => void
}

/** Hears of each request that the route has taken, and says whether its response gets through. */
type OnRequest = (pageId: string) => 'answer' | 'lose'

const ROUTES = { 'ai-sdk': aiSdkRoute, 'ag-ui': agUiRoute }
const HEADERS = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': '*',
  'access-control-max-age': '600',
  // Chromium posts again by itself if a socket that it has used before breaks.
  connection: 'close',
}

export async function serveRoute(
  backend: DirectBackend,
  agent: Agent,
  onRequest: OnRequest,
): Promise<RouteServer> {
  /** The page that each open response is for. */
  const streams = new Map<ServerResponse, string>()

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const pageId = String(request.headers['x-page'])
    const closed = new AbortController()
    response.on('close', () => {
      streams.delete(response)
      closed.abort()
    })
    // A page may die before it has sent the whole body.
    const body = await json(request).catch(() => undefined)
    if (body === undefined) return
    const reply = await ROUTES[backend](body, agent, closed.signal)
    if (!closed.signal.aborted) streams.set(response, pageId)
    const isLost = onRequest(pageId) === 'lose'
    response.writeHead(isLost ? LOST_STATUS : 200, { ...Object.fromEntries(reply.headers), ...HEADERS })
    response.flushHeaders()
    if (isLost) response.end()
    const forward = new WritableStream<Uint8Array>({
      write(chunk) {
        if (isLost) return
        // Chunks that are ready together leave in one packet.
        response.cork()
        response.write(chunk)
        setImmediate(() => response.uncork())
      },
    })
    await reply.body?.pipeTo(forward)
    response.end()
  }

  const server = createServer((request, response) => {
    if (request.method === 'OPTIONS') {
      response.writeHead(204, HEADERS).end()
      return
    }
    answer(request, response).catch((error: unknown) => {
      agent.fail(error)
      response.destroy()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/chat`,
    isServing: (pageId) => [...streams.values()].includes(pageId),
    cut(pageId) {
      for (const [response, owner] of streams) if (owner === pageId) response.destroy()
    },
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}
