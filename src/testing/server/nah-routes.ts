import { Hono } from 'hono'
import * as v from 'valibot'
import { parseJson } from '../../util/json.ts'
import type { Network } from './network.ts'
import { NahSession } from './nah-session.ts'
import { type StreamPlan, streamFrames } from './nah-stream.ts'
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

  /** A GET can follow a session before its first turn, so any request makes one. */
  function sessionOf(id: string): NahSession {
    const session = sessions.get(id) ?? new NahSession(id, settings)
    sessions.set(id, session)
    return session
  }

  app.get('/', (c) => {
    const id = c.req.query('sessionId')
    const after = c.req.header('last-event-id') ?? c.req.query('after') ?? '0'
    if (!id) return c.json({ error: 'sessionId is required.' }, 400)
    if (!/^\d+$/.test(after)) return c.json({ error: 'after must be a whole number.' }, 400)
    const session = sessionOf(id)
    const plan: StreamPlan = {
      session,
      replay: session.log,
      carries: ({ seq }) => Number(seq) > Number(after),
      closesAtFinish: () => !session.isRunning,
    }
    return streamFrames(c, plan, settings, network)
  })

  app.post('/', async (c) => {
    const text = await c.req.text()
    if (Buffer.byteLength(text) > MAX_BODY_BYTES) return c.json({ error: 'The body is over 1 MiB.' }, 413)
    const parsed = v.safeParse(Body, parseJson(text))
    if (!parsed.success) return c.json({ error: `Invalid body. ${parsed.issues[0].message}` }, 400)
    const request = parsed.output
    const session = sessionOf(request.sessionId ?? newId('nah'))

    if (request.action) {
      if (!session.isRunning) return c.json({ ok: false, reason: 'No run is active.' }, 409)
      if (request.action === 'abort') session.abort()
      else if (!session.steer(request.text)) return c.json({ ok: false, reason: 'Empty text.' }, 409)
      return c.json({ ok: true })
    }

    const runId = newId('run')
    const plan: StreamPlan = {
      session,
      replay: [],
      carries: (frame) => frame.runId === runId,
      closesAtFinish: () => true,
    }
    const response = streamFrames(c, plan, settings, network)
    session.start(request, runId)
    c.env.outgoing.on('close', () => session.disconnect(runId))
    if (c.env.outgoing.destroyed) session.disconnect(runId)
    return response
  })

  return app
}
