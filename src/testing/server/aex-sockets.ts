import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import { WebSocketServer, type WebSocket } from 'ws'
import { isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import type { AexSession } from './aex-session.ts'
import type { Connection, Network } from './network.ts'
import type { Settings } from './options.ts'
import { newId, type WireRecord } from './wire.ts'

export interface Sockets {
  mint(session: AexSession, host: string): { wsUrl: string; ticket: string; expiresAtMs: number }
  forgetTickets(): void
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void
}

export function createSockets(settings: Settings, network: Network): Sockets {
  const server = new WebSocketServer({ noServer: true })
  const tickets = new Map<string, { session: AexSession; expiresAtMs: number }>()
  const isRunTerminal = settings.generation === 'run-terminal'

  function subscribe(socket: WebSocket, session: AexSession, from: number): void {
    const { entries, listeners } = session.journal
    const connection: Connection = {
      kind: 'socket',
      sessionId: session.id,
      health: 'well',
      write: (text) => socket.send(text),
      drop: () => socket.terminate(),
    }
    /** The index of the next entry to consider. Nothing flows until the replay request sets it. */
    let next: number | undefined
    let hasSentDurable = false

    function frame(index: number): string {
      const chained = isRunTerminal && settings.prevSequence
      const prevSequence = chained ? (entries[index - 1]?.sequence ?? -1) : undefined
      return JSON.stringify({ ...entries[index]?.envelope, ...(chained && { prevSequence }) })
    }

    function flush(): void {
      if (next === undefined || connection.health !== 'well') return
      while ((entries[next]?.sequence ?? Infinity) < from) next++
      const due = entries.length - next
      if (network.overtaking && !hasSentDurable) {
        // One frame cannot overtake itself, so the socket waits for a running turn's second frame.
        if (due === 1 && session.status === 'running') return
        if (due > 1) sendLastFrameFirst(network.overtaking)
      }
      hasSentDurable ||= due > 0
      for (; next < entries.length; next++) network.deliver(connection, frame(next))
    }

    function sendLastFrameFirst({ drop }: { readonly drop?: boolean }): void {
      network.overtaking = undefined
      if (drop) connection.health = 'half-open'
      socket.send(frame(entries.length - 1), () => {
        if (drop) socket.terminate()
      })
    }

    function listen(delta?: WireRecord): void {
      if (!delta) return flush()
      const isBeforeCursor = typeof delta.sequence === 'number' && delta.sequence < from
      if (next !== undefined && !isBeforeCursor) network.deliver(connection, JSON.stringify(delta))
    }

    socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary || connection.health === 'half-open') return
      if (data.toString() === 'aex:ping') return socket.send('aex:pong')
      const request = parseJson(data.toString())
      if (!isObject(request) || request.action !== 'replay') return
      if (isRunTerminal && typeof request.from === 'number') from = request.from
      next = 0
      flush()
    })
    socket.on('error', () => socket.terminate())
    socket.on('close', () => {
      listeners.delete(listen)
      network.connections.delete(connection)
    })
    listeners.add(listen)
    network.connections.add(connection)
  }

  // A socket's URL comes with `region`, to catch a client that replaces the query instead of adding to it.
  const address = (session: AexSession) => ({ path: `/subscribe/${session.id}`, region: 'local' })

  return {
    mint(session, host) {
      const ticket = newId('ticket')
      const expiresAtMs = Date.now() + (network.expiredTickets > 0 ? 0 : settings.ticketMs)
      if (network.expiredTickets > 0) network.expiredTickets--
      const { path, region } = address(session)
      tickets.set(ticket, { session, expiresAtMs })
      return { wsUrl: `ws://${host}${path}?region=${region}`, ticket, expiresAtMs }
    },
    forgetTickets: () => tickets.clear(),
    upgrade(request, socket, head) {
      const refuse = (status: string) => {
        socket.on('error', () => socket.destroy())
        socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => socket.destroy())
      }
      const [pathname, search] = (request.url ?? '').split('?')
      const query = new URLSearchParams(search)
      const { session, expiresAtMs = 0 } = tickets.get(query.get('ticket') ?? '') ?? {}
      const from = query.get('from') ?? '0'
      if (network.blockSockets) return refuse('403 Forbidden')
      if (!session || Date.now() >= expiresAtMs || pathname !== address(session).path) {
        return refuse('401 Unauthorized')
      }
      if (!/^\d+$/.test(from) || query.get('region') !== address(session).region) {
        return refuse('400 Bad Request')
      }
      server.handleUpgrade(request, socket, head, (opened) => subscribe(opened, session, Number(from)))
    },
  }
}
