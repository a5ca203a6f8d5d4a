import type { Step } from './script.ts'
import { cachingComparison, codeSearch, healthCheck, longTour } from './turns/explaining.ts'
import { failedUpgrade, flakyTest, unfinishedMigration } from './turns/fixing.ts'
import { errorReport, stagingDeploy } from './turns/operating.ts'

const BY_WORD: readonly (readonly [RegExp, () => Step[]])[] = [
  [/\bfail/i, failedUpgrade],
  [/\bdeploy/i, stagingDeploy],
  [/\breport/i, errorReport],
  [/\blimit/i, unfinishedMigration],
  [/\blong/i, longTour],
  [/\b(cach|compar)/i, cachingComparison],
  [/\b(flaky|test|checkout)/i, flakyTest],
]

/** A coding agent at work on an invented web shop. The same prompt always gets the same turn. */
export function defaultAgent(prompt: string): readonly Step[] {
  const turn = BY_WORD.find(([word]) => word.test(prompt))?.[1]
  return (turn ?? (prompt.length % 2 === 0 ? healthCheck : codeSearch))()
}
