import { aiSdk, toUIMessages } from 'turnline/ai-sdk'
import { buildTimeline, localRecord } from 'turnline/core'
import { expect, it } from 'vitest'
import { lines, outcomes } from '../support/records.ts'
import {
  asked,
  called,
  closed,
  delta,
  finish,
  opened,
  pass,
  returned,
  said,
  scripted,
  start,
} from './support.ts'

const step = { type: 'start-step' }
const stepEnd = { type: 'finish-step' }
const error = { type: 'error', errorText: 'Down.' }
const DONE = '[DONE]'
const typing = { type: 'tool-input-start', toolCallId: 'b', toolName: 'clock' }
const usage = (inputTokens: number) => ({ messageMetadata: { usage: { inputTokens } } })

it.each<[string, unknown[], string[], string[]?]>([
  [
    'joining in mid-message',
    [delta('the '), delta('rest'), closed(), finish()],
    ['text: the rest', 'succeeded'],
    ['protocol-violation'],
  ],
  [
    'a result before its call',
    [start(), returned('a'), called('a'), finish()],
    ['clock succeeded: ok', 'succeeded'],
  ],
  [
    'a call announced twice',
    [called('a'), called('a'), returned('a'), finish()],
    ['clock succeeded: ok', 'succeeded'],
  ],
  [
    'an abort with tools open',
    [step, called('a'), typing, { type: 'abort' }, DONE],
    ['clock interrupted', 'clock interrupted', 'cancelled'],
    ['unanswered-call', 'unanswered-call'],
  ],
  ['a timeout', [step, { type: 'abort', reason: 'The operation timed out.' }], ['timed-out']],
  ['an abort after an error', [step, error, { type: 'abort' }], ['failed']],
  ['a stream that just stops', [start(), step, opened(), delta('Half')], ['text: Half', 'failed']],
  ['one that stops between steps', [step, ...said('Half'), stepEnd], ['text: Half', 'failed']],
  ['an empty stream', [], ['failed']],
  ['[DONE] inside a step', [step, ...said('Half'), DONE], ['text: Half', 'failed']],
  ['a route that sends no finish', [step, ...said('All'), stepEnd, DONE], ['text: All', 'succeeded']],
  ['a hand-written stream', [...said('All'), DONE], ['text: All', 'succeeded']],
  ['a hand-written stream, cut short', [opened(), delta('Half'), DONE], ['text: Half', 'failed']],
  ['more after an error', [step, error, ...said('More'), stepEnd, finish(), DONE], ['text: More', 'failed']],
  ['the output limit', [...said('Long'), finish('length'), DONE], ['text: Long', 'limit-reached']],
  ['a content filter', [finish('content-filter'), DONE], ['failed']],
  [
    'merged streams',
    [start('a'), ...said('A'), finish(), start('b'), ...said('B'), finish(), DONE],
    ['text: A', 'text: B', 'succeeded'],
  ],
  [
    'merged streams at once',
    [start(), start(), opened(), delta('A'), finish(), delta('B'), closed(), finish()],
    ['text: AB', 'succeeded'],
  ],
  [
    'merged streams, the second cut off',
    [...said('A'), finish(), start(), opened(), delta('B')],
    ['text: A', 'text: B', 'failed'],
  ],
  [
    'merged streams, the first failed',
    [error, finish(), start(), ...said('B'), finish()],
    ['text: B', 'failed'],
  ],
  [
    'merged streams, the first held',
    [called('a'), asked('a'), finish(), start(), ...said('B'), finish()],
    ['clock awaiting-approval', 'text: B', 'awaiting-approval'],
  ],
  [
    'text after finish',
    [step, ...said('A'), stepEnd, finish(), ...said('B'), DONE],
    ['text: A', 'text: B', 'succeeded'],
  ],
  [
    'data after finish',
    [...said('A'), finish(), { type: 'data-title', data: 'T' }, DONE],
    ['text: A', 'notice data', 'succeeded'],
  ],
  ['an error after finish', [...said('A'), finish(), error, DONE], ['text: A', 'failed']],
  ['an approval with no call', [asked('a'), finish()], ['succeeded'], ['protocol-violation']],
  [
    'input with no start',
    [
      { type: 'tool-input-delta', toolCallId: 'a', inputTextDelta: '{' },
      called('a'),
      returned('a'),
      finish(),
    ],
    ['clock succeeded: ok', 'succeeded'],
    ['protocol-violation'],
  ],
  [
    'junk',
    ['<p>', {}, { type: 'text-delta' }, { type: 'novel' }, closed('9'), ...said('A'), finish()],
    ['text: A', 'succeeded'],
    ['malformed-record', 'malformed-record', 'malformed-record', 'unknown-record', 'protocol-violation'],
  ],
])('%s', async (_, chunks, view, codes = []) => {
  for (const batches of [[chunks], chunks.map((chunk) => [chunk])]) {
    const { tab, last, saves } = scripted({}, 'records')
    const live = await tab()
    await live.say('Hi')
    for (const batch of batches) await last().write(...batch)
    await last().close()
    expect(live.view()).toEqual(['user: Hi', ...view])
    expect(live.timeline().diagnostics.map(({ code }) => code)).toEqual(codes)
    const { items, turns } = buildTimeline(saves.at(-1)?.records ?? [], aiSdk)
    expect([items, turns]).toEqual([live.timeline().items, live.timeline().turns])
  }
})

