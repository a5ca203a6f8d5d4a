/** A string whose known values an editor can suggest. Services add more. */
type Open<Known extends string> = Known | (string & {})

export type AexSource = Open<'agent' | 'api' | 'runtime' | 'mcp' | 'aex' | 'workflow' | 'host'>

export type AexEventType = Open<
  | 'RUN_STARTED'
  | 'RUN_FINISHED'
  | 'RUN_ERROR'
  | 'TEXT_MESSAGE_CONTENT'
  | 'TOOL_CALL_START'
  | 'TOOL_CALL_RESULT'
  | 'CUSTOM'
  | 'LOG'
>

export interface AexEnvelope {
  readonly specversion: '1.0'
  readonly id: string
  readonly source: AexSource
  readonly type: AexEventType
  /** The session's id. */
  readonly subject: string
  readonly time: string
  /** Rises through the session, with gaps. Absent on a live delta of the run-terminal generation. */
  readonly sequence?: number
  /** The sequence of the durable event before this one, or -1. Only on some sockets. */
  readonly prevSequence?: number
  readonly data: Readonly<Record<string, unknown>>
  readonly channel?: 'event' | 'log'
  readonly level?: 'info' | 'warn' | 'error'
  /** A label that may be cut short. The text of a message is `data.text`. */
  readonly message?: string
  readonly threadId?: string
  readonly runId?: string
  readonly replayable?: boolean
  readonly liveSequence?: number
}

export interface AexUsage {
  readonly inputTokens?: number
  readonly outputTokens?: number
  readonly cacheReadInputTokens?: number
  readonly cacheCreationInputTokens?: number
  readonly totalTokens?: number
}

export interface AexProviderUsage extends AexUsage {
  readonly provider: string
  readonly model?: string
}

export interface AexRun {
  readonly turnSeq: number
  readonly runId: string
  readonly phase?: string
  readonly outcome?: string
}

export type AexSessionStatus = Open<
  | 'creating'
  | 'running'
  | 'idle'
  | 'suspending'
  | 'suspended'
  | 'cancelling'
  | 'deleting'
  | 'deleted'
  | 'expired'
  | 'awaiting_approval'
  | 'succeeded'
  | 'failed'
  | 'timed_out'
  | 'cancelled'
  | 'error'
>

/** Not one of aex's: `createAexHandler` lists a session under this status when it cannot read its record. */
export const UNKNOWN_STATUS = 'unknown'

export interface AexSessionRecord {
  readonly id: string
  readonly status: AexSessionStatus
  /** aex has no titles. `createAexHandler` adds this one to the sessions that it lists. */
  readonly title?: string
  readonly model?: string
  readonly createdAt?: string
  readonly updatedAt?: string
  readonly costUsd?: number | null
  readonly costTelemetry?: { readonly providerUsage?: readonly AexProviderUsage[]; readonly turnSeq?: number }
  readonly errorMessage?: string | null
  readonly failureClass?: string | null
  // The park generation.
  readonly turnSeq?: number
  readonly turnStatus?: string
  readonly lastTurnOutcome?: string
  readonly settledAt?: string
  // The run-terminal generation.
  readonly acceptsMessages?: boolean
  readonly currentRun?: AexRun
  readonly lastRun?: AexRun
}

export interface AexSessionQuery {
  readonly status?: AexSessionStatus
  readonly since?: string
  readonly limit?: number
  readonly cursor?: string
}

export interface AexSessionPage {
  readonly sessions: readonly AexSessionRecord[]
  readonly nextCursor?: string
}

export interface AexMessage {
  readonly id: string
  readonly sender: Open<'user' | 'assistant' | 'system' | 'tool'>
  readonly text: string
  readonly timestamp?: string
  readonly sequence?: number
  readonly turnSeq?: number
  readonly messageId?: string
}

export type AexInput = string | readonly string[]

/** The answer to a send, the same in every generation. */
export interface AexAccepted {
  readonly session: AexSessionRecord
  readonly turnSeq?: number
  readonly runId?: string
  /** Where this turn's events begin. */
  readonly eventCursor?: number
}

export type AexControl = 'cancel' | 'suspend' | 'resume' | 'approve' | 'deny'

export interface AexOutput {
  readonly id: string
  readonly filename?: string
  readonly sizeBytes?: number
  readonly contentType?: string
  readonly createdAt?: string
}

/** Anyone who has `url` can use it until it expires. */
export interface AexLink {
  readonly url: string
  readonly expiresInSeconds: number
  readonly expiresAt: string
}

export interface AexTicket {
  readonly wsUrl: string
  readonly ticket: string
  readonly expiresAtMs?: number
}

export interface AexSubmission {
  readonly model: string
  readonly system?: string
  readonly tools?: readonly unknown[]
  readonly agentsMd?: readonly unknown[]
  readonly files?: readonly unknown[]
  readonly mcpServers?: readonly unknown[]
  /** `stream` adds per-token deltas. Default `buffered`. */
  readonly outputMode?: 'buffered' | 'stream'
  /** The tools that wait for `approve()` or `deny()`. */
  readonly approvalGate?: { readonly tools: readonly string[] }
  readonly responseFormat?: unknown
  readonly includeBuiltinTools?: boolean
  /** The run-terminal generation has this in place of `tools`, `agentsMd` and `files`. It is sent as it is. */
  readonly assets?: Readonly<Record<string, unknown>>
  /** The run-terminal generation's `includeBuiltinTools`. Only that generation takes a list of names. */
  readonly builtinTools?: 'default' | 'none' | readonly string[]
  readonly metadata?: Readonly<Record<string, unknown>>
}

export interface AexSessionConfig extends AexSubmission {
  /** The park generation needs it, with its key in `apiKeys`. */
  readonly provider?: Open<'anthropic' | 'openai' | 'deepseek' | 'mistral' | 'openrouter' | 'gemini'>
  /** Model providers' keys, by provider. */
  readonly apiKeys?: Readonly<Record<string, string>>
  /** Default `3m`. */
  readonly idleTtl?: string
  readonly runtimeSize?: string
  readonly timeout?: string
  readonly limits?: { readonly maxSpendUsd?: number; readonly maxTurns?: number }
  readonly webhook?: { readonly url: string }
}
