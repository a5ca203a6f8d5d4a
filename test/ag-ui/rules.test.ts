import { EventType } from '@ag-ui/core'
import { toAgUiMessages } from 'turnline/ag-ui'
import { expect, it } from 'vitest'
import {
  askClient,
  assistant,
  by,
  call,
  close,
  codes,
  type Event,
  finished,
  fold,
  gistOf,
  gistOfMessages,
  open,
  outline,
  piece,
  result,
  retire,
  run,
  say,
  setState,
  snapshot,
  spawn,
  started,
  think,
} from './support.ts'

const chunk = (fields: object) => ({ type: 'TEXT_MESSAGE_CHUNK', ...fields })
const callChunk = (fields: object) => ({ type: 'TOOL_CALL_CHUNK', ...fields })
const step = (phase: string, more?: object) => ({ type: `STEP_${phase}`, stepName: 'plan', ...more })
const span = (phase: string) => ({ type: `REASONING_${phase}`, messageId: 'span' })
const activity = {
  type: 'ACTIVITY_SNAPSHOT',
  messageId: 'act',
  activityType: 'search',
  content: { found: 0 },
}
const progress = {
  type: 'ACTIVITY_DELTA',
  messageId: 'act',
  activityType: 'search',
  patch: [{ op: 'replace', path: '/found', value: 2 }],
}
const secret = { type: 'REASONING_ENCRYPTED_VALUE', subtype: 'message', entityId: 'm', encryptedValue: 'x' }
const failure = { type: 'RUN_ERROR', message: 'No.' }
const first = chunk({ messageId: 'm', delta: 'a' })
const rest = chunk({ delta: 'b' })
const [callStart, callArgs, callEnd] = call('c')
const [thinkStart, thinkPiece, thinkEnd] = think('m', 'Hm')

