'use client'
import { type Context, createContext, type ReactNode, use, useEffect, useState } from 'react'
import { useLabels } from '../labels/useLabels.ts'

/** The time that a replay has reached. Without it, "now" is the time on the browser's clock. */
export const NowContext: Context<number | undefined> = createContext<number | undefined>(undefined)

/** A call that seems to have run for over a day comes from an old log, so counting up to now would mislead. */
const MAX_RUNNING_MS = 86_400_000
const TICK_MS = 500

interface DurationProps {
  readonly from?: number
  readonly to?: number
  /** Counts whole seconds up to now, and ignores `to`. */
  readonly running: boolean
}

/** The time between two moments, in a `<span>`. It renders nothing when either is unknown. */
export function Duration({ from, to, running }: DurationProps): ReactNode {
  const { format } = useLabels()
  const now = useNow(running && from !== undefined)
  const end = running ? now : to
  if (from === undefined || end === undefined || end < from) return null
  const ms = end - from
  if (running && (ms < 1000 || ms >= MAX_RUNNING_MS)) return null
  return <span className="tl-line-duration">{format.duration(running ? wholeSeconds(ms) : ms)}</span>
}

/** Rounds milliseconds down to a whole number of seconds, for a figure that ticks. */
export function wholeSeconds(ms: number): number {
  return ms - (ms % 1000)
}

function useNow(needed: boolean): number | undefined {
  // The clock is read only after mounting, so that the server and the browser render the same text.
  const [clockTime, setClockTime] = useState<number>()
  // Finished calls do not read the context, so they do not render again as a replay advances.
  const replayTime = needed ? use(NowContext) : undefined
  const ticking = needed && replayTime === undefined
  useEffect(() => {
    if (!ticking) return undefined
    const timer = setInterval(() => setClockTime(Date.now()), TICK_MS)
    return () => clearInterval(timer)
  }, [ticking])
  return replayTime ?? clockTime
}
