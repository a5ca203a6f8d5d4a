// Stop. nah can abort only an active run, so a paused turn has to be ended in other ways.
import { isPaused, undecidedCalls } from '../../../core/timeline/timeline.ts'
import { isUnclear, toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { withDeadline } from '../../../net/retry.ts'
import type { Answers } from './answers.ts'
import type { Parts } from './parts.ts'

/** How long a Stop that nah did not confirm looks for the end of its run. */
const CONFIRM_MS = 2000

export function createStop(parts: Parts, answers: Answers): () => Promise<void> {
  const { link, endpoint, sequencer, feed, notes, ownRuns } = parts
  const outcome = () => link.timeline().turns.at(-1)?.outcome

  async function abortRun(): Promise<void> {
    const run = sequencer.runs().at(-1)
    const own = ownRuns.active()
    for (const each of own) each.isStopping = true
    try {
      await endpoint.act({ action: 'abort' }, link.signal)
    } catch (error) {
      const failure = toTurnlineError(error)
      const foundNoRun = failure.status === 409
      if (!foundNoRun && !isUnclear(failure)) {
        for (const each of own) each.isStopping = false
        throw error
      }
      // The end of its request aborts a run too, even in a process that the action did not reach.
      for (const { request } of own) request.abort()
      if (run?.state === 'open')
        await withDeadline(CONFIRM_MS, link.signal, () => feed.catchUp()).catch(() => {})
      if (run?.state !== 'open') return
      throw foundNoRun ? new TurnlineError('not_stopped', 'The server could not stop this run.') : error
    }
  }

  /** A denial is the only way to keep every other device from approving the call. Its run is aborted at once. */
  async function endPause(): Promise<void> {
    const pause = sequencer.runs().at(-1)
    if (undecidedCalls(link.timeline()).length) await answers.denyAll()
    if (outcome() === 'running') await abortRun()
    else if (!pause?.next) notes.add('cancel', pause?.id, {})
  }

  return async () => {
    if (!isPaused(outcome())) await abortRun()
    // A run can pause just before the abort reaches it.
    if (isPaused(outcome())) await endPause()
  }
}
