import { aex } from 'turnline/aex'
import { buildTimeline, localRecord, workStartOf } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import {
  called,
  custom,
  delta,
  envelope,
  envelopes,
  errored,
  finished,
  inRun,
  lines,
  liveDelta,
  outcomes,
  parked,
  type Payload,
  returned,
  said,
  started,
} from '../support/records.ts'

const fold = (records: unknown[]) => buildTimeline(records, aex)
const play = (...payloads: Payload[]) => fold(envelopes(...payloads))

describe('text', () => {
  it('shows a resent delta once', () => {
    const [first, second] = envelopes(delta('Good '), delta('day'))
    expect(lines(fold([first, first, second]))).toEqual(['text: Good day▍'])
  })

  it('keeps a stored answer apart from the next turn’s stream', () => {
    const timeline = play(said('Paris', 'm'), parked(), started(), delta('Rome', 'm'))
    expect(lines(timeline)).toEqual(['text: Paris', 'text: Rome▍'])
  })

  it.each(['m', 'other', undefined])(
    'lets a twin with message id %s replace a partial draft and keep its id',
    (id) => {
      const draft = play(delta('the rest', 'm'))
      const final = play(delta('the rest', 'm'), said('Here is the rest', id), delta(' late', 'm'))
      expect(lines(final)).toEqual(['text: Here is the rest'])
      expect(final.items[0]?.id).toBe(draft.items[0]?.id)
    },
  )

  it('gives a live view the items of a reloaded one, wherever the twins fall', () => {
    const [start, call, first, second, end] = envelopes(
      ...inRun(
        'r',
        started(1),
        called('t'),
        said('One', 'a'),
        said('Two', 'b'),
        finished({ outcome: 'succeeded' }),
      ),
    )
    const live = [start, liveDelta('r', 0, 'On', 'a'), call, liveDelta('r', 1, 'Tw', 'b'), first]
    expect(lines(fold(live))).toEqual(['bash running', 'text: One', 'text: Tw▍'])
    expect(fold([...live, liveDelta('r', 2, 'o', 'b'), second, end]).items).toEqual(
      fold([start, call, first, second, end]).items,
    )
  })

  it('keeps text, tool, text as three items under one message id, and joins adjacent chunks', () => {
    const timeline = play(
      said('a', 'm'),
      said(' ', 'm'),
      said('b', 'm'),
      called('t'),
      said('c', 'm'),
      said('d'),
      said('e'),
    )
    expect(lines(timeline)).toEqual(['text: a b', 'bash running', 'text: c', 'text: d', 'text: e'])
  })

  it('makes no item of blank text, and keeps white space that leads into words', () => {
    expect(play(delta(' \n'), said('\n')).items).toEqual([])
    expect(lines(play(delta('  '), delta('code')))).toEqual(['text:   code▍'])
  })

  it('marks the place where a reconnect lost deltas', () => {
    const records = [liveDelta('r', 3, 'Do'), liveDelta('r', 5, 'delete it')]
    expect(lines(fold(records))).toEqual(['text: Do … delete it▍'])
  })

  it('keeps a draft that never gets its twin, and drops one that only trails it', () => {
    expect(lines(play(delta('Half an ans'), parked('cancelled')))).toEqual(['text: Half an ans'])
    expect(lines(play(said('All green'), delta('green'), parked()))).toEqual(['text: All green'])
  })

  it('ignores a delta of a run that has ended', () => {
    const records = envelopes(...inRun('r', started(1), finished({ outcome: 'cancelled' })))
    expect(fold([...records, liveDelta('r', 9, 'late')])).toEqual(fold(records))
  })

  it('never shows the envelope’s label as the text', () => {
    expect(lines(play({ ...said('The whole text'), message: 'The wh' }))).toEqual(['text: The whole text'])
  })
})

