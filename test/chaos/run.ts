import { type Result, runSession, type SessionOptions } from './session.ts'
import { installFrames } from './tab.ts'

export interface RunOptions extends SessionOptions {
  readonly first?: number
  readonly sessions: number
  readonly onResult?: (result: Result) => void
}

const AT_ONCE = 24

/** Runs the seeds from `first` on. */
export async function runChaos({ first = 1, sessions, onResult, ...options }: RunOptions) {
  const results: Result[] = []
  const removeFrames = installFrames()
  let next = first
  async function work(): Promise<void> {
    while (next < first + sessions) {
      const result = await runSession(next++, options)
      results.push(result)
      onResult?.(result)
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(removeFrames)
  return results
}

export function problemsOf(results: readonly Result[]): string[] {
  return results.flatMap(({ seed, problems }) => problems.map((problem) => `seed ${seed}: ${problem}`))
}
