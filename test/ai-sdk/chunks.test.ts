// What each kind of chunk shows, and what goes back to the model in the next request.
import { readUIMessageStream, safeValidateUIMessages, simulateReadableStream, type UIMessageChunk } from 'ai'
import { convertReadableStreamToArray } from 'ai/test'
import { aiSdk, type AiSdkTransportOptions } from 'turnline/ai-sdk'
import { buildTimeline } from 'turnline/core'
import { describe, expect, it, vi } from 'vitest'
import { lines } from '../support/records.ts'
import { asked, called, closed, delta, finish, opened, pass, returned, said, scripted } from './support.ts'

const step = { type: 'start-step' }
const stepEnd = { type: 'finish-step' }
const reset = { type: 'reset-step' }
const STEP = { type: 'step-start' }
const text = (words: string) => ({ type: 'text', text: words, state: 'done' })
const typed = (toolCallId: string, inputTextDelta: string) => [
  { type: 'tool-input-start', toolCallId, toolName: 'clock' },
  { type: 'tool-input-delta', toolCallId, inputTextDelta },
]

/** Plays one run, and then sends another message. */
async function after(
  chunks: unknown[],
  ending: 'close' | 'stop' = 'close',
  options: AiSdkTransportOptions = {},
) {
  const { tab, last, saves } = scripted(options, 'records')
  const live = await tab()
  await live.say('One')
  await last().write(...chunks)
  await (ending === 'stop' ? live.stop() : last().close())
  const timeline = live.timeline()
  const view = live.view().slice(1)
  const saved = saves.at(-1) ?? expect.unreachable('Nothing was saved.')
  expect(buildTimeline(saved.records, aiSdk).items).toEqual(timeline.items)
  await live.say('Two')
  const { messages } = last()
  const validation = await safeValidateUIMessages({ messages })
  return {
    view,
    timeline,
    loaded: buildTimeline(saved.messages, aiSdk),
    sent: messages.find(({ role }) => role === 'assistant')?.parts,
    refusal: validation.success ? undefined : validation.error.message,
  }
}

describe('an approval that the route answers itself', () => {
  const request = { ...asked('a'), isAutomatic: true }
  const response = { type: 'tool-approval-response', approvalId: 'a-a' }

  it('goes ahead when it is granted', async () => {
    const chunks = [called('a'), request, { ...response, approved: true }, returned('a'), finish()]
    const { view, sent, refusal, timeline } = await after(chunks)
    expect([view, refusal, timeline.diagnostics]).toEqual([
      ['clock succeeded: ok', 'succeeded'],
      undefined,
      [],
    ])
    expect(sent).toMatchObject([{ approval: { id: 'a-a', approved: true, isAutomatic: true } }])
  })

  it.for([true, false])('does not split its run for a replay after a reload (%s)', async (approved) => {
    const ending = approved ? returned('a') : { type: 'tool-output-denied', toolCallId: 'a' }
    const call = [called('a'), request, { ...response, approved }, ending]
    const run = [
      { type: 'start', messageId: 'm' },
      step,
      ...said('Looking'),
      ...call,
      stepEnd,
      step,
      opened(),
      delta('A'),
    ]
    const { tab, last } = scripted({ resume: true }, 'messages')
    const live = await tab()
    await last().refuse(204)
    await live.say('One')
    await last().write(...run)
    await pass(10_000)
    live.close()
    const again = await tab()
    await last().close(...run, closed(), stepEnd, finish())
    expect(again.view()).toEqual([
      'user: One',
      'text: Looking',
      approved ? 'clock succeeded: ok' : 'clock denied',
      'text: A',
      'succeeded',
    ])
    await again.say('Two')
    expect(last().messages[1]?.parts).toMatchObject([
      STEP,
      text('Looking'),
      { toolCallId: 'a' },
      STEP,
      text('A'),
    ])
  })

  it('shows the reason when it is denied, and waits for nobody', async () => {
    const denial = { ...response, approved: false, reason: 'Policy' }
    const { view, sent, refusal } = await after([called('a'), request, denial, finish()])
    expect([view, refusal]).toEqual([['clock denied: Policy', 'succeeded'], undefined])
    expect(sent).toMatchObject([{ state: 'output-denied', approval: { approved: false, reason: 'Policy' } }])
  })
})

