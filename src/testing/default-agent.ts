import { codeSearch, compaction, comparison, parallelTools } from './catalogue/explaining.ts'
import { codingRun, failed, limitReached } from './catalogue/fixing.ts'
import { approvalGiven, report } from './catalogue/operating.ts'
import type { Scenario } from './scenario.ts'
import type { Step } from './script.ts'

const BY_WORD: readonly (readonly [RegExp, Scenario])[] = [
  [/\bfail/i, failed],
  [/\bdeploy/i, approvalGiven],
  [/\breport/i, report],
  [/\blimit/i, limitReached],
  [/\blong/i, compaction],
  [/\b(cach|compar)/i, comparison],
  [/\b(flaky|test|checkout)/i, codingRun],
]

/** Answers with a scenario from the catalogue, chosen by a word in the prompt. */
export function defaultAgent(prompt: string): readonly Step[] {
  const chosen = BY_WORD.find(([word]) => word.test(prompt))?.[1]
  return (chosen ?? (prompt.length % 2 === 0 ? parallelTools : codeSearch)).steps
}
