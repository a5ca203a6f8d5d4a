// nah's endpoint as it is described: a GET that stays open, a log that is short and is lost, and runs that overlap.
import { setTimeout as pause } from 'node:timers/promises'
import { buildTimeline, createSessions, type DraftStorage } from 'turnline/core'
import { nah, nahTransport, type NahTransportOptions } from 'turnline/nah'
import { type Agent, createGate, type LocalServerOptions, say, suspend, tools } from 'turnline/testing/server'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { openTab, quickRetry, serve } from '../support/live.ts'
import { chips, lines, outcomes } from '../support/records.ts'

const echo: Agent = (prompt) => [say(prompt.toUpperCase())]
const deploy = { name: 'deploy', output: 'live', needsApproval: true }
const LONG = 'word '.repeat(600).trim()

async function start(options: LocalServerOptions, client: Partial<NahTransportOptions> = {}) {
  const server = await serve(options)
  const url = `${server.url}/nah`
  const transport = nahTransport({ url, retry: quickRetry, ...client })
  return {
    server,
    transport,
    /** Another device: it shares no storage. */
    tab: () => openTab(transport, 's'),
    /** A turn from a client that is not turnline. It resolves at the first frame. */
    post: (body: object) => fetch(url, { method: 'POST', body: JSON.stringify({ sessionId: 's', ...body }) }),
    load: pageLoader(transport),
  }
}

/** Each call of the function that it returns closes the last page, and opens another with the same storage. */
function pageLoader(transport: ReturnType<typeof nahTransport>) {
  const entries = new Map<string, string>()
  const storage: DraftStorage = {
    getItem: (name) => entries.get(name) ?? null,
    setItem: (name, value) => void entries.set(name, value),
    removeItem: (name) => void entries.delete(name),
  }
  let close = () => {}
  onTestFinished(() => close())
  return (stored: Record<string, unknown> = {}) => {
    close()
    for (const [name, value] of Object.entries(stored)) entries.set(name, JSON.stringify(value))
    const store = createSessions(transport, { storage, scope: 'ann' }).get('s')
    store.subscribe(() => {})
    close = store.close
    const timeline = () => store.getState().timeline
    return {
      ...store,
      timeline,
      lines: () => lines(timeline()),
      chips: () => chips(timeline()),
      outcomes: () => outcomes(timeline()),
    }
  }
}

const isAction = (init?: RequestInit) => typeof init?.body === 'string' && init.body.includes('"action"')

describe.each([false, true])('with earlyHeaders %s', (earlyHeaders) => {
  it('follows another tab’s turns while idle, on one GET', async () => {
    const { server, tab } = await start({ agent: echo, earlyHeaders })
    const [sender, follower] = [tab(), tab()]
    await expect.poll(follower.connection).toBe('live')
    sender.send('a')
    sender.send('b')
    await expect.poll(follower.lines).toEqual(['text: A', 'text: B'])
    await pause(1500)
    const { length } = server.requests
    await pause(1200)
    expect([server.requests.length, server.openStreams()]).toEqual([length, 2])
  })

  it('sends an approval at once, and shows its result in the other tab', async () => {
    const { server, tab } = await start({ agent: () => [tools(deploy)], earlyHeaders })
    const [first, second] = [tab(), tab()]
    first.send('go')
    await expect.poll(second.outcomes).toEqual(['awaiting-approval'])
    await expect.poll(first.outcomes).toEqual(['awaiting-approval'])
    const began = Date.now()
    await first.respond({ approved: true })
    expect(Date.now() - began).toBeLessThan(1500)
    await expect.poll(second.lines).toEqual(['deploy succeeded: live'])
    expect(server.journal('s').filter(({ resumed }) => resumed)).toHaveLength(1)
  })

  it('shows the replies that follow a restart, in every tab', async () => {
    const { server, tab } = await start({ agent: echo, earlyHeaders })
    const [sender, follower] = [tab(), tab()]
    sender.send('a much longer turn')
    await expect.poll(follower.outcomes).toEqual(['succeeded'])
    await server.faults.restart(30)
    sender.send('b')
    const before = 'text: A MUCH LONGER TURN'
    await expect.poll(sender.lines).toEqual(['user: a much longer turn', before, 'user: b', 'text: B'])
    await expect.poll(follower.lines).toEqual([before, 'text: B'])
    expect(buildTimeline(JSON.parse(JSON.stringify(sender.records())), nah)).toEqual(sender.timeline())
  })

  it('fails a turn that a restart has killed, in every tab', async () => {
    const agent: Agent = (prompt) => [prompt === 'go' ? say('Half', createGate()) : say('Next')]
    const { server, tab } = await start({ agent, earlyHeaders, keepAliveMs: 100 })
    const tabs = [tab(), tab()] as const
    tabs[0].send('go')
    await expect.poll(tabs[1].lines).toEqual(['text: Half▍'])
    await server.faults.restart(30)
    for (const each of tabs)
      await expect.poll(() => each.timeline().turns).toMatchObject([{ error: { code: 'stream_ended' } }])
    tabs[0].send('again')
    for (const each of tabs) await expect.poll(each.outcomes).toEqual(['failed', 'succeeded'])
  })
})

