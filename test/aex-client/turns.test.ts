import { aex as dialect, TurnlineError } from 'turnline/aex'
import { buildTimeline, readLog } from 'turnline/core'
import { createGate, fail, file, limit, say, type Step, suspend, tools, wait } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { envelopes, finished, lines, parked, said, started } from '../support/records.ts'
import { collect, connect, generations } from './support.ts'

const quick = { settleIntervalMs: 10 }

describe.each(generations)('%s', (generation) => {
  it('streams a turn, then gives its text, usage and cost', async () => {
    const steps = [wait(150), say('Let me look'), tools({ name: 'bash', output: 'ok' }), say('All green')]
    const { session, aex } = await connect({ generation, agent: () => steps, settleMs: 60 })
    const turn = session.send('Run it', quick)
    const events = await collect(turn)
    const result = await turn.done()
    const record = await aex.sessions.get(session.id)
    expect(result).toMatchObject({
      status: 'succeeded',
      text: 'Let me look\n\nAll green',
      costUsd: record.costUsd,
      events,
    })
    expect(result.costUsd).toBeGreaterThan(0)
    expect(record.costTelemetry?.providerUsage?.[0]).toMatchObject(result.usage!)
    expect(result.runId === session.id).toBe(generation !== 'run-terminal')
    expect(events.filter((event) => event.isTextMessage() && event.data.delta).length).toBeGreaterThan(3)
    expect(events.map((event) => event.sequence)).toEqual(
      events.map((event) => event.sequence).sort((a, b) => a - b),
    )
    expect(lines(buildTimeline(events.slice(0, 4), dialect))).toEqual(['text: Let me look▍'])
  })

  it('keeps each turn to its own events, and waits out the moment after a park', async () => {
    const { session } = await connect({ generation, busyMs: 100 })
    const first = await session.send('one', { await: 'park' }).done()
    const second = await session.send('two', quick).done()
    expect([first.text, second.text]).toEqual(['Re: one', 'Re: two'])
    expect(first.costUsd === undefined).toBe(generation !== 'run-terminal')
    expect((await session.messages.all()).map(({ text }) => text)).toEqual(['Re: one', 'Re: two'])
    expect([(await session.messages().first())?.text, (await session.messages().last())?.text]).toEqual([
      'Re: one',
      'Re: two',
    ])
  })

  it.each<[string, Step]>([
    ['failed', fail('No credit')],
    ['timed_out', limit('time')],
    ['suspended', suspend()],
    ['awaiting_approval', tools({ name: 'deploy', needsApproval: true })],
  ])('reports %s', async (status, step) => {
    const { aex, config } = await connect({ generation, agent: () => [step] })
    for (const until of ['park', 'settle'] as const) {
      const result = await aex.run({ ...config, message: 'go', await: until }, quick)
      expect(result.status).toBe(status)
      if (status === 'failed') expect(result.error?.message).toBe('No credit')
    }
  })

  it('cancels, approves, denies, suspends and resumes', async () => {
    const gate = createGate()
    const hold = tools({ name: 'deploy', needsApproval: true })
    const { session } = await connect({
      generation,
      agent: (prompt) => [prompt === 'wait' ? wait(gate) : hold],
    })
    const outcome = async () => {
      const record = await session.wait({ intervalMs: 10 })
      return record.lastTurnOutcome ?? record.lastRun?.outcome
    }
    const turn = session.send('wait', quick)
    await gate.reached
    await session.cancel()
    expect((await turn.done()).status).toBe('cancelled')
    for (const [answer, expected] of [
      ['approve', 'succeeded'],
      ['deny', 'cancelled'],
    ] as const) {
      await session.send('ship', quick).done()
      await session[answer]()
      await expect.poll(outcome).toBe(expected)
    }
    expect([(await session.suspend()).status, (await session.resume()).status]).toEqual(['suspended', 'idle'])
  })

  it('gives the same events by list, polling, socket and archive, over several pages', async () => {
    const { session, server } = await connect({ generation, pageSize: 2, busyMs: 80, settleMs: 80 })
    const turn = session.send('hi', { await: 'park' })
    await expect.poll(() => server.prompts(session.id)).toEqual(['hi'])
    const socket = await collect(session.events().streamEnvelopes({ settleConsistent: true }))
    expect((await session.wait({ timeoutMs: 2000 })).status).toBe('idle')
    await turn.done()
    const ids = (events: readonly unknown[]) => events.map((event) => (event as { id: string }).id)
    const journal = ids(server.journal(session.id))
    expect(ids(await session.events().list())).toEqual(journal)
    expect(ids(await collect(session.events().stream({ intervalMs: 10 })))).toEqual(journal)
    expect(ids(readLog(await session.events().download()).records)).toEqual(journal)
    expect(ids(socket.filter((event) => !event.data.delta))).toEqual(journal.slice(0, 3))
    expect(await session.events().archiveLink({ expiresIn: '15m' })).toMatchObject({ expiresInSeconds: 900 })
    expect(
      server.requests
        .filter(({ path }) => !path.startsWith('/api'))
        .map(({ headers }) => headers.authorization),
    ).not.toContain(`Bearer ${server.apiKey}`)
  })

  it('lists outputs with links, and sessions by page', async () => {
    const { session, aex, config } = await connect({
      generation,
      agent: () => [file({ name: 'a b.csv', content: '1,2' })],
    })
    await session.send('go', quick).done()
    const [output] = await session.outputs().list()
    expect([output?.filename, await (await fetch((await output!.link()).url)).text()]).toEqual([
      'a b.csv',
      '1,2',
    ])
    const newer = await aex.openSession(config)
    const page = await aex.sessions.list({ limit: 1 })
    const next = await aex.sessions.list({ limit: 1, cursor: page.nextCursor })
    expect([...page.sessions, ...next.sessions].map(({ id }) => id)).toEqual([newer.id, session.id])
  })

  it('gives the same turn for the same key, even after another turn', async () => {
    const { session, server } = await connect({ generation })
    server.faults.loseResponse({ method: 'POST', path: '/messages' })
    await session.send('one', quick).done()
    const send = () => session.send('two', { idempotencyKey: 'k', ...quick }).done()
    await send()
    await session.send('three', quick).done()
    expect((await send()).text).toBe('Re: two')
    expect(server.prompts(session.id)).toEqual(['one', 'two', 'three'])
  })
})

