import { type Result, runSession, type SessionOptions } from './session.ts'
import { installFrames } from './tab.ts'

export interface RunOptions extends SessionOptions {
  readonly first?: number
  readonly sessions: number
  readonly concurrency?: number
  readonly onResult?: (result: Result) => void
}

/** Runs the seeds from `first` on, so many at a time. */
export async function runChaos({ first = 1, sessions, concurrency = 24, onResult, ...options }: RunOptions) {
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
  await Promise.all(Array.from({ length: concurrency }, work)).finally(removeFrames)
  return results
}
