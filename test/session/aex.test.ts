import { createSessions } from 'turnline/core'
import { type Agent, createGate, fail, say, type Step, suspend, tools } from 'turnline/testing/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { openTab, serveAex } from '../support/live.ts'
import { called, envelopes, lines, parked, said, started } from '../support/records.ts'

const echo = (prompt: string) => [say(prompt.toUpperCase())]
const held: Agent = () => [tools({ name: 'deploy', output: 'live', needsApproval: true }), say('Done')]

/** The first turn stops in mid-answer until the gate opens, then ends as told. */
function gated(...ending: Step[]) {
  const gate = createGate()
  const agent: Agent = (prompt, { turn }) =>
    turn > 1 ? echo(prompt) : [say('Good', gate, ' day'), ...ending]
  return { gate, agent }
}

async function until<T extends { connection: () => string }>(
  tab: T,
  server: { openSockets: () => number },
  sockets = 1,
) {
  await expect.poll(tab.connection).toBe('live')
  await expect.poll(server.openSockets).toBe(sockets)
  return tab
}

describe.each(['park', 'park-renamed', 'run-terminal'] as const)('the %s generation', (generation) => {
  it('ends the same live, reconnected, in a second tab and reloaded', async () => {
    const { gate, agent } = gated(tools({ name: 'bash', output: 'ok' }))
    const { server, tab } = await serveAex({ generation, agent, busyMs: 20, settleMs: 40 })
    const [first, watcher] = [tab(), tab()]
    await until(first, server, 2)
    first.send('Hello')
    expect(first.chips()).toEqual(['Hello sending'])
    await expect.poll(first.lines).toEqual(['user: Hello', 'text: Good▍'])
    const joiner = tab()
    server.faults.duplicates = true
    server.faults.drop()
    first.send('ok')
    first.send('ok')
    gate.open()
    const whole = [
      'user: Hello',
      'text: Good day',
      'bash succeeded: ok',
      'user: ok',
      'text: OK',
      'user: ok',
      'text: OK',
    ]
    await expect.poll(first.lines).toEqual(whole)
    await expect.poll(() => first.timeline().cost.status).toBe('settled')
    const reloaded = tab()
    await expect.poll(reloaded.timeline).toMatchObject({ cost: { status: 'settled' }, status: 'idle' })
    for (const view of [first, watcher, joiner]) await expect.poll(view.timeline).toEqual(reloaded.timeline())
    expect(reloaded.timeline().usage.inputTokens).toBeGreaterThan(0)
  })

  it('keeps a message as a chip during a turn, and sends it once when the turn has succeeded', async () => {
    const { gate, agent } = gated()
    const { server, tab, id } = await serveAex({ generation, agent, busyMs: 60 })
    const view = tab()
    view.send('first')
    await expect.poll(view.outcomes).toEqual(['running'])
    view.send('second', { delivery: 'steer' })
    expect(view.timeline().pending).toMatchObject([
      { text: 'second', phase: 'queued', delivery: 'follow-up' },
    ])
    gate.open()
    await expect.poll(view.outcomes).toEqual(['succeeded', 'succeeded'])
    expect([server.prompts(id), view.chips()]).toEqual([['first', 'second'], []])
  })

  it('leaves waiting messages to the user when the turn fails', async () => {
    const { gate, agent } = gated(fail('No credit'))
    const { server, tab, id } = await serveAex({ generation, agent })
    const view = tab()
    view.send('first')
    view.send('second')
    await gate.reached
    gate.open()
    await expect.poll(view.chips).toEqual(['second undelivered'])
    expect(view.timeline().turns).toMatchObject([{ outcome: 'failed', error: { message: 'No credit' } }])
    expect(server.prompts(id)).toEqual(['first'])
    view.retry(view.timeline().pending[0]!.id)
    await expect.poll(view.outcomes).toEqual(['failed', 'succeeded'])
  })

  it('stops a turn, keeps its partial text and does not send what was waiting', async () => {
    const { gate, agent } = gated()
    const { server, tab, id } = await serveAex({ generation, agent })
    const view = tab()
    view.send('first')
    await gate.reached
    view.send('second')
    await view.cancel()
    await expect.poll(view.outcomes).toEqual(['cancelled'])
    // Stop does not wait for the answer to the first request, which settles that message afterwards.
    await expect
      .poll(() => [view.lines(), view.chips(), server.prompts(id)])
      .toEqual([['user: first', 'text: Good'], ['second undelivered'], ['first']])
  })

  it('shows a hold again after a reload, and goes on in the same turn once approved', async () => {
    const { tab } = await serveAex({ generation, agent: held })
    const view = tab()
    view.send('Ship it')
    await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
    const reloaded = tab()
    await expect.poll(reloaded.lines).toEqual(['user: Ship it', 'deploy awaiting-approval'])
    await reloaded.respond({ approved: true })
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    expect(view.lines()).toEqual(['user: Ship it', 'deploy succeeded: live', 'text: Done'])
    await expect.poll(view.timeline).toMatchObject({ cost: { status: 'settled' }, status: 'idle' })
    await expect.poll(reloaded.timeline).toEqual(view.timeline())
    await expect(view.respond({ approved: true })).rejects.toMatchObject({ code: 'stale_hold' })
  })

  it.each(['cancel', 'deny'])('ends a hold in every tab on %s', async (action) => {
    const { tab } = await serveAex({ generation, agent: held })
    const [view, other] = [tab(), tab()]
    view.send('Ship it')
    for (const each of [view, other]) await expect.poll(each.outcomes).toEqual(['awaiting-approval'])
    await (action === 'cancel' ? view.cancel() : view.respond({ approved: false }))
    for (const each of [view, other, tab()]) await expect.poll(each.outcomes).toEqual(['cancelled'])
    for (const each of [view, other, tab()])
      await expect.poll(each.lines).toEqual(['user: Ship it', 'deploy denied'])
  })

  it('holds a message through a suspension', async () => {
    const agent: Agent = (prompt, { turn }) => (turn > 1 ? echo(prompt) : [suspend(), ...echo(prompt)])
    const { tab } = await serveAex({ generation, agent })
    const view = tab()
    view.send('a')
    await expect.poll(() => view.timeline().status).toBe('suspended')
    view.send('b')
    expect(view.chips()).toEqual(['b queued'])
    await view.resume()
    await expect.poll(view.lines).toEqual(['user: a', 'text: A', 'user: b', 'text: B'])
  })

  it('polls where sockets are blocked', async () => {
    const { server, tab } = await serveAex({ generation, agent: echo })
    server.faults.blockSockets = true
    const view = tab()
    view.send('hi')
    await expect.poll(view.lines).toEqual(['user: hi', 'text: HI'])
    expect([view.connection(), server.openSockets()]).toEqual(['live', 0])
  })
})

