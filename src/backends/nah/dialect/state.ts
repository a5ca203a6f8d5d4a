export const TOTALS = [
  'inputTokens',
  'outputTokens',
  'cachedInputTokens',
  'cacheCreationInputTokens',
  'spendUsd',
] as const

export type Totals = Partial<Record<(typeof TOTALS)[number], number>>

/** What is known of the run that is being read. */
export interface RunState {
  readonly id?: string
  turnId?: string
  /** A `turn-start` frame has announced the `run-start` that comes next. */
  announced?: boolean
  /** It has sent a frame since a later run began. */
  overlaps?: boolean
  /** Some of its frames are missing. */
  isCut?: boolean
  /** It was resumed only to deny the calls of a turn that the user had stopped. */
  isStop?: boolean
  /** Its cumulative usage, as far as it has been counted. */
  readonly totals: Totals
  /** The sums of its steps' exact input counts. */
  readonly requested: Totals
}

export interface SteerState {
  /** The steers that the run has queued. */
  queued: { readonly id: string; readonly text: string }[]
  /** The words that this browser has sent to it. `all` for a turn stored by a version that did not note them. */
  own: string[] | 'all'
  /** The ids that the user has retried or discarded. The note of that can come ahead of the frame. */
  readonly dismissed: Set<string>
  /** By its count in the log, the id of each steer in such a turn. That version named a steer by the count. */
  readonly counted: (string | undefined)[]
}

export interface NahDialectState {
  run: RunState
  readonly steers: SteerState
  /** The calls that the user has answered in this tab, and that nah has not yet confirmed with a frame. */
  readonly unconfirmed: Set<string>
  /** Earlier turns whose runs had not finished when a later one began. */
  unfinished: { readonly turnId: string; readonly overlaps?: boolean }[]
  /** Frames are missing ahead of the next one. */
  followsCut?: boolean
  /** The run whose request dropped. nah aborts such a run, though nobody stopped it. */
  droppedRunId?: string
  /** The run in which nah refused an answer that came too late. It is no part of the conversation. */
  refusedRunId?: string
}

export function createState(): NahDialectState {
  return {
    run: { totals: {}, requested: {} },
    steers: { queued: [], own: [], dismissed: new Set(), counted: [] },
    unconfirmed: new Set(),
    unfinished: [],
  }
}