describe('a first message', () => {
  it('waits for nothing in a session that was opened here', async () => {
    const { transport } = await start({ agent: echo })
    const view = openTab(transport, await transport.open!({ key: 'k', signal: new AbortController().signal }))
    expect(view.connection()).toBe('live')
    view.send('a')
    await expect.poll(view.lines).toEqual(['user: a', 'text: A'])
  })

  it('waits only a moment in a session that the app has named', async () => {
    const view = (await start({ agent: echo })).tab()
    view.send('a')
    await expect.poll(view.lines, { timeout: 1500 }).toEqual(['user: a', 'text: A'])
  })
})

it('loads a history over a slow network, in a chat that may keep no GET open', async () => {
  const slow: typeof fetch = (url, init) => pause(700).then(() => fetch(url, init))
  const { server, tab, post } = await start({ agent: echo }, { fetch: slow })
  await (await post({ input: 'a' })).text()
  const allTaken = async (_name: string, _options: object, hold: (lock: null) => unknown) => hold(null)
  vi.stubGlobal('document', Object.assign(new EventTarget(), { baseURI: server.url }))
  vi.stubGlobal('navigator', { locks: { request: allTaken } })
  onTestFinished(() => void vi.unstubAllGlobals())
  await expect.poll(tab().lines, { timeout: 6000 }).toEqual(['text: A'])
}, 10_000)

