import { merge } from '../../../util/data.ts'
import type { EventOf, SessionSnapshot } from '../events.ts'
import type { Diagnostic, Item, PendingMessage, SessionStatus, Turn, Usage } from '../timeline.ts'

/** Finds an item again in constant time, unless items before it have moved. */
export interface ItemRef {
  readonly id: string
  readonly index: number
}

export interface OpenCall extends ItemRef {
  readonly position: number
  /** Only its result has been seen. */
  readonly orphan?: boolean
  readonly reported?: boolean
}

/** Text that the backend names, and may add to at any time. */
export interface Part extends Partial<ItemRef> {
  /** Leading white space, held until there is text to show. */
  readonly blank?: string
}

/** Bookkeeping for the last turn alone. */
export interface Current {
  /** Items are numbered by kind within their turn, so their ids do not depend on deltas or message ids. */
  readonly counts: Record<Item['kind'], number>
  readonly calls: Map<string, OpenCall>
  /** These three are kept by `reduceParts`. */
  parts?: Map<string, Part>
  openParts?: Set<string>
  /** The latest call with each id, answered or not. */
  allCalls?: Map<string, ItemRef>
  /** Provisional text items, oldest first, that wait for their final text. */
  drafts: (ItemRef & { readonly messageId?: string })[]
  readonly finalMessageIds: Set<string>
  streamingMessageId?: string
  /** The message of the latest final text, which further chunks of it extend. */
  finalMessageId?: string
  /** Leading white space, held until there is text to show. */
  blank: string
  readonly position: number
  /** A run has begun, as opposed to a prompt or content that came ahead of its start. */
  started?: boolean
  /** The backend has not said which number this turn has. */
  guessed?: boolean
  tentative?: boolean
  /** The turn as its events alone tell it, before the session record added to it. */
  unamended?: Turn
  status?: SessionStatus
  report?: SessionSnapshot['report']
}

/** The reducer changes this in place. Items, turns and the other parts of a timeline are never changed. */
export interface State {
  readonly items: Item[]
  readonly turns: Turn[]
  readonly diagnostics: Diagnostic[]
  pending: readonly PendingMessage[]
  usage: Usage
  costUsd?: number
  costPending?: boolean
  /** The index of the record being folded. */
  position: number
  /** Counts rewound turns too, so that no id is used twice. */
  turnsOpened: number
  messagesQueued: number
  current: Current
  /** Calls that earlier turns left unanswered. */
  readonly abandonedCalls: Map<string, OpenCall>
  /** Those that the backend names. */
  readonly notices: Map<string, ItemRef>
  shared?: unknown
  /** Prompts whose turns have not begun. */
  readonly earlyPrompts: Map<number, EventOf<'prompt'>>
}

export function createCurrent(position: number): Current {
  return {
    counts: { user: 0, text: 0, reasoning: 0, tool: 0, notice: 0 },
    calls: new Map(),
    drafts: [],
    finalMessageIds: new Set(),
    blank: '',
    position,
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
    turnsOpened: 0,
    messagesQueued: 0,
    current: createCurrent(0),
    abandonedCalls: new Map(),
    notices: new Map(),
    earlyPrompts: new Map(),
  }
}

export function copyState(state: State): State {
  return {
    ...state,
    items: state.items.slice(),
    turns: state.turns.slice(),
    diagnostics: state.diagnostics.slice(),
    current: structuredClone(state.current),
    abandonedCalls: new Map(state.abandonedCalls),
    notices: new Map(state.notices),
    earlyPrompts: new Map(state.earlyPrompts),
  }
}

export function nextItemId(state: State, turn: Turn, kind: Item['kind']): string {
  return `${turn.id}:${kind}:${state.current.counts[kind]++}`
}

/** -1 once the item has been rewound away. */
export function indexOf({ items }: State, { id, index }: ItemRef): number {
  return items[index]?.id === id ? index : items.findLastIndex((item) => item.id === id)
}

export function appendItem(state: State, item: Item): ItemRef {
  stopStreaming(state)
  return { id: item.id, index: state.items.push(item) - 1 }
}

/** Of the text that has no name, only the last item can be streaming. */
export function stopStreaming({ items, current }: State): void {
  const last = items[items.length - 1]
  if (last && 'streaming' in last && last.streaming) items[items.length - 1] = { ...last, streaming: false }
  current.blank = ''
}

export function updateTurn({ turns }: State, change: Partial<Turn>): void {
  const turn = turns.pop()
  if (turn) turns.push(merge(turn, change))
}

export function report(state: State, diagnostic: Omit<Diagnostic, 'position'>, position?: number): void {
  state.diagnostics.push({ ...diagnostic, position: position ?? state.position })
}
