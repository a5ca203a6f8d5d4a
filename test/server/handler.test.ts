import { aexTransport, createAex } from 'turnline/aex'
import { type AexHandlerOptions, createAexHandler } from 'turnline/server'
import { file, type LocalServerOptions, say } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { collect, generations } from '../aex-client/support.ts'
import { serve } from '../support/live.ts'

const APP = 'http://app.invalid'

async function mount(overrides: Partial<AexHandlerOptions> = {}, options: LocalServerOptions = {}) {
  const server = await serve({
    agent: () => [file({ name: 'a.txt', content: 'A' }), say('Done')],
    ...options,
  })
  const owners = new Map<string, string>()
  const [errors, actions, bodies]: [unknown[], string[], string[]] = [[], [], []]
  const provider =
    options.generation === 'run-terminal'
      ? {}
      : { provider: 'anthropic', apiKeys: { anthropic: 'provider-key' } }
  const handler = createAexHandler({
    apiKey: server.apiKey,
    baseUrl: server.url,
    identify: (request) => request.headers.get('cookie'),
    authorize: ({ action, caller, sessionId }) => (
      actions.push(action),
      !sessionId || owners.get(sessionId) === caller
    ),
    sessionConfig: () => ({ model: 'chosen-by-app', ...provider }),
    onOpen: async ({ caller, sessionId }) => owners.set(sessionId, caller),
    listSessions: ({ caller }) => [...owners.keys()].filter((id) => owners.get(id) === caller),
    onError: (error) => errors.push(error),
    ...overrides,
  })
  /** Calls the handler directly: the app's own host is never contacted. */
  const fetch = async (url: string | URL | Request, init?: RequestInit) => {
    const response = await handler(new Request(url, init))
    bodies.push(JSON.stringify([...response.headers]), await response.clone().text())
    return response
  }
  const as = (cookie: string) =>
    createAex({ baseUrl: `${APP}/agent`, headers: { cookie }, fetch, retry: { attempts: 1 } })
  const raw = (path: string, init: RequestInit = {}) =>
    fetch(`${APP}/agent/api/${path}`, { ...init, headers: { cookie: 'first', ...(init.headers as object) } })
  const session = (customer = 'first', idempotencyKey?: string) =>
    as(customer).openSession({ model: 'chosen-by-browser' }, { idempotencyKey })
  return { server, as, raw, fetch, session, errors, actions, bodies }
}

it.each(generations)(
  'serves a whole session without showing the key or passing on cookies (%s)',
  async (generation) => {
    const { server, as, session, bodies, actions } = await mount({}, { generation, pageSize: 2 })
    const own = await session()
    expect(await own.send('hi', { settleIntervalMs: 10 }).done()).toMatchObject({
      text: 'Done',
      costUsd: expect.any(Number),
    })
    expect((await as('first').sessions.get(own.id)).model).toBe('chosen-by-app')
    expect(await own.events().list()).toHaveLength(server.journal(own.id).length)
    expect(await (await fetch((await (await own.outputs().list())[0]!.link()).url)).text()).toBe('A')
    await own.events().archiveLink()
    await own.suspend()
    await own.resume()
    await Promise.allSettled([own.cancel(), own.deny(), as('first').sessions.list()])
    await own.delete()
    expect(new Set(actions)).toEqual(
      new Set([
        'open',
        'send',
        'read',
        'archive',
        'suspend',
        'resume',
        'cancel',
        'approve',
        'list',
        'delete',
      ]),
    )
    expect(bodies.join()).not.toMatch(new RegExp(`${server.apiKey}|provider-key`))
    expect(server.requests.filter(({ headers }) => headers.cookie)).toEqual([])
  },
)

it('keeps two customers apart, idempotency keys included', async () => {
  const { as, session, raw, server } = await mount()
  const [first, second] = [await session('first', 'same'), await session('second', 'same')]
  expect([first.id === second.id, (await session('first', 'same')).id]).toEqual([false, first.id])
  expect((await as('second').sessions.list()).sessions.map(({ id }) => id)).toEqual([second.id])
  const before = server.requests.length
  const routes = [
    'GET ',
    'DELETE ',
    'GET /events',
    'GET /messages',
    'GET /outputs',
    'POST /events/ticket',
    'POST /events/link',
    'POST /files/f/link',
  ]
  for (const route of [
    ...routes,
    ...['messages', 'cancel', 'suspend', 'resume', 'approve', 'deny'].map((name) => `POST /${name}`),
  ]) {
    const [method, path] = route.split(' ')
    const response = await raw(`sessions/${second.id}${path}`, {
      method,
      body: method === 'POST' ? '{"input":"x"}' : undefined,
    })
    expect([route, response.status]).toEqual([route, 403])
  }
  expect(server.requests).toHaveLength(before)
})

