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
} from './timeline.ts'

/** How a run ended. */
export interface Ending {
  readonly outcome: Exclude<Outcome, 'running'>
  /** A hint that a later ending may overrule. */
  readonly tentative?: boolean
  readonly turn?: number
  readonly error?: Failure
  readonly questions?: readonly Question[]
}

/** These, and a `PartEvent`, need a dialect that has `reduce: reduceParts`. */
interface Naming {
  /** On a `delta`, `text-end` or `notice`: the part that it belongs to. Parts may interleave, and a notice replaces its namesake. */
  readonly part?: string
  /** The `toolCallId`, or the `part`, that new content goes under. */
  readonly parent?: string
}

type PartEvent =
  /** Changes the turn's latest call with this id. */
  | {
      readonly type: 'tool-update'
      readonly toolCallId: string
      readonly change: Partial<Pick<ToolItem, 'input' | 'inputStreaming' | 'output' | 'status'>>
    }
  /** `update` gets the notice of this `part`, if there is one. */
  | {
      readonly type: 'notice-update'
      readonly part: string
      readonly update: (last?: Notice) => Notice | undefined
    }
  | { readonly type: 'state'; readonly update: (last: unknown) => unknown }
  /** The whole conversation, as the backend now tells it. An item that it omits is dropped, unless `keeps` it. */
  | { readonly type: 'history'; readonly items: readonly Told[]; readonly keeps: (item: Item) => boolean }

/** An item without its place. A `tool` with no `output` has no result yet. */
export type Told = { readonly parent?: string } & (
  | {
      readonly kind: 'user'
      readonly messageId: string
      readonly text: string
      readonly files?: readonly Attachment[]
    }
  | { readonly kind: 'text' | 'reasoning'; readonly messageId: string; readonly text: string }
  | { readonly kind: 'notice'; readonly messageId: string; readonly notice: Notice }
  | ({ readonly kind: 'tool'; readonly isError?: boolean } & Pick<
      ToolItem,
      'toolCallId' | 'name' | 'input' | 'output'
    >)
)

/** The backend-neutral form of a record. `turn` is the backend's number for a turn; `at` is epoch milliseconds. */
export type TurnlineEvent = { readonly at?: number } & Naming &
  (
    | PartEvent
    | {
        /** Begins a turn, or resumes a paused one unless `fresh`. */
        readonly type: 'run-start'
        readonly turn?: number
        readonly fresh?: boolean
        readonly model?: string
      }
    | ({ readonly type: 'run-end' } & Ending)
    /** The last turn goes on, however it stood. */
    | { readonly type: 'resume' }
    | { readonly type: 'budget'; readonly budget: Budget }
    | {
        readonly type: 'prompt'
        readonly text: string
        readonly files?: readonly Attachment[]
        readonly messageId?: string
        readonly turn?: number
        readonly pendingId?: string
      }
    | {
        readonly type: 'delta'
        readonly text: string
        readonly kind?: 'text' | 'reasoning'
        readonly messageId?: string
        readonly turn?: number
        /** A `text` event will replace it. */
        readonly provisional?: boolean
        /** Deltas before this one were lost. */
        readonly afterGap?: boolean
      }
    | {
        /** Final text. It replaces the provisional deltas. */
        readonly type: 'text'
        readonly text: string
        readonly messageId?: string
        readonly turn?: number
        readonly truncated?: boolean
      }
    | { readonly type: 'text-end' }
    | {
        readonly type: 'tool-call'
        readonly toolCallId: string
        readonly name: string
        readonly input: unknown
      }
    | {
        readonly type: 'tool-result'
        readonly toolCallId: string
        readonly output: string
        readonly isError?: boolean
        readonly name?: string
      }
    | {
        readonly type: 'approval-request'
        readonly toolCallId: string
        readonly approvalId?: string
        readonly reason?: string
      }
    | {
        /** With no `toolCallId` it answers the hold on the whole turn. */
        readonly type: 'approval-answer'
        readonly approved: boolean
        readonly toolCallId?: string
        readonly reason?: string
      }
    | { readonly type: 'tool-suspended'; readonly toolCallId: string; readonly payload?: unknown }
    | { readonly type: 'tool-resumed'; readonly toolCallId: string }
    | { readonly type: 'notice'; readonly notice: Notice }
    | {
        readonly type: 'message-queued' | 'message-delivered'
        readonly text: string
        readonly delivery: Delivery
      }
    | { readonly type: 'pending'; readonly message: PendingMessage }
    | { readonly type: 'discard'; readonly id: string }
    | {
        /** What was spent since the last such event. It is added to the totals. */
        readonly type: 'usage'
        readonly models: readonly ModelUsage[]
        readonly estimated?: boolean
        readonly costUsd?: number
      }
    | { readonly type: 'cost-pending'; readonly pending: boolean }
    | ({ readonly type: 'session' } & SessionSnapshot)
    | { readonly type: 'rewind'; readonly turnId: string }
    | { readonly type: 'unknown'; readonly kind: string }
    | ({ readonly type: 'problem' } & Pick<Diagnostic, 'code' | 'message'>)
  )

/** What a backend's session record said at one moment. */
export interface SessionSnapshot {
  readonly status: SessionStatus
  /** The turn that the record spoke of. */
  readonly turn?: number
  /** How the record says that turn ended. */
  readonly ending?: Ending
  /** Figures of unknown scope: shown as they are and never added up. Empty when none will come. */
  readonly report?: { readonly models?: readonly ModelUsage[]; readonly costUsd?: number }
}

export type EventOf<Type extends TurnlineEvent['type']> = TurnlineEvent & { readonly type: Type }

/** Notes that a stream has broken its protocol's rules. What can be shown of it still is. */
export function violation(message: string): TurnlineEvent {
  return { type: 'problem', code: 'protocol-violation', message }
}