describe('after a restart', () => {
  it('notices it even when the new log is already longer than the old', async () => {
    const offline = { is: false }
    const flaky: typeof fetch = (url, init) =>
      offline.is ? Promise.reject(new TypeError()) : fetch(url, init)
    const { server, tab, post } = await start({ agent: echo }, { fetch: flaky })
    const view = tab()
    view.send('a')
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    offline.is = true
    await server.faults.restart(10)
    for (const input of ['b', 'c']) await (await post({ input })).text()
    offline.is = false
    await expect.poll(view.lines).toEqual(['user: a', 'text: A', 'text: B', 'text: C'])
  })

  it.each(['b', 'b c d e f g h i j'])('notices one that fell between two requests (%s)', async (input) => {
    const onItsWay = createGate()
    const delayed: typeof fetch = async (url, init) => {
      if ((url as string).endsWith('after=8')) await onItsWay.pass()
      return fetch(url, init)
    }
    const { server, tab, post } = await start({ agent: echo }, { fetch: delayed })
    await (await post({ input: 'x y z' })).text()
    const view = tab()
    await onItsWay.reached
    await server.faults.restart(10)
    await (await post({ input })).text()
    onItsWay.open()
    await expect.poll(view.lines).toEqual(['text: X Y Z', `text: ${input.toUpperCase()}`])
  })

  it('does not take its own run for the next one when their numbers meet by chance', async () => {
    const { server, tab, post } = await start(
      { agent: echo },
      { retry: { baseDelayMs: 1e9, maxDelayMs: 1e9 } },
    )
    const view = tab()
    view.send('a')
    await expect.poll(() => [view.outcomes(), server.openStreams()]).toEqual([['succeeded'], 1])
    await server.faults.restart(10)
    await expect.poll(view.connection).toBe('reconnecting')
    await (await post({ input: 'b' })).text()
    view.send('c')
    await expect.poll(view.lines).toEqual(['user: a', 'text: A', 'text: B', 'user: c', 'text: C'])
  })

  it('puts a run of the old process ahead of the new one’s, though its response comes later', async () => {
    const late = createGate()
    const slow: typeof fetch = async (url, init) => {
      if (init?.method !== 'POST') return fetch(url, init)
      const response = await fetch(url, init)
      return new Response(await response.text(), response)
    }
    const held: typeof fetch = (url, init) =>
      typeof init?.body === 'string' && init.body.includes('"b"')
        ? slow(url, init).then((response) => late.pass().then(() => response))
        : fetch(url, init)
    const { server, tab, post } = await start({ agent: echo }, { fetch: held })
    const view = tab()
    view.send('a')
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    await pause(1000)
    server.faults.halfOpen()
    view.send('b')
    await late.reached
    await server.faults.restart(10)
    await (await post({ input: 'c' })).text()
    await expect.poll(view.lines).toContain('text: C')
    late.open()
    await expect.poll(view.lines).toEqual(['user: a', 'text: A', 'user: b', 'text: B', 'text: C'])
  })

  it('puts no old prompt above a new turn in a reloaded page', async () => {
    const { server, load, post } = await start({ agent: echo })
    const page = load()
    page.send('a')
    await expect.poll(page.outcomes).toEqual(['succeeded'])
    await server.faults.restart(10)
    await (await post({ input: 'b' })).text()
    page.send('c')
    await expect.poll(page.lines).toEqual(['user: a', 'text: A', 'text: B', 'user: c', 'text: C'])
    await expect.poll(load().lines).toEqual(['text: B', 'user: c', 'text: C'])
  })

  it('ends a turn whose approval the server has forgotten', async () => {
    const { server, tab } = await start({ agent: () => [tools(deploy)] })
    const view = tab()
    view.send('go')
    await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
    await server.faults.restart(10)
    await expect(view.respond({ approved: true })).rejects.toMatchObject({ code: 'stale_hold' })
    expect([view.outcomes(), view.lines()[1]]).toEqual([['failed'], 'deploy interrupted'])
  })
})

describe('a replay that is cut', () => {
  it('says so, under the prompt of the turn that it begins in', async () => {
    const { load } = await start({ agent: (prompt) => [say(prompt === 'long' ? LONG : 'Short')] })
    const page = load()
    page.send('first')
    page.send('long')
    await expect.poll(page.lines).toEqual(['user: first', 'text: Short', 'user: long', `text: ${LONG}`])
    const reloaded = load()
    await expect.poll(reloaded.outcomes).toEqual(['succeeded'])
    expect(reloaded.timeline().items).toMatchObject([
      { text: 'long' },
      { notice: { type: 'history-cut' } },
      { kind: 'text', gaps: [0] },
    ])
  })

  it('costs the sender nothing, though it comes ahead of the run’s own response', async () => {
    const rest = createGate()
    const stalling: typeof fetch = async (url, init) => {
      if (init?.method === 'GET') return pause(150).then(() => fetch(url, init))
      const response = await fetch(url, init)
      const stall = new TransformStream<Uint8Array, Uint8Array>({
        async transform(chunk, controller) {
          controller.enqueue(chunk)
          await rest.pass()
        },
      })
      return new Response(response.body?.pipeThrough(stall), response)
    }
    const { server, transport } = await start({ agent: () => [say(LONG)], thinkMs: 50 }, { fetch: stalling })
    const view = openTab(transport, await transport.open!({ key: 'k', signal: new AbortController().signal }))
    view.send('go')
    await expect.poll(() => server.requests.map(({ method }) => method)).toContain('GET')
    await pause(200)
    rest.open()
    await expect.poll(view.lines).toEqual(['user: go', `text: ${LONG}`])
  })

  it('says so when it begins exactly at a turn', async () => {
    const { tab, post } = await start({ agent: echo, logFrames: 6 })
    for (const input of ['a', 'b']) await (await post({ input })).text()
    await expect.poll(tab().lines).toEqual(['notice history-cut', 'text: B'])
  })

  it('does not make up the ending of a turn that a tab saw only the start of', async () => {
    const gate = createGate()
    const offline = { is: false }
    const flaky: typeof fetch = (url, init) =>
      offline.is ? Promise.reject(new TypeError()) : fetch(url, init)
    const agent: Agent = (prompt) => [prompt === 'a' ? say('Half', gate) : say('B')]
    const { server, tab, post } = await start({ agent, logFrames: 6 }, { fetch: flaky, silenceMs: 300 })
    const first = await post({ input: 'a' })
    const view = tab()
    await expect.poll(view.lines).toEqual(['text: Half▍'])
    offline.is = true
    await expect.poll(view.connection).toBe('reconnecting')
    gate.open()
    await first.text()
    await (await post({ input: 'b' })).text()
    offline.is = false
    await expect.poll(view.lines).toEqual(['text: Half', 'notice history-cut', 'text: B'])
    expect(view.timeline().turns).toMatchObject([
      { error: { code: 'history_cut' } },
      { outcome: 'succeeded' },
    ])
    expect(server.prompts('s')).toEqual(['a', 'b'])
  })

  it('still offers an approval whose own frame is gone', async () => {
    const { tab, post } = await start({ agent: () => [tools(deploy)], logFrames: 1 })
    await (await post({ input: 'go' })).text()
    const view = tab()
    await expect.poll(view.lines).toEqual(['notice history-cut', 'deploy awaiting-approval'])
    await view.respond({ approved: true })
    await expect.poll(view.lines).toEqual(['notice history-cut', 'deploy succeeded: live'])
  })
})