describe('tools', () => {
  it('joins a result that comes before its call', () => {
    const timeline = play(returned('t1', 'a.ts'), called('t1'))
    expect(timeline.items).toMatchObject([
      { name: 'bash', input: { command: 'ls' }, output: 'a.ts', status: 'succeeded' },
    ])
    expect(timeline.diagnostics).toEqual([])
  })

  it('keeps a result with no call, and says so', () => {
    const timeline = play(started(1), returned('t1'))
    expect(timeline.items).toMatchObject([{ name: '', output: 'ok' }])
    expect(timeline.diagnostics).toMatchObject([{ code: 'result-without-call', position: 1 }])
  })

  it.each([parked('cancelled'), errored(), parked(), started(2)])(
    'interrupts an open call at $type',
    (end) => {
      const timeline = play(started(1), called('t'), end)
      expect(lines(timeline)).toEqual(['bash interrupted'])
      expect(timeline.diagnostics).toContainEqual(
        expect.objectContaining({ code: 'unanswered-call', position: 1 }),
      )
    },
  )

  it('fills in an interrupted call from a later turn', () => {
    const timeline = play(called('t'), parked(), started(2), said('Hi'), returned('t', 'boom', true))
    expect(lines(timeline)).toEqual(['bash failed: boom', 'text: Hi'])
    expect(timeline.diagnostics).toEqual([])
  })

  it('takes an id that is used again for a new call, unless its call is still open', () => {
    const timeline = play(
      called('0'),
      called('0'),
      returned('0', 'a'),
      called('0', 'read'),
      returned('0', 'b'),
    )
    expect(lines(timeline)).toEqual(['bash succeeded: a', 'read succeeded: b'])
    expect(new Set(timeline.items.map((item) => item.id)).size).toBe(2)
  })

  it('keeps the order and arguments of calls that are answered out of order', () => {
    const { items } = play(
      called('a', 'read', 1),
      called('b', 'read', 2),
      returned('b', 'B'),
      returned('a', 'A'),
    )
    expect(items).toMatchObject([
      { input: 1, output: 'A' },
      { input: 2, output: 'B' },
    ])
  })

  it.each([
    [null, ''],
    [['a', { type: 'text', text: 'b' }], 'a\nb'],
    [[{ text: 'a' }, { type: 'image' }], 'a\n{"type":"image"}'],
    [{ n: 1 }, '{\n  "n": 1\n}'],
    [0, '0'],
  ])('reads the content %j', (content, output) => {
    expect(play(called('t'), returned('t', content)).items).toMatchObject([{ output }])
  })

  it('treats ids such as __proto__ like any other', () => {
    expect(lines(play(called('__proto__'), returned('__proto__')))).toEqual(['bash succeeded: ok'])
  })
})

