import { aiSdk, toUIMessages } from 'turnline/ai-sdk'
import { localRecord } from 'turnline/core'
import { expect, it } from 'vitest'
import { compact } from '../../src/backends/ai-sdk/compact.ts'
import {
  beginTurn,
  damage,
  expectExact,
  expectExactAsItGrows,
  type Fields,
  randomBelow,
  SEEDS,
  sendAfter,
  sizeOf,
  stamped,
  tokens,
} from '../versions/compaction.ts'
import { aiSdkWire } from '../versions/support.ts'
import { generate } from './generate.ts'

/** Saved messages, and then a tree of generated turns. Some are cut off, damaged, or two streams merged. */
function generateTree(seed: number): unknown[] {
  const below = randomBelow(seed)
  const log: unknown[] = [aiSdkWire.message('user', 'Old'), aiSdkWire.message('assistant', 'Older')]
  for (let turn = 0; turn < 3; turn++) {
    const parent = below(turn + 1) - 1
    const cut = parent < 0 && below(2) ? { cutAt: 'id of Old' } : {}
    const stream = (offset: number) => generate(seed * 7919 + turn * 104729 + offset)
    const chunks = below(4) ? stream(0) : [...stream(0), ...stream(31)]
    const sent = below(2) ? chunks : damage(chunks, below)
    const end = below(4) ? sent.length : below(sent.length)
    log.push(...beginTurn(turn, parent < 0 ? null : `t${parent}`, cut), ...stamped(sent.slice(0, end)))
    log.push(localRecord('resume', {}), localRecord('cancel', {}))
  }
  return log
}

it.for(SEEDS)('saves generated session %i with the same timeline, messages and request', async (seed) => {
  await expectExact(aiSdkWire, aiSdk, toUIMessages, generateTree(seed))
})

it.for(SEEDS)('saves generated session %i exactly at any point, and after reloads and merges', (seed) => {
  expectExactAsItGrows({ dialect: aiSdk, toMessages: toUIMessages }, compact, generateTree(seed), seed)
})

/** A search whose input, output and report all stream, and then an answer. */
function turnOf(turn: number, length: number): Fields[] {
  const toolCallId = `call-${turn}`
  const growing = tokens(length).map((_, index, all) => all.slice(0, index + 1).join(''))
  const chunks = [
    { type: 'data-status', data: 'Searching', transient: true },
    { type: 'start', messageId: `reply-${turn}` },
    { type: 'start-step' },
    { type: 'tool-input-start', toolCallId, toolName: 'search' },
    ...['{"q":', '"release', ' notes"}'].map((inputTextDelta) => ({
      type: 'tool-input-delta',
      toolCallId,
      inputTextDelta,
    })),
    { type: 'tool-input-available', toolCallId, toolName: 'search', input: { q: 'release notes' } },
    ...growing.flatMap((text) => [
      { type: 'tool-output-available', toolCallId, output: text, preliminary: true },
      { type: 'data-report', id: 'report', data: text },
      { type: 'data-status', data: 'Searching', transient: true },
    ]),
    { type: 'tool-output-available', toolCallId, output: growing.at(-1) },
    { type: 'finish-step' },
    { type: 'start-step' },
    { type: 'text-start', id: '0' },
    ...tokens(800).map((delta) => ({ type: 'text-delta', id: '0', delta })),
    { type: 'text-end', id: '0' },
    { type: 'finish-step' },
    { type: 'finish', finishReason: 'stop' },
  ]
  return [...beginTurn(turn, turn ? `t${turn - 1}` : null), ...stamped(chunks)]
}

it('saves each final value once, and nothing transient', async () => {
  const saved = JSON.stringify(await expectExact(aiSdkWire, aiSdk, toUIMessages, turnOf(0, 1000)))
  expect(saved).not.toMatch(/Searching|preliminary|tool-input-delta/)
  // The output, the report and the answer.
  expect(saved.match(/w001/g)).toHaveLength(3)
})

it('saves an output and a data part that are replaced per token up to 20 KB once each', () => {
  const log = turnOf(0, 20_000)
  expect(sizeOf(log)).toBeGreaterThan(54e6)
  const saved = compact(log)
  expect(toUIMessages(saved)).toEqual(toUIMessages(log))
  expect(sizeOf(saved)).toBeLessThan(43_000)
})

it('does not join data parts that have a field named delta', async () => {
  const parts = stamped(['a', 'b', 'c'].map((delta) => ({ type: 'data-note', data: 1, delta })))
  await expectExact(aiSdkWire, aiSdk, toUIMessages, [...beginTurn(0, null), ...parts, { type: 'finish' }])
})

it('reads none of the chunks of a turn that it has compacted, or that was loaded compact', () => {
  let reads = 0
  const counted = (record: unknown) =>
    (record as Fields).type === 'text-delta'
      ? Object.defineProperty({ ...(record as Fields) }, 'delta', {
          enumerable: true,
          get() {
            reads++
            return 'word'
          },
        })
      : record
  const log = turnOf(0, 200).map(counted)
  const loaded = compact(log).map(counted)
  expect(reads).toBeGreaterThan(0)
  reads = 0
  compact([...log, ...turnOf(1, 200)])
  compact([...loaded, ...turnOf(1, 200)])
  expect(reads).toBe(0)
})

it.for([10, 100])('keeps a save of %i turns within 2.5 times its messages', async (count) => {
  const log = Array.from({ length: count }, (_, turn) => turnOf(turn, 200)).flat()
  const { conversation } = await sendAfter(aiSdkWire, log)
  expect(sizeOf(conversation)).toBeLessThan(2.5 * sizeOf(conversation.messages))
})