it('shows two runs that overlap as two turns, live and reloaded', async () => {
  const [one, two, three] = [createGate(), createGate(), createGate()]
  const agent: Agent = (prompt) => [prompt === 'a' ? say('A1', one, ' A2', three) : say('B1', two, ' B2')]
  const { tab, post } = await start({ agent })
  const view = tab()
  view.send('a')
  await one.reached
  const follower = tab()
  const other = await post({ input: 'b' })
  await two.reached
  one.open()
  const texts = (each: typeof view) => each.lines().map((line) => line.replace('▍', ''))
  await expect.poll(() => texts(view)).toEqual(['user: a', 'text: A1 A2', 'text: B1'])
  await expect.poll(follower.outcomes).toEqual(['running', 'running'])
  two.open()
  await other.text()
  await expect.poll(follower.outcomes).toEqual(['running', 'succeeded'])
  three.open()
  for (const each of [view, follower, tab()]) {
    await expect.poll(each.outcomes).toEqual(['succeeded', 'succeeded'])
    expect([each.lines().slice(-2), each.timeline().diagnostics]).toEqual([
      ['text: A1 A2', 'text: B1 B2'],
      [],
    ])
  }
})

it('puts a turn that a deaf tab had missed ahead of that tab’s own', async () => {
  const { server, tab, post } = await start({ agent: echo })
  const view = tab()
  await expect.poll(view.connection).toBe('live')
  server.faults.halfOpen()
  await (await post({ input: 'a' })).text()
  view.send('b')
  await expect.poll(view.lines).toEqual(['text: A', 'user: b', 'text: B'])
})

it('keeps an answer whole when its run outlives the request that was thought to end it', async () => {
  const gate = createGate()
  const cut = new AbortController()
  /** A response that is collected as garbage closes its connection. */
  const kept: Response[] = []
  // The tab's end of the request fails, and the server's stays open.
  const oneSided: typeof fetch = async (url, init) => {
    if (init?.method !== 'POST') return fetch(url, init)
    const response = await fetch(url, { ...init, signal: null })
    const options = { signal: cut.signal, preventCancel: true }
    kept.push(response)
    return new Response(response.body?.pipeThrough(new TransformStream(), options), response)
  }
  const view = (await start({ agent: () => [say('Half', gate, ' whole')] }, { fetch: oneSided })).tab()
  view.send('go')
  await expect.poll(view.lines).toEqual(['user: go', 'text: Half▍'])
  cut.abort()
  await expect.poll(view.outcomes).toEqual(['failed'])
  gate.open()
  await expect
    .poll(() => [view.lines(), view.outcomes()])
    .toEqual([['user: go', 'text: Half whole'], ['succeeded']])
})