describe('endings', () => {
  it.each<[string, Payload[]]>([
    ['succeeded', [parked()]],
    ['succeeded', [finished()]],
    ['succeeded', [finished({ outcome: 'succeeded' })]],
    ['succeeded', [{ type: 'TURN_FINISHED', data: {} }, custom('aex.session.settled')]],
    ['succeeded', [parked(), parked('suspended'), parked('cancelled')]],
    ['cancelled', [parked('idle', { reason: 'cancel_requested' })]],
    ['cancelled', [finished({ reason: 'cancelled' }), parked()]],
    ['cancelled', [finished(), parked('cancelled')]],
    ['cancelled', [errored({ failureClass: 'cancelled' })]],
    ['cancelled', [parked('awaiting_approval'), parked('cancelled')]],
    ['failed', [errored(), parked()]],
    ['failed', [errored(), finished(), parked('failed')]],
    ['failed', [parked(), errored()]],
    ['failed', [parked('error')]],
    ['failed', [parked('idle', { outcome: 'failed' })]],
    ['failed', [{ type: 'TURN_ERROR', data: {} }]],
    ['timed-out', [finished({ outcome: 'timed_out' })]],
    ['timed-out', [errored(), parked('timed_out')]],
    ['timed-out', [errored({ failureClass: 'wall_clock_exceeded' })]],
    ['limit-reached', [errored({ failureClass: 'step_budget_exceeded' }), parked('failed')]],
    ['suspended', [finished({ outcome: 'interrupted' })]],
    ['awaiting-approval', [finished(), parked('awaiting_approval')]],
    ['awaiting-approval', [parked('awaiting_approval'), finished({ outcome: 'interrupted' })]],
    ['awaiting-approval', [parked('awaiting_approval'), finished()]],
    ['running', [custom('aex.stream_error', { message: 'hiccup' })]],
  ])('ends one turn as %s (case %#)', (outcome, ending) => {
    expect(outcomes(play(started(1), said('Hi'), ...ending))).toEqual([outcome])
  })

  it('puts together what two terminals say of one failure', () => {
    const { turns } = play(
      errored({ failureClass: 'disk_full' }),
      parked('failed', { reason: 'No space left' }),
    )
    expect(turns).toMatchObject([{ error: { code: 'disk_full', message: 'No space left' } }])
  })

  it('ignores the park of an earlier turn', () => {
    expect(outcomes(play(started(1), finished(), started(2), parked('idle', { turnSeq: 1 })))).toEqual([
      'succeeded',
      'running',
    ])
  })

  it('stops a turn that the next one overtakes', () => {
    const timeline = play(started(1), delta('Hal'), started(2))
    expect(outcomes(timeline)).toEqual(['cancelled', 'running'])
    expect(lines(timeline)).toEqual(['text: Hal'])
    expect(timeline.diagnostics).toMatchObject([{ code: 'turn-without-ending', position: 0 }])
  })

  it('counts turns that have no RUN_STARTED, from the middle of a session', () => {
    const { turns } = play(
      said('a'),
      parked('idle', { turnSeq: 5 }),
      parked('cancelled', { turnSeq: 6 }),
      said('b'),
    )
    expect(turns).toMatchObject([
      { number: 5 },
      { number: 6, outcome: 'cancelled' },
      { number: 7, outcome: 'running' },
    ])
  })
})

