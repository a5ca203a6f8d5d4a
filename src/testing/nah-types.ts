import type { NahRun } from '../backends/nah/runTransport.ts'
import type { PaceOptions } from './pace.ts'
import type { Agent } from './script.ts'

export interface NahRunOptions extends PaceOptions {
  readonly prompt: string
  readonly agent?: Agent
  readonly abortSignal?: AbortSignal
  /** Passed to the agent, and part of each tool call's id. Default 1. */
  readonly turn?: number
  /** Reported in `run-start`, but not enforced: only a `limit` step ends a run early. Default 32. */
  readonly stepBudget?: number | null
  /** Reported in `run-start`, but not enforced. Default 400,000. */
  readonly tokenBudget?: number
}

export interface ScriptedNahRun extends NahRun {
  /** Buffered from the start, for one consumer. */
  readonly events: AsyncIterable<ScriptedNahEvent>
  /** Rejects when the run fails. As with nah's own, the caller must handle that rejection. */
  readonly result: Promise<ScriptedNahResult>
  pending(): { steer: string[]; followUp: string[] }
  /** Not part of nah's run object: starts the run that continues this paused one. */
  resume(answers: NahAnswers): ScriptedNahRun
}

export interface ScriptedNahEvent {
  readonly type: string
  readonly [field: string]: unknown
}

export interface ScriptedNahResult {
  readonly text: string
  readonly reason: NahStopReason
  readonly steps: number
  readonly usage: Readonly<Record<string, number | boolean>>
  readonly messages: readonly { readonly role: 'user' | 'assistant'; readonly content: string }[]
  readonly compactions: number
}

export type NahStopReason =
  | 'completed'
  | 'max-steps'
  | 'max-tokens'
  | 'aborted'
  | 'error'
  | 'awaiting-approval'
  | 'suspended'

export interface NahAnswers {
  /** By `approvalId`. */
  readonly approvals?: Readonly<Record<string, { readonly approved: boolean; readonly reason?: string }>>
  /** By `toolCallId`. */
  readonly resumeData?: Readonly<Record<string, unknown>>
}
