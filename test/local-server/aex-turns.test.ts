import { createGate, fail, limit, result, say, tools } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { aexSession, bash, label } from './support.ts'

const listing = tools(bash)
const gated = tools({ ...bash, needsApproval: true })

describe('park', () => {
  it('streams numbered deltas, stores only their twin, and serves the prompt from /messages', async () => {
    const aex = await aexSession([listing, say('All green')])
    const client = await aex.subscribe()
    expect(await aex.send('Check')).toMatchObject({
      status: 200,
      body: { turn: { turnSeq: 1 }, eventCursor: 1024 },
    })
    await client.sync()
    expect(client.frames().map((frame) => [frame.sequence, label(frame)])).toEqual([
      [2048, 'RUN_STARTED'],
      [2049, 'TOOL_CALL_START'],
      [3072, 'TOOL_CALL_RESULT'],
      [3073, 'delta:All'],
      [3074, 'delta: green'],
      [4096, 'text:All green'],
      [5120, 'aex.session.idle'],
    ])
    expect((await aex.get('/events')).events).toEqual(client.frames().filter(({ data }) => !data.delta))
    expect((await aex.get('/messages')).messages).toMatchObject([
      { sender: 'user', text: 'Check', turnSeq: 1, sequence: 1024 },
      { sender: 'assistant', text: 'All green', sequence: 4096 },
    ])
    expect(await aex.record()).toMatchObject({
      status: 'idle',
      lastTurnOutcome: 'succeeded',
      costUsd: 0.0018,
      costTelemetry: { providerUsage: [{ inputTokens: 24, outputTokens: 7, cacheReadInputTokens: 4802 }] },
    })
  })

  it('sends no deltas in buffered mode', async () => {
    const aex = await aexSession([say('All green')], {}, {})
    const client = await aex.subscribe()
    await aex.send()
    await client.sync()
    expect(client.frames().map(label)).toEqual(['RUN_STARTED', 'text:All green', 'aex.session.idle'])
  })

  it('is busy during a turn, and keeps the partial answer on a cancel', async () => {
    const gate = createGate()
    const aex = await aexSession([say('Half', gate, ' whole')])
    await aex.send()
    await gate.reached
    expect(await aex.send()).toMatchObject({
      status: 409,
      body: { error: 'session_busy', status: 'running' },
    })
    expect((await aex.post('/cancel')).body.session.status).toBe('cancelling')
    expect(aex.labels()).toEqual(['RUN_STARTED', 'text:Half', 'aex.session.idle'])
    expect(aex.server.journal(aex.id)[2]).toMatchObject({ data: { value: { reason: 'cancel_requested' } } })
  })

  it('still says running, with no cost, just after a park', async () => {
    const aex = await aexSession([say('Hi')], { busyMs: 60_000 })
    await aex.send()
    expect(aex.labels().at(-1)).toBe('aex.session.idle')
    expect(await aex.record()).not.toHaveProperty('costUsd')
    expect(await aex.send()).toMatchObject({ status: 409, body: { status: 'running' } })
  })

  it('settles later, or never', async () => {
    const never = await aexSession([say('Hi')], { settleMs: 'never' })
    const later = await aexSession([say('Hi')], { settleMs: 20 })
    await never.send()
    await later.send()
    await expect.poll(later.record).toMatchObject({ costUsd: 0.0011 })
    expect(await never.record()).toMatchObject({ status: 'idle' })
    expect(await never.record()).not.toHaveProperty('costUsd')
  })

  it.each([
    [{}, fail('No'), ['RUN_ERROR', 'aex.session.failed']],
    [{ failAs: 'error' }, fail('No'), ['RUN_ERROR']],
    [{ failAs: 'park' }, limit('steps'), ['aex.session.failed']],
    [{}, limit('time'), ['aex.session.timed_out']],
    [{ parkAs: 'outcome' }, result(1), ['aex.result.decoded', 'aex.session.succeeded']],
  ] as const)('with %j, ends %j as %j and takes another turn', async (options, step, ending) => {
    const aex = await aexSession([step], options)
    await aex.send()
    expect(aex.labels()).toEqual(['RUN_STARTED', ...ending])
    expect((await aex.send()).body).toMatchObject({ turn: { turnSeq: 2 } })
  })

  it.each([
    ['approve', ['TOOL_CALL_RESULT', 'text:Done', 'aex.session.idle'], 'succeeded'],
    ['deny', ['aex.session.idle'], 'cancelled'],
    ['cancel', ['aex.session.idle'], 'cancelled'],
  ])('holds a tool in the approval gate until /%s', async (control, rest, lastTurnOutcome) => {
    const aex = await aexSession([listing, say('Done')], {}, { approvalGate: { tools: ['bash'] } })
    await aex.send()
    expect(await aex.send()).toMatchObject({ status: 409, body: { status: 'awaiting_approval' } })
    await aex.post(`/${control}`)
    expect(aex.labels()).toEqual(['RUN_STARTED', 'TOOL_CALL_START', 'aex.session.awaiting_approval', ...rest])
    expect(await aex.record()).toMatchObject({ status: 'idle', lastTurnOutcome })
    expect((await aex.post('/approve')).status).toBe(400)
  })

  it.each([
    ['suspend', 'suspended', 'resume'],
    ['request-approval', 'awaiting_approval', 'approve'],
  ])('holds after the current step on /%s', async (control, hold, release) => {
    const gate = createGate()
    const aex = await aexSession([say('One', gate), say('Two')])
    await aex.send()
    await aex.post(`/${control}`)
    gate.open()
    await expect.poll(aex.record).toMatchObject({ status: hold })
    await aex.post(`/${release}`)
    expect(aex.labels().slice(1)).toEqual(['text:One', `aex.session.${hold}`, 'text:Two', 'aex.session.idle'])
  })

  it('fails the turn when the script throws', async () => {
    const agent = () => {
      throw new Error('Bad script')
    }
    const aex = await aexSession([], { agent })
    await aex.send()
    expect(await aex.record()).toMatchObject({ status: 'failed', errorMessage: 'Bad script' })
  })
})