it('refuses a denied session however its id is spelled', async () => {
  let denied = ''
  const { session, raw, server } = await mount({ authorize: ({ sessionId }) => sessionId !== denied })
  const own = (await session()).id
  denied = (await session()).id
  const escaped = Buffer.from(denied).toString('hex').replace(/../g, '%$&')
  const spellings = [
    denied,
    escaped,
    escaped.replaceAll('%', '%25'),
    `${denied}/`,
    `${denied}.`,
    `${denied}%20`,
    `${denied}%00`,
    `${denied}%3F`,
    `${denied}%23`,
    `${denied};x`,
    `/${denied}`,
    `${own}/../${denied}`,
    `${own}/%2e%2e/${denied}`,
    `${own}%2F..%2F${denied}`,
    `${own}%5C..%5C${denied}`,
    `${own}%252F..%252F${denied}`,
    `${own}/api/sessions/${denied}`,
    `${own}/files/..%2F..%2F${denied}/link?`,
  ]
  for (const spelling of spellings) {
    for (const [method, tail] of [
      ['GET', '/events'],
      ['POST', '/events/ticket'],
    ]) {
      expect([403, 404], spelling).toContain((await raw(`sessions/${spelling}${tail}`, { method })).status)
    }
  }
  expect(server.requests.filter(({ path }) => path !== '/api/sessions')).toEqual([])
})

it('denies by default, and shows a reason when there is one', async () => {
  expect(() => createAexHandler({ apiKey: 'k', identify: () => 'a' } as never)).toThrow('authorize')
  for (const verdict of [undefined, 'yes', {}]) {
    await expect((await mount({ authorize: () => verdict as never })).session()).rejects.toMatchObject({
      status: 403,
    })
  }
  const { session, raw } = await mount({
    authorize: (attempt) =>
      attempt.action !== 'send' || attempt.message.length < 5 || { reason: 'Too long for your plan' },
  })
  await expect((await session()).send('A long message').done()).rejects.toMatchObject({
    code: 'forbidden',
    message: 'Too long for your plan',
  })
  expect((await raw('sessions', { headers: { cookie: '' } })).status).toBe(401)
  expect((await raw('workspace')).status).toBe(404)
})

it.each([
  [401, 'token_revoked'],
  [402, 'insufficient_balance'],
  [403, 'insufficient_scope'],
  [429, 'workspace_concurrency_exceeded'],
])('tells only the app about an upstream %i', async (status, code) => {
  const { server, session, errors, bodies } = await mount()
  const own = await session()
  // A figure that no timestamp in a reply can spell.
  server.faults.refuse({ status, code, message: 'Balance is 87.03', fields: { balanceUsd: 87.03 } })
  await expect(own.send('hi').done()).rejects.toMatchObject({ status: 503, code: 'service_unavailable' })
  expect(errors).toMatchObject([{ status, code }])
  expect(bodies.join()).not.toMatch(new RegExp(`${code}|87\\.03`))
})

it('hides what the app’s own functions throw, and gives no id if onOpen fails', async () => {
  const { session, errors, bodies } = await mount({ onOpen: () => Promise.reject(new Error('db password')) })
  await expect(session()).rejects.toMatchObject({ code: 'service_unavailable' })
  expect([errors.length, /password|ses_/.test(bodies.join())]).toEqual([1, false])
})

it('refuses cross-site posts, bad bodies and large ones', async () => {
  const { session, raw } = await mount({ maxBodyBytes: 50, allowedOrigins: ['http://friend.invalid'] })
  const { id } = await session()
  const post = async (body: string, headers = {}) =>
    (await raw(`sessions/${id}/messages`, { method: 'POST', body, headers })).status
  expect(await post('{"input":"x"}', { origin: 'http://other.invalid' })).toBe(403)
  expect(await post('{"input":"x"}', { 'sec-fetch-site': 'same-site' })).toBe(403)
  expect(await post('{"input":""}', { origin: APP })).toBe(400)
  expect(await post('nope', { origin: 'http://friend.invalid', 'sec-fetch-site': 'cross-site' })).toBe(400)
  expect(await post(JSON.stringify({ input: 'x'.repeat(50) }))).toBe(413)
})

