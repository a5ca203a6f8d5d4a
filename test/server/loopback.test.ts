import { once } from 'node:events'
import {
  createServer,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request,
  type RequestListener,
} from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { getRequestListener } from '@hono/node-server'
import { TurnlineError } from 'turnline/aex'
import { type AexHandlerOptions, createAexHandler } from 'turnline/server'
import { expect, it, onTestFinished } from 'vitest'

const MINE = '/agent/api/sessions/mine'
const READS = ['', '/events', '/messages', '/outputs'].map((path) => ['GET', MINE + path] as const)
const POSTS = 'messages events/ticket events/link files/f/link cancel suspend resume approve deny'
const WRITES = [
  ['POST', '/agent/api/sessions'],
  ['DELETE', MINE],
  ...POSTS.split(' ').map((path) => ['POST', `${MINE}/${path}`] as const),
] as const
const ROUTES = [['GET', '/agent/api/sessions'], ...READS, ...WRITES] as const

/** Fits every route. */
const ANSWER = {
  session: { id: 'mine' },
  events: [],
  messages: [],
  outputs: [],
  url: '/f',
  wsUrl: '/ws',
  ticket: 't',
}

async function listen(listener: (...exchange: Parameters<RequestListener>) => Promise<void>) {
  const server = createServer((...exchange) => void listener(...exchange)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** A stand-in for aex that records what reaches it. */
async function record(status = 200, headers: OutgoingHttpHeaders = {}, answer: object = ANSWER) {
  const seen: { url?: string; headers: object; body: string }[] = []
  const origin = await listen(async (incoming, outgoing) => {
    seen.push({ url: incoming.url, headers: incoming.headers, body: await text(incoming) })
    outgoing.writeHead(status, headers).end(JSON.stringify(answer))
  })
  return { seen, origin }
}

async function mount(upstream: { origin: string }, overrides: Partial<AexHandlerOptions> = {}) {
  const errors: unknown[] = []
  const handler = createAexHandler({
    apiKey: 'workspace-key',
    baseUrl: upstream.origin,
    identify: () => 'user',
    authorize: ({ sessionId = 'mine' }) => sessionId === 'mine',
    sessionConfig: () => ({ model: 'm' }),
    listSessions: () => ['mine'],
    onError: (error) => errors.push(error),
    ...overrides,
  })
  const origin = await listen(getRequestListener(handler, { overrideGlobalObjects: false }))
  /** Unlike `fetch`, it sends the path and the headers as they are written. */
  async function send(
    method: string,
    path: string,
    headers: OutgoingHttpHeaders = {},
    body = '{"input":"x"}',
  ) {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(origin, { method, path, headers }, resolve).on('error', reject)
      if (method === 'POST') outgoing.write(body)
      outgoing.end()
    })
    return { status: response.statusCode, headers: response.headers, body: await text(response) }
  }
  return { origin, send, errors }
}

it('passes nothing of the browser’s request on, and no header of aex’s back', async () => {
  const upstream = await record(200, { 'set-cookie': 'a=theirs', 'access-control-allow-origin': 'theirs' })
  const { send } = await mount(upstream)
  const names =
    'cookie authorization referer user-agent accept accept-language x-forwarded-for x-api-key idempotency-key'
  const headers = Object.fromEntries(names.split(' ').map((name) => [name, 'private']))
  const body = '{"input":"x","metadata":"private","submission":"private"}'
  for (const [method, path] of ROUTES) {
    const response = await send(method, `${path}?status=private`, headers, body)
    expect(response.status, path).toBeLessThan(300)
    expect(response.headers).toMatchObject({
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    })
    expect(JSON.stringify(response)).not.toContain('theirs')
  }
  expect(upstream.seen).toMatchObject(
    ROUTES.map(() => ({ headers: { authorization: 'Bearer workspace-key' } })),
  )
  expect(JSON.stringify(upstream.seen)).not.toContain('private')
})