it('takes an approval while the record still lags the hold, and shows another tab that the call runs', async () => {
  const agent: Agent = () => [tools({ name: 'deploy', needsApproval: true, duration: createGate() })]
  const { tab } = await serveAex({ agent, busyMs: 300 })
  const [view, other] = [tab(), tab()]
  view.send('Ship it')
  await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
  await view.respond({ approved: true })
  for (const each of [view, other]) await expect.poll(each.lines).toEqual(['user: Ship it', 'deploy running'])
})

it('refuses to approve a second hold that this tab has not seen', async () => {
  const { server, tab, api, id } = await serveAex({
    agent: (...args) => [...held(...args), ...held(...args)],
  })
  const view = await until(tab(), server)
  view.send('Ship it')
  await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
  server.faults.pongsOnly()
  await api.control(id, 'approve')
  await expect.poll(async () => (await api.get(id)).status).toBe('awaiting_approval')
  await expect(view.respond({ approved: true })).rejects.toMatchObject({ code: 'stale_hold' })
  expect(server.requests.filter(({ path }) => path.endsWith('/approve'))).toHaveLength(1)
})

it('says reconnecting when a socket goes silent, and resumes from its cursor', async () => {
  const { gate, agent } = gated()
  const { server, tab, id } = await serveAex({ agent }, { pingIntervalMs: 30, idleTimeoutMs: 200 })
  const view = await until(tab(), server)
  const states = new Set<string>()
  view.subscribe(() => states.add(view.connection()))
  view.send('hi')
  await expect.poll(view.lines).toEqual(['user: hi', 'text: Good▍'])
  const next = Number(server.journal(id).at(-1)?.sequence) + 1
  server.faults.halfOpen()
  gate.open()
  await expect.poll(view.lines).toEqual(['user: hi', 'text: Good day'])
  expect([...states]).toEqual(['live', 'reconnecting'])
  expect(
    server.requests
      .filter(({ query }) => query.ticket)
      .map(({ query }) => query.from)
      .slice(0, 2),
  ).toEqual(['0', String(next)])
})

it.each([
  [150, { status: 'settled', usd: expect.any(Number) }],
  ['never', { status: 'unavailable' }],
] as const)('shows a cost as pending until it settles (%s)', async (settleMs, cost) => {
  const { tab } = await serveAex(
    { agent: echo, settleMs },
    { settleTimeoutMs: settleMs === 'never' ? 150 : 9000 },
  )
  const view = tab()
  const seen = new Set<string>()
  view.subscribe(() => view.outcomes()[0] === 'succeeded' && seen.add(view.timeline().cost.status))
  view.send('hi')
  await expect.poll(() => [...seen]).toEqual(['pending', cost.status])
  expect(view.timeline().cost).toEqual(cost)
})

