import type { RunAgentInput } from '@ag-ui/core'
import type { Answer, Conversation } from 'turnline/core'
import { expect, it } from 'vitest'
import { type Reply, serve } from './server.ts'
import {
  assistant,
  call,
  finished,
  interrupted,
  open,
  piece,
  result,
  run,
  say,
  setState,
  snapshot,
  started,
  think,
  tool,
  user,
} from './support.ts'

const roles = ({ messages }: RunAgentInput) => messages.map(({ role }) => role)
const pause = (...interrupts: Record<string, unknown>[]) => [
  started(),
  ...call('a'),
  ...call('b'),
  interrupted(...interrupts),
]
const form = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] }

it('sends history, encrypted values, state, tools and attachments', async () => {
  const secret = (subtype: string, entityId: string) => ({
    type: 'REASONING_ENCRYPTED_VALUE',
    subtype,
    entityId,
    encryptedValue: `${entityId}!`,
  })
  const activity = { type: 'ACTIVITY_SNAPSHOT', messageId: 'act', activityType: 'search', content: {} }
  const { ask, requests } = await serve(
    [
      run(
        think('r', 'Hm'),
        secret('message', 'r'),
        call('c'),
        secret('tool-call', 'c'),
        activity,
        result('c'),
        setState({ n: 1 }),
        say('m', 'A cat'),
      ),
    ],
    { tools: { pick: { description: 'Picks' } }, body: { forwardedProps: { plan: 'pro' } } },
  )
  await ask('Look', 'succeeded', {
    files: [{ name: 'a.png', mediaType: 'image/png', url: 'data:image/png;base64,AA==' }],
  })
  await ask('More')
  expect(requests[1]).toMatchObject({
    threadId: 'thread',
    state: { n: 1 },
    tools: [{ name: 'pick', description: 'Picks' }],
    forwardedProps: { plan: 'pro' },
    messages: [
      {
        content: [
          { text: 'Look' },
          { type: 'image', source: { type: 'data', value: 'AA==', mimeType: 'image/png' } },
        ],
      },
      { role: 'reasoning', encryptedValue: 'r!' },
      { toolCalls: [{ id: 'c', encryptedValue: 'c!' }] },
      { role: 'tool', content: 'ok' },
      { content: 'A cat' },
      { content: 'More' },
    ],
  })
  expect(requests[1]?.runId).not.toBe(requests[0]?.runId)
})

it('fails a stream that just stops, and sends a history that a model will take', async () => {
  const { ask, lines, requests } = await serve([
    [
      started(),
      open('m', { role: 'robot' }),
      piece('m', 'Half'),
      ...call('c', 'find', '{"q":"Pa').slice(0, 2),
    ],
    ({ messages }) => run(snapshot(...messages)),
  ])
  await ask('Go', 'failed')
  await ask('Again')
  expect(requests[1]?.messages.slice(2)).toMatchObject([
    { toolCalls: [{ function: { arguments: '{"q":"Pa"}' } }] },
    { toolCallId: 'c', error: expect.any(String) },
    {},
  ])
  expect(lines()).toEqual(['user: Go', 'text: Half', 'find interrupted', 'user: Again'])
})

const resolved = (interruptId: string, payload: unknown) => ({ interruptId, status: 'resolved', payload })
const cancelled = (interruptId: string) => ({ interruptId, status: 'cancelled' })
const INTERRUPTS: Record<
  string,
  [interrupts: Record<string, unknown>[], answers: Answer[], resume: object[]]
> = {
  'on a call': [
    [{ id: 'i', toolCallId: 'a' }],
    [{ approved: true, toolCallId: 'a' }],
    [resolved('i', { approved: true })],
  ],
  'on no call': [[{ id: 'i' }], [{ approved: true }], [resolved('i', { approved: true })]],
  'that is denied': [
    [{ id: 'i', toolCallId: 'a' }],
    [{ approved: false, reason: 'No' }],
    [resolved('i', { approved: false, reason: 'No' })],
  ],
  'for a boolean': [
    [{ id: 'i', responseSchema: { type: 'boolean' } }],
    [{ approved: false }],
    [resolved('i', false)],
  ],
  'for data': [
    [{ id: 'i', responseSchema: form }],
    [{ toolCallId: 'i', data: { city: 'Rome' } }],
    [resolved('i', { city: 'Rome' })],
  ],
  'for data, declined': [[{ id: 'i', responseSchema: form }], [{ approved: false }], [cancelled('i')]],
  'that has expired': [
    [{ id: 'i', expiresAt: '2001-01-01T00:00:00Z' }],
    [{ approved: true }],
    [cancelled('i')],
  ],
  'with others': [
    [
      { id: 'i', toolCallId: 'a' },
      { id: 'j', toolCallId: 'b' },
      { id: 'k', toolCallId: 'a', responseSchema: form },
    ],
    [
      { approved: false, toolCallId: 'b' },
      { toolCallId: 'k', data: { city: 'Rome' } },
      { approved: true, toolCallId: 'a' },
    ],
    [resolved('i', { approved: true }), resolved('j', { approved: false }), resolved('k', { city: 'Rome' })],
  ],
}