it('does not follow a redirect', async () => {
  const modes: unknown[] = []
  const { session } = await mount({
    fetch: async (_, init) => (
      modes.push(init?.redirect),
      new Response(null, { status: 307, headers: { location: '/elsewhere' } })
    ),
  })
  await expect(session()).rejects.toMatchObject({ code: 'service_unavailable' })
  expect(modes).toEqual(['manual'])
})

it('pages a caller’s list, with the app’s titles and without sessions that are gone', async () => {
  const listed: { id: string; title: string }[] = [{ id: 'ses_gone', title: 'Gone' }]
  const { session, as } = await mount({ listSessions: () => listed })
  for (let count = 1; count <= 21; count++) listed.push({ id: (await session()).id, title: `Chat ${count}` })
  const first = await as('first').sessions.list()
  const rest = await as('first').sessions.list({ cursor: first.nextCursor })
  expect([first.sessions.length, rest.sessions.map(({ title }) => title), rest.nextCursor]).toEqual([
    19,
    ['Chat 20', 'Chat 21'],
    undefined,
  ])
})

it('lets a page reconnect through a rate limit, but not for ever through a revoked key', async () => {
  const { server, session, errors } = await mount()
  const own = await session()
  await own.send('hi', { await: 'park' }).done()
  server.faults.refuse({ status: 429, code: 'rate_limited', path: '/ticket' })
  expect((await collect(own.events().streamEnvelopes())).at(-1)?.isRunSettled()).toBe(true)
  server.faults.refuse({ status: 401, code: 'token_revoked', times: 1000 })
  await expect(collect(own.events().streamEnvelopes())).rejects.toMatchObject({ code: 'service_unavailable' })
  expect(errors).toMatchObject([{ status: 429 }, { status: 401 }])
})

it('gives no link that lasts more than a day', async () => {
  const own = await (await mount()).session()
  await own.send('hi', { await: 'park' }).done()
  expect(await own.events().archiveLink({ expiresIn: '7d' })).toMatchObject({ expiresInSeconds: 86_400 })
})

it('keeps the key out of an upstream error that quotes it', async () => {
  const { server, session, bodies } = await mount()
  const own = await session()
  server.faults.refuse({ status: 400, code: 'bad_request', message: `Bad call by ${server.apiKey}` })
  await expect(own.cancel()).rejects.toMatchObject({ status: 400, message: 'Bad call by redacted' })
  expect(bodies.join()).not.toContain(server.apiKey)
})

it.each([429, 500])('lists the other sessions when one answers %i, and one is gone', async (status) => {
  const { server, session, errors, fetch } = await mount()
  const [gone, troubled, well] = [await session(), await session(), await session()]
  server.faults.refuse({ status: 410, code: 'content_deleted', path: gone.id })
  server.faults.refuse({ status, code: 'trouble', path: troubled.id })
  const { list } = aexTransport({ baseUrl: `${APP}/agent`, headers: { cookie: 'first' }, fetch })
  expect((await list!({})).sessions).toMatchObject([
    { id: troubled.id, isStatusUnknown: true },
    { id: well.id, status: 'idle', isStatusUnknown: undefined },
  ])
  expect(errors).toMatchObject([{ status }])
})

it('fails the list when the key is revoked', async () => {
  const { server, session, as } = await mount()
  await session()
  server.faults.refuse({ status: 401, code: 'token_revoked' })
  await expect(as('first').sessions.list()).rejects.toMatchObject({ details: { retryable: false } })
})

it('opens a run-terminal session from a configuration that names a provider', async () => {
  const sessionConfig = () => ({ model: 'm', provider: 'anthropic', apiKeys: { anthropic: 'provider-key' } })
  const { session, errors } = await mount({ sessionConfig }, { generation: 'run-terminal' })
  expect([(await (await session()).send('hi').done()).text, errors]).toEqual(['Done', []])
})
