import { toAgUiMessages } from 'turnline/ag-ui'
import { localRecord } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { outcomes } from '../support/records.ts'
import {
  assistant,
  by,
  call,
  close,
  codes,
  type Event,
  finished,
  fold,
  interrupted,
  open,
  outline,
  piece,
  prompt,
  result,
  retire,
  run,
  say,
  snapshot,
  spawn,
  started,
  think,
  tool,
  user,
} from './support.ts'

const local = (...fact: Parameters<typeof localRecord>) => localRecord(...fact) as Event
const shown = (...records: (Event | Event[])[]) => outline(fold(...records))
const history = (...records: (Event | Event[])[]) =>
  toAgUiMessages(records.flat()).map(({ content }) => content)

describe('a stream out of the ordinary', () => {
  it('is joined in the middle of a message', () => {
    const timeline = fold(piece('m', 'the '), piece('m', 'rest'), close('m'), finished())
    expect([outline(timeline), outcomes(timeline)]).toEqual([['text: the rest'], ['succeeded']])
    expect(codes(timeline)).toContain('protocol-violation')
  })

  it('has a result before its call', () => {
    const events = run(result('c'), call('c', 'find', '{"q":1}'))
    expect(fold(events)).toMatchObject({
      diagnostics: [],
      items: [{ name: 'find', input: { q: 1 }, output: 'ok', status: 'succeeded' }],
    })
    expect(toAgUiMessages(events).map(({ role }) => role)).toEqual(['assistant', 'tool'])
  })

  it.for([
    [{ type: 'RUN_ERROR', message: 'Aborted', code: 'abort' }, 'cancelled'],
    [finished({ outcome: { type: 'cancelled' } }), 'cancelled'],
    [local('cancel', {}), 'cancelled'],
    [{ type: 'RUN_ERROR', message: 'No.' }, 'failed'],
    [local('broken', { error: { code: 'stream_ended' } }), 'failed'],
  ] as const)('ends with calls open: %j', ([ending, outcome]) => {
    const timeline = fold(
      started(),
      call('a'),
      spawn('s', { parentToolCallId: 'a' }),
      open('m', by('s')),
      piece('m', 'So'),
      call('b', 'read', '{"pa').slice(0, 2),
      ending,
    )
    expect(outline(timeline)).toEqual(['find interrupted', ' text: So', 'read interrupted'])
    expect(outcomes(timeline)).toEqual([outcome])
  })

  it('stops, and another run begins', () => {
    const timeline = fold(
      started(),
      open('m'),
      piece('m', 'Half'),
      started({ runId: 'next' }),
      say('n', 'Whole'),
      finished(),
    )
    expect([outline(timeline), outcomes(timeline)]).toEqual([
      ['text: Half', 'text: Whole'],
      ['cancelled', 'succeeded'],
    ])
  })

  it('shows arguments as they arrive', () => {
    expect(fold(started(), call('c', 'find', '{"q":"Par').slice(0, 2)).items).toMatchObject([
      { input: { q: 'Par' }, inputStreaming: true },
    ])
  })

  it('announces an open call again, and uses the id of an answered one', () => {
    const [start, , end] = call('c')
    expect(
      fold(run(call('c', 'find', '{"q":1}'), start, end, result('c', 'A'), call('c'), result('c', 'B')))
        .items,
    ).toMatchObject([
      { input: { q: 1 }, output: 'A' },
      { input: {}, output: 'B' },
    ])
  })

  it('keeps text, tool, text apart under one message id', () => {
    expect(
      shown(run(open('m'), piece('m', 'A'), call('c'), result('c'), piece('m', 'B'), close('m'))),
    ).toEqual(['text: A', 'find succeeded: ok', 'text: B'])
  })

  it('gives reasoning and its answer one id', () => {
    const [start, thought, end] = think('m', 'Hm')
    const events = run(start, thought, say('m', 'Yes'), say('n', 'Also'), end)
    expect(shown(events)).toEqual(['reasoning: Hm', 'text: Yes', 'text: Also'])
    expect(history(events)).toEqual(['Hm', 'Yes', 'Also'])
  })

  it('nests an untagged call under the agent of its message', () => {
    expect(
      shown(
        run(
          spawn('s'),
          say('m', 'A', by('s')),
          call('c', 'find', '{}', { parentMessageId: 'm' }),
          result('c'),
          retire('s'),
        ),
      ),
    ).toEqual(['notice subagent', ' text: A', ' find succeeded: ok'])
  })

  it('uses a sub-agent id again in a later turn', () => {
    const turn = (id: string) => run(spawn('s'), say(id, id, by('s')), retire('s'))
    expect(shown(turn('A'), turn('B'))).toEqual([
      'notice subagent',
      ' text: A',
      'notice subagent',
      ' text: B',
    ])
  })

  it("takes a prompt from a run's input once, though the resumed run repeats it", () => {
    const start = started({ input: { messages: [user('u', 'Go')] } })
    const timeline = fold(
      start,
      interrupted({ id: 'i' }),
      start,
      say('u', 'Go', { role: 'user' }),
      say('m', 'Done'),
      finished(),
    )
    expect([outline(timeline), outcomes(timeline)]).toEqual([['user: Go', 'text: Done'], ['succeeded']])
  })

  it('keeps one copy of a prompt that the server echoes under another id', () => {
    expect(history(prompt('p', 'Go'), started({ input: { messages: [user('db', 'Go')] } }))).toEqual(['Go'])
  })
})