const EVERY_TYPE = [
  ...run(
    step('STARTED'),
    span('START'),
    think('r', 'Hm'),
    span('END'),
    { type: 'REASONING_MESSAGE_CHUNK', messageId: 'r2', delta: 'So' },
    say('m', 'Hi'),
    secret,
    call('c'),
    spawn('s', { parentToolCallId: 'c' }),
    chunk({ messageId: 'n', delta: 'Below', ...by('s') }),
    retire('s'),
    result('c'),
    callChunk({ toolCallId: 'd', toolCallName: 'read', delta: '{"a":1}' }),
    result('d'),
    spawn('u'),
    { type: 'SUBAGENT_ERROR', message: 'Lost.', ...by('u') },
    setState({ n: 1 }),
    { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/k', value: 2 }] },
    activity,
    progress,
    { type: 'RAW', event: {} },
    { type: 'CUSTOM', name: 'x', value: 1 },
    step('FINISHED'),
  ),
  started(),
  failure,
]

const ACCEPTED: Record<string, Event[]> = {
  'every type of event': [...run(snapshot()), ...EVERY_TYPE],
  'an error as the first event': [failure],
  'an error after the finish': [...run(), failure],
  'an error with things open': [started(), open('m'), step('STARTED'), spawn('s'), failure],
  'an empty delta': run(say('m', '')),
  'an unknown field': run(say('m', 'a', { future: 1 })),
  'a null tag': run(say('m', 'a', { subagentRunId: null })),
  'interleaved messages': run(open('m'), open('n'), piece('n', 'b'), piece('m', 'a'), close('m'), close('n')),
  'one step name in two agents': run(
    step('STARTED'),
    step('STARTED', by('s')),
    step('FINISHED'),
    step('FINISHED', by('s')),
  ),
  'untagged content in a sub-agent': run(open('m', by('s')), piece('m', 'a'), close('m')),
  'a message reopened with no tag': run(
    say('m', 'a', by('s')),
    open('m'),
    piece('m', 'b', by('s')),
    close('m'),
  ),
  'a call that takes its agent from its message': run(
    say('m', 'a', by('s')),
    { ...callStart, parentMessageId: 'm' },
    { ...callArgs, ...by('s') },
    callEnd,
  ),
  'a sub-agent of one that has finished': run(
    spawn('s'),
    retire('s'),
    spawn('u', { parentSubagentRunId: 's' }),
    retire('u'),
  ),
  'a sub-agent id in two runs': [...run(spawn('s'), retire('s')), ...run(spawn('s'), retire('s'))],
  'chunks of two agents': run(
    first,
    chunk({ messageId: 'n', delta: 'c', ...by('s') }),
    rest,
    chunk({ delta: 'd', ...by('s') }),
  ),
  'an untagged chunk for the only stream': run({ ...first, ...by('s') }, rest),
  'a chunk that repeats its fields': run(first, chunk({ messageId: 'm', role: 'assistant', delta: 'b' })),
  'a chunk stream across what closes none': run(
    first,
    activity,
    progress,
    secret,
    { type: 'RAW', event: 1 },
    spawn('s'),
    retire('s'),
    rest,
  ),
  'the older thinking events': run(
    ['START', 'TEXT_MESSAGE_START', 'TEXT_MESSAGE_CONTENT', 'TEXT_MESSAGE_END', 'END'].map((phase) => ({
      type: `THINKING_${phase}`,
      delta: 'Hm',
    })),
  ),
}

const CLOSERS = [
  setState(1),
  step('STARTED'),
  { type: 'CUSTOM', name: 'x', value: 1 },
  result('c'),
  snapshot(),
  span('START'),
]

const REJECTED: Record<string, Event[]> = {
  'no start': [...say('m', 'a'), finished()],
  'a nested run': run(started()),
  'content after the finish': [...run(), ...say('m', 'a')],
  'two finishes': [...run(), finished()],
  'two errors': [started(), failure, failure],
  'a finish after an error': [started(), failure, finished()],
  ...Object.fromEntries(
    [open('m'), callStart, thinkStart, span('START'), step('STARTED'), spawn('s')].flatMap((event) => [
      [`${event.type} left open`, run(event)],
      [`${event.type} twice`, [started(), event, event, failure]],
    ]),
  ),
  ...Object.fromEntries(
    [
      piece('m', 'a'),
      close('m'),
      callArgs,
      callEnd,
      thinkPiece,
      thinkEnd,
      span('END'),
      step('FINISHED'),
      retire('s'),
    ].map((event) => [`${event.type} with no start`, [started(), event, failure]]),
  ),
  ...Object.fromEntries(
    CLOSERS.map((event) => [`a chunk after ${event.type}`, [started(), first, event, rest, failure]]),
  ),
  "another agent's content": run(open('m'), piece('m', 'a', by('s')), close('m')),
  "another agent's step": run(step('STARTED'), step('FINISHED', by('s'))),
  "another agent's message reopened": run(say('m', 'a'), say('m', 'b', by('s'))),
  "another agent's message in a snapshot": run(snapshot(assistant('m', 'a')), say('m', 'b', by('s'))),
  "a call in another agent's message": run(
    say('m', 'a'),
    call('c', 'find', '{}', { parentMessageId: 'm', ...by('s') }),
  ),
  "another agent's call id": run(call('c'), call('c', 'find', '{}', by('s'))),
  "another agent's activity": run(activity, { ...progress, ...by('s') }),
  "another agent's encrypted value": run(say('m', 'a'), { ...secret, ...by('s') }),
  "another agent's chunk stream": run(first, { ...first, ...by('s') }),
  'a sub-agent that runs twice': run(spawn('s'), retire('s'), spawn('s'), retire('s')),
  'a sub-agent of an unknown one': run(spawn('s', { parentSubagentRunId: 'u' }), retire('s')),
  'a chunk that fits two streams': run({ ...first, ...by('s') }, chunk({ messageId: 'n', ...by('u') }), rest),
  'a chunk that changes the role': run(first, chunk({ role: 'user' })),
  'a chunk that adds a name': run(first, chunk({ name: 'x' })),
  'a chunk that renames its tool': run(
    callChunk({ toolCallId: 'c', toolCallName: 'a' }),
    callChunk({ toolCallName: 'b' }),
  ),
  'a first call chunk with no name': run(callChunk({ toolCallId: 'c' })),
  'a first call chunk with no id': run(callChunk({ toolCallName: 'a' })),
  'a first reasoning chunk with no id': run({ type: 'REASONING_MESSAGE_CHUNK', delta: 'a' }),
  'a delta that is a number': run(open('m'), piece('m', 4), close('m')),
  'a bad role and a bad delta': run(chunk({ messageId: 'm', role: 7, delta: 4 })),
  'a time that is text': run(say('m', 'a', { timestamp: 'now' })),
  'a message with no id in a snapshot': run(snapshot({ role: 'user', content: 'a' })),
  'a state snapshot with no state': run({ type: 'STATE_SNAPSHOT' }),
  'a custom event with no value': run({ type: 'CUSTOM', name: 'x' }),
  'an interrupt outcome with no interrupts': [
    started(),
    finished({ outcome: { type: 'interrupt', interrupts: [] } }),
  ],
}

it.for(Object.entries(ACCEPTED))('accepts %s, as the client does', async ([, events]) => {
  const client = await askClient(events)
  const timeline = fold(events)
  expect(client.error).toBeUndefined()
  expect(codes(timeline).filter((code) => code !== 'unanswered-call')).toEqual([])
  expect(gistOf(timeline)).toEqual(gistOfMessages(client.messages))
  expect(gistOfMessages(toAgUiMessages(events))).toEqual(gistOfMessages(client.messages))
})

it.for(Object.entries(REJECTED))('reports %s, which the client rejects', async ([, events]) => {
  expect((await askClient(events)).error).toBeDefined()
  expect(codes(fold(events))).toContain('protocol-violation')
  expect(codes(fold(events))).not.toContain('malformed-record')
  expect(() => toAgUiMessages(events)).not.toThrow()
})

it('shows each of the 31 types of event', () => {
  const events = ACCEPTED['every type of event']!
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(Object.values(EventType)))
  const timeline = fold(events)
  expect(outline(timeline)).toEqual([
    'reasoning: Hm',
    'reasoning: So',
    'text: Hi',
    'find succeeded: ok',
    ' text: Below',
    'read succeeded: ok',
    'notice subagent',
    ' notice error',
    'notice data',
  ])
  expect(timeline.state).toEqual({ n: 1, k: 2 })
  expect(timeline.items.at(-1)).toMatchObject({ notice: { name: 'search', value: { found: 2 } } })
  expect(timeline.turns).toMatchObject([
    {},
    { budget: { steps: 1 } },
    { outcome: 'failed', error: { message: 'No.' } },
  ])
})

