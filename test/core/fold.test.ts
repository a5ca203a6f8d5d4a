import * as fc from 'fast-check'
import { aex } from 'turnline/aex'
import { buildTimeline, createFold, createReplay, type Dialect, localRecord } from 'turnline/core'
import { nah } from 'turnline/nah'
import { describe, expect, it } from 'vitest'
import {
  called,
  custom,
  delta,
  envelopes,
  errored,
  finished,
  inRun,
  lines,
  outcomes,
  parked,
  returned,
  said,
  started,
} from '../support/records.ts'

const id = fc.constantFrom('a', 'b', 'c')
const maybeId = fc.option(id, { nil: undefined })
const words = fc.constantFrom('x', 'y z', ' ', '')
const turn = fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined })
const usage = fc.record({ inputTokens: fc.nat(99), outputTokens: fc.nat(99) })

// Any payload may follow any other, so these sessions break the protocols far more often than real ones.
const aexPayload = fc.oneof(
  turn.map(started),
  { weight: 3, arbitrary: fc.tuple(words, maybeId).map(([text, message]) => delta(text, message)) },
  fc.tuple(words, maybeId).map(([text, message]) => said(text, message)),
  id.map((call) => called(call)),
  id.map((call) => returned(call)),
  fc
    .tuple(fc.constantFrom('idle', 'cancelled', 'suspended', 'awaiting_approval'), turn)
    .map(([name, turnSeq]) => parked(name, { turnSeq })),
  fc
    .tuple(id, usage)
    .map(([run, used]) => inRun(run, finished({ outcome: 'succeeded', providerUsage: [used] }))[0]!),
  fc.constantFrom(finished(), errored(), custom('aex.stream_error'), { type: 'CUSTOM', data: null }),
)
const nahEvent = fc.oneof(
  { weight: 3, arbitrary: fc.record({ type: fc.constant('text-delta'), text: words }) },
  fc.record({
    type: fc.constantFrom(
      'run-start',
      'turn-start',
      'step-finish',
      'tool-call',
      'tool-result',
      'tool-approval-request',
      'tool-suspended',
      'compacted',
      'error',
    ),
    toolCallId: id,
    toolName: id,
    usage,
  }),
  fc.record({
    type: fc.constant('finish'),
    reason: fc.constantFrom('completed', 'aborted', 'awaiting-approval'),
  }),
  fc.record({
    type: fc.constant('user-message'),
    text: id,
    delivery: fc.constant('steer'),
    phase: fc.constantFrom('queued', 'delivered'),
  }),
)
const local = fc.oneof(
  fc.record({ text: id, turn }).map((prompt) => localRecord('prompt', prompt)),
  id.map((runId) => localRecord('run', { runId })),
  fc.constantFrom(
    localRecord('cancel', {}),
    localRecord('broken', { error: {} }),
    localRecord('rewind', { turnId: 'turn-2' }),
    localRecord('answer', { approved: true }),
    localRecord('session', { status: 'awaiting-approval', report: { costUsd: 1 } }),
  ),
)
const many = <T>(arbitrary: fc.Arbitrary<T>) => fc.array(arbitrary, { maxLength: 60, size: 'max' })
const sessions: [Dialect, fc.Arbitrary<unknown[]>][] = [
  [aex, many(aexPayload).map((payloads) => envelopes(...payloads))],
  [
    nah,
    many(nahEvent).map((events) => events.map((event, index) => ({ ...event, seq: index + 1, at: index }))),
  ],
]
const seeded = { seed: 20270102, numRuns: 400 }
const shuffled = (records: unknown[]) => fc.shuffledSubarray(records, { minLength: records.length })

function inBatches(records: unknown[], cuts: boolean[], dialect: Dialect) {
  const fold = createFold(dialect)
  records.forEach((record, index) => {
    fold.add([record])
    if (cuts[index % cuts.length]) fold.timeline()
  })
  return fold
}

describe.each(sessions)('any session of $name', (dialect, session) => {
  const cuts = fc.array(fc.boolean(), { minLength: 1, maxLength: 9 })
  const withLocal = fc
    .tuple(session, fc.array(fc.tuple(fc.nat(60), local), { maxLength: 8 }))
    .map(([records, extras]) => extras.reduce((all, [at, record]) => all.toSpliced(at, 0, record), records))

  it('gives one timeline however it is batched, and its export gives the same', async () => {
    await fc.assert(
      fc.property(fc.oneof(withLocal, withLocal.chain(shuffled)), cuts, (records, cuts) => {
        const fold = inBatches(records, cuts, dialect)
        expect(fold.timeline()).toEqual(buildTimeline(records, dialect))
        expect(buildTimeline(JSON.parse(JSON.stringify(fold.records())), dialect)).toEqual(fold.timeline())
      }),
      seeded,
    )
  })

  it('gives one timeline however its records are doubled and reordered', async () => {
    const scrambled = session.chain((records) =>
      fc.tuple(
        fc.constant(records),
        fc.subarray(records).chain((again) => shuffled([...records, ...again])),
      ),
    )
    await fc.assert(
      fc.property(scrambled, cuts, ([records, arrival], cuts) => {
        expect(inBatches(arrival, cuts, dialect).timeline()).toEqual(buildTimeline(records, dialect))
      }),
      seeded,
    )
  })

  it('looks after any record as buildTimeline of the records so far does, also once the log has changed', async () => {
    // Long enough to cross checkpoints: parts with no sequence, run together.
    const long = fc.array(withLocal, { minLength: 120, maxLength: 140 }).map((parts) =>
      inBatches(
        parts
          .flat()
          .map((record) => ({
            ...(record as object),
            id: undefined,
            seq: undefined,
            sequence: undefined,
            runId: undefined,
          }))
          .filter(({ type }: { type?: string; id: undefined }) => type !== 'turnline.run'),
        [false],
        dialect,
      ).records(),
    )
    await fc.assert(
      fc.property(long, fc.array(fc.nat(), { minLength: 8, maxLength: 8 }), (records, positions) => {
        const replay = createReplay(dialect)
        expect(records.length).toBeGreaterThan(2000)
        for (const log of [records, records.toSpliced(1500, 3)]) {
          replay.sync(log)
          for (const count of [
            log.length,
            1000,
            999,
            ...positions.flatMap((position) => [position % log.length, (position % log.length) + 1]),
          ]) {
            expect(JSON.stringify(replay.at(count))).toBe(
              JSON.stringify(buildTimeline(log.slice(0, count), dialect)),
            )
          }
        }
      }),
      { ...seeded, numRuns: 6, endOnFailure: true },
    )
  })

  it('has unique ids, items in the order of their turns, and nothing spinning outside a running turn', async () => {
    await fc.assert(
      fc.property(withLocal, (records) => {
        const { items, turns } = buildTimeline(records, dialect)
        const running = turns.at(-1)?.outcome === 'running' ? turns.at(-1)?.id : undefined
        const spinning = items.filter(
          (item) =>
            ('streaming' in item && item.streaming) || ('status' in item && item.status === 'running'),
        )
        expect(new Set(items.map((item) => item.id)).size).toBe(items.length)
        expect(turns.flatMap((turn) => items.filter((item) => item.turnId === turn.id))).toEqual(items)
        expect(turns.slice(0, -1).filter((turn) => turn.outcome === 'running')).toEqual([])
        expect(spinning.filter((item) => item.turnId !== running)).toEqual([])
      }),
      { ...seeded, numRuns: 1500 },
    )
  })
})

