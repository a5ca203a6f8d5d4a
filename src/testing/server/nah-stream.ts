// One response of nah's endpoint, as Server-Sent Events.
import type { Context } from 'hono'
import { deferred } from '../script.ts'
import type { Env } from './http.ts'
import type { NahSession } from './nah-session.ts'
import type { Connection, Network } from './network.ts'
import type { Settings } from './options.ts'
import type { WireRecord } from './wire.ts'

export interface StreamPlan {
  readonly session: NahSession
  /** The stored frames to begin with. */
  readonly replay: readonly WireRecord[]
  readonly carries: (frame: WireRecord) => boolean
  /** Whether the stream closes at a `finish` that it sends now. */
  readonly closesAtFinish: () => boolean
}

/** Follows the session from this moment. It resolves when the headers are due. */
export async function streamFrames(
  c: Context<Env>,
  { session, replay, carries, closesAtFinish }: StreamPlan,
  settings: Settings,
  network: Network,
): Promise<Response> {
  const { outgoing } = c.env
  const encoder = new TextEncoder()
  const headersDue = deferred<void>()
  let body!: ReadableStreamDefaultController<Uint8Array>
  const readable = new ReadableStream({
    start(controller) {
      body = controller
    },
    cancel: detach,
  })
  const keepAlive = setInterval(() => {
    if (connection.health !== 'half-open') connection.write(': keep-alive\n\n')
  }, settings.keepAliveMs)
  const connection: Connection = {
    kind: 'stream',
    sessionId: session.id,
    health: 'well',
    write(text) {
      body.enqueue(encoder.encode(text))
      keepAlive.refresh()
      headersDue.resolve()
    },
    drop() {
      detach()
      outgoing.destroy()
    },
  }

  function detach(): void {
    clearInterval(keepAlive)
    session.listeners.delete(send)
    network.connections.delete(connection)
    headersDue.resolve()
  }

  function send(frame: WireRecord): void {
    if (!network.connections.has(connection) || connection.health !== 'well' || !carries(frame)) return
    const lines = `id: ${String(frame.seq)}\nevent: ${String(frame.type)}\ndata: ${JSON.stringify(frame)}\n\n`
    network.deliver(connection, lines)
    if (frame.type !== 'finish' || !closesAtFinish()) return
    detach()
    body.close()
  }

  session.listeners.add(send)
  network.connections.add(connection)
  outgoing.on('close', detach)
  if (outgoing.destroyed) detach()
  for (const frame of replay) send(frame)
  if (!settings.earlyHeaders) await headersDue.promise
  return c.body(readable, 200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' })
}
