import { expect, it } from 'vitest'
import { problemsOf } from '../run.ts'
import { runDirectChaos } from './run.ts'

it.concurrent.each(['ai-sdk', 'ag-ui'] as const)(
  'on %s, runs no tool twice and loses no prompt or finished call',
  { timeout: 120_000 },
  async (backend) => {
    const results = await runDirectChaos({ backend, sessions: 4 })
    expect(problemsOf(results)).toEqual([])
    // Which faults strike depends on timing, but a run in which few did has shown nothing.
    expect(new Set(results.flatMap(({ tally }) => [...tally.keys()])).size).toBeGreaterThanOrEqual(10)
  },
)
