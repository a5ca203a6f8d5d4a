// Saving a run while it streams, so that a reload loses no finished call, and only a moment of text.
import type { SessionLink } from '../../core/session/transport.ts'
import { lastTurnCalls } from '../../core/timeline/timeline.ts'
import type { Batches } from './stream.ts'
import { newestVersionHasOutput } from './versions.ts'

/** Looking at the timeline folds the log, so it is done this long after a batch, and not for each. */
const LOOK_MS = 50
const SAVE_TEXT_MS = 3000

/** Passes a run's batches on, and calls `save` as they make progress. */
export async function* savingProgress(batches: Batches, link: SessionLink, save: () => void): Batches {
  let lookTimer: ReturnType<typeof setTimeout> | undefined
  let textTimer: ReturnType<typeof setTimeout> | undefined
  let savedMilestone = milestoneOf(link)

  function saveNow(): void {
    clearTimeout(textTimer)
    textTimer = undefined
    savedMilestone = milestoneOf(link)
    save()
  }

  function look(): void {
    lookTimer = undefined
    if (milestoneOf(link) !== savedMilestone) saveNow()
  }

  try {
    for await (const batch of batches) {
      lookTimer ??= setTimeout(look, LOOK_MS)
      textTimer ??= setTimeout(saveNow, SAVE_TEXT_MS)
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
