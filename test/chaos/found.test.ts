import { aex, aexTransport } from 'turnline/aex'
import { buildTimeline, createSessions, type DraftStorage, localRecord } from 'turnline/core'
import { nahTransport } from 'turnline/nah'
import { createGate, say, tools } from 'turnline/testing/server'
import { expect, it, onTestFinished } from 'vitest'
import { openTab, quickRetry, serve, serveAex } from '../support/live.ts'
import { envelopes, lines, outcomes, parked, started } from '../support/records.ts'

// Faults that the chaos run found, each in its smallest form.

const agent = (prompt: string) => [say(prompt.toUpperCase())]
const SEND = { method: 'POST', path: '/messages' }
/** A deployment that does not list prompts, so that only a send's own response can say that it arrived. */
const NO_PROMPTS = { method: 'GET', path: '/messages', status: 501, code: 'not_implemented', times: Infinity }

it.each([
  ['the session record', /sessions\/[^/]+$/],
  ['the prompts', '/messages'],
])("outlasts a gateway's own 5xx on %s", async (_, path) => {
  const { server, api, id, tab } = await serveAex({ agent })
  await api.send(id, 'go')
  server.faults.refuse({ status: 520, code: 'unknown_error', method: 'GET', path, times: 3 })
  const view = tab()
  await expect
    .poll(() => [view.connection(), view.timeline().cost.status, view.lines()])
    .toEqual(['live', 'settled', ['user: go', 'text: GO']])
})

it("outlasts a gateway's own 5xx on nah's history", async () => {
  const server = await serve()
  server.faults.refuse({ status: 520, code: 'unknown_error' })
  const view = openTab(nahTransport({ url: `${server.url}/nah`, retry: quickRetry }), 'chat')
  await expect.poll(view.connection).toBe('live')
})

it('asks nah again when a request is never answered', async () => {
  const server = await serve({ keepAliveMs: 50 })
  let requests = 0
  const silentOnce: typeof fetch = (url, init) =>
    requests++
      ? fetch(url, init)
      : new Promise((_, reject) =>
          init?.signal?.addEventListener('abort', () => reject(new Error('Aborted'))),
        )
  const options = { url: `${server.url}/nah`, retry: quickRetry, silenceMs: 300, fetch: silentOnce }
  await expect.poll(openTab(nahTransport(options), 'chat').connection).toBe('live')
})

it('reads a nah turn whose response was lost while an earlier read was held up', async () => {
  const server = await serve({ agent })
  const gate = createGate()
  const lateReads: typeof fetch = async (url, init) => {
    const response = await fetch(url, init)
    if (init?.method === 'GET') await gate.pass()
    return response
  }
  const view = openTab(
    nahTransport({ url: `${server.url}/nah`, retry: quickRetry, fetch: lateReads }),
    'chat',
  )
  server.faults.refuse({ method: 'POST', status: 429, code: 'rate_limited' })
  server.faults.loseResponse({ method: 'POST' })
  view.send('go')
  await expect.poll(view.chips).toEqual(['go failed'])
  view.retry(view.timeline().pending[0]!.id)
  await expect.poll(() => view.timeline().pending[0]?.possiblyDelivered).toBe(true)
  gate.open()
  await expect
    .poll(() => [view.outcomes().length, view.lines()[0], view.chips()])
    .toEqual([1, 'user: go', []])
})

it('does not answer a nah hold while the rest of the history is still to come', async () => {
  const server = await serve({ agent: () => [tools({ name: 'deploy', needsApproval: true })] })
  const transport = nahTransport({ url: `${server.url}/nah`, retry: quickRetry })
  const first = openTab(transport, 'chat')
  first.send('go')
  await expect.poll(first.outcomes).toEqual(['awaiting-approval'])
  const late = openTab(transport, 'chat')
  await expect.poll(() => [late.connection(), late.outcomes()]).toEqual(['live', ['awaiting-approval']])
  await first.respond({ approved: true })
  await expect.poll(first.outcomes).toEqual(['succeeded'])
  const journal = server.journal('chat')
  server.faults.refuse({ status: 429, code: 'rate_limited', method: 'GET', retryAfterSeconds: 0.7 })
  await expect(late.respond({ approved: true })).rejects.toMatchObject({ code: 'stale_hold' })
  expect(server.journal('chat')).toEqual(journal)
})

it('says that a message may have arrived, though the later tries were refused', async () => {
  const { server, id, tab } = await serveAex({ agent })
  server.faults.loseResponse(SEND)
  server.faults.refuse({ ...SEND, status: 429, code: 'rate_limited', times: 7 })
  server.faults.refuse(NO_PROMPTS)
  const view = tab()
  const chip = () => view.timeline().pending[0]
  view.send('once')
  await expect.poll(chip).toMatchObject({ phase: 'failed', possiblyDelivered: true })
  view.retry(chip()!.id)
  await expect
    .poll(chip)
    .toMatchObject({ phase: 'failed', possiblyDelivered: true, error: { code: 'rate_limited' } })
  expect(server.prompts(id)).toEqual(['once'])
})

