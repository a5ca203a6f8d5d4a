import type { Emit, TimelineSoFar } from '../../../core/timeline/dialect.ts'
import type { EventOf } from '../../../core/timeline/events.ts'
import type { Turn } from '../../../core/timeline/timeline.ts'

export interface AexDialectState {
  /** Only the run-terminal generation names its runs. */
  runId?: string
  runEnded?: boolean
  /** That of the last live delta, to tell when some were lost. */
  liveSequence?: number
  /** Prompts come from another route than events, and so can be ahead of their turns. By turn number. */
  readonly earlyPrompts: Map<number, EventOf<'prompt'>>
  turn: TurnNotes
}

/** What aex's rules need to remember of the last turn. */
export interface TurnNotes {
  readonly id?: string
  /** aex has not said which number the turn has. */
  numberIsGuessed: boolean
  /** The text items that live deltas made, oldest first. Each waits for the stored message that replaces it. */
  previews: Preview[]
  /** The messages that have come in full, after which their deltas are stale. */
  readonly storedMessageIds: Set<string>
  /** How the turn's own events ended it, before the session record added to that. */
  ownEnding?: Pick<Turn, 'outcome' | 'error'>
  /** Only the session record has said that the paused turn was cancelled. It can be ahead of events that show otherwise. */
  deniedByRecord?: boolean
  /** The turn has paused, and nothing shows that it was approved. `runStartedAt` is that of the run after the pause. */
  unapprovedPause?: { readonly runStartedAt?: number }
}

export interface Preview {
  readonly itemId: string
  readonly messageId?: string
}

/** What reading one record works with. */
export interface Reader {
  readonly emit: Emit
  readonly state: AexDialectState
  readonly soFar: TimelineSoFar
}

export function createState(): AexDialectState {
  return { earlyPrompts: new Map(), turn: createTurnNotes(undefined, true) }
}

export function createTurnNotes(id: string | undefined, numberIsGuessed: boolean): TurnNotes {
  return { id, numberIsGuessed, previews: [], storedMessageIds: new Set() }
}

export function lastTurnOf({ soFar: { turns } }: Reader): Turn | undefined {
  return turns[turns.length - 1]
}
