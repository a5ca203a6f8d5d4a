// Lost deltas, lost responses, sends that are taken back, and runs that a server gives up.
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { createSessions, type DraftStorage, type Transport } from 'turnline/core'
import { nahRunTransport, nahTransport } from 'turnline/nah'
import { type Agent, createGate, say, startNahRun, tools } from 'turnline/testing/server'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { openTab, quickRetry, serve, serveAex } from '../support/live.ts'
import { chips, lines } from '../support/records.ts'

const echo: Agent = (prompt) => [say(prompt.toUpperCase())]
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))
const gapsOf = (view: ReturnType<typeof openTab>) =>
  view.timeline().items.flatMap((item) => (item.kind === 'text' ? (item.gaps ?? []) : []))

describe.each(['park', 'park-renamed', 'run-terminal'] as const)('aex deltas (%s)', (generation) => {
  it('marks what a drop lost, and the start that a late tab never had', async () => {
    const [lost, rest, end] = [createGate(), createGate(), createGate()]
    const agent = () => [say('Do', lost, ' not', rest, ' delete', end)]
    const { server, tab } = await serveAex({ generation, agent })
    const view = tab()
    view.send('go')
    await expect.poll(view.lines).toEqual(['user: go', 'text: Do▍'])
    server.faults.drop()
    lost.open()
    await rest.reached
    const late = tab()
    await expect.poll(() => server.openSockets()).toBe(2)
    await pause(100)
    rest.open()
    await expect.poll(() => [view.lines()[1], gapsOf(view)]).toEqual(['text: Do …  delete▍', [2]])
    await expect.poll(() => [late.lines()[1], gapsOf(late)]).toEqual(['text:  …  delete▍', [0]])
    end.open()
    for (const each of [view, late])
      await expect.poll(() => [each.lines()[1], gapsOf(each)]).toEqual(['text: Do not delete', []])
  })

  it('marks nothing when a tab joins between two messages, or a drop loses no delta', async () => {
    const [work, rest] = [createGate(), createGate()]
    const agent = () => [
      say('First'),
      tools({ name: 'read', duration: work }),
      say('Good', rest, ' day', createGate()),
    ]
    const { server, api, id, tab } = await serveAex({ generation, agent })
    await api.send(id, 'go')
    await work.reached
    const view = tab()
    await expect.poll(() => server.openSockets()).toBe(1)
    await pause(1100)
    work.open()
    await expect.poll(() => view.lines().at(-1)).toBe('text: Good▍')
    server.faults.drop()
    await expect.poll(() => server.requests.filter(({ query }) => query.ticket)).toHaveLength(2)
    await pause(100)
    rest.open()
    await expect.poll(() => [view.lines().at(-1), gapsOf(view)]).toEqual(['text: Good day▍', []])
  })
})

/** A network on which sends fail, before or after they arrive, and on which reads can fail too. */
function createLine() {
  const line = {
    sends: 'work' as 'work' | 'vanish' | 'lose-response' | 'hang',
    readsFail: false,
    readMs: 0,
    posts: [] as (AbortSignal | null | undefined)[],
    fetch: async (url: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
      const isSend = init?.method === 'POST' && /(messages|nah)$/.test(url as string)
      if (isSend) line.posts.push(init.signal)
      else await pause(line.readMs)
      if (isSend ? line.sends === 'work' : !line.readsFail) return fetch(url, init)
      if (isSend && line.sends === 'lose-response') await (await fetch(url, init)).text()
      if (isSend && line.sends === 'hang')
        await new Promise((resolve) => init.signal?.addEventListener('abort', resolve))
      throw new TypeError('Failed to fetch')
    },
  }
  return line
}

async function onAex() {
  const line = createLine()
  const { server, transport, id } = await serveAex({ agent: echo }, { fetch: line.fetch })
  return { line, server, transport, id }
}

async function onNah() {
  const line = createLine()
  const server = await serve({ agent: echo })
  const transport = nahTransport({ url: `${server.url}/nah`, retry: quickRetry, fetch: line.fetch })
  return { line, server, transport, id: 'chat' }
}

/** Each call of the function that it returns is a reload of one tab. */
function pageOn(transport: Transport, id: string) {
  const entries = new Map<string, string>()
  const storage: DraftStorage = {
    getItem: (name) => entries.get(name) ?? null,
    setItem: (name, value) => void entries.set(name, value),
    removeItem: (name) => void entries.delete(name),
  }
  return () => {
    const store = createSessions(transport, { storage }).get(id)
    store.subscribe(() => {})
    onTestFinished(store.close)
    return {
      ...store,
      shown: () => [...lines(store.getState().timeline), ...chips(store.getState().timeline)],
    }
  }
}

/** Sends through the connection itself, with a signal of the test's own. */
async function connectionOf(transport: Transport, id: string) {
  const connect = vi.fn(transport.connect.bind(transport))
  const view = openTab({ ...transport, connect }, id)
  await expect.poll(view.connection).toBe('live')
  return { view, connection: connect.mock.results[0]!.value as ReturnType<Transport['connect']> }
}