it('still knows that a message may have arrived after two reloads', async () => {
  const { server, transport, id } = await serveAex({ agent: () => [say('Wait', createGate())] })
  const entries = new Map<string, string>()
  const storage: DraftStorage = {
    getItem: (name) => entries.get(name) ?? null,
    setItem: (name, value) => void entries.set(name, value),
    removeItem: (name) => void entries.delete(name),
  }
  function load() {
    const store = createSessions(transport, { storage }).get(id)
    store.subscribe(() => {})
    onTestFinished(store.close)
    return store
  }
  server.faults.loseResponse({ ...SEND, times: 4 })
  server.faults.refuse(NO_PROMPTS)
  const first = load()
  first.send('once')
  await expect.poll(() => first.getState().timeline.pending[0]?.phase).toBe('failed')
  first.retry(first.getState().timeline.pending[0]!.id)
  first.close()
  load().close()
  // It started the turn that is still running, so it must not wait for that turn.
  const last = load()
  await expect
    .poll(() => [last.getState().connection, last.getState().timeline.pending])
    .toEqual(['live', []])
  expect(server.prompts(id)).toEqual(['once'])
})

it('keeps a denied turn cancelled when the next prompt is read ahead of the socket', async () => {
  const held = tools({ name: 'deploy', needsApproval: true })
  const { server, api, id } = await serveAex({
    generation: 'run-terminal',
    agent: (prompt, { turn }) => (turn > 1 ? agent(prompt) : [held]),
  })
  await api.send(id, 'first')
  // The first read fails, and the second is held back until there is a second prompt.
  const gate = createGate()
  let reads = 0
  const slow = aexTransport({
    ...api.options,
    settleIntervalMs: 10,
    async fetch(url, init) {
      if (new Request(url).url.endsWith('/messages')) {
        if (!reads++) return new Response('', { status: 520 })
        await gate.pass()
      }
      return fetch(url, init)
    },
  })
  const view = openTab(slow, id)
  await expect.poll(() => [view.outcomes(), server.openSockets()]).toEqual([['awaiting-approval'], 1])
  server.faults.halfOpen()
  await api.control(id, 'deny')
  await expect.poll(view.outcomes).toEqual(['cancelled'])
  await api.send(id, 'second')
  gate.open()
  await expect
    .poll(view.records)
    .toContainEqual(expect.objectContaining({ type: 'turnline.prompt', text: 'second' }))
  server.faults.drop()
  await expect.poll(view.outcomes).toEqual(['cancelled', 'succeeded'])
  expect(view.lines()).toContain('user: second')
})

it('takes a chip away when its answer is older than a later message', async () => {
  const { server, api, id, tab } = await serveAex({ agent })
  const view = tab()
  await expect.poll(() => server.openSockets()).toBe(1)
  server.faults.halfOpen()
  server.faults.loseResponse({ ...SEND, times: 4 })
  view.send('first')
  await expect.poll(view.chips).toEqual(['first failed'])
  view.send('second')
  await expect.poll(() => server.prompts(id)).toEqual(['first', 'second'])
  view.retry(view.timeline().pending[0]!.id)
  await expect.poll(() => view.chips()).not.toContain('first failed')
  await api.get(id)
  server.faults.drop()
  await expect.poll(() => [view.chips(), view.outcomes()]).toEqual([[], ['succeeded', 'succeeded']])
})

it('keeps a turn that was denied elsewhere cancelled once the next one begins', async () => {
  const held = tools({ name: 'deploy', needsApproval: true })
  const { api, id, tab } = await serveAex({
    agent: (prompt, { turn }) => (turn > 1 ? agent(prompt) : [held]),
  })
  const view = tab()
  view.send('first')
  await expect.poll(() => view.timeline().status).toBe('awaiting-approval')
  await api.control(id, 'deny')
  await expect.poll(view.outcomes).toEqual(['cancelled'])
  view.send('second')
  await expect.poll(view.outcomes).toEqual(['cancelled', 'succeeded'])
})

it('waits for its socket before the first send, so that the answer has its start', async () => {
  const slowTicket: typeof fetch = async (url, init) => {
    if ((url as string).endsWith('/ticket')) await new Promise((resolve) => setTimeout(resolve, 200))
    return fetch(url, init)
  }
  const view = (
    await serveAex({ agent: () => [say('Good', createGate())], thinkMs: 50 }, { fetch: slowTicket })
  ).tab()
  view.send('Hi')
  await expect.poll(view.lines).toEqual(['user: Hi', 'text: Good▍'])
})

it('says that a send may have arrived when the connection fails for good under it', async () => {
  const posted = createGate()
  const held: typeof fetch = async (url, init) => {
    const response = await fetch(url, init)
    if (init?.method === 'POST' && (url as string).endsWith('/messages')) await posted.pass()
    init?.signal?.throwIfAborted()
    return response
  }
  const { server, tab } = await serveAex({ agent }, { fetch: held })
  const view = tab()
  view.send('go')
  await posted.reached
  server.faults.refuse({ status: 401, code: 'unauthorized', path: '/ticket', times: 9 })
  server.faults.drop()
  await expect.poll(view.connection).toBe('failed')
  posted.open()
  await expect
    .poll(() => view.timeline().pending)
    .toMatchObject([{ phase: 'failed', possiblyDelivered: true }])
})

it('keeps a denied turn cancelled when the next prompt is read ahead of its ending', () => {
  const [start, hold, end, next] = envelopes(
    started(1),
    parked('awaiting_approval'),
    parked('cancelled', { turnSeq: 1 }),
    started(2),
  )
  const local = [
    localRecord('session', { status: 'idle', turn: 1, ending: { outcome: 'cancelled' } }),
    localRecord('prompt', { text: 'Next', turn: 2 }),
  ]
  const timeline = buildTimeline([start, hold, ...local, end, next], aex)
  expect([outcomes(timeline), lines(timeline)]).toEqual([['cancelled', 'running'], ['user: Next']])
})
