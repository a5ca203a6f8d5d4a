import { toAgUiMessages } from 'turnline/ag-ui'
import type { Conversation } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { serve } from './server.ts'
import {
  askClient,
  assistant,
  call,
  close,
  finished,
  fold,
  interrupted,
  open,
  outline,
  piece,
  result,
  run,
  say,
  setState,
  snapshot,
  started,
  tool,
} from './support.ts'

describe('what cannot be read', () => {
  const misspelt = [
    { type: 'TEXT_MESSAGE_START', message_id: 'm' },
    { type: 'TEXT_MESSAGE_CONTENT', message_id: 'm', delta: 'Hi' },
    { type: 'TEXT_MESSAGE_END', message_id: 'm' },
  ]

  it('fails the turn and names the cause, also after a reload, and the next turn is its own', async () => {
    let saved: Conversation | undefined
    const { ask, timeline, tab, outcomes } = await serve([run(misspelt)], { save: (copy) => (saved = copy) })
    await ask('Go', 'failed')
    expect(timeline().turns[0]?.error).toEqual({
      code: 'unreadable_event',
      message: expect.stringContaining('TEXT_MESSAGE_START has no valid "messageId". It has "message_id"'),
    })
    await ask('Again')
    await expect.poll(() => saved?.messages).toHaveLength(3)
    const reloaded = tab({ load: () => saved })
    await expect.poll(() => reloaded.timeline().turns).toEqual(timeline().turns)
    expect(outcomes()).toEqual(['failed', 'succeeded'])
  })

  it('offers no approval of a call whose arguments were lost', () => {
    const [start, args, end] = call('c')
    const { turns } = fold(
      started(),
      start,
      { ...args, delta: { sum: 4 } },
      end,
      interrupted({ id: 'i', toolCallId: 'c' }),
    )
    expect(turns).toMatchObject([
      { outcome: 'failed', error: { message: expect.stringContaining('"delta"') } },
    ])
  })

  it.for([
    [run({ type: 'TOOL_CALL_CHUNK', tool_call_id: 'c', tool_call_name: 'find' }), '"tool_call_id"'],
    [run({ type: 'CUSTOM', name: 'on_interrupt' }), '"value"'],
    [[started(), finished({ outcome: 'interrupt' })], '"outcome"'],
    [[started(), interrupted({ message: 'No id' })], '"outcome"'],
  ] as const)('fails the turn for %j', ([events, cause]) => {
    expect(fold([...events]).turns[0]?.error?.message).toContain(cause)
  })

  it.for([
    { type: 'TEXT_MESSAGE_END' },
    { type: 'TEXT_MESSAGE_CONTENT', messageId: 'm', delta: null },
    { type: 'TOOL_CALL_ARGS', toolCallId: 'c', delta: null },
    { type: 'STATE_DELTA', delta: null },
    { type: 'REASONING_START' },
    { type: 'REASONING_END' },
    { type: 'REASONING_MESSAGE_END' },
  ])('gives only a diagnostic for %j, which has nothing to show', (event) => {
    const timeline = fold(run(open('m'), piece('m', 'Hi'), event, close('m')))
    expect(timeline).toMatchObject({ turns: [{ outcome: 'succeeded' }], items: [{ text: 'Hi' }] })
    expect(timeline.diagnostics).toMatchObject([{ code: 'protocol-violation' }])
  })

  it('leaves a turn that lost nothing as a success', () => {
    const events = run({ type: 'CUSTOM', name: 'ping' }, say('m', 'Hi', { timestamp: 'now' }))
    expect(fold(events).turns[0]?.outcome).toBe('succeeded')
  })
})

