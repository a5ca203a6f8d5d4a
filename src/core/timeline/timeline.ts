// What a session looks like to the app. It has four kinds of id:
//
//   turn.id          The turn's own. It comes from the prompt's record, or else counts the turns: `turn-1`.
//   item.id          Its turn's id, its kind and a count: `turn-1:tool:0`.
//   item.messageId   The backend's name for a message. All versions of a prompt have the same one.
//   pending[].id     A message's id while it is in the outbox. Its prompt's record repeats it as `pendingId`.
import { bisect } from '../../util/data.ts'

/** A session as a person sees it. Plain data: it survives `JSON.stringify`. */
export interface Timeline {
  /** Those of the versions that are shown. Flat, in display order. An item that did not change keeps its identity. */
  readonly items: readonly Item[]
  readonly turns: readonly Turn[]
  /** The user's messages that the agent does not have yet. */
  readonly pending: readonly PendingMessage[]
  /** Summed over all versions, as `cost` is. */
  readonly usage: Usage
  readonly cost: Cost
  /** What the backend last said of the session, if it has said anything since the last turn began. */
  readonly status?: SessionStatus
  /** The JSON that the agent shares with the app, where the backend has such a thing. */
  readonly state?: unknown
  readonly diagnostics: readonly Diagnostic[]
}

export type Item = UserItem | TextItem | ToolItem | NoticeItem

interface ItemBase {
  /** Unique, and the same live and reloaded. */
  readonly id: string
  readonly turnId: string
  /** The item, usually a call, that started the sub-agent this item belongs to. */
  readonly parentId?: string
  /** How many parents it has. */
  readonly depth?: number
  /** The name that the backend knows it by, where it has one. */
  readonly messageId?: string
  /** Epoch milliseconds, where the backend gives a time. */
  readonly at?: number
}

export interface UserItem extends ItemBase {
  readonly kind: 'user'
  readonly text: string
  readonly files?: readonly Attachment[]
  /** The `messageId` that it had at first, if the backend has renamed it since. */
  readonly firstMessageId?: string
  /** Set on a message that entered a running turn. */
  readonly delivery?: Delivery
}

export interface Attachment {
  readonly name?: string
  readonly mediaType?: string
  /** A `data:` URL, or a link. */
  readonly url?: string
}

export interface TextItem extends ItemBase {
  readonly kind: 'text' | 'reasoning'
  readonly text: string
  readonly streaming: boolean
  /** When the last piece of reasoning came. */
  readonly endedAt?: number
  /** The backend cut the text short. */
  readonly truncated?: boolean
  /** The offsets in `text` at which some of it may be missing. What follows the first cannot be read as Markdown. */
  readonly gaps?: readonly number[]
}

export type ToolStatus = 'running' | 'awaiting-approval' | 'succeeded' | 'failed' | 'denied' | 'interrupted'

export interface ToolItem<Input = unknown> extends ItemBase {
  readonly kind: 'tool'
  readonly toolCallId: string
  /** Empty while only the result has been seen. */
  readonly name: string
  readonly input: Input
  /** The input is still arriving, and may lack any of its parts. */
  readonly inputStreaming?: boolean
  /** Absent until the result, or a first version of it, arrives. */
  readonly output?: string
  readonly status: ToolStatus
  readonly endedAt?: number
  /** Present when the backend asked about this very call. `approved` is absent until someone answers. */
  readonly approval?: {
    readonly id?: string
    readonly reason?: string
    readonly approved?: boolean
    /** The backend's own account of the pause, whole, for a renderer. */
    readonly interrupt?: unknown
  }
  /** Present while the tool waits for data from the app. */
  readonly suspension?: { readonly payload?: unknown }
  /** Present once the call has had to wait for the user, as for an approval. `endedAt` is when it went ahead, where that is known. */
  readonly wait?: { readonly endedAt?: number }
}

/** When a call began its work. The wait for an approval is no part of its duration. */
export function workStartOf(call: ToolItem): number | undefined {
  return call.wait ? call.wait.endedAt : call.at
}