describe('a snapshot', () => {
  const first = [prompt('p1', 'ok'), ...run(say('a1', 'One'))]
  const told = [user('p1', 'ok'), assistant('a1', 'One')]

  it.for([told, [user('x', 'ok'), assistant('y', 'One')]].map((messages) => ({ messages })))(
    'may omit the prompt that is being answered',
    ({ messages }) => {
      const records = [...first, prompt('p2', 'ok'), ...run(snapshot(...messages), say('a2', 'Two'))]
      expect(shown(records)).toEqual(['user: ok', 'text: One', 'user: ok', 'text: Two'])
      expect(history(records)).toEqual(['ok', 'One', 'ok', 'Two'])
    },
  )

  it('may hold the reply alone', () => {
    const records = [prompt('p', 'Go'), ...run(snapshot(assistant('a', 'Done')))]
    expect([shown(records), history(records)]).toEqual([
      ['user: Go', 'text: Done'],
      ['Go', 'Done'],
    ])
  })

  it('may rename and reword the prompt', () => {
    const records = [
      prompt('p', 'Go'),
      ...run(think('r', 'Hm'), say('a', 'Done'), snapshot(user('db', 'Go now'), assistant('a', 'Done'))),
    ]
    expect(shown(records)).toEqual(['user: Go now', 'reasoning: Hm', 'text: Done'])
    expect(history(records)).toEqual(['Go now', 'Hm', 'Done'])
  })

  it('keeps the turns of a log that has no prompts, and gives them their prompts', () => {
    const records = [
      started(),
      ...say('a1', 'One'),
      { type: 'RUN_ERROR', message: 'No.' },
      started(),
      ...think('r', 'Hm'),
      ...say('a2', 'Two'),
    ]
    const replies = [assistant('a1', 'One'), assistant('a2', 'Two')]
    expect(outcomes(fold(records, snapshot(...replies), finished()))).toEqual(['failed', 'succeeded'])
    const timeline = fold(
      records,
      snapshot(user('p1', 'A'), replies[0], user('p2', 'B'), replies[1]),
      finished(),
    )
    expect(outline(timeline)).toEqual(['user: A', 'text: One', 'user: B', 'reasoning: Hm', 'text: Two'])
    expect(outcomes(timeline)).toEqual(['failed', 'succeeded'])
  })

  it('keeps a message that is still streaming, told or not', () => {
    for (const more of [[], [assistant('m', 'Half')]]) {
      const records = [
        prompt('p', 'Go'),
        ...run(
          open('m'),
          piece('m', 'Half'),
          snapshot(user('p', 'Go'), ...more),
          piece('m', ' more'),
          close('m'),
        ),
      ]
      expect([shown(records), history(records)]).toEqual([
        ['user: Go', 'text: Half more'],
        ['Go', 'Half more'],
      ])
    }
  })

  it('brings older history, whose call has the id of one in this turn', () => {
    const older = [user('o', 'Before'), assistant('b', '', 'c'), tool('c', 'old')]
    const timeline = fold(
      prompt('p', 'Go'),
      run(call('c'), snapshot(...older, user('p', 'Go'), assistant('a', '', 'c')), result('c', 'new')),
    )
    expect(outline(timeline)).toEqual([
      'user: Before',
      'find succeeded: old',
      'user: Go',
      'find succeeded: new',
    ])
    expect(timeline.diagnostics).toEqual([])
  })

  it('drops the turns that it omits from the middle, but not what they spent', () => {
    const timeline = fold(
      first,
      prompt('p2', 'A'),
      started(),
      say('a2', 'Two'),
      finished({ usage: [{ inputTokens: 5 }] }),
      prompt('p3', 'B'),
      run(snapshot(...told, user('p3', 'B'))),
    )
    expect([outline(timeline), timeline.turns.length, timeline.usage.inputTokens]).toEqual([
      ['user: ok', 'text: One', 'user: B'],
      2,
      5,
    ])
  })

  it('follows a rewind', () => {
    const timeline = fold(
      first,
      prompt('p2', 'B'),
      run(say('a2', 'Two')),
      local('rewind', { turnId: 'turn-2', messageId: 'p2' }),
      prompt('p2', 'C'),
      run(say('a3', 'Three'), snapshot(...told, user('p2', 'C'), assistant('a3', 'Three'))),
    )
    expect(timeline.items.map(({ id }) => id)).toEqual([
      'turn-1:prompt',
      'turn-1:text:0',
      'turn-3:prompt',
      'turn-3:text:0',
    ])
  })

  it('leaves no id to be used twice after a rewind', () => {
    const { items } = fold(
      prompt('p1', 'A'),
      run(call('a'), call('b'), snapshot(user('p1', 'A'), assistant('m', '', 'b'))),
      prompt('p2', 'B'),
      local('rewind', { turnId: 'turn-2' }),
      result('z'),
    )
    expect(items.map(({ id }) => id)).toEqual(['turn-1:prompt', 'turn-1:tool:1', 'turn-1:tool:2'])
  })

  it('answers a call of an earlier turn, and takes back the diagnostic', () => {
    const timeline = fold(
      prompt('p1', 'A'),
      run(call('c')),
      prompt('p2', 'B'),
      run(
        snapshot(
          user('p1', 'A'),
          assistant('m', '', 'c'),
          { ...tool('c', ''), error: 'No.' },
          user('p2', 'B'),
        ),
      ),
    )
    expect([outline(timeline), codes(timeline)]).toEqual([['user: A', 'find failed: No.', 'user: B'], []])
  })

  it('tells a result ahead of the stream', () => {
    const records = run(call('c'), snapshot(assistant('m', '', 'c'), tool('c')), result('c'))
    expect(shown(records)).toEqual(['find succeeded: ok'])
    expect(history(records)).toEqual(['', 'ok'])
  })

  it('tells the call that an interrupt is about', () => {
    expect(
      shown(started(), snapshot(assistant('m', '', 'c')), interrupted({ id: 'i', toolCallId: 'c' })),
    ).toEqual(['find awaiting-approval'])
  })

  it("shows a result's files once", () => {
    const content = [{ type: 'image', source: { type: 'data', value: 'AA==', mimeType: 'image/png' } }]
    const whole = snapshot(assistant('m', '', 'c'), tool('c', content))
    for (const streamed of [[], [...call('c'), result('c', content)]])
      expect(shown(run(streamed, whole))).toEqual(['find succeeded: ', ' notice file'])
  })

  it('drops activities only if it speaks for their kind', () => {
    const activity = { type: 'ACTIVITY_SNAPSHOT', messageId: 'a', activityType: 'search', content: {} }
    const owning = (authoritativeActivityTypes: unknown) =>
      shown(run(activity, { ...snapshot(), metadata: { '@ag-ui/client': { authoritativeActivityTypes } } }))
        .length
    expect([undefined, ['other'], ['search'], null].map(owning)).toEqual([1, 1, 0, 0])
  })
})