describe.each([
  ['aex', onAex],
  ['nah', onNah],
])('a send on %s', (_, open) => {
  it('is found to have arrived, though that can be read only after a reload', async () => {
    const { line, server, transport, id } = await open()
    const load = pageOn(transport, id)
    const first = load()
    await expect.poll(() => first.getState().connection).toBe('live')
    Object.assign(line, { sends: 'lose-response', readsFail: true })
    // nah's open GET would bring the turn at once.
    if (server.openStreams()) server.faults.drop()
    first.send('once')
    await expect.poll(first.shown).toContain('once failed')
    first.close()
    // A slow history is shown in part before the notes come back.
    Object.assign(line, { readsFail: false, readMs: 40 })
    await expect.poll(load().shown).toEqual(['user: once', 'text: ONCE'])
    expect(server.prompts(id)).toEqual(['once'])
  })

  it('is not taken for an earlier one with the same words', async () => {
    const { line, transport, id } = await open()
    const load = pageOn(transport, id)
    const first = load()
    first.send('ok')
    await expect.poll(first.shown).toEqual(['user: ok', 'text: OK'])
    line.sends = 'vanish'
    first.send('ok')
    await expect.poll(first.shown).toEqual(['user: ok', 'text: OK', 'ok failed'])
    first.close()
    await expect.poll(load().shown).toEqual(['user: ok', 'text: OK', 'ok failed'])
  })

  it('stops its request when its signal aborts, and makes no other', async () => {
    const { line, transport, id } = await open()
    const { connection } = await connectionOf(transport, id)
    const stop = new AbortController()
    line.sends = 'hang'
    const sending = connection.send({ id: 'a', text: 'go' }, stop.signal)
    await expect.poll(() => line.posts).toHaveLength(1)
    stop.abort()
    await expect(sending).rejects.toBe(stop.signal.reason)
    await pause(100)
    expect(line.posts.map((signal) => signal?.aborted)).toEqual([true])
  })
})

it('interrupts an in-process nah run that begins after its send was stopped', async () => {
  const starting = createGate()
  const run = startNahRun({ prompt: 'go', agent: () => [say('Wait', createGate())], instant: true })
  const transport = nahRunTransport({ start: () => starting.pass().then(() => run) })
  const { view, connection } = await connectionOf(transport, 's')
  const stop = new AbortController()
  const sending = connection.send({ id: 'a', text: 'go' }, stop.signal)
  stop.abort()
  await expect(sending).rejects.toBe(stop.signal.reason)
  starting.open()
  await expect(run.result).resolves.toMatchObject({ reason: 'aborted' })
  expect(view.lines()).toEqual([])
})

it('does not call a nah turn stopped when the response to its approval was lost', async () => {
  const agent = () => [tools({ name: 'deploy', needsApproval: true, duration: createGate() })]
  const server = await serve({ agent })
  const view = openTab(nahTransport({ url: `${server.url}/nah`, retry: quickRetry }), 'chat')
  view.send('go')
  await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
  server.faults.loseResponse({ method: 'POST' })
  await expect(view.respond({ approved: true })).rejects.toMatchObject({ code: 'network' })
  await expect.poll(() => view.timeline().turns).toMatchObject([{ error: { code: 'stream_ended' } }])
})

describe('an AI SDK run that is resumed', () => {
  const half = [
    { type: 'start' },
    { type: 'text-start', id: 't' },
    { type: 'text-delta', id: 't', delta: 'Half' },
  ]
  const more = { type: 'text-delta', id: 't', delta: ' more' }

  /** The run's own response stops after "Half", and its replay goes on as told. */
  async function routeThatReplays(...rest: object[]) {
    const replays: unknown[] = []
    const server = createServer((request, response) => {
      if (request.method === 'GET') replays.push(request.url)
      const chunks = request.method === 'GET' ? [...half, ...rest] : half
      const end = request.method === 'GET' ? 'data: [DONE]\n\n' : ''
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('') + end)
    })
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
    onTestFinished(() => void server.close())
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, replays }
  }

  async function send(transport: Transport) {
    const view = openTab(transport, await transport.open!({ key: 'k', signal: new AbortController().signal }))
    view.send('go')
    return view
  }

  it.each([
    [{}, { outcome: 'failed', error: { code: 'stream_ended' } }],
    [{ reason: 'The operation timed out.' }, { outcome: 'timed-out' }],
  ])('does not read as stopped when the server has aborted it (%j)', async (fields, turn) => {
    const { url, replays } = await routeThatReplays(more, { type: 'abort', ...fields })
    const view = await send(aiSdkTransport({ url, resume: true, retry: quickRetry }))
    await expect.poll(() => view.timeline().turns).toMatchObject([turn])
    expect([view.lines(), replays.length]).toEqual([['user: go', 'text: Half more'], 1])
  })

  it('waits until the browser is online, and uses up no tries', async () => {
    const { url } = await routeThatReplays(more, { type: 'text-end', id: 't' }, { type: 'finish' })
    const window = new EventTarget()
    const navigator = { onLine: true }
    vi.stubGlobal('navigator', navigator)
    vi.stubGlobal('addEventListener', window.addEventListener.bind(window))
    onTestFinished(() => void vi.unstubAllGlobals())
    let triesOffline = 0
    async function offlineAfterPost(url: RequestInfo | URL, init?: RequestInit): Promise<Response> {
      if (!navigator.onLine) {
        triesOffline++
        throw new TypeError('Failed to fetch')
      }
      navigator.onLine = init?.method !== 'POST'
      return fetch(url, init)
    }
    const view = await send(aiSdkTransport({ url, resume: true, retry: quickRetry, fetch: offlineAfterPost }))
    await expect.poll(() => triesOffline).toBe(1)
    await pause(300)
    expect([triesOffline, view.connection(), view.outcomes()]).toEqual([1, 'reconnecting', ['running']])
    navigator.onLine = true
    window.dispatchEvent(new Event('online'))
    await expect.poll(view.lines).toEqual(['user: go', 'text: Half more'])
  })
})
