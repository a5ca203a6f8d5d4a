import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { promisify } from 'node:util'
import { createGate, say, wait } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { aexSession, label, postNah, readFrames, serve } from './support.ts'

it('drops open sockets, and blocks new ones', async () => {
  const { server, subscribe } = await aexSession([])
  const { socket } = await subscribe()
  expect(server.openSockets()).toBe(1)
  server.faults.drop()
  expect((await once(socket, 'close'))[0]).toBe(1006)
  server.faults.blockSockets = true
  await expect(subscribe()).rejects.toThrow('403')
  expect(server.openSockets()).toBe(0)
})

it.each([
  ['halfOpen', ['aex:pong']],
  ['pongsOnly', ['aex:pong', 'aex:pong']],
] as const)('%s silences an open socket but not the next', async (fault, heard) => {
  const { server, subscribe, send } = await aexSession([say('Hi')])
  const old = await subscribe()
  server.faults[fault]()
  old.socket.send('aex:ping')
  await send()
  expect((await subscribe()).frames()).toHaveLength(3)
  expect(old.texts).toEqual(heard)
  expect(server.openSockets()).toBe(2)
})

it('duplicates frames and withholds deltas', async () => {
  const { server, subscribe, send, labels } = await aexSession([say('Hi')])
  server.faults.duplicates = server.faults.noDeltas = true
  const client = await subscribe()
  await send()
  await client.sync()
  expect(client.frames().map(label)).toEqual(labels().flatMap((name) => [name, name]))
  const frames = await readFrames(postNah(server, { input: 'Go' }))
  expect(frames.slice(0, 4).map(({ seq }) => seq)).toEqual([1, 1, 2, 2])
})

it('lets a live frame overtake the replay, once', async () => {
  const gate = createGate()
  const { server, subscribe, send } = await aexSession([wait(gate)])
  await send()
  server.faults.overtake()
  const client = await subscribe()
  gate.open()
  await client.sync()
  expect(client.frames().map(({ sequence }) => sequence)).toEqual([3072, 2048, 3072])
  expect((await subscribe()).frames().map(({ sequence }) => sequence)).toEqual([2048, 3072])
})

it('can drop the socket right after the overtaking frame', async () => {
  const { server, subscribe, send } = await aexSession([say('Hi')], { generation: 'run-terminal' })
  server.faults.noDeltas = true
  server.faults.overtake({ drop: true })
  const client = await subscribe()
  await Promise.all([once(client.socket, 'close'), send()])
  expect(client.frames()).toMatchObject([{ sequence: 3072, prevSequence: 2048 }])
})

it('refuses the next matching requests without acting on them', async () => {
  const { server, id, send, record } = await aexSession([])
  server.faults.refuse({
    path: '/messages',
    times: 2,
    status: 429,
    code: 'rate_limited',
    retryAfterSeconds: 3,
  })
  expect(await record()).toMatchObject({ id })
  const { status, body, headers } = await send('One')
  expect([status, body.error, headers.get('retry-after')]).toEqual([429, 'rate_limited', '3'])
  await send('Two')
  await send('Three')
  expect(server.prompts(id)).toEqual(['Three'])
  expect(server.requests.slice(-3)).toMatchObject(
    ['One', 'Two', 'Three'].map((input) => ({ body: { input } })),
  )
})

it('loses the response to a request that it accepted', async () => {
  const { server, id, send } = await aexSession([])
  server.faults.loseResponse({ method: 'POST', times: 2 })
  await expect(send('Hi')).rejects.toThrow('fetch failed')
  await expect(postNah(server, { input: 'Go' })).rejects.toThrow('fetch failed')
  expect([server.prompts(id), server.prompts('s')]).toEqual([['Hi'], ['Go']])
  await expect.poll(() => server.openStreams()).toBe(0)
})

it('stores an injected object, and only sends an injected string', async () => {
  const { server, id, subscribe, get } = await aexSession([])
  const client = await subscribe()
  server.faults.inject(id, { type: 'TOOL_CALL_START', data: null })
  server.faults.inject(id, 'not json')
  await client.sync()
  expect(client.frames()).toMatchObject([{ sequence: 1024, type: 'TOOL_CALL_START', data: null }])
  expect(client.texts).toContain('not json')
  expect((await get('/events')).events).toEqual(client.frames())
})

it('injects into a nah stream too', async () => {
  const gate = createGate()
  const server = await serve([wait(gate)])
  const response = await postNah(server, { input: 'Go' })
  server.faults.inject('s', { type: 'text-delta', text: 7 })
  gate.open()
  expect((await readFrames(response))[3]).toMatchObject({ seq: 4, text: 7 })
})

it('lets the process exit after a close in the middle of everything', async () => {
  const child = ['--import', 'tsx', 'test/local-server/close-when-busy.ts']
  expect((await promisify(execFile)(process.execPath, child, { timeout: 12_000 })).stdout).toBe(
    '1 1 closed\n',
  )
})