describe('failures', () => {
  it('keeps the text of a refused message, with a typed error, and sends it on retry', async () => {
    const { server, tab, id } = await serveAex({ agent: echo })
    server.faults.refuse({
      status: 403,
      code: 'forbidden',
      message: 'Not today',
      method: 'POST',
      path: '/messages',
    })
    const view = tab()
    view.send('plan A')
    view.send('plan B')
    await expect.poll(view.chips).toEqual(['plan A failed', 'plan B undelivered'])
    expect(view.getState().sendError).toMatchObject({
      status: 403,
      code: 'forbidden',
      requestId: expect.any(String),
    })
    expect(view.timeline().pending[0]).toMatchObject({
      error: { message: 'Not today' },
      possiblyDelivered: undefined,
    })
    view.discard(view.timeline().pending[1]!.id)
    view.retry(view.timeline().pending[0]!.id)
    await expect.poll(view.lines).toEqual(['user: plan A', 'text: PLAN A'])
    expect([view.getState().sendError, view.chips(), server.prompts(id)]).toEqual([undefined, [], ['plan A']])
  })

  it.each([1, 4])('starts one turn when %i responses to a send are lost', async (times) => {
    const { server, tab, id } = await serveAex({ agent: echo })
    server.faults.loseResponse({ method: 'POST', path: '/messages', times })
    const view = tab()
    view.send('once')
    await expect.poll(() => [view.lines(), view.chips()]).toEqual([['user: once', 'text: ONCE'], []])
    expect(server.prompts(id)).toEqual(['once'])
  })

  it('fails the connection of a missing session, and keeps what is typed into it', async () => {
    const view = openTab((await serveAex()).transport, 'ses_missing')
    view.send('hello')
    await expect.poll(view.chips).toEqual(['hello failed'])
    expect(view.getState()).toMatchObject({ connection: 'failed', error: { status: 404, code: 'not_found' } })
  })

  it('lets a malformed frame cost only itself', async () => {
    const { gate, agent } = gated()
    const { server, tab, id } = await serveAex({ agent })
    const view = await until(tab(), server)
    view.send('hi')
    await gate.reached
    server.faults.inject(id, { type: 'TOOL_CALL_START', data: { id: 7 } })
    server.faults.inject(id, '{oops')
    gate.open()
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    expect([view.lines(), view.timeline().diagnostics.map(({ code }) => code)]).toEqual([
      ['user: hi', 'text: Good day'],
      ['malformed-record'],
    ])
  })
})

it.each([
  ['sequence', [{ sequence: 1000 }, { sequence: 5000 }]],
  ['timestamp', [{ timestamp: '2027-01-01T09:00:00.900Z' }, { timestamp: '2027-01-01T09:00:04.900Z' }]],
])('places prompts that name no turn by their %s', async (_, [first, second]) => {
  const messages = [
    { id: '1', sender: 'user', text: 'a', ...first },
    { id: '2', sender: 'user', text: 'c', ...second },
  ]
  const { server, transport } = await serveAex(
    {},
    {
      fetch: async (url, init) =>
        String(url as string).endsWith('/messages') ? Response.json({ messages }) : fetch(url, init),
    },
  )
  const log = envelopes(said('A'), parked(), called('t'), parked(), started(), said('C'), parked())
  const view = openTab(transport, server.load(log))
  await expect.poll(view.lines).toEqual(['user: a', 'text: A', 'bash interrupted', 'user: c', 'text: C'])
})

it('opens one session for a new chat, and moves every typed message into it', async () => {
  const { server, transport } = await serveAex({ agent: echo })
  const sessions = createSessions(transport)
  onTestFinished(() => sessions.close())
  const opened = new Promise<string>((resolve) => sessions.onOpened(resolve))
  server.faults.loseResponse({ method: 'POST', path: '/sessions' })
  sessions.get(undefined).send('a')
  sessions.get(undefined).send('b')
  const store = sessions.get(await opened)
  await expect
    .poll(() => lines(store.getState().timeline))
    .toEqual(['user: a', 'text: A', 'user: b', 'text: B'])
  expect((await transport.list!({})).sessions).toHaveLength(2)
  expect(sessions.get(undefined).getState().timeline.pending).toEqual([])
})

it('closes its socket shortly after the last subscriber leaves', async () => {
  const { server, tab } = await serveAex()
  const view = await until(tab(), server)
  view.leave()
  await expect.poll(() => server.openSockets()).toBe(0)
})