it('goes on to the next message when a server never closes, and then lets go of it', async () => {
  const { tab, last, requests } = scripted()
  const live = await tab()
  await live.say('One')
  await last().write(...said('A'), finish())
  await live.say('Two')
  await pass(2000)
  expect(requests.map((request) => request.isOpen())).toEqual([false, true])
})

it('shows and saves data that comes long after the finish', async () => {
  const { tab, last, saves } = scripted({}, 'messages')
  const live = await tab()
  await live.say('Hi')
  await last().write(...said('A'), finish())
  await pass(10_000)
  await last().close({ type: 'data-title', data: 'T' }, DONE)
  expect(live.view()).toEqual(['user: Hi', 'text: A', 'notice data', 'succeeded'])
  expect(saves.at(-1)?.messages[1]?.parts.at(-1)).toEqual({ type: 'data-title', data: 'T' })
})

it('fails a turn that goes on long after a finish and then stops', async () => {
  const { tab, last } = scripted()
  const live = await tab()
  await live.say('Hi')
  await last().write(...said('A'), finish())
  await pass(10_000)
  await last().write(start(), opened(), delta('B'))
  expect(live.outcomes()).toEqual(['running'])
  await last().drop()
  expect(live.view()).toEqual(['user: Hi', 'text: A', 'text: B', 'failed'])
})

it('gives up on a silent server, before its answer or during it', async () => {
  const { tab, last } = scripted({ silenceMs: 1000 })
  const live = await tab()
  await live.say('One')
  await pass(1000)
  expect(live.timeline().pending).toMatchObject([{ phase: 'failed', possiblyDelivered: true }])
  await live.say('Two')
  await last().write(opened(), delta('Half'))
  await pass(1000)
  expect([live.view(), last().isOpen()]).toEqual([['user: Two', 'text: Half', 'failed'], false])
})

it('takes a silence of Infinity for no limit', async () => {
  const { tab, last } = scripted({ silenceMs: Infinity })
  const live = await tab()
  await live.say('Hi')
  await last().write(opened(), delta('Slow'))
  await pass(1_000_000)
  await last().close(closed(), finish())
  expect(live.view()).toEqual(['user: Hi', 'text: Slow', 'succeeded'])
})

it('counts running totals once, and each merged stream for itself', () => {
  const totals = [100, 250].map((count) => ({ type: 'message-metadata', ...usage(count) }))
  const chunks = [start(), ...totals, { ...finish(), ...usage(250) }, start(), { ...finish(), ...usage(50) }]
  expect(buildTimeline(chunks, aiSdk).usage.inputTokens).toBe(300)
})

it('tells the replies of a bare capture apart by their ids', () => {
  const first = [start('a'), called('c'), asked('c'), finish(), start('a'), returned('c'), finish()]
  const timeline = buildTimeline([...first, start('b'), ...said('B'), finish()], aiSdk)
  expect([...lines(timeline), ...outcomes(timeline)]).toEqual([
    'clock succeeded: ok',
    'text: B',
    'succeeded',
    'succeeded',
  ])
})

it('does not give an early result to an old call with the same id', () => {
  const prompt = localRecord('prompt', { text: 'Again' })
  const messages = toUIMessages([called('a'), returned('a', 1), prompt, returned('a', 2), called('a')])
  expect(messages.map(({ parts }) => parts.map((part) => part.output))).toEqual([[1], [undefined], [2]])
})

it('shows the rest of a saved message that has a bad part', () => {
  const timeline = buildTimeline(
    [{ role: 'assistant', parts: [{ type: 'text' }, { type: 'text', text: 'A' }] }],
    aiSdk,
  )
  expect([lines(timeline), timeline.diagnostics.map(({ code }) => code)]).toEqual([
    ['text: A'],
    ['malformed-record'],
  ])
})