it.for(
  [
    [{ op: 'move', from: '/list/0', path: '/list/-' }],
    [{ op: 'copy', from: '/list', path: '/a~1b' }],
    [{ op: 'replace', path: '', value: [1] }],
    [
      { op: 'test', path: '/n', value: 1 },
      { op: 'remove', path: '/n' },
    ],
    [
      { op: 'remove', path: '/n' },
      { op: 'test', path: '/list', value: [] },
    ],
    [{ op: 'replace', path: '/absent', value: 1 }],
    [{ op: 'add', path: '/list/5', value: 1 }],
    [{ op: 'add', path: '/__proto__/polluted', value: 1 }],
  ].map((delta) => ({ delta })),
)('patches state as the client does: $delta', async ({ delta }) => {
  const events = run(setState({ n: 1, list: [1, 2] }), { type: 'STATE_DELTA', delta })
  expect(fold(events).state).toEqual((await askClient(events)).state)
})

it('adds up the usage of runs, failed ones included', () => {
  const usage = [
    { model: 'm', inputTokens: 1000, cachedInputTokens: 800, outputTokens: 50, reasoningTokens: 40 },
  ]
  const timeline = fold(started(), finished({ usage }), started(), { ...failure, usage })
  expect(timeline.usage).toMatchObject({ inputTokens: 2000, cachedInputTokens: 1600, outputTokens: 100 })
})
