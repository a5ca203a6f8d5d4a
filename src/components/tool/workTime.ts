import { type ToolItem, workStartOf } from '../../core/timeline/timeline.ts'

/** A stretch of work, in epoch milliseconds. */
export interface WorkTime {
  readonly from: number
  /** Absent while the work goes on, or when the backend does not say. */
  readonly to?: number
}

/** When a call did its work, without the wait for its approval. A denied call did none. */
export function workTimeOf(call: ToolItem): WorkTime | undefined {
  const from = call.status === 'denied' ? undefined : workStartOf(call)
  return from === undefined ? undefined : { from, to: call.endedAt }
}

/**
 * The time from the start of a run's first call to the end of its last, without the pauses for approval.
 * Those are taken off by moving `from` later, so only the difference between `from` and `to` has a meaning.
 */
export function workTimeOfRun(calls: readonly ToolItem[]): WorkTime | undefined {
  const times = calls.filter((call) => call.status !== 'denied').map(workTimeOf)
  if (!times.every((time) => time !== undefined)) return undefined
  const [first, ...later] = times.toSorted((a, b) => a.from - b.from)
  if (!first) return undefined

  const waited = calls.filter((call) => call.wait)
  let end = first.to ?? Infinity
  let paused = 0
  for (const { from, to = Infinity } of later) {
    const followsPause = from > end && waited.some((call) => waitedBetween(call, end, from))
    if (followsPause) paused += from - end
    end = Math.max(end, to)
  }
  return { from: first.from + paused, to: end === Infinity ? undefined : end }
}

function waitedBetween(call: ToolItem, from: number, to: number): boolean {
  const waitStart = call.at ?? -Infinity
  const waitEnd = call.wait?.endedAt ?? call.endedAt ?? Infinity
  return waitStart < to && waitEnd > from
}