export type Notice =
  | { readonly type: 'compaction'; readonly dropped?: number; readonly kept?: number }
  | { readonly type: 'error'; readonly message?: string; readonly code?: string }
  | { readonly type: 'wrap-up'; readonly reason?: string }
  /** The backend no longer has what came just before this. */
  | { readonly type: 'history-cut' }
  | { readonly type: 'skill'; readonly name?: string }
  | ({ readonly type: 'file' } & Attachment)
  | { readonly type: 'source'; readonly url?: string; readonly title?: string }
  /** Something of the app's own, for a renderer of that name. */
  | { readonly type: 'data'; readonly name: string; readonly value: unknown }
  /** Heads the items of a sub-agent that no call started. */
  | { readonly type: 'subagent'; readonly name?: string; readonly description?: string }
  | { readonly type: 'result'; readonly value: unknown }
  | { readonly type: 'refusal'; readonly reason?: string; readonly detail?: string }

export interface NoticeItem extends ItemBase {
  readonly kind: 'notice'
  readonly notice: Notice
}

export type Outcome =
  | 'running'
  | 'succeeded'
  | 'failed'
  | 'cancelled'
  | 'timed-out'
  | 'limit-reached'
  | 'suspended'
  | 'awaiting-approval'

export interface Turn {
  /** No other version of the turn has it. */
  readonly id: string
  /** The backend's own count where it has one, from 1. */
  readonly number: number
  readonly outcome: Outcome
  readonly startedAt?: number
  readonly endedAt?: number
  readonly model?: string
  /** Why it failed, or which limit it reached. */
  readonly error?: Failure
  readonly usage?: Usage
  readonly costUsd?: number
  readonly budget?: Budget
  /** What the agent has asked and nobody has answered. They can be answered while it awaits approval. */
  readonly questions?: readonly Question[]
  /** Its place among the versions that follow the same turn, from 0. Absent when it is the only one. */
  readonly versions?: { readonly index: number; readonly count: number }
}

/** Something that the agent asks, other than a yes or no about one call. */
export interface Question {
  /** Answer it with this as the `toolCallId`. */
  readonly id: string
  readonly message?: string
  /** The JSON Schema of the data that it asks for. Without one, it asks for an approval. */
  readonly schema?: unknown
  /** The agent has not said what it wants, so text will do as `data`. It may take any text for a yes, even "no". */
  readonly acceptsText?: boolean
  /** What the agent sent with the question, such as the action to approve. */
  readonly details?: unknown
  /** The backend's own account of the pause, whole, for a renderer. */
  readonly interrupt?: unknown
}

export interface Failure {
  readonly code?: string
  readonly message?: string
}

/** What the turn's latest run has used, and may use. A missing limit means there is none. */
export interface Budget {
  readonly steps?: number
  readonly stepLimit?: number
  /** The step in progress, where the backend names its steps. */
  readonly stepName?: string
  readonly tokens?: number
  readonly tokenLimit?: number
}

/** `steer` enters the running turn at its next step; `follow-up` waits for the answer. */
export type Delivery = 'steer' | 'follow-up'

export interface OutgoingMessage {
  /** The same on each try, so it can serve as an idempotency key. */
  readonly id: string
  readonly text: string
  readonly files?: readonly Attachment[]
  /** The `messageId` of a prompt. This message starts a new version of that turn. */
  readonly replaces?: string
}

export interface PendingMessage extends OutgoingMessage {
  readonly delivery: Delivery
  /**
   * - `queued`: it will leave by itself. It waits in the outbox, or if `accepted`, in the backend's own queue.
   * - `sending`: a request with it is on its way. It then becomes a `user` item, or is `queued` again, or `failed`.
   * - `undelivered`: its turn was stopped or ended badly before it got in. It waits for the user.
   * - `failed`: its request was refused or lost. It waits for the user.
   */
  readonly phase: 'sending' | 'queued' | 'undelivered' | 'failed'
  /** The backend has queued it, so it cannot be taken back while the turn runs. */
  readonly accepted?: boolean
  readonly error?: Failure
  /** The request got no clear answer, so the agent may have the message. */
  readonly possiblyDelivered?: boolean
}

