// Each test takes away something that the kit relies on, and the oracle must notice.
import { expect, it } from 'vitest'
import { problemsOf } from '../run.ts'
import { CALM, type Plan } from './plan.ts'
import { runDirectChaos } from './run.ts'

const options = { timeout: 120_000 }

it.concurrent('finds lost prompts and calls when there is no IndexedDB and saves fail', options, async () => {
  const plan: Plan = {
    ...CALM,
    steps: { goOn: 3, kill: 0.5 },
    storeFaults: [{ saveFails: 1 }],
    hasIndexedDb: false,
  }
  const problems = problemsOf(await runDirectChaos({ backend: 'ai-sdk', plan, sessions: 6, patience: 10 }))
  expect(problems).toContainEqual(expect.stringContaining('prompt lost'))
  expect(problems).toContainEqual(expect.stringContaining('finished call lost'))
})

it.concurrent('finds a call that two devices ran when the store ignores the revision', options, async () => {
  const plan: Plan = {
    ...CALM,
    tabs: ['laptop', 'phone'],
    steps: { goOn: 1, answerEverywhere: 2 },
    storeFaults: [{ loadIsLate: 0.3 }],
  }
  const problems: string[] = []
  // A seed repeats the plan and not the timing, so it may take some batches until two answers cross.
  for (let first = 1; first < 48 && !problems.join().includes('call executed twice'); first += 12) {
    const batch = { first, sessions: 12, patience: 10 }
    problems.push(...problemsOf(await runDirectChaos({ backend: 'ag-ui', store: 'ignores', plan, ...batch })))
  }
  expect(problems).toContainEqual(expect.stringContaining('call executed twice'))
})
