import { TurnlineError } from '../../../net/errors.ts'
import { segment } from '../../../net/http.ts'
import { asCount, asFields, asText } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import type * as Wire from '../wire.ts'
import { type CallInit, type CallOptions, createCall } from './call.ts'
import type { SocketOptions } from './socket.ts'

export interface AexApiOptions extends CallOptions, SocketOptions {}

export interface Abortable {
  readonly signal?: AbortSignal
}

export interface Idempotent extends Abortable {
  /** A repeat with the same key takes effect once. Default: a random one, kept through retries. */
  readonly idempotencyKey?: string
}

interface LinkInit extends Abortable {
  /** Default 3,600. */
  readonly seconds?: number
}

/** A number in the park generation, text in the run-terminal one. */
export type PageCursor = string | number

interface PageInit extends Abortable {
  /** The page to start from. Default: the first. */
  readonly cursor?: PageCursor
}

export interface Page<Row> {
  readonly rows: Row[]
  /** The cursor that fetched this page. */
  readonly cursor?: PageCursor
  readonly nextCursor?: PageCursor
}

/** One method per HTTP route, the same in every generation. */
export interface AexApi {
  readonly options: AexApiOptions
  open(body: unknown, options?: Idempotent): Promise<Wire.AexSessionRecord>
  get(id: string, options?: Abortable): Promise<Wire.AexSessionRecord>
  list(query?: Wire.AexSessionQuery, options?: Abortable): Promise<Wire.AexSessionPage>
  /** Rejects at once with `session_busy` during a turn. */
  send(id: string, input: Wire.AexInput, options?: Idempotent): Promise<Wire.AexAccepted>
  /** Not repeated if it may have taken effect: a second `approve` could approve the agent's next call. */
  control(id: string, action: Wire.AexControl, options?: Abortable): Promise<Wire.AexSessionRecord>
  remove(id: string, options?: Abortable): Promise<void>
  /** The messages of every sender, oldest first. A deployment without this route gives no pages. */
  messagePages(id: string, options?: PageInit): AsyncIterable<Page<Wire.AexMessage>>
  eventPages(id: string, options?: PageInit): AsyncIterable<Page<unknown>>
  /** A ticket for the event socket. It is not retried, since the caller reconnects with its own backoff. */
  ticket(id: string, options?: Abortable): Promise<Wire.AexTicket>
  outputs(id: string, options?: Abortable): Promise<Wire.AexOutput[]>
  outputLink(id: string, fileId: string, options?: LinkInit): Promise<Wire.AexLink>
  archiveLink(id: string, options?: LinkInit): Promise<Wire.AexLink>
}

