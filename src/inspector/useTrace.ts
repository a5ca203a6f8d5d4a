'use client'
import { useEffect, useMemo, useState } from 'react'
import { createLog } from '../core/log/log.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import { createReplay, type Replay } from '../core/timeline/replay.ts'
import { buildTrace, type Trace } from './trace.ts'

/** A log this short is folded within the render, so that it also renders on a server. */
const SHORT_LOG = 5000
const SLICE_MS = 25

/** The trace of a log. A long one is built between tasks, and until then this gives the last one and the progress. */
export function useTrace(
  records: readonly unknown[],
  dialect: Dialect,
  ordered: boolean,
): { trace?: Trace; progress: number } {
  const replay = useMemo(() => createReplay(dialect), [dialect])
  const [built, setBuilt] = useState<Trace>()
  const [progress, setProgress] = useState(0)
  const short = records.length <= SHORT_LOG
  const immediate = useMemo(() => {
    if (!short) return undefined
    for (const steps = build(records, dialect, replay, ordered); ;) {
      const step = steps.next()
      if (step.done) return step.value
    }
  }, [short, records, dialect, replay, ordered])

  useEffect(() => {
    if (short) return undefined
    let wanted = true
    void (async () => {
      const breathe = createBreather()
      for (const steps = build(records, dialect, replay, ordered); wanted;) {
        const step = steps.next()
        if (step.done) return setBuilt(step.value)
        await breathe(() => setProgress(step.value))
      }
    })()
    return () => void (wanted = false)
  }, [short, records, dialect, replay, ordered])

  return { trace: immediate ?? built, progress }
}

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
    if (index % 10_000 === 0) yield 0
  }
  log.settle()
  return yield* buildTrace(log.records, dialect, replay)
}

/** For long work: each call gives the page a turn, and reports first, if the work has gone on for a while. */
export function createBreather(): (report: () => void) => Promise<void> | undefined {
  let since = performance.now()
  return (report) => {
    if (performance.now() - since < SLICE_MS) return undefined
    report()
    // Unlike a timer, a message is not held back by four milliseconds, or by a second in a hidden tab.
    const { port1, port2 } = new MessageChannel()
    port2.postMessage(0)
    return new Promise((resolve) => {
      port1.onmessage = () => {
        port1.close()
        since = performance.now()
        resolve()
      }
    })
  }
}