it('shows why an approval is asked for, and sends that back', async () => {
  const chunks = [called('a'), { ...asked('a'), reason: 'Costs money' }, finish()]
  const { tab, last, saves, sentCalls } = scripted({}, 'messages')
  const live = await tab()
  await live.say('One')
  await last().close(...chunks)
  for (const { items } of [live.timeline(), buildTimeline(saves.at(-1)?.messages ?? [], aiSdk)])
    expect(items[1]).toMatchObject({ approval: { reason: 'Costs money' } })
  void live.respond({ approved: true })
  await pass()
  expect(sentCalls()).toMatchObject([{ approval: { requestReason: 'Costs money', approved: true } }])
})

describe('the approvals of frameworks', () => {
  it('pause a stream that ends in mid-step, and may ask about a call of an earlier run', async () => {
    const { tab, last } = scripted()
    const live = await tab()
    await live.say('One')
    await last().close(step, called('a'), called('b', 'map'), asked('a'), '[DONE]')
    expect(live.outcomes()).toEqual(['awaiting-approval'])
    void live.respond({ approved: false })
    await pass()
    await last().reply(asked('b'))
    expect(live.view()).toEqual(['user: One', 'clock denied', 'map awaiting-approval', 'awaiting-approval'])
  })

  it.for(['messages', 'records'] as const)(
    'may be followed by a recap of the calls (from %s)',
    async (keep) => {
      const { tab, last, sentCalls } = scripted({}, keep)
      const calls = [typed('a', '')[0], called('a'), called('b', 'map')]
      await (await tab()).say('One')
      await last().reply(step, ...calls, returned('a'), asked('b'), stepEnd)
      const live = await tab()
      void live.respond({ approved: false })
      await pass()
      await last().reply(
        ...calls,
        step,
        returned('b', 'No'),
        stepEnd,
        step,
        called('b', 'map'),
        returned('b'),
        stepEnd,
      )
      expect(live.lines()).toEqual([
        'user: One',
        'clock succeeded: ok',
        'map denied: No',
        'map succeeded: ok',
      ])
      await live.say('Two')
      expect(sentCalls().map(({ state }) => state)).toEqual([
        'output-available',
        'output-denied',
        'output-available',
      ])
    },
  )
})

describe('reset-step', () => {
  it('takes back the step, and only that step', async () => {
    const first = [step, ...said('Kept'), called('a'), returned('a'), stepEnd]
    const attempt = [...said('Wrong'), called('b'), asked('b'), opened('1'), delta('Half', '1')]
    const { view, sent, timeline } = await after([
      ...first,
      step,
      ...attempt,
      reset,
      ...said('Right'),
      finish(),
    ])
    expect(view).toEqual(['text: Kept', 'clock succeeded: ok', 'text: Right', 'succeeded'])
    expect(sent).toMatchObject([STEP, text('Kept'), { toolCallId: 'a' }, STEP, text('Right')])
    expect(timeline.diagnostics).toEqual([])
  })

  it('leaves no trace for the calls and data parts of the next try to run into', async () => {
    const plan = (data: number) => ({ type: 'data-plan', id: 'p', data })
    const source = { type: 'source-url', sourceId: 's', url: 'https://a.invalid' }
    const retry = [called('b', 'map'), source, called('a'), plan(2), returned('a', 1), returned('b', 2)]
    const { view, timeline } = await after([step, called('a'), plan(1), reset, ...retry, finish()])
    expect(view).toEqual([
      'map succeeded: 2',
      'notice source',
      'clock succeeded: 1',
      'notice data',
      'succeeded',
    ])
    expect(timeline.diagnostics).toEqual([])
  })

  it('does not run a browser tool that was taken back', async () => {
    const execute = vi.fn<() => number>(() => 9)
    const { tab, last, requests } = scripted({ tools: { clock: { execute } } })
    await (await tab()).say('One')
    await last().reply(step, called('a'), reset, ...said('Right'), stepEnd)
    expect([execute.mock.calls, requests.length]).toEqual([[], 1])
  })
})

