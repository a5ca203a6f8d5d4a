'use client'
import { useEffect, useMemo, useState } from 'react'
import { createLog } from '../core/log/log.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import { createReplay, type Replay } from '../core/timeline/replay.ts'
import { createYielder } from './scheduler.ts'
import { buildTrace, type Trace } from './trace.ts'

/** A log this short is folded within the render, so that it also renders on a server. */
const SHORT_LOG = 5000
const RECORDS_PER_SLICE = 10_000

/** The trace of a log. A long one is built between tasks, and until it is ready this gives the previous trace and the progress. */
export function useTrace(
  records: readonly unknown[],
  dialect: Dialect,
  ordered: boolean,
): { trace?: Trace; progress: number } {
  const replay = useMemo(() => createReplay(dialect), [dialect])
  const [built, setBuilt] = useState<Trace>()
  const [progress, setProgress] = useState(0)
  const isShort = records.length <= SHORT_LOG
  const immediate = useMemo(
    () => (isShort ? runToEnd(build(records, dialect, replay, ordered)) : undefined),
    [isShort, records, dialect, replay, ordered],
  )

  useEffect(() => {
    if (isShort) return undefined
    let cancelled = false
    async function buildInSlices(): Promise<void> {
      const yieldToPage = createYielder()
      const steps = build(records, dialect, replay, ordered)
      while (!cancelled) {
        const step = steps.next()
        if (step.done) return setBuilt(step.value)
        await yieldToPage(() => setProgress(step.value))
      }
    }
    void buildInSlices()
    return () => {
      cancelled = true
    }
  }, [isShort, records, dialect, replay, ordered])

  return { trace: immediate ?? built, progress }
}

/** Records that are not `ordered`, as those of a file, are first sorted and cleared of duplicates. */
function* build(
  records: readonly unknown[],
  dialect: Dialect,
  replay: Replay,
  ordered: boolean,
): Generator<number, Trace> {
  if (ordered) return yield* buildTrace(records, dialect, replay)
  const log = createLog(dialect)
  for (let index = 0; index < records.length; index++) {
    log.add(records[index])
    if (index % RECORDS_PER_SLICE === 0) yield 0
  }
  log.settle()
  return yield* buildTrace(log.records, dialect, replay)
}

function runToEnd<Result>(steps: Generator<unknown, Result>): Result {
  let step = steps.next()
  while (!step.done) step = steps.next()
  return step.value
}
