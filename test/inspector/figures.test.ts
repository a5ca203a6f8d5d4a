import type { Timeline, ToolItem, Turn } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { otherVersionsOf } from '../../src/inspector/otherVersions.ts'
import { figuresByTool } from '../../src/inspector/toolFigures.ts'

const empty: Timeline = {
  items: [],
  turns: [],
  pending: [],
  usage: {},
  cost: { status: 'unavailable' },
  diagnostics: [],
}

describe('the figures of other versions', () => {
  const small = { model: 'small', inputTokens: 100, outputTokens: 10 }
  const large = { model: 'large', inputTokens: 400, outputTokens: 50 }
  const first: Turn = {
    id: 'a',
    number: 1,
    outcome: 'succeeded',
    usage: { inputTokens: 100, outputTokens: 10, models: [small] },
    costUsd: 0.1,
  }
  const second: Turn = {
    id: 'b',
    number: 2,
    outcome: 'succeeded',
    costUsd: 0.7,
    versions: { index: 1, count: 2 },
  }
  const totals = {
    usage: { inputTokens: 500, outputTokens: 60, models: [small, large] },
    cost: { status: 'settled', usd: 1 },
  } as const

  it('are the totals less the turns that are shown', () => {
    expect(otherVersionsOf({ ...empty, ...totals, turns: [first, second] })).toEqual({
      usage: { inputTokens: 400, outputTokens: 50, models: [large] },
      costUsd: expect.closeTo(0.2),
    })
  })

  it('are unknown, and not zero, when those versions reported nothing', () => {
    const timeline: Timeline = {
      ...empty,
      turns: [first, second],
      usage: first.usage!,
      cost: { status: 'settled', usd: 0.8 },
    }
    expect(otherVersionsOf(timeline)).toEqual({ usage: { models: [] } })
  })

  it('do not exist in a session with no versions, even if its totals exceed its turns’', () => {
    expect(otherVersionsOf({ ...empty, ...totals, turns: [first] })).toBeUndefined()
  })
})

it('counts a tool’s denials apart from its failures, and times its calls without their waits', () => {
  const call = (id: string, fields: Partial<ToolItem>): ToolItem => ({
    id,
    turnId: 't',
    kind: 'tool',
    toolCallId: id,
    name: 'deploy',
    input: {},
    status: 'succeeded',
    at: 0,
    ...fields,
  })
  const items = [
    call('denied', { status: 'denied', wait: {}, endedAt: 90_000 }),
    call('approved', { wait: { endedAt: 60_000 }, endedAt: 61_000 }),
    call('failed', { status: 'failed', endedAt: 3000 }),
  ]
  expect(figuresByTool({ ...empty, items })).toEqual([
    {
      name: 'deploy',
      calls: 3,
      failures: 1,
      denials: 1,
      medianMs: 2000,
      slowest: { id: 'failed', ms: 3000 },
    },
  ])
})