describe('what a later or an earlier version of the protocol sends', () => {
  it('drops an unknown patch operation alone', async () => {
    const delta = [
      { op: 'add', path: '/a', value: 1 },
      { op: 'increment', path: '/n', value: 1 },
      { op: 'add', path: '/b', value: 2 },
    ]
    const events = run(setState({ n: 1 }), { type: 'STATE_DELTA', delta })
    expect(fold(events).state).toEqual({ n: 1, a: 1, b: 2 })
    expect(fold(events).state).toEqual((await askClient(events)).state)
  })

  it('takes an unknown outcome for a success', async () => {
    const events = [started(), ...say('m', 'Hi'), finished({ outcome: { type: 'handed-over' } })]
    expect((await askClient(events)).error).toBeUndefined()
    expect(fold(events)).toMatchObject({ turns: [{ outcome: 'succeeded' }], diagnostics: [] })
  })

  it.for(['result', 'snapshot'])(
    'reads a binary part as a file, and drops an unknown one, in a %s',
    async (where) => {
      const content = [
        { type: 'text', text: 'Here' },
        { type: 'hologram', frames: 3 },
        { type: 'binary', mimeType: 'image/png', data: 'AA==', filename: 'a.png' },
        { type: 'binary', mimeType: 'application/pdf', url: 'https://example.com/b.pdf' },
      ]
      const told =
        where === 'result'
          ? [...call('c'), result('c', content)]
          : [snapshot(assistant('m', '', 'c'), tool('c', content))]
      const { ask, timeline, requests } = await serve([run(told)])
      await ask('Go')
      expect(timeline().items.flatMap((item) => (item.kind === 'notice' ? item.notice : []))).toEqual([
        { type: 'file', name: 'a.png', mediaType: 'image/png', url: 'data:image/png;base64,AA==' },
        { type: 'file', mediaType: 'application/pdf', url: 'https://example.com/b.pdf' },
      ])
      // The server checks the request against the protocol's schema.
      await ask('More')
      expect(requests[1]?.messages[2]?.content).toMatchObject([
        { type: 'text' },
        { type: 'image' },
        { type: 'document' },
      ])
    },
  )
})

it.for([
  ['{"error":"No such order"}', 'failed'],
  ['{"error":null}', 'succeeded'],
  ['{"error":"2 of 9 rows","rows":7}', 'succeeded'],
])('shows the result %s as %s, live and from messages', ([output, status]) => {
  const events = run(call('c'), result('c', output))
  expect(fold(events).items).toMatchObject([{ status }])
  expect(fold(run(snapshot(...toAgUiMessages(events)))).items).toMatchObject([{ status }])
})

describe('text on both sides of a call, in one message', () => {
  const around = (parentMessageId?: string) => [
    open('m'),
    piece('m', 'Looking.'),
    ...call('c', 'find', '{}', { parentMessageId }),
    result('c'),
    piece('m', 'Found it.'),
    close('m'),
  ]
  const inOrder = ['text: Looking.', 'find succeeded: ok', 'text: Found it.']
  const told = snapshot(assistant('db', 'Looking.Found it.', 'c'), tool('c'))

  it.for([
    ['that holds the call', around('m'), inOrder],
    ['that does not hold it', around(), inOrder],
    ['that a snapshot renames', [...around('m'), told], inOrder],
    [
      'that the call began',
      [...call('c', 'find', '{}', { parentMessageId: 'm' }), result('c'), ...say('m', 'Found it.')],
      inOrder.slice(1),
    ],
  ] as const)('loads from saved messages as it was shown: one %s', async ([, events, shown]) => {
    let messages: Conversation['messages'] = []
    const first = await serve([run([...events])], {
      save: (saved) => (messages = JSON.parse(JSON.stringify(saved.messages))),
    })
    await first.ask('Go')
    await expect.poll(() => JSON.stringify(messages)).toContain('Found it.')
    const reloaded = first.tab({ load: () => ({ messages }), save: undefined })
    await expect.poll(() => outline(reloaded.timeline())).toEqual(['user: Go', ...shown])
    expect(first.lines()).toEqual(reloaded.lines())

    await reloaded.ask('More')
    expect(JSON.stringify(first.requests[1])).not.toContain('splits')
  })
})
