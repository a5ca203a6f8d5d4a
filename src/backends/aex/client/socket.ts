import { TurnlineError } from '../../../net/errors.ts'
import { LONGEST_TIMER_MS } from '../../../net/retry.ts'
import { isObject } from '../../../util/fields.ts'
import { parseJson } from '../../../util/json.ts'
import type { AexTicket } from '../wire.ts'
import { sequenceOf } from './order.ts'

/** What the client needs of a WebSocket. A browser's fits, and so does the `ws` package's. */
export interface WebSocketLike {
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void
  send(text: string): void
  close(): void
  terminate?(): void
}

export interface SocketOptions {
  /** Default: the global one. */
  readonly WebSocket?: new (url: string) => WebSocketLike
  /** Give up on a socket that has not opened by then. Default 10,000. */
  readonly openTimeoutMs?: number
  /** Default 15,000. */
  readonly pingIntervalMs?: number
  /** Reconnect after this long without any frame. Default 45,000. */
  readonly idleTimeoutMs?: number
  /** Reconnect silently after this long with pongs but no event. Default 90,000. */
  readonly quietRecheckMs?: number
  /** The pause between reads of the event list while no socket will open. Default 1,000. */
  readonly pollIntervalMs?: number
}

/** One WebSocket connection. It queues the envelopes that arrive until its reader takes them. */
export interface Socket {
  readonly opened: boolean
  /** Whether any frame came, a pong included. */
  readonly heard: boolean
  /** `quiet` means that it was closed for carrying pongs but no events. */
  readonly ended?: 'lost' | 'quiet'
  /** Resolves once there are envelopes or the socket has ended, or else after `timeoutMs`. */
  wait(timeoutMs?: number): Promise<void>
  /** The envelopes that came since the last call. */
  take(): unknown[]
  /** Asks the service to send the stored events again, from a sequence. */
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
  const webSocket = dial(options, ticket, from)
  let queue: unknown[] = []
  let wake: (() => void) | undefined
  let lastFrameAt = Date.now()
  let lastEventAt = lastFrameAt
  let pinger: ReturnType<typeof setInterval> | undefined
  let watchdog = setTimeout(lose, Math.min(openTimeoutMs, idleTimeoutMs, LONGEST_TIMER_MS))

  const socket: { -readonly [Field in keyof Socket]: Socket[Field] } = {
    opened: false,
    heard: false,
    async wait(timeoutMs) {
      if (queue.length > 0 || socket.ended) return
      const timer = timeoutMs === undefined ? undefined : setTimeout(() => wake?.(), timeoutMs)
      await new Promise<void>((resolve) => {
        wake = resolve
      })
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
      if (!socket.ended) webSocket.send(text)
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
    webSocket.close()
    // `ws` would keep the process alive for 30 s, waiting for a dead peer's goodbye.
    webSocket.terminate?.()
    wake?.()
  }

  function lose(): void {
    end('lost')
  }

  // One timer checks when the last frame came, which is cheaper than resetting a timer for each frame.
  function watch(): void {
    const idleIn = lastFrameAt + idleTimeoutMs - Date.now()
    const quietIn = lastEventAt + quietRecheckMs - Date.now()
    clearTimeout(watchdog)
    if (idleIn <= 0) lose()
    else if (quietIn <= 0) end('quiet')
    else watchdog = setTimeout(watch, Math.min(idleIn, quietIn, LONGEST_TIMER_MS))
  }

  signal?.addEventListener('abort', lose)
  // An error event is never read: it can contain the URL, which contains the ticket.
  webSocket.addEventListener('error', lose)
  webSocket.addEventListener('close', lose)
  webSocket.addEventListener('open', () => {
    if (socket.ended) return
    socket.opened = true
    lastFrameAt = Date.now()
    lastEventAt = lastFrameAt
    pinger = setInterval(() => send('aex:ping'), Math.min(pingIntervalMs, LONGEST_TIMER_MS))
    watch()
    send('{"action":"replay"}')
    onOpen()
  })
  webSocket.addEventListener('message', ({ data }) => {
    if (socket.ended) return
    socket.heard = true
    lastFrameAt = Date.now()
    const envelope = readFrame(data)
    if (!envelope) return
    lastEventAt = lastFrameAt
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
    // The original error quotes the URL with its ticket, so it is not kept as the cause.
    throw new TurnlineError('unsupported', 'A WebSocket could not be created here.')
  }
}

/** The envelope in a frame. Pongs and other control frames have none. */
function readFrame(data: unknown): object | undefined {
  const frame = typeof data === 'string' && parseJson(data)
  if (!isObject(frame)) return undefined
  const isLive = typeof frame.id === 'string' && typeof frame.type === 'string'
  return isLive || sequenceOf(frame) !== undefined ? frame : undefined
}
