import { CostFooter, type CostFooterProps } from 'turnline'
import { aex } from 'turnline/aex'
import { buildTimeline, localRecord } from 'turnline/core'
import { nah } from 'turnline/nah'
import { cost, scenario, user } from 'turnline/testing'
import { expect, it } from 'vitest'
import { envelopes, finished, inRun } from '../support/records.ts'
import { render } from '../support/render.tsx'

const figures = (props: CostFooterProps) => render(<CostFooter {...props} />).texts('.tl-cost-figure')
const unbilled = [user('Go'), cost('pending')]
const reported = (report: object, { records, dialect } = scenario(unbilled)) =>
  buildTimeline([...records, localRecord('session', { status: 'idle', report })], dialect)
const models = [{ model: 'm', inputTokens: 1000, cachedInputTokens: 800, outputTokens: 50 }]
const prices = { m: { input: 100, cachedInput: 10, output: 2000 } }

it('says pending, then the figure with its digits, or unavailable', () => {
  expect(figures({ timeline: scenario(unbilled).timeline() })).toEqual(['CostPending'])
  expect(figures({ timeline: reported({ costUsd: 0.0004 }) })).toEqual(['Platform$0.0004'])
  expect(figures({ timeline: reported({ costUsd: 12.5 }) })).toEqual(['Platform$12.50'])
  expect(figures({ timeline: reported({}) })).toEqual(['CostUnavailable'])
})

it('says when a report may not cover the earlier turns', () => {
  const timeline = reported({ costUsd: 0.02 }, scenario(unbilled, unbilled))
  expect(figures({ timeline })).toEqual(['Platform$0.02', 'ScopeLast report only'])
})

it('keeps the model’s estimate on a line of its own', () => {
  expect(figures({ timeline: reported({ costUsd: 0.02, models }), prices })).toEqual([
    'In1,000',
    'Cached800',
    'Out50',
    'Platform$0.02',
    'Model (estimate)$0.13',
  ])
})

it('estimates nothing while a model has no price', () => {
  const timeline = reported({ models: [...models, { ...models[0], model: 'constructor' }] })
  expect(figures({ timeline, prices }).join()).not.toContain('estimate')
})

it('shows 1,000 in and 800 cached, whichever way a backend counts', () => {
  const providerUsage = [{ inputTokens: 200, cacheReadInputTokens: 800, outputTokens: 5 }]
  const usage = { inputTokens: 1000, cachedInputTokens: 800, outputTokens: 5, spendUsd: 0.5 }
  const expected = ['In1,000', 'Cached800', 'Out5', 'Cost$0.50']
  const run = envelopes(...inRun('r', finished({ outcome: 'succeeded', costUsd: 0.5, providerUsage })))
  expect(figures({ timeline: buildTimeline(run, aex) })).toEqual(expected)
  expect(figures({ timeline: buildTimeline([{ type: 'finish', reason: 'completed', usage }], nah) })).toEqual(
    expected,
  )
})

it('shows nah’s budgets, in the labels’ locale', () => {
  const records = [
    { type: 'run-start', stepBudget: 32, tokenBudget: 400_000 },
    { type: 'step-start', step: 2 },
    { type: 'step-finish', usage: { inputTokens: 1200, outputTokens: 30, estimated: true } },
  ]
  const labels = { locale: 'de', outOf: (used: string, limit: string) => `${used} von ${limit}` }
  expect(figures({ timeline: buildTimeline(records, nah), labels })).toEqual([
    'In~1.200',
    'Out~30',
    'Steps2 von 32',
    'Token budget1.230 von 400.000',
  ])
})