it('park-renamed uses TURN_ types and a settle barrier', async () => {
  const aex = await aexSession([fail('No')], { generation: 'park-renamed' })
  await aex.send()
  expect(aex.labels()).toEqual(['TURN_STARTED', 'TURN_ERROR', 'aex.session.failed', 'aex.session.settled'])
})

describe('run-terminal', () => {
  const generation = 'run-terminal'

  it('sends unnumbered deltas, chains durable frames, and puts the cost on the terminal', async () => {
    const aex = await aexSession([say('Hi')], { generation })
    const client = await aex.subscribe()
    const sent = await aex.send()
    await client.sync()
    const [started, delta, twin, finished] = client.frames()
    expect(sent).toMatchObject({ status: 202, body: { run: { runId: started?.runId, turnSeq: 1 } } })
    expect(started).toMatchObject({ threadId: aex.id, prevSequence: -1 })
    expect(delta).toMatchObject({ replayable: false, liveSequence: 0, data: { delta: true } })
    expect(delta).not.toHaveProperty('sequence')
    expect(twin).toMatchObject({ prevSequence: 2048, data: { messageId: delta?.data.messageId } })
    expect(finished).toMatchObject({
      type: 'RUN_FINISHED',
      data: { outcome: 'succeeded', costUsd: 0.001875 },
    })
    expect(await aex.record()).toMatchObject({ acceptsMessages: true, lastRun: { outcome: 'succeeded' } })
  })

  it('can leave out prevSequence', async () => {
    const aex = await aexSession([], { generation, prevSequence: false })
    await aex.send()
    expect((await aex.subscribe()).frames()).toEqual(aex.server.journal(aex.id))
  })

  it.each([
    ['approve', 'succeeded'],
    ['deny', 'cancelled'],
  ])('ends a held run as interrupted, and /%s makes a new run', async (control, outcome) => {
    const aex = await aexSession([gated], { generation })
    await aex.send()
    expect(await aex.record()).toMatchObject({ status: 'awaiting_approval', acceptsMessages: false })
    await aex.post(`/${control}`)
    const ends = (await aex.get('/events')).events.filter(({ type }) => type === 'RUN_FINISHED')
    expect(ends.map(({ data }) => data.outcome)).toEqual(['interrupted', outcome])
    expect(ends[0]?.runId).not.toBe(ends[1]?.runId)
  })

  it('reports a limit as RUN_ERROR, and stays resumable', async () => {
    const aex = await aexSession([limit('tokens')], { generation })
    await aex.send()
    expect(aex.server.journal(aex.id).at(-1)).toMatchObject({
      type: 'RUN_ERROR',
      data: { outcome: 'failed', failureClass: 'budget_exhausted' },
    })
    expect(await aex.record()).toMatchObject({ status: 'error', acceptsMessages: true })
  })
})