describe('identity', () => {
  const records = envelopes(
    started(1),
    said('One'),
    called('t'),
    returned('t'),
    parked(),
    started(2),
    delta('a'),
    delta('b'),
  )

  it('changes only the item that a token lands in', () => {
    const fold = createFold(aex)
    fold.add(records.slice(0, -1))
    const before = fold.timeline()
    fold.add(records.slice(-1))
    const after = fold.timeline()
    expect(after.items.map((item, index) => item === before.items[index])).toEqual([true, true, false])
    for (const part of ['turns', 'pending', 'usage', 'cost', 'diagnostics'] as const)
      expect(after[part]).toBe(before[part])
    expect(lines(before).at(-1)).toBe('text: a▍')
    fold.add(records)
    expect(fold.timeline()).toBe(after)
  })

  it('survives a refold for a late record', () => {
    const fold = createFold(aex)
    fold.add(records.toSpliced(3, 1))
    const before = fold.timeline()
    fold.add(records)
    expect(fold.timeline().items.map((item, index) => item === before.items[index])).toEqual([
      true,
      false,
      true,
    ])
  })

  it('refolds only the last turn for a record that is late within it', () => {
    let reads = 0
    const fold = createFold({
      ...aex,
      read: (...args) => (reads++, aex.read(...(args as Parameters<typeof aex.read>))),
    })
    for (const batch of [records.slice(0, 5), [records[5], records[7]], [records[6]]]) {
      reads = 0
      fold.add(batch)
      fold.timeline()
    }
    expect([reads, lines(fold.timeline()).at(-1)]).toEqual([3, 'text: ab▍'])
  })
})

describe('local records', () => {
  const text = (text: string) => ({ type: 'text-delta', text })
  const prompt = (text: string) => localRecord('prompt', { text })
  const done = { type: 'finish', reason: 'completed', usage: { inputTokens: 10, outputTokens: 1 } }
  const start = { type: 'run-start' }

  it('replace a run that starts over', () => {
    const head = localRecord('run', { runId: 'r' })
    const broken = localRecord('broken', { error: {} })
    const timeline = buildTimeline(
      [prompt('Hi'), head, start, text('Hel'), broken, head, start, text('Hel'), text('lo'), done],
      nah,
    )
    expect([lines(timeline), outcomes(timeline)]).toEqual([['user: Hi', 'text: Hello'], ['succeeded']])
  })

  it('rewind a turn, and keep what it spent', () => {
    const turn = (ask: string) => [prompt(ask), start, text(ask.toUpperCase()), done]
    const timeline = buildTimeline(
      [...turn('a'), ...turn('b'), localRecord('rewind', { turnId: 'turn-2' }), ...turn('c')],
      nah,
    )
    expect(lines(timeline)).toEqual(['user: a', 'text: A', 'user: c', 'text: C'])
    expect([timeline.turns.length, timeline.usage.inputTokens]).toEqual([2, 30])
  })

  it('pause a turn for a tool in the browser', () => {
    const call = { type: 'tool-call', toolCallId: 'c', toolName: 'locate' }
    const held = [start, call, localRecord('hold', { toolCallId: 'c' })]
    expect(outcomes(buildTimeline(held, nah))).toEqual(['suspended'])
    const timeline = buildTimeline(
      [...held, localRecord('result', { toolCallId: 'c', output: 'Oslo' }), start, done],
      nah,
    )
    expect([lines(timeline), outcomes(timeline)]).toEqual([['locate succeeded: Oslo'], ['succeeded']])
  })

  it('let a stream that was given up for lost go on in its turn', () => {
    const broken = [start, text('a'), localRecord('broken', { error: { code: 'stream_ended' } })]
    expect(outcomes(buildTimeline(broken, nah))).toEqual(['failed'])
    expect(buildTimeline([...broken, text('b'), done], nah).turns).toMatchObject([
      { outcome: 'succeeded', error: undefined },
    ])
  })
})
