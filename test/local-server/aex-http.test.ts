import { file, say } from 'turnline/testing'
import { expect, it, onTestFinished, vi } from 'vitest'
import { aexSession, label, openBody } from './support.ts'

it('wants the workspace key, and gives each error a request id', async () => {
  const { server, call, path } = await aexSession([])
  expect((await fetch(server.url + path)).status).toBe(401)
  const { status, body, headers } = await call('GET', path, undefined, { authorization: 'Bearer other' })
  expect([status, body.error]).toEqual([401, 'token_invalid'])
  expect(body.requestId).toMatch(/^req_/)
  expect(headers.get('x-request-id')).toBe(body.requestId)
})

it.each([
  ['park', openBody('run-terminal'), 'invalid_submission'],
  ['run-terminal', openBody('park'), 'invalid_submission'],
  ['park', { ...openBody(), message: 'Hi' }, 'invalid_submission'],
  ['park', { ...openBody(), secrets: { apiKeys: {} } }, 'missing_provider_key'],
  [
    'park',
    { ...openBody(), provider: 'gemini', secrets: { apiKeys: { gemini: 'k' } } },
    'invalid_submission',
  ],
  [
    'run-terminal',
    openBody('run-terminal', { model: 'gemini-pro', outputMode: 'stream' }),
    'invalid_submission',
  ],
] as const)('%s refuses wrong open body %#', async (generation, body, error) => {
  const { call } = await aexSession([], { generation })
  expect(await call('POST', '/api/sessions', body)).toMatchObject({ status: 400, body: { error } })
})

it('takes only non-empty input that is declared as JSON', async () => {
  const { server, id, send, post } = await aexSession([])
  for (const input of ['', [], [''], 7]) expect((await send(input)).status).toBe(400)
  expect((await post('/messages', { input: 'Hi' }, { 'content-type': 'text/plain' })).status).toBe(400)
  await send(['One', 'Two'])
  expect(server.prompts(id)).toEqual(['One\nTwo'])
})

it('acts once per idempotency key, and refuses the key with another body', async () => {
  const { server, id, post, call } = await aexSession([])
  const key = { 'idempotency-key': 'a' }
  const open = async () => (await call('POST', '/api/sessions', openBody(), key)).body.session.id
  expect(await open()).toBe(await open())
  await post('/messages', { input: 'Hi' }, key)
  expect((await post('/messages', { input: 'Hi' }, key)).body).toMatchObject({ turn: { turnSeq: 1 } })
  expect((await post('/messages', { input: 'Bye' }, key)).body.error).toBe('idempotency_conflict')
  expect(server.prompts(id)).toEqual(['Hi'])
})

it.each([
  ['park', 'number', 'abc'],
  ['run-terminal', 'string', '2048'],
] as const)('%s pages events with a %s cursor and no other', async (generation, kind, wrong) => {
  const { server, id, send, get } = await aexSession([say('Hi')], { generation, pageSize: 2 })
  await send()
  const first = await get('/events')
  const second = await get(`/events?cursor=${String(first.nextCursor)}`)
  expect([first.events.length, typeof first.nextCursor, second.nextCursor ?? null]).toEqual([2, kind, null])
  expect([...first.events, ...second.events]).toEqual(server.journal(id))
  expect((await get(`/events?cursor=${wrong}`)).error).toBe('bad_request')
})

it('lists sessions newest first, and a cursor keeps its place when one is added', async () => {
  const { id, call, post } = await aexSession([])
  const open = async () => (await call('POST', '/api/sessions', openBody())).body.session.id
  const list = async (query: string) => (await call('GET', `/api/sessions?${query}`)).body
  const newer = await open()
  const first = await list('limit=1')
  await open()
  await post('/suspend')
  expect(first.sessions).toMatchObject([{ id: newer }])
  expect((await list(`cursor=${String(first.nextCursor)}`)).sessions).toMatchObject([{ id }])
  expect((await list('status=suspended')).sessions).toMatchObject([{ id }])
  expect((await list('since=2999-01-01T00:00:00Z')).sessions).toEqual([])
  expect((await list('limit=101')).error).toBe('bad_request')
})

it.each([
  ['park', 'outputs', 'runs', 'files', 404],
  ['run-terminal', 'files', 'sessions', 'outputs', 410],
] as const)('%s serves %s and the archive until a delete', async (generation, files, owner, other, gone) => {
  const script = [file({ name: 'a.md', content: 'é' }), say('Saved')]
  const { server, id, path, call, send, get, labels } = await aexSession(script, { generation })
  await send()
  expect(labels()).toContain('text:Saved')
  const [saved] = (await get(`/${files}`))[files] as { id: string }[]
  expect(saved).toMatchObject({ filename: 'a.md', sizeBytes: 2 })
  expect((await get(`/${other}`)).error).toBe('not_found')

  const base = `/api/${owner}/${id}`
  const link = async (route: string) =>
    (await call('POST', `${base}/${route}/link`, { expiresInSeconds: 60 })).body.url
  const text = async (url: string, headers = {}) => (await fetch(url, { headers })).text()
  const auth = { authorization: `Bearer ${server.apiKey}` }
  expect(await text(`${server.url}${base}/${files}/${saved?.id}/download`, auth)).toBe('é')
  expect(await text(await link(`${files}/${saved?.id}`))).toBe('é')
  const archive = await link('events')
  expect(
    (await text(archive))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(server.journal(id))

  vi.setSystemTime(Date.now() + 61_000)
  onTestFinished(() => void vi.useRealTimers())
  expect((await fetch(archive)).status).toBe(403)
  expect((await call('DELETE', path)).body.session.status).toBe('deleted')
  expect((await call('GET', `${path}/events`)).status).toBe(gone)
})

it('serves a stored log with its prompts, and carries on after it', async () => {
  const source = await aexSession([say('Old')])
  await source.send()
  await source.send()
  const log = source.server.journal(source.id)
  const { server, call } = await aexSession([say('New')])
  const path = `/api/sessions/${server.load(log, ['One', 'Two'])}`
  expect((await call('GET', `${path}/events`)).body.events).toEqual(log)
  await call('POST', `${path}/messages`, { input: 'Three' })
  const { messages } = (await call('GET', `${path}/messages`)).body
  expect(messages.map(({ turnSeq, text }) => [turnSeq, text].join())).toEqual([
    '1,One',
    '1,Old',
    '2,Two',
    '2,Old',
    '3,Three',
    '3,New',
  ])
  const later = (await call('GET', `${path}/events?cursor=${Number(log.at(-1)?.sequence) + 1}`)).body.events
  expect(later.map(label)).toEqual(['RUN_STARTED', 'text:New', 'aex.session.idle'])
})
