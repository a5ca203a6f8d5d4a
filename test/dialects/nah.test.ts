import { buildTimeline, localRecord, workStartOf } from 'turnline/core'
import { nah } from 'turnline/nah'
import { describe, expect, it } from 'vitest'
import { chips, lines, outcomes } from '../support/records.ts'

const play = (...records: unknown[]) => buildTimeline(records, nah)
const start = { type: 'run-start', stepBudget: 32, tokenBudget: 400_000 }
const text = (text: string) => ({ type: 'text-delta', step: 1, text })
const call = { type: 'tool-call', step: 1, toolCallId: 'c', toolName: 'read', input: { path: 'a' } }
const result = {
  type: 'tool-result',
  step: 1,
  toolCallId: 'c',
  toolName: 'read',
  output: 'ok',
  isError: false,
}
const total = (inputTokens: number, more = {}) => ({
  type: 'step-finish',
  usage: { inputTokens, outputTokens: 0, ...more },
})
const finish = (reason = 'completed', more = {}) => ({ type: 'finish', reason, text: 'repeated', ...more })
const message = (phase: string, text = 'Shorter', delivery = 'steer') => ({
  type: 'user-message',
  text,
  delivery,
  phase,
})

it('shows a run in order, keeps equal deltas, and does not repeat the final text', () => {
  const compacted = { type: 'compacted', droppedMessages: 9, keptMessages: 2 }
  const wrapUp = { type: 'wrap-up', reason: 'max-steps' }
  const timeline = play(
    start,
    text('ha'),
    text('ha'),
    call,
    result,
    compacted,
    wrapUp,
    text('Done'),
    finish(),
  )
  expect(lines(timeline)).toEqual([
    'text: haha',
    'read succeeded: ok',
    'notice compaction',
    'notice wrap-up',
    'text: Done',
  ])
})

it('starts a new text item with each step', () => {
  expect(lines(play(text('a'), total(1), { type: 'step-start', step: 2 }, text('b')))).toEqual([
    'text: a',
    'text: b▍',
  ])
})

it.each([
  ['completed', 'succeeded'],
  ['aborted', 'cancelled'],
  ['stopped-by-caller', 'cancelled'],
  ['error', 'failed'],
  ['max-steps', 'limit-reached'],
  ['max-tokens', 'limit-reached'],
  ['max-output', 'limit-reached'],
  ['max-context', 'limit-reached'],
  ['no-progress', 'limit-reached'],
  ['suspended', 'suspended'],
  ['something-new', 'failed'],
])('reads the reason %s as %s, with nothing left running', (reason, outcome) => {
  const timeline = play(start, call, finish(reason))
  expect([outcomes(timeline), lines(timeline)]).toEqual([[outcome], ['read interrupted']])
})

it('makes one failure of two errors and a finish', () => {
  const error = { type: 'error', error: new TypeError('boom') }
  const timeline = play(
    start,
    total(100),
    error,
    error,
    finish('error', { usage: { inputTokens: 0, outputTokens: 0 } }),
  )
  expect(timeline.turns).toMatchObject([{ outcome: 'failed', error: { code: 'TypeError', message: 'boom' } }])
  expect(timeline.usage.inputTokens).toBe(100)
})

it('reads an abort that surfaces as an error as a cancel', () => {
  expect(outcomes(play(start, { type: 'error', error: { name: 'AbortError' } }, finish('error')))).toEqual([
    'cancelled',
  ])
})

describe('usage', () => {
  it('counts running totals once, and runs separately', () => {
    const timeline = play(
      start,
      total(100),
      total(250),
      finish('completed', { usage: total(250).usage }),
      start,
      total(50),
    )
    expect(timeline.usage.inputTokens).toBe(300)
    expect(timeline.turns.map((turn) => turn.usage?.inputTokens)).toEqual([250, 50])
  })

  it('takes cached tokens to be inside the input', () => {
    expect(play(start, total(1000, { cachedInputTokens: 800, estimated: true })).usage).toMatchObject({
      inputTokens: 1000,
      cachedInputTokens: 800,
      estimated: true,
    })
  })

  it('takes a spend of 0 for no figure', () => {
    expect(play(start, total(1, { spendUsd: 0 }), finish()).cost).toEqual({ status: 'unavailable' })
    expect(play(start, total(1, { spendUsd: 0.25 }), total(2, { spendUsd: 0.75 })).cost.usd).toBe(0.75)
  })

  it('tracks budgets, and reads null and 0 as no limit', () => {
    const step = { type: 'step-start', step: 3 }
    expect(play(start, step, total(70)).turns[0]?.budget).toEqual({
      steps: 3,
      stepLimit: 32,
      tokens: 70,
      tokenLimit: 400_000,
    })
    expect(play({ ...start, stepBudget: null, tokenBudget: 0 }, step).turns[0]?.budget).toEqual({ steps: 3 })
  })
})

describe('messages sent during a run', () => {
  it('shows a chip when queued, and a message at the place of delivery', () => {
    const queued = [start, text('Look'), message('queued'), text('ing'), call]
    expect([lines(play(...queued)), chips(play(...queued))]).toEqual([
      ['text: Looking', 'read running'],
      ['Shorter queued'],
    ])
    const timeline = play(...queued, result, message('delivered'), text('OK'), finish())
    expect(lines(timeline)).toEqual(['text: Looking', 'read succeeded: ok', 'user: Shorter', 'text: OK'])
    expect(timeline.pending).toEqual([])
  })

  it('leaves a message undelivered when the run is aborted', () => {
    expect(chips(play(start, message('queued'), finish('aborted')))).toEqual(['Shorter undelivered'])
  })

  it('pairs two equal messages with their own echoes, queue by queue', () => {
    const sending = (id: string) =>
      localRecord('pending', { message: { id, text: 'ok ', delivery: 'steer', phase: 'sending' } })
    const queued = [
      start,
      message('queued', 'ok', 'follow-up'),
      sending('a'),
      sending('b'),
      message('queued', 'ok'),
      message('queued', 'ok'),
    ]
    expect(play(...queued).pending.map(({ id }) => id)).toEqual(['queued-1', 'queued-2', 'queued-3'])
    const timeline = play(...queued, message('delivered', 'ok'), message('delivered', 'ok'))
    expect(lines(timeline)).toEqual(['user: ok', 'user: ok'])
    expect(timeline.pending).toMatchObject([{ delivery: 'follow-up' }])
  })
})

