import { runSession, type SessionOptions } from './session.ts'
import { installFrames } from './tab.ts'

/** How one session went, on any backend. */
export interface Report {
  readonly seed: number
  /** Each is its kind, a colon, and the case. */
  readonly problems: readonly string[]
  readonly tally: ReadonlyMap<string, number>
  readonly story: readonly string[]
  readonly messages: number
  readonly events: number
}

export interface Seeds {
  readonly first?: number
  readonly sessions: number
  readonly onResult?: (result: Report) => void
}

const AT_ONCE = 24

/** Runs the seeds from `first` on. */
export async function runSeeds(
  { first = 1, sessions, onResult }: Seeds,
  atOnce: number,
  run: (seed: number) => Promise<Report>,
): Promise<Report[]> {
  const results: Report[] = []
  let next = first
  async function work(): Promise<void> {
    while (next < first + sessions) {
      const result = await run(next++)
      results.push(result)
      onResult?.(result)
    }
  }
  await Promise.all(Array.from({ length: atOnce }, work))
  return results
}

export function runChaos(options: SessionOptions & Seeds): Promise<Report[]> {
  const removeFrames = installFrames()
  return runSeeds(options, AT_ONCE, (seed) => runSession(seed, options)).finally(removeFrames)
}

export function problemsOf(results: readonly Report[]): string[] {
  return results.flatMap(({ seed, problems }) => problems.map((problem) => `seed ${seed}: ${problem}`))
}