it('leaves a cost that never settles absent', async () => {
  const { session } = await connect({ settleMs: 'never' })
  const result = await session.send('hi', { ...quick, settleTimeoutMs: 50 }).done()
  expect(result).toMatchObject({ status: 'succeeded', costUsd: undefined, usage: undefined })
})

it('lets a park overrule a bare RUN_FINISHED', async () => {
  const gate = createGate()
  const { session, server } = await connect({
    agent: () => [wait(gate), tools({ name: 'x', needsApproval: true })],
  })
  const turn = session.send('hi', { await: 'park' })
  await gate.reached
  server.faults.inject(session.id, finished())
  gate.open()
  expect((await turn.done()).status).toBe('awaiting_approval')
})

it('ends a settle-consistent stream at a failure that never parks', async () => {
  const { session } = await connect({ failAs: 'error', agent: () => [fail('No')] })
  await session.send('hi', { await: 'park' }).done()
  expect(
    (await collect(session.events().streamEnvelopes({ settleConsistent: true }))).at(-1)?.isRunError(),
  ).toBe(true)
})

it('reads messages from events where the route is missing, and resumes from a sequence', async () => {
  const { server, aex } = await connect()
  const session = aex.session(
    server.load(
      envelopes(started(1), said('a', 'm'), said('b', 'm'), parked(), started(2), said('c'), parked()),
    ),
  )
  server.faults.refuse({ status: 501, code: 'not_implemented', path: '/messages' })
  expect(await session.messages().list()).toEqual([{ text: 'ab' }, { text: 'c' }])
  expect(
    (await collect(session.events().streamEnvelopes({ from: 5120 }))).map((event) => event.sequence),
  ).toEqual([5120, 6144, 7168])
})

describe('errors', () => {
  it('rejects stream mode on a provider that cannot stream, before any request', async () => {
    const { aex, server } = await connect()
    const before = server.requests.length
    const opening = aex.openSession({ model: 'g', provider: 'gemini', outputMode: 'stream' })
    await expect(opening).rejects.toMatchObject({ name: 'TurnlineError', code: 'invalid_submission' })
    expect(server.requests).toHaveLength(before)
  })

  it('carries status, code and request id to both the iterator and done', async () => {
    const { session, server } = await connect()
    server.faults.refuse({ status: 402, code: 'insufficient_balance', fields: { balanceUsd: 0 } })
    const turn = session.send('hi')
    const expected = {
      status: 402,
      code: 'insufficient_balance',
      requestId: expect.any(String),
      details: { balanceUsd: 0 },
    }
    await expect(collect(turn)).rejects.toBeInstanceOf(TurnlineError)
    await expect(turn.done()).rejects.toMatchObject(expected)
  })

  it('retries transient failures four times in all, no sooner than Retry-After', async () => {
    const { session, server, aex } = await connect()
    server.faults.refuse({ status: 503, code: 'db_resuming', times: 4 })
    await expect(aex.sessions.get(session.id)).rejects.toMatchObject({ status: 503 })
    server.faults.refuse({ status: 429, code: 'rate_limited', retryAfterSeconds: 1 })
    const start = Date.now()
    expect((await aex.sessions.get(session.id)).id).toBe(session.id)
    expect(Date.now() - start).toBeGreaterThanOrEqual(990)
  })

  it('does not repeat an approval after an unclear failure', async () => {
    const { session, server } = await connect()
    server.faults.refuse({ status: 500, code: 'internal_error' })
    await expect(session.approve()).rejects.toMatchObject({ status: 500 })
    expect(server.requests.filter(({ path }) => path.endsWith('/approve'))).toHaveLength(1)
  })

  it('times out and aborts, and leaves no socket open', async () => {
    const gate = createGate()
    const { session, server } = await connect({ agent: () => [wait(gate)] })
    const controller = new AbortController()
    const { signal } = controller
    const turn = session.send('hi', { signal })
    await gate.reached
    await expect(session.wait({ intervalMs: 10, timeoutMs: 50 })).rejects.toMatchObject({ code: 'timeout' })
    const waits = [
      turn.done(),
      session.wait({ signal }),
      collect(session.events().stream({ signal })),
      collect(session.events().streamEnvelopes({ signal })),
    ]
    await expect.poll(() => server.openSockets()).toBe(2)
    controller.abort('enough')
    expect(await Promise.allSettled(waits)).toEqual(Array(4).fill({ status: 'rejected', reason: 'enough' }))
    await expect.poll(() => server.openSockets()).toBe(0)
  })
})