it('goes on from its log when it reconnects after a failure', async () => {
  const { server, tab } = await start({ agent: echo })
  const view = tab()
  view.send('a')
  await expect.poll(view.outcomes).toEqual(['succeeded'])
  await server.faults.restart(10)
  view.send('b')
  await expect.poll(() => [view.outcomes().length, server.openStreams()]).toEqual([2, 1])
  await pause(300)
  server.faults.refuse({ status: 401, code: 'unauthorized', method: 'GET' })
  server.faults.drop()
  await expect.poll(view.connection).toBe('failed')
  view.reconnect()
  view.send('c')
  await expect.poll(view.lines).toEqual(['user: a', 'text: A', 'user: b', 'text: B', 'user: c', 'text: C'])
})

it('tries again as soon as the browser is online, but never ahead of a Retry-After', async () => {
  const window = new EventTarget()
  vi.stubGlobal('addEventListener', window.addEventListener.bind(window))
  vi.spyOn(Math, 'random').mockReturnValue(0.99)
  onTestFinished(() => void vi.unstubAllGlobals().restoreAllMocks())
  const { server, tab } = await start({}, { retry: { baseDelayMs: 60_000, maxDelayMs: 60_000 } })
  server.faults.refuse({ status: 503, code: 'down' })
  server.faults.refuse({ status: 429, code: 'slow_down', retryAfterSeconds: 1 })
  const view = tab()
  await expect.poll(view.connection).toBe('reconnecting')
  window.dispatchEvent(new Event('online'))
  await expect.poll(() => server.requests).toHaveLength(2)
  await pause(200)
  window.dispatchEvent(new Event('online'))
  await pause(300)
  expect(server.requests).toHaveLength(2)
  await expect.poll(view.connection).toBe('live')
})

describe('Stop', () => {
  const endless = () => [say('Half', createGate())]

  it('reads as stopped in every tab', async () => {
    const { server, tab } = await start({ agent: endless })
    const [sender, other] = [tab(), tab()]
    sender.send('go')
    await expect.poll(other.lines).toEqual(['text: Half▍'])
    await other.cancel()
    for (const each of [sender, other]) await expect.poll(each.outcomes).toEqual(['cancelled'])
    expect(server.journal('s').at(-1)).toMatchObject({ reason: 'stopped-by-caller' })
  })

  it.each([0, 200])('keeps another device from approving the call (model takes %i ms)', async (thinkMs) => {
    const calls = ['a', 'b'].map((id) => ({ ...deploy, id }))
    const { server, tab, post } = await start({ agent: () => [tools(...calls)], thinkMs })
    const [first, second] = [tab(), tab()]
    first.send('go')
    await expect.poll(first.outcomes).toEqual(['awaiting-approval'])
    await first.respond({ toolCallId: 'a', approved: true })
    await first.cancel()
    for (const each of [first, second, tab()]) await expect.poll(each.outcomes).toEqual(['cancelled'])
    const approvals = { approval_a: { approved: true }, approval_b: { approved: true } }
    expect(await (await post({ approvals })).text()).toContain('StaleApproval')
    expect(server.journal('s').filter(({ output }) => output === 'live')).toEqual([])
  })

  it('ends a suspended turn through a reload, until another device answers it', async () => {
    const { load, post } = await start({ agent: () => [suspend('Which?'), say('Thanks')] })
    const page = load()
    page.send('go')
    await expect.poll(page.outcomes).toEqual(['suspended'])
    await page.cancel()
    const reloaded = load()
    await expect.poll(reloaded.outcomes).toEqual(['cancelled'])
    await (await post({ resumeData: { call_1_1: 'Red' } })).text()
    await expect.poll(reloaded.outcomes).toEqual(['succeeded'])
  })

  const actionsHang: Partial<NahTransportOptions> = {
    requestTimeoutMs: 100,
    fetch: (url, init) => (isAction(init) ? new Promise(() => {}) : fetch(url, init)),
  }

  it('drops the run’s own request when the action gets no answer', async () => {
    const view = (await start({ agent: endless }, actionsHang)).tab()
    view.send('go')
    await expect.poll(view.lines).toEqual(['user: go', 'text: Half▍'])
    await view.cancel()
    await expect.poll(view.outcomes).toEqual(['cancelled'])
  })

  it('fails in time, as a steer does, when the run is another tab’s', async () => {
    const { tab, post } = await start({ agent: endless }, actionsHang)
    const response = await post({ input: 'go' })
    const view = tab()
    await expect.poll(view.outcomes).toEqual(['running'])
    view.send('shorter', { delivery: 'steer' })
    await expect
      .poll(() => view.timeline().pending)
      .toMatchObject([{ phase: 'failed', possiblyDelivered: true }])
    await expect(view.cancel()).rejects.toMatchObject({ code: 'network' })
    expect(view.outcomes()).toEqual(['running'])
    await response.body?.cancel()
  })
})

