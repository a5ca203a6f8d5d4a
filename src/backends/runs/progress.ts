// Saving a run while it streams, so that a reload loses no finished call, and only a moment of text.
import type { SessionLink } from '../../core/session/transport.ts'
import { lastTurnCalls } from '../../core/timeline/timeline.ts'
import type { Saver } from './saver.ts'
import type { Batches } from './stream.ts'
import { newestVersionHasOutput } from './versions.ts'

/** Looking at the timeline folds the log, so it is done this long after a batch, and not for each. */
const LOOK_MS = 50
const SAVE_TEXT_MS = 3000
/** A save reads the whole log. In a long session, saves are spaced out so that they take at most this share of the time. */
const MAX_SHARE = 0.05

/** Passes a run's batches on, and saves as they make progress. */
export async function* savingProgress(batches: Batches, link: SessionLink, saver: Saver): Batches {
  let lookTimer: ReturnType<typeof setTimeout> | undefined
  let textTimer: ReturnType<typeof setTimeout> | undefined
  let savedMilestone = milestoneOf(link)

  function saveNow(): void {
    clearTimeout(textTimer)
    textTimer = undefined
    savedMilestone = milestoneOf(link)
    void saver.save()
  }

  function look(): void {
    lookTimer = undefined
    if (milestoneOf(link) !== savedMilestone) saveNow()
  }

  try {
    for await (const batch of batches) {
      const shortestPause = saver.costMs() / MAX_SHARE
      lookTimer ??= setTimeout(look, Math.max(LOOK_MS, shortestPause))
      textTimer ??= setTimeout(saveNow, Math.max(SAVE_TEXT_MS, shortestPause))
      yield batch
    }
  } finally {
    // The run's end has a save of its own.
    clearTimeout(lookTimer)
    clearTimeout(textTimer)
  }
}

/** Changes when a call finishes, and when a new version has its first output and so takes over the saved messages. */
function milestoneOf(link: SessionLink): string {
  const timeline = link.timeline()
  const finished = lastTurnCalls(timeline).filter(
    ({ status }) => status === 'succeeded' || status === 'failed',
  )
  return `${finished.length} ${newestVersionHasOutput(timeline)}`
}
