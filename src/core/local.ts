import * as v from 'valibot'
import type { Emit, RecordObject } from './dialect.ts'
import type { SessionSnapshot } from './events.ts'
import { check } from './shape.ts'
import type { Failure, PendingMessage } from './timeline.ts'

/** Facts that no backend streams. Transports and the outbox put them in the log, beside the backend's records. */
export interface LocalFacts {
  /** `pendingId` names the pending message that it replaces. */
  prompt: { text: string; turn?: number; at?: number; pendingId?: string }
  pending: { message: PendingMessage }
  discard: { id: string }
  /** The run was stopped here, and the backend may not say so. */
  cancel: object
  /** The stream ended for good before the run did. */
  broken: { error: Failure }
  answer: { approved: boolean; toolCallId?: string; reason?: string }
  /** A tool that runs in the browser has the turn waiting. */
  hold: { toolCallId: string }
  result: { toolCallId: string; output: string; isError?: boolean }
  session: SessionSnapshot
  rewind: { turnId: string }
  /** Heads a run's records. Seen again, it says that the run starts over and its earlier records are void. */
  run: { runId: string }
}

/** As a dialect's `key` and `order` are for a backend's record. */
export interface Placement {
  readonly key?: string
  readonly order?: number
}

const PREFIX = 'turnline.'
const VERSION = 1

export function localRecord<Kind extends keyof LocalFacts>(
  kind: Kind,
  fact: LocalFacts[Kind] & Placement,
): RecordObject {
  return { type: PREFIX + kind, v: VERSION, ...fact }
}

export function isLocal(record: RecordObject): boolean {
  return record.v !== undefined && typeof record.type === 'string' && record.type.startsWith(PREFIX)
}

const text = v.optional(v.string())
const number = v.optional(v.number())
const flag = v.optional(v.boolean())
const failure = v.object({ code: text, message: text })
const Prompt = v.object({ text: v.string(), turn: number, at: number, pendingId: text })
const Message = v.object({
  id: v.string(),
  text: v.string(),
  delivery: v.picklist(['steer', 'follow-up']),
  phase: v.picklist(['sending', 'queued', 'undelivered', 'failed']),
  accepted: flag,
  error: v.optional(failure),
  possiblyDelivered: flag,
})
const Model = v.object({
  provider: text,
  model: text,
  inputTokens: number,
  outputTokens: number,
  cachedInputTokens: number,
  cacheWriteTokens: number,
})
const Snapshot = v.object({
  status: v.picklist(['running', 'idle', 'awaiting-approval', 'suspended', 'expired', 'deleted']),
  turn: number,
  ending: v.optional(
    v.object({
      outcome: v.picklist([
        'succeeded',
        'failed',
        'cancelled',
        'timed-out',
        'limit-reached',
        'suspended',
        'awaiting-approval',
      ]),
      error: v.optional(failure),
    }),
  ),
  report: v.optional(v.object({ models: v.optional(v.array(Model)), costUsd: number })),
})
const Answer = v.object({ approved: v.boolean(), toolCallId: text, reason: text })
const Result = v.object({ toolCallId: v.string(), output: v.string(), isError: flag })

export function readLocal(record: RecordObject, emit: Emit): void {
  if (record.v !== VERSION) throw new TypeError('It was written by a newer turnline.')
  switch (String(record.type).slice(PREFIX.length)) {
    case 'prompt':
      return emit({ type: 'prompt', ...check(Prompt, record) })
    case 'pending':
      return emit({ type: 'pending', message: check(Message, record.message) })
    case 'discard':
      return emit({ type: 'discard', id: check(v.string(), record.id) })
    case 'cancel':
      return emit({ type: 'run-end', outcome: 'cancelled', tentative: true })
    case 'broken':
      return emit({
        type: 'run-end',
        outcome: 'failed',
        tentative: true,
        error: check(failure, record.error),
      })
    case 'answer':
      return emit({ type: 'approval-answer', ...check(Answer, record) })
    case 'hold':
      emit({ type: 'tool-suspended', toolCallId: check(v.string(), record.toolCallId) })
      return emit({ type: 'run-end', outcome: 'suspended' })
    case 'result':
      return emit({ type: 'tool-result', ...check(Result, record) })
    case 'session':
      return emit({ type: 'session', ...check(Snapshot, record) })
    case 'rewind':
      return emit({ type: 'rewind', turnId: check(v.string(), record.turnId) })
    case 'run':
      return
    default:
      return emit({ type: 'unknown', kind: String(record.type) })
  }
}
