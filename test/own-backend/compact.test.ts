import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { buildTimeline, type Dialect, plainProtocol } from 'turnline/core'
import { expect, it } from 'vitest'
import { beginTurn, expectExact, stamped, tokens } from '../versions/compaction.ts'
import { ownWire } from '../versions/support.ts'
import { acme } from './example.ts'

const said = (...texts: string[]) => texts.map((text) => ({ acme: 'token', text }))
const turnOf = (...records: object[]) => [
  ...beginTurn(0, null),
  ...stamped([...records, { acme: 'done', tokens: 1 }]),
]

function expectSameTimeline<State>(dialect: Dialect<State>, log: unknown[]): unknown[] {
  const saved = plainProtocol(dialect).compact?.(log) ?? []
  expect(buildTimeline(saved, dialect)).toEqual(buildTimeline(log, dialect))
  return saved
}

it('saves each text as one record of the backend’s own form', async () => {
  const call = [
    { acme: 'tool', id: 'c', name: 'search' },
    { acme: 'output', id: 'c', text: 'a' },
    { acme: 'output', id: 'c', text: 'b' },
  ]
  const log = turnOf(...said(...tokens(500)), ...call, ...said(...tokens(500)))
  const saved = await expectExact(ownWire, acme, (records) => buildTimeline(records, acme).items.slice(), log)
  expect(saved).toHaveLength(8)
})

it('leaves the tokens of a dialect that keeps track of them', () => {
  const counting: Dialect<{ count: number }> = {
    ...acme,
    start: () => ({ count: 0 }),
    read(record, emit, state, soFar) {
      state.count++
      acme.read({ ...record, tokens: state.count }, emit, undefined, soFar)
    },
  }
  const log = turnOf(...said('a', 'b', 'c'))
  expect(expectSameTimeline(counting, log)).toEqual(log)
})

it('leaves tokens that a dialect tells apart by their key', () => {
  const log = turnOf(...said('a', 'b', 'c'))
  expect(expectSameTimeline({ ...acme, key: ({ timestamp }) => String(timestamp) }, log)).toEqual(log)
})

it('neither joins a marker nor makes one', () => {
  const marking: Dialect = {
    ...acme,
    read: (record, ...rest) =>
      acme.read(record.text === 'STOP' ? { ...record, acme: 'error' } : record, ...rest),
  }
  expectSameTimeline(marking, turnOf(...said('ST', 'OP')))
  expectSameTimeline(marking, turnOf(...said('a', 'b', 'STOP', 'c')))
})

it('holds nothing of a log that is no longer in use', async () => {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc') as () => void
  const protocol = plainProtocol(acme)
  const saved = (protocol.compact?.(turnOf(...said('a', 'b'))) ?? []).map(
    (record) => new WeakRef(record as object),
  )
  expect(saved).toHaveLength(4)
  await expect
    .poll(() => {
      collect()
      return saved.filter((record) => record.deref()).length
    })
    .toBe(0)
  // The protocol, and so its memory of results, is still alive.
  expect(protocol.compact?.([])).toEqual([])
})
