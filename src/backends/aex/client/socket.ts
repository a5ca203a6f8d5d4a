import { TurnlineError } from '../../../net/errors.ts'
import { LONGEST_TIMER_MS } from '../../../net/retry.ts'
import { isObject } from '../../../util/fields.ts'
import { parseJson } from '../../../util/json.ts'
import { sequenceOf } from './order.ts'
import type { AexTicket } from '../wire.ts'

/** What the client needs of a WebSocket. A browser's fits, and so does the `ws` package's. */
export interface WebSocketLike {
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void
  send(text: string): void
  close(): void
  terminate?(): void
}

export interface SocketOptions {
  /** Default: the global one, which Node has from version 22. */
  readonly WebSocket?: new (url: string) => WebSocketLike
  /** Give up on a socket that has not opened by then. Default 10,000. */
  readonly openTimeoutMs?: number
  /** Default 15,000. */
  readonly pingIntervalMs?: number
  /** Reconnect after this long without any frame. Default 45,000. */
  readonly idleTimeoutMs?: number
  /** Reconnect silently after this long with pongs but no event. Default 90,000. */
  readonly quietRecheckMs?: number
  /** Between reads while no socket can be had. Default 1,000. */
  readonly pollIntervalMs?: number
}

/** One connection, read by pulling. */
export interface Socket {
  readonly opened: boolean
  /** Whether any frame came, a pong included. */
  readonly heard: boolean
  readonly ended?: 'lost' | 'quiet'
  /** Resolves once there are envelopes or the socket has ended, or else after `timeoutMs`. */
  wait(timeoutMs?: number): Promise<void>
  /** The envelopes that came since the last call. */
  take(): unknown[]
  replay(from: number): void
  close(): void
}

interface Target {
  readonly ticket: AexTicket
  readonly from: number
  readonly signal?: AbortSignal
  readonly onOpen: () => void
}

export function openSocket(options: SocketOptions, { ticket, from, signal, onOpen }: Target): Socket {
  const { openTimeoutMs = 10_000, pingIntervalMs = 15_000 } = options
  const { idleTimeoutMs = 45_000, quietRecheckMs = 90_000 } = options
  signal?.throwIfAborted()
  const wire = dial(options, ticket, from)
  let queue: unknown[] = []
  let wake: (() => void) | undefined
  let frameAt = Date.now()
  let eventAt = frameAt
  let pinger: ReturnType<typeof setInterval> | undefined
  let watchdog = setTimeout(lose, Math.min(openTimeoutMs, idleTimeoutMs, LONGEST_TIMER_MS))

  const socket: { -readonly [Field in keyof Socket]: Socket[Field] } = {
    opened: false,
    heard: false,
    async wait(timeoutMs) {
      if (queue.length > 0 || socket.ended) return
      const timer = timeoutMs === undefined ? undefined : setTimeout(() => wake?.(), timeoutMs)
      await new Promise<void>((resolve) => (wake = resolve))
      clearTimeout(timer)
    },
    take() {
      const taken = queue
      queue = []
      return taken
    },
    replay: (sequence) => send(JSON.stringify({ action: 'replay', from: sequence })),
    close: lose,
  }

  function send(text: string): void {
    try {
      if (!socket.ended) wire.send(text)
    } catch {
      lose()
    }
  }

  function end(reason: 'lost' | 'quiet'): void {
    if (socket.ended) return
    socket.ended = reason
    clearTimeout(watchdog)
    clearInterval(pinger)
    signal?.removeEventListener('abort', lose)
    wire.close()
    // `ws` would keep the process alive for 30 s, waiting for a dead peer's goodbye.
    wire.terminate?.()
    wake?.()
  }

  function lose(): void {
    end('lost')
  }

  // Frames only note the time, which is cheaper than resetting a timer for each.
  function watch(): void {
    const idleIn = frameAt + idleTimeoutMs - Date.now()
    const quietIn = eventAt + quietRecheckMs - Date.now()
    clearTimeout(watchdog)
    if (idleIn <= 0) lose()
    else if (quietIn <= 0) end('quiet')
    else watchdog = setTimeout(watch, Math.min(idleIn, quietIn, LONGEST_TIMER_MS))
  }

  signal?.addEventListener('abort', lose)
  // An error event is never read: it can hold the URL, and so the ticket.
  wire.addEventListener('error', lose)
  wire.addEventListener('close', lose)
  wire.addEventListener('open', () => {
    if (socket.ended) return
    socket.opened = true
    frameAt = eventAt = Date.now()
    pinger = setInterval(() => send('aex:ping'), Math.min(pingIntervalMs, LONGEST_TIMER_MS))
    watch()
    send('{"action":"replay"}')
    onOpen()
  })
  wire.addEventListener('message', ({ data }) => {
    if (socket.ended) return
    socket.heard = true
    frameAt = Date.now()
    const envelope = readFrame(data)
    if (!envelope) return
    eventAt = frameAt
    queue.push(envelope)
    wake?.()
  })
  return socket
}

function dial(options: SocketOptions, { wsUrl, ticket }: AexTicket, from: number): WebSocketLike {
  try {
    const url = new URL(wsUrl)
    url.searchParams.set('ticket', ticket)
    url.searchParams.set('from', String(from))
    return new (options.WebSocket ?? WebSocket)(url.href)
  } catch {
    // No cause, since the thrown error quotes the URL.
    throw new TurnlineError('unsupported', 'A WebSocket could not be created here.')
  }
}

function readFrame(data: unknown): object | undefined {
  const frame = typeof data === 'string' && parseJson(data)
  if (!isObject(frame)) return undefined
  const isLive = typeof frame.id === 'string' && typeof frame.type === 'string'
  return isLive || sequenceOf(frame) !== undefined ? frame : undefined
}
