import { merge } from '../../../util/data.ts'
import type { Report } from '../events.ts'
import type { Diagnostic, Item, PendingMessage, SessionStatus, Turn, Usage } from '../timeline.ts'

/**
 * The timeline as it is being built. The reducer changes this object and its lists in place, for speed. It never
 * changes an item or a turn, but replaces it, so those can be handed out.
 */
export interface State {
  readonly items: Item[]
  readonly turns: Turn[]
  readonly diagnostics: Diagnostic[]
  pending: readonly PendingMessage[]
  usage: Usage
  costUsd?: number
  costPending?: boolean
  /** The value of the last `state` event. */
  shared?: unknown
  /** The position in the log of the record that is being folded. */
  position: number
  /** Each turn's index in `turns`, by its id. */
  readonly turnIndexes: Map<string, number>
  /** Goes up with each change to `turns`, so that a view need not compare them all for each token. */
  turnChanges: number
  /** Numbers the turns that bring no id. It counts those of other versions too, so that no id is used twice. */
  turnsOpened: number
  /** Numbers the messages that the backend has queued. */
  messagesQueued: number
  current: CurrentTurn
  /** The calls that earlier turns left without a result, by `toolCallId`. A late result still fills one in. */
  readonly abandonedCalls: Map<string, OpenCall>
  /** The notices that have a `part`, by that name. */
  readonly notices: Map<string, ItemRef>
}

/** Bookkeeping for the last turn alone. */
export interface CurrentTurn {
  /** The position of the record that began it. */
  readonly position: number
  /** Items are numbered by kind within their turn, so that their ids are the same live and reloaded. */
  readonly itemCounts: Record<Item['kind'], number>
  /** The calls that lack their other half, by `toolCallId`. */
  readonly openCalls: Map<string, OpenCall>
  /** The latest call with each `toolCallId`, open or not. */
  readonly latestCalls: Map<string, ItemRef>
  /** Its text and reasoning, by the name of the part. */
  readonly parts: Map<string, Part>
  /** The names of the parts that are streaming. */
  readonly openParts: Set<string>
  /** A run has begun since the turn began or resumed. */
  runStarted?: boolean
  /** Its ending is a guess, which a later ending overrules. */
  tentative?: boolean
  status?: SessionStatus
  report?: Report
}

/** Finds an item again in constant time, unless items before it have moved. */
export interface ItemRef {
  readonly id: string
  readonly index: number
}

export interface OpenCall extends ItemRef {
  /** The position of the record that began it. */
  readonly position: number
  /** Its result came first, and it waits for the call. */
  readonly resultOnly?: boolean
  /** A diagnostic says that its other half is missing. */
  readonly reported?: boolean
}

export interface Part {
  /** Absent until the part has more than white space. */
  readonly item?: ItemRef
  /** That white space, kept for when there is text to show. */
  readonly leadingSpace?: string
}

export function createCurrentTurn(position: number): CurrentTurn {
  return {
    position,
    itemCounts: { user: 0, text: 0, reasoning: 0, tool: 0, notice: 0 },
    openCalls: new Map(),
    latestCalls: new Map(),
    parts: new Map(),
    openParts: new Set(),
  }
}

export function copyCurrentTurn(current: CurrentTurn): CurrentTurn {
  return {
    ...current,
    itemCounts: { ...current.itemCounts },
    openCalls: new Map(current.openCalls),
    latestCalls: new Map(current.latestCalls),
    parts: new Map(current.parts),
    openParts: new Set(current.openParts),
  }
}

export function createState(): State {
  return {
    items: [],
    turns: [],
    diagnostics: [],
    pending: [],
    usage: {},
    position: 0,
    turnIndexes: new Map(),
    turnChanges: 0,
    turnsOpened: 0,
    messagesQueued: 0,
    current: createCurrentTurn(0),
    abandonedCalls: new Map(),
    notices: new Map(),
  }
}

/** Changes a turn: by default, the last. */
export function updateTurn(
  state: State,
  change: Partial<Turn>,
  index: number = state.turns.length - 1,
): void {
  const turn = state.turns[index]
  if (!turn) return
  state.turns[index] = merge(turn, change)
  state.turnChanges++
}

export function addDiagnostic(
  state: State,
  diagnostic: Omit<Diagnostic, 'position'>,
  position: number = state.position,
): void {
  state.diagnostics.push({ ...diagnostic, position })
}