describe('shows and sends back', () => {
  const picture = { mediaType: 'image/png', url: 'data:image/png;base64,AA==' }
  const steering = {
    type: 'steering-message',
    id: 's',
    parts: [
      { type: 'text', text: 'Shorter' },
      { type: 'file', filename: 'a.png', ...picture },
    ],
  }
  const custom = { type: 'custom', kind: 'mock.compaction', providerMetadata: { mock: { id: 1 } } }
  const sketch = { type: 'reasoning-file', ...picture }
  const source = { type: 'source', sourceType: 'url', id: 's', url: 'https://a.invalid', title: 'A' }
  const citations = [{ source, startIndex: 0, endIndex: 1 }, { source }]

  it.each<[string, object, object]>([
    ['a steering message', steering, { text: 'Shorter', delivery: 'steer', files: [{ name: 'a.png' }] }],
    ['a custom part', custom, { notice: { name: custom.kind, value: custom.providerMetadata } }],
    ['a reasoning file', sketch, { notice: { type: 'file', ...picture } }],
  ])('%s', async (_, chunk, item) => {
    const { timeline, loaded, sent, refusal } = await after([chunk, ...said('A'), finish()])
    for (const { items } of [timeline, loaded]) expect(items.slice(1)).toMatchObject([item, { text: 'A' }])
    expect([sent, refusal]).toEqual([[chunk, text('A')], undefined])
  })

  it('citations, each source once', async () => {
    const { timeline, loaded, sent } = await after([
      opened(),
      delta('A'),
      { ...closed(), citations },
      finish(),
    ])
    for (const { items } of [timeline, loaded])
      expect(items.slice(2)).toMatchObject([{ notice: { type: 'source', url: source.url, title: 'A' } }])
    expect(sent).toEqual([{ ...text('A'), citations }])
  })
})

it.each<[string, unknown[]]>([
  ['the finish reason `interrupted`', [step, ...said('Half'), stepEnd, finish('interrupted')]],
  ["version 5's `unknown` in mid-text", [step, opened(), delta('Half'), stepEnd, finish('unknown')]],
])('takes %s for a stream that was cut off', async (_, chunks) => {
  const { view, timeline } = await after(chunks)
  expect([view, timeline.turns[0]?.error]).toEqual([['text: Half', 'failed'], { code: 'stream_ended' }])
})

it('keeps a part whole that stays open across the end of a step', async () => {
  const chunks = [step, opened(), delta('```js\na'), stepEnd, step, delta('\n```'), closed(), stepEnd]
  const { view, sent, timeline } = await after([...chunks, { type: 'finish' }])
  expect([view, timeline.diagnostics]).toEqual([['text: ```js\na\n```', 'succeeded'], []])
  expect(sent).toEqual([STEP, text('```js\na\n```'), STEP])
})

it('records a tool that works on past its step as the SDK does', async () => {
  const output = { type: 'text', value: 'Started' }
  const running = {
    runningToolResults: [{ type: 'tool-result', toolCallId: 'a', toolName: 'clock', output }],
  }
  const first = [step, called('a'), step, ...said('Meanwhile'), { ...stepEnd, ...running }]
  const chunks = [
    ...first,
    step,
    returned('a'),
    ...said('Done'),
    { ...stepEnd, lateToolCallIds: ['a'] },
    finish(),
  ]
  const stream = simulateReadableStream({ chunks: structuredClone(chunks) as UIMessageChunk[] })
  const messages = await convertReadableStreamToArray(readUIMessageStream({ stream, terminateOnError: true }))
  const { sent } = await after(chunks)
  expect(sent?.[0]).toEqual({ ...STEP, ...running })
  expect(sent).toEqual(messages.at(-1)?.parts)
})

