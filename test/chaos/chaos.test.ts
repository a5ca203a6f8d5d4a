import { expect, it } from 'vitest'
import { problemsOf, runChaos } from './run.ts'

it('loses nothing, doubles nothing and leaves nothing spinning', { timeout: 180_000 }, async () => {
  const results = await runChaos({ sessions: 12 })
  expect(problemsOf(results)).toEqual([])
  // Which faults strike depends on timing, but a run in which few did has shown nothing.
  expect(new Set(results.flatMap(({ tally }) => [...tally.keys()])).size).toBeGreaterThan(14)
})