it.for(Object.entries(INTERRUPTS))(
  'resumes after an interrupt %s',
  async ([, [interrupts, answers, resume]]) => {
    const { ask, respond, reach, requests, outcomes } = await serve([pause(...interrupts)])
    await ask('Go', 'awaiting-approval')
    for (const answer of answers) await respond(answer)
    await reach('succeeded', 2)
    expect([requests[1]?.resume, outcomes()]).toEqual([resume, ['succeeded']])
    await ask('Next')
    expect(requests[2]?.resume).toBeUndefined()
  },
)

it.for([true, false])(
  'keeps one call when the resumed run announces it again (approved: %s)',
  async (approved) => {
    const { ask, respond, reach, lines } = await serve([
      [started(), ...call('a'), interrupted({ id: 'i', toolCallId: 'a' })],
      run(call('a'), result('a')),
    ])
    await ask('Go', 'awaiting-approval')
    await respond({ approved })
    await reach('succeeded', 2)
    expect(lines()).toEqual(['user: Go', `find ${approved ? 'succeeded' : 'denied'}: ok`])
  },
)

it('cancels the interrupts of a turn that was stopped, with the next prompt', async () => {
  const { ask, respond, cancel, requests, outcomes, timeline } = await serve([
    pause({ id: 'i', toolCallId: 'a' }, { id: 'j' }),
  ])
  await ask('Go', 'awaiting-approval')
  await respond({ approved: true, toolCallId: 'a' })
  await cancel()
  await ask('Something else')
  expect(requests[1]?.resume).toEqual([cancelled('i'), cancelled('j')])
  expect(roles(requests[1]!)).toEqual(['user', 'assistant', 'tool', 'assistant', 'tool', 'user'])
  expect([outcomes(), timeline().turns[0]?.questions]).toEqual([['cancelled', 'succeeded'], undefined])
})

it("answers the browser's call and leaves the server's to the server", async () => {
  const { send, reach, requests, lines, outcomes } = await serve(
    [
      run(
        call('a', 'locate', '{}', { parentMessageId: '' }),
        call('b', 'weather', '{}', { parentMessageId: '' }),
      ),
      run(result('b', 'Rain'), say('m', 'Wet')),
    ],
    { tools: { locate: { execute: () => ({ city: 'Paris' }) } } },
  )
  send('Go')
  await reach('succeeded', 2)
  expect(requests[1]?.messages.filter(({ role }) => role === 'tool')).toMatchObject([
    { toolCallId: 'a', content: '{"city":"Paris"}' },
  ])
  expect(lines()).toEqual([
    'user: Go',
    'locate succeeded: {"city":"Paris"}',
    'weather succeeded: Rain',
    'text: Wet',
  ])
  expect(outcomes()).toEqual(['succeeded'])
})

it.for(['', 'db-'])(
  'winds state back on regenerate, when the server puts "%s" before ids',
  async (prefix) => {
    const count =
      (n: number): Reply =>
      ({ messages }) =>
        run(
          setState({ n }),
          snapshot(...messages.map((message) => ({ ...message, id: prefix + message.id }))),
          say(`m${n}`, `Now ${n}`),
        )
    const { ask, requests, timeline, lines } = await serve([count(1), count(2)])
    await ask('One')
    await ask('Two')
    await ask('Two', 'succeeded', { replaces: timeline().items.at(-2)?.messageId })
    expect([requests[2]?.state, timeline().state]).toEqual([{ n: 1 }, { n: 1 }])
    expect(roles(requests[2]!)).toEqual(['user', 'assistant', 'user'])
    expect(lines()).toEqual(['user: One', 'text: Now 1', 'user: Two', 'text: Done'])
  },
)

it('loads saved messages, with or without ids', async () => {
  const messages = [
    { role: 'system', content: 'Be brief' },
    user('u', 'Go'),
    assistant('a', 'Looking', 'c', 'd'),
    tool('c'),
  ]
  const { ask, lines, requests, timeline } = await serve([], { load: () => ({ messages, state: { n: 1 } }) })
  await ask('More')
  expect(lines()).toEqual([
    'user: Go',
    'text: Looking',
    'find succeeded: ok',
    'find interrupted',
    'user: More',
    'text: Done',
  ])
  expect(roles(requests[0]!)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'user'])
  expect([requests[0]?.state, timeline().diagnostics]).toEqual([{ n: 1 }, []])
})

it('loads saved records, and answers the interrupt that was waiting', async () => {
  let saved: Conversation | undefined
  const { ask, tab, timeline, requests } = await serve(
    [
      [
        started(),
        ...say('m', 'May I?'),
        setState([1]),
        ...call('a'),
        interrupted({ id: 'i', toolCallId: 'a' }),
      ],
      [started(), result('a'), finished()],
    ],
    {
      save: (conversation) => (saved = JSON.parse(JSON.stringify(conversation))),
    },
  )
  await ask('Go', 'awaiting-approval')
  await expect.poll(() => saved?.messages).toHaveLength(3)
  const reloaded = tab({ load: () => saved })
  await expect.poll(reloaded.timeline).toEqual(timeline())
  await reloaded.respond({ approved: true })
  await reloaded.reach('succeeded', 2)
  expect(requests[1]).toMatchObject({ state: [1], resume: [resolved('i', { approved: true })] })
})