describe('a call whose input comes only as deltas', () => {
  const input = { city: 'Oslo', notes: 'n'.repeat(5000), last: true }
  const json = JSON.stringify(input)
  const pieces = [...typed('a', json.slice(0, -14)), typed('a', json.slice(-14))[1]]

  it('shows and goes back with all of it', async () => {
    const { sent, timeline, refusal } = await after([...pieces, returned('a'), finish()])
    expect([timeline.items[1], sent?.[0], refusal]).toMatchObject([{ input }, { input }, undefined])
  })

  it('has it for its approval', async () => {
    const { tab, last, sentCalls } = scripted()
    const live = await tab()
    await live.say('One')
    await last().reply(...pieces, asked('a'))
    expect(live.timeline().items[1]).toMatchObject({ input, inputStreaming: undefined })
    void live.respond({ approved: true })
    await pass()
    expect(sentCalls()).toMatchObject([{ input, state: 'approval-responded' }])
  })

  it('goes back with an empty input if none came', async () => {
    const { sent } = await after([typed('a', '')[0], returned('a'), finish()])
    expect(sent?.[0]?.input).toEqual({})
  })
})

describe('after a Stop, the next request leaves out', () => {
  const thought = [
    { type: 'reasoning-start', id: 'r' },
    { type: 'reasoning-delta', id: 'r', delta: 'Hm' },
  ]
  const search = { ...called('a', 'search'), providerExecuted: true }

  it.each<[string, unknown[], unknown[] | undefined]>([
    ['a reply that had only begun', [step, opened()], undefined],
    ['a reply with nothing but reasoning', [step, ...thought], undefined],
    ['a blank text', [step, ...said('A'), opened('1'), delta('\n', '1')], [STEP, text('A')]],
    ["a provider's call with no result", [step, ...said('A'), search], [STEP, text('A')]],
  ])('%s', async (_, chunks, parts) => {
    const { sent, refusal } = await after(chunks, 'stop')
    expect([sent, refusal]).toEqual([parts, undefined])
  })
})

// The validators of earlier releases, such as 6.0.100, check the `input` of a failed call against the tool's schema.
it('keeps a refused input out of `input` when no version is set', async () => {
  const refused = { ...called('a'), type: 'tool-input-error', input: { n: 'one' }, errorText: 'No.' }
  const { sent } = await after([refused, finish()])
  expect(sent).toEqual([
    { type: 'tool-clock', toolCallId: 'a', state: 'output-error', rawInput: { n: 'one' }, errorText: 'No.' },
  ])
})

it('sends back a reply that the route made of data alone', async () => {
  const card = { type: 'data-card', data: 1 }
  expect((await after([card, finish()])).sent).toEqual([card])
})

describe('signed reasoning in a step of its own', () => {
  const providerMetadata = { mock: { signature: 's' } }
  const signed = [
    step,
    { type: 'reasoning-start', id: 'r' },
    { type: 'reasoning-delta', id: 'r', delta: 'Hm' },
    { type: 'reasoning-end', id: 'r', providerMetadata },
    stepEnd,
  ]

  it('goes back ahead of the call that it led to', async () => {
    const { sent } = await after([...signed, step, called('a'), returned('a'), stepEnd, finish()])
    expect(sent).toMatchObject([STEP, STEP, { text: 'Hm', providerMetadata }, { toolCallId: 'a' }])
  })

  it('is left out if it led to nothing', async () => {
    const steering = { type: 'steering-message', id: 's', parts: [{ type: 'text', text: 'Shorter' }] }
    const { sent } = await after([...signed, steering, step, ...said('A'), stepEnd, ...signed], 'stop')
    expect(sent).toEqual([STEP, steering, STEP, text('A'), STEP])
  })
})