export function createApi(options: AexApiOptions): AexApi {
  const call = createCall(options)

  async function* pages(id: string, name: string, { cursor, signal }: PageInit = {}) {
    const usedCursors = new Set<unknown>()
    do {
      usedCursors.add(cursor)
      const page = await call(`${sessionPath(id)}/${name}${toSearch({ cursor })}`, { signal })
      const nextCursor = asText(page.nextCursor) ?? asCount(page.nextCursor)
      if (nextCursor !== undefined && usedCursors.has(nextCursor)) throw missing('a new page cursor')
      yield { rows: listIn(page, name), cursor, nextCursor }
      cursor = nextCursor
    } while (cursor !== undefined)
  }

  /** The routes that were last found at their second path. */
  const movedRoutes = new Set<string>()

  /** Tries a route at one path, and at the other if it is missing there. Some routes moved between generations. */
  async function callEither(route: string, [usual, other]: readonly [string, string], init: CallInit) {
    const hasMoved = movedRoutes.has(route)
    try {
      return await call(hasMoved ? other : usual, init)
    } catch (error) {
      if (!isMissingRoute(error)) throw error
    }
    const reply = await call(hasMoved ? usual : other, init)
    if (hasMoved) movedRoutes.delete(route)
    else movedRoutes.add(route)
    return reply
  }

  async function link(path: string, parkPath: string, { seconds = 3600, signal }: LinkInit = {}) {
    const reply = await callEither('link', [path, parkPath], { body: { expiresInSeconds: seconds }, signal })
    if (typeof reply.url !== 'string') throw missing('a link')
    const expiresInSeconds = asCount(reply.expiresInSeconds) ?? seconds
    const expiresAt = new Date(Date.now() + expiresInSeconds * 1000).toISOString()
    return { url: reply.url, expiresInSeconds, expiresAt }
  }

  return {
    options,
    open: async (body, init) => toRecord(await call('/sessions', withIdempotencyKey(body, init))),
    get: async (id, init) => toRecord(await call(sessionPath(id), { signal: init?.signal })),
    async list(query = {}, init) {
      const page = await call(`/sessions${toSearch(query)}`, { signal: init?.signal })
      return { sessions: listIn(page, 'sessions').map(toRecord), nextCursor: asText(page.nextCursor) }
    },
    async send(id, input, init) {
      const reply = await call(`${sessionPath(id)}/messages`, withIdempotencyKey({ input }, init))
      const turn = asFields(reply.run ?? reply.turn)
      return {
        session: toRecord(reply),
        turnSeq: asCount(turn.turnSeq),
        runId: asText(turn.runId),
        eventCursor: asCount(reply.eventCursor) ?? asCount(turn.eventCursor),
      }
    },
    async control(id, action, { signal } = {}) {
      return toRecord(
        await call(`${sessionPath(id)}/${action}`, { method: 'POST', repeat: 'if-refused', signal }),
      )
    },
    async remove(id, { signal } = {}) {
      await call(sessionPath(id), { method: 'DELETE', signal })
    },
    async *messagePages(id, init) {
      let cursor = init?.cursor
      try {
        for await (const page of pages(id, 'messages', init)) {
          cursor = page.nextCursor
          yield { ...page, rows: page.rows.filter(hasText<Wire.AexMessage>('text')) }
        }
      } catch (error) {
        // Only the first page can show that the route is missing. A 404 for a later page is a real failure.
        const isFirstPage = cursor === undefined
        if (!isFirstPage || !isMissingRoute(error)) throw error
      }
    },
    eventPages: (id, init) => pages(id, 'events', init),
    async ticket(id, { signal } = {}) {
      const reply = await call(`${sessionPath(id)}/events/ticket`, {
        method: 'POST',
        repeat: 'never',
        signal,
      })
      const { wsUrl, ticket } = reply
      if (typeof wsUrl !== 'string' || typeof ticket !== 'string') throw missing('a socket ticket')
      return { wsUrl, ticket, expiresAtMs: asCount(reply.expiresAtMs) }
    },
    async outputs(id, { signal } = {}) {
      const reply = await callEither('outputs', [`${sessionPath(id)}/outputs`, `${sessionPath(id)}/files`], {
        signal,
      })
      return listIn(reply, reply.files ? 'files' : 'outputs').filter(hasText<Wire.AexOutput>('id'))
    },
    async outputLink(id, fileId, init) {
      const file = segment(fileId)
      return link(`${sessionPath(id)}/files/${file}/link`, `/runs/${segment(id)}/outputs/${file}/link`, init)
    },
    archiveLink: async (id, init) =>
      link(`${sessionPath(id)}/events/link`, `/runs/${segment(id)}/events/link`, init),
  }
}

function withIdempotencyKey(
  body: unknown,
  { idempotencyKey = randomId(), signal }: Idempotent = {},
): CallInit {
  return { body, signal, headers: { 'idempotency-key': idempotencyKey } }
}

function sessionPath(id: string): string {
  return `/sessions/${segment(id)}`
}

function toSearch(query: object): string {
  const search = new URLSearchParams()
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, value)
  return search.size ? `?${search}` : ''
}

function toRecord(reply: unknown): Wire.AexSessionRecord {
  const found = asFields(asFields(reply).session ?? reply)
  const record = { ...found, id: found.id ?? found.sessionId }
  if (hasText<Wire.AexSessionRecord>('id')(record)) return record
  throw missing('a session')
}

function listIn(reply: Record<string, unknown>, name: string): unknown[] {
  const list = reply[name]
  if (Array.isArray(list)) return list
  throw missing(`a list of ${name}`)
}

/** A guard for the one field of a row that the client relies on. Other fields are passed on unchecked. */
function hasText<Row>(field: keyof Row & string) {
  return (row: unknown): row is Row => typeof asFields(row)[field] === 'string'
}

function isMissingRoute(error: unknown): boolean {
  return error instanceof TurnlineError && [404, 405, 501].includes(error.status ?? 0)
}

function missing(what: string): TurnlineError {
  return new TurnlineError('invalid_response', `The server's answer lacks ${what}.`)
}