/** A count that nobody reported is absent, never 0. */
export interface Tokens {
  /** All input, the cached part included. */
  readonly inputTokens?: number
  readonly outputTokens?: number
  /** The part of the input that was read from a cache. */
  readonly cachedInputTokens?: number
  /** The part of the input that was written to a cache. */
  readonly cacheWriteTokens?: number
}

export interface ModelUsage extends Tokens {
  readonly provider?: string
  readonly model?: string
}

export interface Usage extends Tokens {
  readonly models?: readonly ModelUsage[]
  /** The backend guessed some of the counts. */
  readonly estimated?: boolean
  /** The backend does not say whether these figures cover the last turn or the session. */
  readonly asReported?: boolean
}

export interface Cost {
  readonly status: 'pending' | 'settled' | 'unavailable'
  /** While pending: what earlier runs have cost, if that is known. */
  readonly usd?: number
  /** The figure may hold the model's charges, so an estimate of those must not be added to it. */
  readonly includesModel?: boolean
}

export type SessionStatus = 'running' | 'idle' | 'awaiting-approval' | 'suspended' | 'expired' | 'deleted'

export interface Diagnostic {
  readonly code:
    | 'malformed-record'
    | 'unknown-record'
    | 'protocol-violation'
    | 'patch-failed'
    | 'result-without-call'
    | 'unanswered-call'
    | 'turn-without-ending'
  readonly message: string
  /** The record's index in the log, which is in order and holds no duplicates. */
  readonly position: number
  readonly itemId?: string
}

export function isPaused(outcome: Outcome | undefined): boolean {
  return outcome === 'suspended' || outcome === 'awaiting-approval'
}

/** Running, or paused and able to go on. */
export function isOpen(outcome: Outcome | undefined): boolean {
  return outcome === 'running' || isPaused(outcome)
}

/** The calls that wait for someone to approve or deny them. */
export function undecidedCalls(timeline: Timeline): ToolItem[] {
  if (timeline.turns.at(-1)?.outcome !== 'awaiting-approval') return []
  return lastTurnCalls(timeline).filter(isUndecided)
}

export function isUndecided({ status, approval }: ToolItem): boolean {
  return status === 'awaiting-approval' && approval?.approved === undefined
}

export function lastTurnCalls({ items, turns }: Pick<Timeline, 'items' | 'turns'>): ToolItem[] {
  const turnId = turns.at(-1)?.id
  const start = items.findLastIndex((item) => item.turnId !== turnId) + 1
  return items.slice(start).filter((item) => item.kind === 'tool')
}

export function turnNumbered(turns: readonly Turn[], number: number): Turn | undefined {
  const turn = turns[bisect(turns.length, (index) => (turns[index]?.number ?? 0) >= number)]
  return turn?.number === number ? turn : undefined
}

/** Whether an item is the message that began its turn, as opposed to one that entered a running turn. */
export function isPrompt(item: Item): boolean {
  return item.kind === 'user' && !item.delivery
}

/** A turn's id with its prompt's, which is how the log finds a turn. */
export function refToTurn({ items }: Timeline, turnId: string): { turnId: string; messageId?: string } {
  const prompt = items.findLast((item) => item.turnId === turnId && isPrompt(item))
  return { turnId, messageId: prompt && loggedIdOf(prompt) }
}

/** The id under which a message entered the log. Unlike its `messageId`, it is the same on every path. */
export function loggedIdOf(item: Item): string | undefined {
  return (item.kind === 'user' && item.firstMessageId) || item.messageId
}

/** Whether a pending message can still be taken back. */
export function isRetractable({ phase, accepted }: PendingMessage): boolean {
  return phase !== 'sending' && !(accepted && phase === 'queued')
}
