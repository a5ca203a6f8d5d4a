// When to store a run while it streams: after each finished call, and every few seconds.
import type { SessionLink } from '../../core/session/transport.ts'
import { lastTurnCalls, type Timeline } from '../../core/timeline/timeline.ts'
import type { Copies } from './copies/copies.ts'

export interface Autosave {
  /** Goes on until the function that it returns is called. */
  readonly start: () => () => void
}

const SAVE_TEXT_MS = 3000
/** A save reads the whole log. In a long session, saves are spaced out so that they take at most this share of the time. */
const MAX_SHARE = 0.05

export function createAutosave(link: SessionLink, copies: Copies): Autosave {
  let timer: ReturnType<typeof setTimeout> | undefined
  let savedMilestone = ''
  let lastSaveAt = 0
  /** How many saves in a row were due with nothing new to show. */
  let quietRounds = 0

  link.beforeShow(() => {
    if (timer === undefined) return
    quietRounds = 0
    const milestone = milestoneOf(link.timeline())
    if (milestone === savedMilestone) return
    savedMilestone = milestone
    copies.flushJournal()
    saveAfter(0)
  })

  function saveAfter(pauseMs: number): void {
    const earliest = lastSaveAt + Math.max(pauseMs, copies.saveCostMs() / MAX_SHARE)
    clearTimeout(timer)
    timer = setTimeout(save, Math.max(0, earliest - Date.now()))
  }

  function save(): void {
    lastSaveAt = Date.now()
    const isQuiet = quietRounds > 0
    quietRounds++
    if (!isQuiet) void copies.save()
    else if (quietRounds % 2 === 1 && !copies.isSaving()) copies.showLife()
    saveAfter(SAVE_TEXT_MS)
  }

  return {
    start() {
      savedMilestone = milestoneOf(link.timeline())
      lastSaveAt = Date.now()
      quietRounds = 0
      saveAfter(SAVE_TEXT_MS)
      return () => {
        clearTimeout(timer)
        timer = undefined
      }
    },
  }
}

/** Changes when a call finishes, and when a new version has its first text and so takes over the saved messages. */
function milestoneOf(timeline: Timeline): string {
  const turn = timeline.turns.at(-1)
  const finished = lastTurnCalls(timeline).filter(
    ({ status }) => status === 'succeeded' || status === 'failed',
  )
  const isSpeakingVersion = turn?.versions !== undefined && timeline.items.at(-1)?.kind === 'text'
  return `${finished.length} ${isSpeakingVersion}`
}
