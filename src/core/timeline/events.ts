// An event is the backend-neutral form of a record. It is plain data: dialects make events, and the reducer takes them.
import type {
  Attachment,
  Budget,
  Delivery,
  Diagnostic,
  Failure,
  Item,
  ModelUsage,
  Notice,
  Outcome,
  PendingMessage,
  Question,
  SessionStatus,
  ToolItem,
  Turn,
} from './timeline.ts'

export type TurnlineEvent = (
  | TurnEvent
  | TextEvent
  | ToolEvent
  | ContentEvent
  | OutboxEvent
  | SessionEvent
) & {
  /** Epoch milliseconds, where the backend gives a time. */
  readonly at?: number
}

export type EventOf<Type extends TurnlineEvent['type']> = TurnlineEvent & { readonly type: Type }

/** How a run ended. */
export interface Ending {
  readonly outcome: Exclude<Outcome, 'running'>
  /** The ending is a guess, such as that of a stream that stopped. A later ending overrules it. */
  readonly tentative?: boolean
  readonly error?: Failure
  readonly questions?: readonly Question[]
}

type TurnEvent =
  | {
      /** The user's message that begins a turn. */
      readonly type: 'prompt'
      readonly text: string
      readonly files?: readonly Attachment[]
      readonly messageId?: string
      /** The id that its turn gets. If there is such a turn already, the prompt is late, and goes at its head. */
      readonly turnId?: string
      /** Names such a turn by its number, where the backend counts them. */
      readonly turn?: number
      /** The pending message that has now been delivered. */
      readonly pendingId?: string
    }
  /** Begins a turn whose prompt may come later. Without a `number`, it is one more than the last. */
  | { readonly type: 'turn-start'; readonly number?: number }
  | {
      /** Corrects what is known of a turn. It changes no item. */
      readonly type: 'turn-update'
      readonly turnId: string
      readonly change: Partial<Pick<Turn, 'number' | 'outcome' | 'error'>>
    }
  | {
      /** A request to the agent has begun. It belongs to the last turn if that is paused or has had no run. */
      readonly type: 'run-start'
      /** It begins a new turn even if the last one is paused. */
      readonly fresh?: boolean
      /** It belongs to the last turn, however that stands. */
      readonly continues?: boolean
      readonly model?: string
    }
  | ({ readonly type: 'run-end' } & Ending)
  /** The last turn is running again, however it stood. */
  | { readonly type: 'resume' }
  | { readonly type: 'budget'; readonly budget: Budget }

interface Nested {
  /** The `toolCallId` of a call, or the `part` of a notice, that a new item goes under, as a sub-agent's do. */
  readonly parent?: string
}

interface TextPiece extends Nested {
  readonly text: string
  readonly kind?: 'text' | 'reasoning'
  /**
   * Names the text that this adds to, so that several can stream at once. It becomes the item's `messageId`.
   * Without it, the text goes to the default part, which ends as soon as any other item is added.
   */
  readonly part?: string
  /** The offsets in this piece at which text may be missing. */
  readonly gaps?: readonly number[]
}

type TextEvent =
  | ({ readonly type: 'delta' } & TextPiece)
  | { readonly type: 'text-end'; readonly part?: string }
  | ({
      /** Text that arrives whole: a `delta` and its `text-end` in one. */
      readonly type: 'text'
      readonly truncated?: boolean
      /** It belongs to the last turn even if that has ended. */
      readonly late?: boolean
    } & TextPiece)

type ToolEvent =
  | ({
      readonly type: 'tool-call'
      readonly toolCallId: string
      readonly name: string
      readonly input: unknown
    } & Nested)
  | {
      /** Changes the turn's latest call with this id, whether or not it has a result. */
      readonly type: 'tool-update'
      readonly toolCallId: string
      readonly change: Partial<Pick<ToolItem, 'input' | 'inputStreaming' | 'output' | 'status' | 'approval'>>
    }
  | ({
      readonly type: 'tool-result'
      readonly toolCallId: string
      readonly output: string
      readonly isError?: boolean
      /** The tool's name, to show if the call itself was never seen. */
      readonly name?: string
    } & Nested)
  | {
      /** The call waits for an approval. If it had an answer, that no longer counts. */
      readonly type: 'approval-request'
      readonly toolCallId: string
      readonly approvalId?: string
      readonly interrupt?: unknown
      readonly reason?: string
    }
  | {
      readonly type: 'approval-answer'
      readonly approved: boolean
      /** The call or question that is answered. Without it, the answer is for the whole paused turn. */
      readonly toolCallId?: string
      readonly reason?: string
    }
  | { readonly type: 'tool-suspended'; readonly toolCallId: string; readonly payload?: unknown }
  | { readonly type: 'tool-resumed'; readonly toolCallId: string }

type ContentEvent =
  /** With a `part`, it replaces the turn's notice of that name. A `data` notice also replaces an earlier turn's. */
  | ({ readonly type: 'notice'; readonly notice: Notice; readonly part?: string } & Nested)
  /** Changes the notice of this name, in whichever turn it is. */
  | { readonly type: 'notice-update'; readonly part: string; readonly notice: Notice }
  /** Takes an item back, such as a preview of text that has now come in full. */
  | { readonly type: 'remove'; readonly itemId: string }
  /** Puts these in the place of the whole conversation. Only the last turn may be open. */
  | { readonly type: 'history'; readonly turns: readonly Turn[]; readonly items: readonly Item[] }
  /** The JSON that the agent shares with the app. */
  | { readonly type: 'state'; readonly value: unknown }

type OutboxEvent =
  | { readonly type: 'pending'; readonly message: PendingMessage }
  | { readonly type: 'discard'; readonly id: string }
  | {
      /** The backend's word on a message that was sent during a turn. */
      readonly type: 'message-queued' | 'message-delivered'
      readonly text: string
      readonly files?: readonly Attachment[]
      readonly delivery: Delivery
      /** Names a queued message. The default counts them, which is stable only in a log that has its beginning. */
      readonly id?: string
    }

type SessionEvent =
  | ({ readonly type: 'usage'; readonly otherVersion?: boolean } & Spending)
  | { readonly type: 'cost-pending'; readonly pending: boolean }
  /** What the backend says of the whole session. While a turn runs, only `expired` and `deleted` count. */
  | { readonly type: 'session'; readonly status: SessionStatus; readonly report?: Report }
  | { readonly type: 'unknown'; readonly kind: string }
  | ({ readonly type: 'problem' } & Pick<Diagnostic, 'code' | 'message'>)

/** What was spent since the last `usage` event. It is added to the totals, and unless `otherVersion`, to the turn's. */
export interface Spending {
  readonly models: readonly ModelUsage[]
  readonly estimated?: boolean
  readonly costUsd?: number
}

/** Figures that may cover the last turn or the session, and so are shown as they are. Empty when none will come. */
export interface Report {
  readonly models?: readonly ModelUsage[]
  readonly costUsd?: number
}

/** Notes that a stream has broken its protocol's rules. What can be shown of it still is. */
export function violation(message: string): TurnlineEvent {
  return { type: 'problem', code: 'protocol-violation', message }
}
