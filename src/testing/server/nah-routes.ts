import { Hono, type Context } from 'hono'
import * as v from 'valibot'
import { parseJson } from '../../util/json.ts'
import type { Connection, Network } from './network.ts'
import { NahSession } from './nah-session.ts'
import type { Settings } from './options.ts'
import type { Env } from './http.ts'
import { newId } from './wire.ts'

const MAX_BODY_BYTES = 1024 * 1024

const Body = v.variant('action', [
  v.strictObject({ action: v.literal('steer'), sessionId: v.string(), text: v.string() }),
  v.strictObject({ action: v.literal('abort'), sessionId: v.string() }),
  v.strictObject({
    action: v.optional(v.undefined()),
    sessionId: v.optional(v.pipe(v.string(), v.nonEmpty())),
    input: v.optional(v.string()),
    approvals: v.optional(
      v.record(v.string(), v.object({ approved: v.boolean(), reason: v.optional(v.string()) })),
    ),
    resumeData: v.optional(v.record(v.string(), v.unknown())),
  }),
])

export function nahRoutes(
  sessions: Map<string, NahSession>,
  settings: Settings,
  network: Network,
): Hono<Env> {
  const app = new Hono<Env>()

  /** Streams the frames after `after`, up to a `finish` that no active run follows. */
  function stream(c: Context<Env>, session: NahSession, after: number): Response {
    const { outgoing } = c.env
    const encoder = new TextEncoder()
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
      },
      drop() {
        detach()
        outgoing.destroy()
      },
    }

    function detach(): void {
      clearInterval(keepAlive)
      session.listeners.delete(flush)
      network.connections.delete(connection)
    }

    function flush(): void {
      if (connection.health !== 'well') return
      for (const frame of session.frames.slice(after)) {
        after++
        const lines = `id: ${after}\nevent: ${String(frame.type)}\ndata: ${JSON.stringify(frame)}\n\n`
        network.deliver(connection, lines)
        if (frame.type === 'finish' && !session.active) break
      }
      if (session.active) return
      detach()
      body.close()
    }

    session.listeners.add(flush)
    network.connections.add(connection)
    outgoing.on('close', detach)
    flush()
    return c.body(readable, 200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' })
  }

  app.get('/', (c) => {
    const id = c.req.query('sessionId')
    const after = c.req.header('last-event-id') ?? c.req.query('after') ?? '0'
    if (!id) return c.json({ error: 'sessionId is required.' }, 400)
    if (!/^\d+$/.test(after)) return c.json({ error: 'after must be a whole number.' }, 400)
    return stream(c, sessions.get(id) ?? new NahSession(id, settings), Number(after))
  })

  app.post('/', async (c) => {
    const text = await c.req.text()
    if (Buffer.byteLength(text) > MAX_BODY_BYTES) return c.json({ error: 'The body is over 1 MiB.' }, 413)
    const parsed = v.safeParse(Body, parseJson(text))
    if (!parsed.success) return c.json({ error: `Invalid body. ${parsed.issues[0].message}` }, 400)
    const request = parsed.output
    const id = request.sessionId ?? newId('nah')
    const session = sessions.get(id) ?? new NahSession(id, settings)

    if (request.action) {
      if (!session.active) return c.json({ ok: false, reason: 'No run is active.' }, 409)
      if (request.action === 'abort') session.active.interrupt()
      else if (!session.active.steer(request.text)) return c.json({ ok: false, reason: 'Empty text.' }, 409)
      return c.json({ ok: true })
    }

    if (session.active) return c.json({ error: 'A run is already active in this session.' }, 409)
    sessions.set(id, session)
    const after = session.frames.length
    const run = session.start(request)
    c.env.outgoing.on('close', () => run?.interrupt())
    return stream(c, session, after)
  })

  return app
}
