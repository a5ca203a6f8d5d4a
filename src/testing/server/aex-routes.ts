import { isDeepStrictEqual } from 'node:util'
import { Hono, type Context } from 'hono'
import { readOpenBody, readPrompt } from './aex-config.ts'
import { fileRoutes } from './aex-files.ts'
import { page, sinceFilter } from './aex-paging.ts'
import { AexSession } from './aex-session.ts'
import type { Sockets } from './aex-sockets.ts'
import type { Faults } from './faults.ts'
import type { Settings } from './options.ts'
import { ApiError, readJson } from './http.ts'
import { newId, type WireRecord } from './wire.ts'

interface Workspace {
  readonly apiKey: string
  readonly sessions: Map<string, AexSession>
  readonly settings: Settings
  readonly faults: Faults
  readonly sockets: Sockets
}

const CONTROLS: Readonly<Record<string, (session: AexSession) => void>> = {
  cancel: (session) => session.cancel(),
  suspend: (session) => session.requestPause('suspended'),
  resume: (session) => session.endPause('suspended', 'continue'),
  'request-approval': (session) => session.requestPause('awaiting_approval'),
  approve: (session) => session.endPause('awaiting_approval', 'continue'),
  deny: (session) => session.endPause('awaiting_approval', 'cancel'),
}

export function aexRoutes({ apiKey, sessions, settings, faults, sockets }: Workspace): Hono {
  const { generation, pageSize } = settings
  const isParkGeneration = generation !== 'run-terminal'
  const answered = new Map<string, { body: unknown; reply: WireRecord }>()
  const app = new Hono()

  function find(c: Context, needs: 'content' | 'record' = 'content'): AexSession {
    const session = sessions.get(c.req.param('id') ?? '')
    if (session && (session.status !== 'deleted' || needs === 'record')) return session
    if (session && !isParkGeneration) throw new ApiError(410, 'content_deleted', 'The session was deleted.')
    throw new ApiError(404, 'not_found', 'No such session.')
  }

  /** Acts once for each idempotency key. Only a request that succeeds uses its key up, so a refused one may be repeated. */
  function once(c: Context, body: unknown, act: () => WireRecord): WireRecord {
    const key = c.req.header('idempotency-key')
    if (!key) return act()
    const scope = `${c.req.path} ${key}`
    const first = answered.get(scope) ?? { body, reply: act() }
    if (!isDeepStrictEqual(first.body, body)) {
      throw new ApiError(409, 'idempotency_conflict', 'This key was used with another body.')
    }
    answered.set(scope, first)
    return first.reply
  }

  app.use('/api/*', (c, next) => {
    const header = c.req.header('authorization')
    if (!header) throw new ApiError(401, 'unauthorized', 'Send the workspace key as a bearer token.')
    if (!header.startsWith('Bearer ')) throw new ApiError(400, 'malformed_token', 'Expected a bearer token.')
    if (header !== `Bearer ${apiKey}`) throw new ApiError(401, 'token_invalid', 'Unknown workspace key.')
    return next()
  })

  app.post('/api/sessions', async (c) => {
    const body = await readJson(c)
    const reply = once(c, body, () => {
      const session = new AexSession(newId('ses'), readOpenBody(body, generation), settings, faults)
      sessions.set(session.id, session)
      return { session: session.record() }
    })
    return c.json(reply, 201)
  })

  app.get('/api/sessions', (c) => {
    const query = c.req.query()
    const isRecent = sinceFilter(query.since)
    const listed = [...sessions.values()]
      .map((session, index) => ({ session, position: -index }))
      .filter(({ session: { reportedStatus, createdAt } }) => {
        const wanted = query.status ? reportedStatus === query.status : reportedStatus !== 'deleted'
        return wanted && isRecent(createdAt)
      })
      .reverse()
    const paging = { query, pageSize, maxLimit: 100, cursors: 'string' } as const
    const { items, nextCursor } = page(listed, { ...paging, position: (item) => item.position })
    return c.json({ sessions: items.map(({ session }) => session.record()), nextCursor })
  })

  app.get('/api/sessions/:id', (c) => c.json({ session: find(c, 'record').record() }))

  app.delete('/api/sessions/:id', (c) => {
    const session = find(c, 'record')
    session.dispose()
    const purge = { purgedSessionFileObjects: session.files.splice(0).length, cleanupComplete: true }
    return c.json({ session: session.record(), ...(!isParkGeneration && purge) })
  })

  app.post('/api/sessions/:id/messages', async (c) => {
    const body = await readJson(c)
    const session = find(c)
    const reply = once(c, body, () => session.send(readPrompt(body)))
    return c.json({ ...reply, session: session.record() }, isParkGeneration ? 200 : 202)
  })

  app.get('/api/sessions/:id/messages', (c) => {
    const query = c.req.query()
    const isRecent = sinceFilter(query.since)
    const listed = [...find(c).journal.messages.entries()].filter(([, { timestamp }]) => isRecent(timestamp))
    const paging = { query, pageSize, maxLimit: 1000, cursors: 'string' } as const
    const { items, nextCursor } = page(listed, { ...paging, position: ([index]) => index })
    return c.json({ messages: items.map(([, message]) => message), nextCursor })
  })

  app.on('GET', ['/api/sessions/:id/events', ...(isParkGeneration ? ['/api/runs/:id/events'] : [])], (c) => {
    const { items, nextCursor } = page(find(c).journal.entries, {
      query: c.req.query(),
      position: (entry) => entry.sequence,
      pageSize,
      maxLimit: 1000,
      cursors: isParkGeneration ? 'number' : 'string',
    })
    return c.json({ events: items.map((entry) => entry.envelope), nextCursor })
  })

  app.post('/api/sessions/:id/events/ticket', (c) => {
    const grant = sockets.mint(find(c), new URL(c.req.url).host)
    return c.json({ ...grant, ...(!isParkGeneration && { ok: true, region: 'local' }) })
  })

  for (const [name, control] of Object.entries(CONTROLS)) {
    app.post(`/api/sessions/:id/${name}`, (c) => {
      const session = find(c)
      const act = () => {
        control(session)
        return { session: session.record() }
      }
      return c.json(once(c, undefined, act))
    })
  }

  return app.route('/', fileRoutes(find, isParkGeneration))
}