it('refuses every write from another site, before it asks who is calling', async () => {
  const upstream = await record()
  let asked = 0
  const { send, origin } = await mount(upstream, { identify: () => `user ${++asked}` })
  for (const headers of [
    { origin: upstream.origin },
    { origin: 'null' },
    { origin: `${origin}.invalid` },
    { origin: upstream.origin, 'x-forwarded-host': new URL(upstream.origin).host },
    { origin: upstream.origin, 'sec-fetch-site': 'same-site', 'content-type': 'text/plain' },
    { origin, 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'none' },
  ]) {
    for (const [method, path] of WRITES) {
      expect((await send(method, path, headers)).body, JSON.stringify([path, headers])).toContain(
        'cross_site',
      )
    }
  }
  expect([asked, upstream.seen]).toEqual([0, []])
  for (const headers of [{ origin }, { origin: upstream.origin, 'sec-fetch-site': 'same-origin' }])
    expect((await send('POST', `${MINE}/cancel`, headers)).status).toBe(200)
})

it('takes no command from a link, an image or a method override', async () => {
  const upstream = await record()
  const { send } = await mount(upstream)
  for (const method of ['GET', 'HEAD', 'OPTIONS', 'PUT']) {
    for (const path of ['approve', 'cancel', 'events/ticket', 'events/link', 'files/f/link']) {
      const response = await send(method, `${MINE}/${path}?_method=POST`, {
        'x-http-method-override': 'POST',
      })
      expect(response.status, `${method} ${path}`).toBe(404)
    }
  }
  expect(upstream.seen).toEqual([])
})

it('keeps a path that no client has tidied, and a cursor, inside the caller’s session', async () => {
  const upstream = await record()
  const { send } = await mount(upstream)
  for (const tail of [
    '/../other/cancel',
    '/.%2E/other/cancel',
    '\\..\\other\\cancel',
    '/..;/other/cancel',
    '%c0%af..%c0%afother/cancel',
    '%0d%0a/cancel',
    '//cancel',
    '/request-approval',
    '/file-link',
    '/files/%2e%2e/link',
    '/files/..%2f..%2fother%2fevents/link',
    '/files/%252e%252e/link',
    '/files/f%3f/link',
  ]) {
    expect([400, 403, 404], tail).toContain((await send('POST', MINE + tail)).status)
  }
  expect(upstream.seen).toEqual([])
  await send('GET', `${MINE}/events?cursor=${encodeURIComponent('1&limit=9#/../')}`)
  expect(upstream.seen).toMatchObject([{ url: '/api/sessions/mine/events?cursor=1%26limit%3D9%23%2F..%2F' }])
})

it.each([301, 302, 303, 307, 308])('neither follows a %i nor shows it to the browser', async (status) => {
  const elsewhere = await record()
  const { send, errors } = await mount(await record(status, { location: elsewhere.origin }))
  for (const [method, path] of ROUTES) {
    const response = await send(method, path)
    expect([response.status, JSON.stringify(response).includes(elsewhere.origin)], path).toEqual([502, false])
  }
  expect([elsewhere.seen, errors.length]).toEqual([[], ROUTES.length])
})

it('refuses a body over the limit that declares no length', async () => {
  const upstream = await record()
  const { send } = await mount(upstream, { maxBodyBytes: 1000 })
  const sized = (bytes: number) => `{"input":"${'x'.repeat(bytes - 12)}"}`
  for (const path of ['messages', 'events/link', 'files/f/link'])
    expect((await send('POST', `${MINE}/${path}`, {}, sized(1001))).status).toBe(413)
  expect(upstream.seen).toEqual([])
  expect((await send('POST', `${MINE}/messages`, {}, sized(1000))).status).toBe(200)
})

it('gives messages a page at a time, without the app’s instructions', async () => {
  const messages = ['system', 'user', 'tool'].map((sender) => ({ sender, text: 'Hi' }))
  const upstream = await record(200, {}, { messages, nextCursor: 'c' })
  const { body } = await (await mount(upstream)).send('GET', `${MINE}/messages?cursor=b`)
  expect(JSON.parse(body)).toEqual({ messages: [messages[1]], nextCursor: 'c' })
  expect(upstream.seen).toMatchObject([{ url: '/api/sessions/mine/messages?cursor=b' }])
})

it('passes Retry-After on', async () => {
  const { send } = await mount(await record(429, { 'retry-after': '7' }))
  expect(await send('GET', MINE)).toMatchObject({ status: 503, headers: { 'retry-after': '7' } })
})

it.each(['identify', 'authorize'])('hides an aex error that %s throws', async (name) => {
  const thrown = new TurnlineError('not_found', 'No session private', { status: 404 })
  const { send, errors } = await mount(await record(), { [name]: () => Promise.reject(thrown) })
  const { status, body } = await send('GET', MINE)
  expect([status, body.includes('private'), errors]).toEqual([503, false, [thrown]])
})
