import { expect, it } from 'vitest'
import { BACKENDS, saveRatios, saveSizes, WORKLOADS } from '../../bench/conversations.ts'

const LIMIT = 2.5

it.for(Object.entries(BACKENDS))(
  '%s: a save is at most 2.5 times its messages, at 10 turns and at 100',
  // A hundred whole turns take a few seconds of CPU time, and far longer on a busy machine.
  { timeout: 120_000 },
  async ([, backend]) => {
    const ratios = await saveRatios(
      backend,
      WORKLOADS['A call with an output of 300, and an answer of 800'],
      100,
    )
    expect(Math.max(...ratios.slice(9))).toBeLessThan(LIMIT)
  },
)

it.for(Object.entries(BACKENDS))(
  '%s: so is one of long answers, of reasoning, or of many calls',
  async ([, backend]) => {
    for (const name of [
      'A 1,500-character answer',
      'Reasoning of 1,000, and an answer of 800',
      'Six calls with outputs of 500, and an answer of 400',
    ] as const) {
      const ratios = await saveRatios(backend, WORKLOADS[name], 10)
      expect(ratios.at(-1), name).toBeLessThan(LIMIT)
    }
  },
)

// A turn's ids and times take the same room however little it says, so short turns have a bound in bytes.
it.for(Object.entries(BACKENDS))(
  '%s: a short turn takes under 600 bytes more than twice its messages',
  async ([, backend]) => {
    const sizes = await saveSizes(backend, WORKLOADS['A 100-character answer'], 10)
    const { whole, messages } = sizes.at(-1) ?? expect.unreachable()
    expect((whole - 2 * messages) / 10).toBeLessThan(600)
  },
)