it('does not let a late answer fail the approval that waits now', async () => {
  const { tab, post } = await start({ agent: () => [tools(deploy)] })
  const view = tab()
  view.send('go')
  await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
  await (await post({ approvals: { older: { approved: true } } })).text()
  await expect.poll(view.records).toContainEqual(expect.objectContaining({ reason: 'error' }))
  await view.respond({ approved: true })
  await expect.poll(view.outcomes).toEqual(['succeeded'])
})

describe('messages that a stopped turn never took', () => {
  const agent: Agent = (prompt) => [
    prompt === 'go' ? say('Half', createGate()) : say(prompt === 'long' ? LONG : 'Done'),
  ]

  async function stopWith(...deliveries: ('steer' | 'follow-up')[]) {
    const world = await start({ agent })
    const page = world.load()
    page.send('go')
    await expect.poll(page.lines).toEqual(['user: go', 'text: Half▍'])
    for (const [index, delivery] of deliveries.entries()) page.send(`m${index}`, { delivery })
    await expect.poll(page.chips).toEqual(deliveries.map((_, index) => `m${index} queued`))
    await page.cancel()
    const expected = deliveries.map((_, index) => `m${index} undelivered`)
    await expect.poll(page.chips).toEqual(expected)
    return { ...world, page, expected }
  }

  it.each([
    ['steer', 'follow-up'],
    ['follow-up', 'steer', 'follow-up'],
    ['steer', 'steer', 'follow-up'],
  ] as const)('keep their order through reloads (%s, %s, %s)', async (...deliveries) => {
    const { load, expected } = await stopWith(...deliveries)
    await expect.poll(load().chips).toEqual(expected)
    await expect.poll(load().chips).toEqual(expected)
  })

  it('are not offered again once retried, after a reload or on another device', async () => {
    const { page, load, tab } = await stopWith('steer')
    page.retry(page.timeline().pending[0]!.id)
    await expect.poll(page.outcomes).toEqual(['cancelled', 'succeeded'])
    for (const each of [load(), tab()])
      await expect.poll(() => [each.outcomes(), each.chips()]).toEqual([['cancelled', 'succeeded'], []])
  })

  it('outlast a replay that no longer has them', async () => {
    const { page, load, expected } = await stopWith('steer', 'follow-up')
    page.send('long')
    await expect.poll(page.outcomes).toEqual(['cancelled', 'succeeded'])
    await expect.poll(load().chips).toEqual(expected)
    await expect.poll(load().chips).toEqual(expected)
  })

  it('read as the released version stored them, with its prompts and its discards', async () => {
    const { post, load } = await start({ agent })
    const response = await post({ input: 'go' })
    for (const text of ['dropped', 'kept']) await post({ action: 'steer', text })
    await post({ action: 'abort' })
    await response.text()
    const notes = [
      { type: 'turnline.prompt', v: 1, text: 'go', pendingId: 'p', order: 0.5 },
      { type: 'turnline.discard', v: 1, id: 'queued-1' },
    ]
    const state = { draft: '', pending: [], notes, keys: [] }
    const page = load({ 'turnline:["ann","nah","s"]': { state, version: 1 } })
    await expect
      .poll(() => [page.lines(), page.chips()])
      .toEqual([['user: go', 'text: Half'], ['kept undelivered']])
  })
})