describe('pauses', () => {
  const request = { ...call, type: 'tool-approval-request', approvalId: 'a1', isAutomatic: false }
  const response = (approved: boolean) => ({
    type: 'tool-approval-response',
    approvalId: 'a1',
    toolCallId: 'c',
    approved,
    reason: 'No',
  })
  const resumed = [{ type: 'turn-start', resumed: true }, start]
  const held = [
    { type: 'turn-start', resumed: false },
    start,
    call,
    request,
    total(10),
    finish('awaiting-approval'),
  ]

  it('holds the named call, and goes on in the same turn', () => {
    expect(play(...held).items).toMatchObject([{ status: 'awaiting-approval', approval: { id: 'a1' } }])
    const timeline = play(...held, ...resumed, response(true), result, total(5), finish())
    expect([lines(timeline), outcomes(timeline), timeline.usage.inputTokens]).toEqual([
      ['read succeeded: ok'],
      ['succeeded'],
      15,
    ])
  })

  it.each([true, false])('takes back an answer (%s) that a drop kept from the server', (approved) => {
    const answer = localRecord('answer', { toolCallId: 'c', approved, reason: 'No' })
    const cutOff = [{ type: 'turn-start', resumed: true, at: 9 }, start, finish('aborted')]
    const [live, reloaded] = [play(...held, answer, ...cutOff), play(...held, ...cutOff)]
    expect(lines(live)).toEqual(['read interrupted'])
    expect(live.items).toEqual(reloaded.items)
  })

  it('ends a paused turn in the same way in the tab that stopped it or sent the next prompt, and in any other', () => {
    const next = [{ type: 'turn-start', resumed: false, at: 9 }, start]
    for (const local of [[], [localRecord('cancel', {})], [localRecord('prompt', { text: 'Next' })]])
      expect(outcomes(play(...held, ...local, ...next))).toEqual(['cancelled', 'running'])
  })

  it('times a call from its approval', () => {
    const { items } = play(...held, ...resumed, { ...response(true), at: 60_000 }, { ...result, at: 60_250 })
    expect(items.map((item) => item.kind === 'tool' && item.endedAt! - workStartOf(item)!)).toEqual([250])
  })

  it('shows a denied call as denied, and not as unanswered', () => {
    const timeline = play(...held, ...resumed, response(false), finish())
    expect([lines(timeline), timeline.diagnostics]).toEqual([['read denied: No'], []])
  })

  it('asks nobody about an automatic approval', () => {
    expect(lines(play(start, call, { ...request, isAutomatic: true }))).toEqual(['read running'])
  })

  it('drops a hold when a fresh turn begins', () => {
    const timeline = play(...held, { type: 'turn-start', resumed: false })
    expect([lines(timeline), outcomes(timeline)]).toEqual([['read interrupted'], ['cancelled', 'running']])
  })

  it('keeps a suspended tool’s payload until it resumes', () => {
    const paused = [
      start,
      call,
      { ...call, type: 'tool-suspended', payload: { ask: 'Which?' } },
      finish('suspended'),
    ]
    expect(play(...paused).items).toMatchObject([
      { input: { path: 'a' }, suspension: { payload: { ask: 'Which?' } } },
    ])
    expect(lines(play(...paused, ...resumed, { ...call, type: 'tool-resumed' }))).toEqual(['read running'])
  })
})

it('lets a malformed record cost only itself', () => {
  const timeline = play(
    start,
    text('a'),
    { type: 'text-delta' },
    { type: 'tool-call' },
    { type: 'ping' },
    { type: 'new' },
    text('b'),
  )
  expect(lines(timeline)).toEqual(['text: ab▍'])
  expect(timeline.diagnostics.map(({ code, position }) => [code, position])).toEqual([
    ['malformed-record', 2],
    ['malformed-record', 3],
    ['unknown-record', 5],
  ])
})

it('counts the cached tokens that the totals leave out', () => {
  const step = (fresh: number, cached: number) => ({
    ...total(fresh, { cachedInputTokens: cached }),
    request: { totalInputTokens: 1000, cachedInputTokens: 900 },
  })
  const timeline = play(
    start,
    step(100, 900),
    step(200, 1800),
    finish('completed', { usage: step(200, 1800).usage }),
  )
  expect(timeline.usage).toMatchObject({ inputTokens: 2000, cachedInputTokens: 1800 })
  expect(timeline.turns[0]?.budget?.tokens).toBe(200)
})

it('does not let a run with no `finish` spin once a later one has ended', () => {
  const run = (runId: string, ...frames: object[]) =>
    [{ type: 'turn-start', resumed: false }, ...frames].map((frame) => ({ ...frame, runId }))
  expect(outcomes(play(...run('a', text('A')), ...run('b', text('B'))))).toEqual(['running', 'running'])
  expect(outcomes(play(...run('a', text('A')), ...run('b', finish())))).toEqual(['failed', 'succeeded'])
})