describe('holds', () => {
  const held = [started(1), called('t'), parked('awaiting_approval', { turnSeq: 1 })]

  it('pauses the turn and its call, and goes on in the same turn', () => {
    expect(lines(play(...held))).toEqual(['bash awaiting-approval'])
    for (const resumption of [[], [started(1)], [started(), called('t')]]) {
      const timeline = play(...held, ...resumption, returned('t'), said('Done'), parked())
      expect(lines(timeline)).toEqual(['bash succeeded: ok', 'text: Done'])
      expect(outcomes(timeline)).toEqual(['succeeded'])
    }
  })

  it('learns from the session record that an interrupted run is a hold, and that it was denied', () => {
    const records = envelopes(...inRun('r', started(1), called('t'), finished({ outcome: 'interrupted' })))
    const waiting = localRecord('session', { status: 'awaiting-approval', turn: 1 })
    const denied = localRecord('session', { status: 'idle', turn: 1, ending: { outcome: 'cancelled' } })
    expect(lines(fold([...records, waiting]))).toEqual(['bash awaiting-approval'])
    expect(outcomes(fold([...records, waiting, denied]))).toEqual(['cancelled'])
    expect(fold([...records, waiting, denied])).toEqual(fold([...records, denied]))
  })

  it.each(['r', 'next'])('streams the answer after an approved call that returns in run %s', (runId) => {
    const held = inRun('r', started(1), called('t'), finished({ outcome: 'interrupted' }))
    const timeline = fold([
      ...envelopes(...held, ...inRun(runId, returned('t'))),
      liveDelta(runId, 0, 'Done'),
    ])
    expect([lines(timeline), outcomes(timeline)]).toEqual([
      ['bash succeeded: ok', 'text: Done▍'],
      ['running'],
    ])
  })

  it('takes a cancel for a denial, unless something shows that the call was approved', () => {
    const cancelled = envelope(9 * 1024, parked('cancelled'))
    const approval = localRecord('answer', { approved: true })
    expect(fold([...envelopes(...held), cancelled])).toMatchObject({
      items: [{ status: 'denied' }],
      diagnostics: [],
    })
    expect(lines(fold([...envelopes(...held), approval, cancelled]))).toEqual(['bash interrupted'])
    const two = [started(1), called('a'), called('b'), parked('awaiting_approval'), returned('a')]
    expect(lines(play(...two, parked('cancelled')))).toEqual(['bash succeeded: ok', 'bash interrupted'])
  })

  it.each([
    [0, 'denied'],
    [30, 'interrupted'],
  ])('reads a run that is cancelled %i s after the pause has ended as %s', (seconds, status) => {
    const paused = inRun('r', started(1), called('t'), finished({ outcome: 'interrupted' }))
    const end = envelope((5 + seconds) * 1024, inRun('next', finished({ outcome: 'cancelled' }))[0]!)
    expect(lines(fold([...envelopes(...paused, ...inRun('next', started(1))), end]))).toEqual([
      `bash ${status}`,
    ])
  })

  it('takes back a denial that only a session record ahead of the events had suggested', () => {
    const events = envelopes(...held, returned('t'), parked('cancelled'))
    const ahead = localRecord('session', { status: 'idle', turn: 1, ending: { outcome: 'cancelled' } })
    expect(fold(events.toSpliced(3, 0, ahead))).toEqual(fold(events))
  })

  it('times an approved call from the run that follows the pause', () => {
    const paused = inRun('r', started(1), called('t'), finished({ outcome: 'interrupted' }))
    const { items } = play(...paused, ...inRun('next', started(1), returned('t')))
    expect(items.map((item) => item.kind === 'tool' && item.endedAt! - workStartOf(item)!)).toEqual([1000])
  })

  it('stops a turn whose session has expired', () => {
    const timeline = fold([
      ...envelopes(started(1), called('t')),
      localRecord('session', { status: 'expired' }),
    ])
    expect([lines(timeline), outcomes(timeline), timeline.status]).toEqual([
      ['bash interrupted'],
      ['failed'],
      'expired',
    ])
  })
})

describe('usage', () => {
  const providerUsage = [
    { provider: 'p', model: 'm', inputTokens: 200, cacheReadInputTokens: 800, outputTokens: 50 },
  ]
  const report = (turn: number, costUsd: number, inputTokens: number) =>
    localRecord('session', { status: 'idle', turn, report: { costUsd, models: [{ inputTokens }] } })

  it('adds up runs, with cached input inside the input', () => {
    const end = { outcome: 'succeeded', costUsd: 0.25, providerUsage }
    const timeline = play(...inRun('a', started(1), finished(end)), ...inRun('b', started(2), errored(end)))
    expect(timeline.usage).toMatchObject({ inputTokens: 2000, cachedInputTokens: 1600, outputTokens: 100 })
    expect(timeline.turns[0]).toMatchObject({
      costUsd: 0.25,
      usage: { inputTokens: 1000, cachedInputTokens: 800 },
    })
    expect(timeline.cost).toEqual({ status: 'settled', usd: 0.5, includesModel: true })
  })

  it('has a parked turn’s cost pending, then settled or unavailable, and never 0', () => {
    const records = envelopes(started(1), parked())
    const never = localRecord('session', { status: 'idle', turn: 1, report: {} })
    expect(fold(records).cost).toEqual({ status: 'pending' })
    expect(fold(records).usage).toEqual({})
    expect(fold([...records, report(1, 0.0004, 7)]).cost).toEqual({ status: 'settled', usd: 0.0004 })
    expect(fold([...records, never]).cost).toEqual({ status: 'unavailable' })
  })

  it('takes a snapshot only for its own turn, and never adds snapshots up', () => {
    const [a, b, c, d] = envelopes(started(1), parked(), started(2), parked())
    expect(fold([a, b, c, d, report(1, 1, 100)]).cost).toEqual({ status: 'pending' })
    const live = fold([a, b, report(1, 1, 100), c, d, report(2, 3, 250), report(2, 3, 250)])
    expect(live).toMatchObject({ cost: { usd: 3 }, usage: { inputTokens: 250, asReported: true } })
    expect(live).toEqual(fold([a, b, c, d, report(2, 3, 250)]))
  })

  it('sums the legacy usage events', () => {
    const usage = custom('aex.usage', { input_tokens: 10, output_tokens: 2 })
    expect(play(started(1), usage, usage).usage).toMatchObject({ inputTokens: 20, outputTokens: 4 })
  })
})

