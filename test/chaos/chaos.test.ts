import { expect, it } from 'vitest'
import { aex } from './aex.ts'
import { nah } from './nah.ts'
import { problemsOf, runChaos } from './run.ts'

it.each([
  { name: 'aex', backend: aex, sessions: 9, sights: 14 },
  { name: 'nah', backend: nah, sessions: 4, sights: 6 },
])(
  'on $name, loses nothing, doubles nothing and leaves nothing spinning',
  { timeout: 180_000 },
  async ({ backend, sessions, sights }) => {
    const results = await runChaos({ backend, sessions })
    expect(problemsOf(results)).toEqual([])
    // Which faults strike depends on timing, but a run in which few did has shown nothing.
    expect(new Set(results.flatMap(({ tally }) => [...tally.keys()])).size).toBeGreaterThanOrEqual(sights)
  },
)