it("keeps a provider's call that waits for the result of a browser tool", async () => {
  const { tab, last, sentCalls } = scripted({ tools: { clock: { execute: () => 9 } } })
  await (await tab()).say('One')
  await last().reply({ ...called('a', 'code'), providerExecuted: true }, called('b'))
  expect(sentCalls().map(({ state }) => state)).toEqual(['input-available', 'output-available'])
})

it.each<[string, unknown[]]>([
  ['a denial that nobody asked for', [called('a'), { type: 'tool-output-denied', toolCallId: 'a' }]],
  ['a result that did not wait for its approval', [called('a'), asked('a'), returned('a')]],
  [
    'a result after a denial',
    [
      called('a'),
      asked('a'),
      { type: 'tool-approval-response', approvalId: 'a-a', approved: false },
      returned('a'),
    ],
  ],
])('sends a valid request after %s', async (_, chunks) => {
  const { sent, refusal } = await after([...chunks, finish()])
  expect([sent?.length, refusal]).toEqual([1, undefined])
})

it("shows MCP's error result as a failure, and sends it back as it came", async () => {
  const output = { content: [{ type: 'text', text: 'No such file' }], isError: true }
  const chunks = [called('a'), returned('a', output), called('b'), returned('b', { isError: true }), finish()]
  const { timeline, loaded, sent } = await after(chunks)
  for (const { items } of [timeline, loaded])
    expect(items.slice(1)).toMatchObject([{ status: 'failed' }, { status: 'succeeded' }])
  expect(sent?.[0]).toMatchObject({ state: 'output-available', output })
})

describe('what the kit does not know', () => {
  it('goes back as a part to a newer SDK, if it is a chunk with something in it', async () => {
    const novel = { type: 'hologram', frames: [1, 2] }
    const chunks = [novel, { type: 'ping' }, { ...novel, transient: true }, ...said('A'), finish()]
    const { sent, timeline } = await after(chunks, 'close', { sdkVersion: 'newer' })
    expect([sent, lines(timeline)]).toEqual([
      [novel, text('A')],
      ['user: One', 'text: A'],
    ])
  })

  it('goes back to any SDK, if it is a part of a loaded message', async () => {
    const history = [{ id: 'm', role: 'assistant', parts: [{ type: 'hologram', frames: [1] }, text('A')] }]
    const { tab, last } = scripted({ load: () => history })
    await (await tab()).say('One')
    expect(last().messages.slice(0, 1)).toEqual(history)
  })

  it('goes back on its part, if it is a field, and through a save too', async () => {
    const [begin, piece] = typed('a', '{}')
    const chunks = [
      { ...step, a: 1 },
      { ...opened(), b: 2 },
      { ...delta('A'), c: 3, text: 'Not this' },
      { ...closed(), d: 4 },
      { ...begin, e: 5 },
      { ...piece, f: 6 },
      { ...called('a'), g: 7 },
      { ...asked('a'), h: 8 },
      { type: 'tool-approval-response', approvalId: 'a-a', approved: true, i: 9 },
      { ...returned('a'), preliminary: true, j: 10 },
      { type: 'tool-progress', toolCallId: 'a', k: 11, state: 'Not this' },
      returned('a'),
      { type: 'data-plan', id: 'p', data: 1 },
      { type: 'data-plan', id: 'p', data: 2, l: 12 },
      { ...stepEnd, m: 13 },
    ]
    const { tab, last } = scripted({}, 'records')
    await (await tab()).say('One')
    await last().reply(...chunks)
    await (await tab()).say('Two')
    expect(last().messages[1]?.parts).toMatchObject([
      { ...STEP, a: 1, m: 13 },
      { ...text('A'), b: 2, c: 3, d: 4 },
      { state: 'output-available', e: 5, f: 6, g: 7, j: 10, k: 11, approval: { h: 8, i: 9 } },
      { data: 2, l: 12 },
    ])
  })
})