describe('prompts', () => {
  const prompt = (turn: number, text: string) => localRecord('prompt', { turn, text })
  const events = envelopes(started(1), said('A'), parked(), started(2), said('B'), parked())

  it('heads each turn with its prompt, whether that is logged early or late', () => {
    const expected = ['user: ok', 'text: A', 'user: ok', 'text: B']
    expect(lines(fold([prompt(1, 'ok'), prompt(2, 'ok'), ...events]))).toEqual(expected)
    expect(fold([...events, prompt(2, 'ok'), prompt(1, 'ok')])).toEqual(
      fold([prompt(1, 'ok'), prompt(2, 'ok'), ...events]),
    )
  })

  it('prefers the backend’s copy of a prompt to the sender’s', () => {
    const sent = localRecord('prompt', { turn: 1, text: 'key abc', pendingId: 'k' })
    expect(lines(fold([sent, prompt(1, 'key ***')]))).toEqual(['user: key ***'])
    expect(lines(fold([prompt(1, 'key ***'), sent]))).toEqual(['user: key ***'])
  })
})

it('turns custom events into notices, and hides logs and diagnostics', () => {
  const { items } = play(
    custom('aex.stream_error', { message: 'hiccup' }),
    custom('aex.skill_loaded', { skillId: 'pdf' }),
    custom('other', { kind: 'skill_loaded_marker', name: 'csv' }),
    custom('aex.file_uploaded', { path: 'a.csv' }),
    custom('aex.result.decoded', { value: { ok: true } }),
    custom('aex.result.decoded', [1]),
    custom('aex.result.refused', { reason: 'uncertain' }),
    custom('aex.notification'),
    { type: 'LOG', channel: 'log', data: { message: 'hello' } },
  )
  expect(items.map((item) => item.kind === 'notice' && item.notice)).toEqual([
    { type: 'error', message: 'hiccup' },
    { type: 'skill', name: 'pdf' },
    { type: 'skill', name: 'csv' },
    { type: 'file', name: 'a.csv' },
    { type: 'result', value: { ok: true } },
    { type: 'result', value: [1] },
    { type: 'refusal', reason: 'uncertain' },
  ])
})

it.each([
  [null, 'malformed-record', 'not an object'],
  ['text', 'malformed-record', 'not an object'],
  [{}, 'malformed-record', '"type"'],
  [
    envelope(1500, { type: 'TEXT_MESSAGE_CONTENT', data: { text: 7 } }),
    'malformed-record',
    '"text" should be text',
  ],
  [
    envelope(1500, { type: 'TOOL_CALL_START', data: { name: 'bash' } }),
    'malformed-record',
    '"id" is missing',
  ],
  [envelope(1500, { type: 'TOOL_CALL_RESULT', data: null }), 'malformed-record', '"data"'],
  [{ type: 'turnline.prompt', v: 99, text: 'x' }, 'malformed-record', 'newer turnline'],
  [envelope(1500, { type: 'NEW_THING', data: {} }), 'unknown-record', 'NEW_THING'],
])('lets the bad record %j cost only itself', (bad, code, message) => {
  const [first, ...rest] = envelopes(delta('Good '), delta('day'), parked())
  const timeline = fold([first, bad, ...rest])
  expect(timeline.diagnostics).toEqual([{ code, position: 1, message: expect.stringContaining(message) }])
  expect({ ...timeline, diagnostics: [] }).toEqual(fold([first, ...rest]))
})
