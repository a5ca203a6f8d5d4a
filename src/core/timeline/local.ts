import { asCount, asFields, asList, asText, isObject, needOneOf, needText } from '../../util/fields.ts'
import { isLocal, type RecordObject } from '../log/record.ts'
import type { Emit } from './dialect.ts'
import type { SessionSnapshot } from './events.ts'
import type { Attachment, Failure, ModelUsage, PendingMessage } from './timeline.ts'

/** Facts that no backend streams. Transports and the outbox put them in the log, beside the backend's records. */
export interface LocalFacts {
  /** `pendingId` names the pending message that it replaces. */
  prompt: {
    text: string
    files?: readonly Attachment[]
    messageId?: string
    turn?: number
    at?: number
    pendingId?: string
  }
  pending: { message: PendingMessage }
  discard: { id: string }
  /** The run was stopped here, and the backend may not say so. */
  cancel: object
  /** The stream ended for good before the run did. */
  broken: { error: Failure }
  answer: { approved: boolean; toolCallId?: string; reason?: string; data?: unknown }
  /** The turn waits for the app to answer this call, or with none, for an approval. */
  hold: { toolCallId?: string }
  /** The turn goes on, though its run has ended: a tool is at work in the browser, or the next run is about to begin. */
  resume: object
  /** With `json`, the output is the JSON of a structured value. */
  result: { toolCallId: string; output: string; json?: boolean; isError?: boolean; at?: number }
  /** Something went wrong here, and the turn went on. */
  error: { message: string }
  session: SessionSnapshot
  /** `messageId` is that of the turn's prompt. */
  rewind: { turnId: string; messageId?: string }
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

/** Which local fact a record holds. `undefined` for a backend's own record. */
export function factOf(record: RecordObject): keyof LocalFacts | undefined {
  return isLocal(record) ? (String(record.type).slice(PREFIX.length) as keyof LocalFacts) : undefined
}

export function readLocal(record: RecordObject, emit: Emit): void {
  if (record.v !== VERSION) throw new TypeError('It was written by a newer turnline.')
  const text = (field: string) => needText(record, field)
  switch (factOf(record)) {
    case 'prompt':
      return emit({
        type: 'prompt',
        text: text('text'),
        files: readFiles(record.files),
        messageId: asText(record.messageId),
        turn: asCount(record.turn),
        at: asCount(record.at),
        pendingId: asText(record.pendingId),
      })
    case 'pending':
      return emit({ type: 'pending', message: readMessage(asFields(record.message)) })
    case 'discard':
      return emit({ type: 'discard', id: text('id') })
    case 'cancel':
      return emit({ type: 'run-end', outcome: 'cancelled', tentative: true })
    case 'broken':
      return emit({ type: 'run-end', outcome: 'failed', tentative: true, error: readFailure(record.error) })
    case 'answer': {
      const approved = needOneOf(record, 'approved', [true, false])
      return emit({
        type: 'approval-answer',
        approved,
        toolCallId: asText(record.toolCallId),
        reason: asText(record.reason),
      })
    }
    case 'hold': {
      const toolCallId = asText(record.toolCallId)
      emit({ type: 'resume' })
      if (toolCallId) emit({ type: 'tool-suspended', toolCallId })
      return emit({ type: 'run-end', outcome: toolCallId ? 'suspended' : 'awaiting-approval' })
    }
    case 'resume':
      return emit({ type: 'resume' })
    case 'error':
      return emit({ type: 'notice', notice: { type: 'error', message: text('message') } })
    case 'result':
      return emit({
        type: 'tool-result',
        toolCallId: text('toolCallId'),
        output: text('output'),
        isError: record.isError === true,
        at: asCount(record.at),
      })
    case 'session':
      return emit({ type: 'session', ...readSnapshot(record) })
    case 'rewind':
      return emit({ type: 'rewind', turnId: text('turnId') })
    case 'run':
      return
    default:
      return emit({ type: 'unknown', kind: text('type') })
  }
}

function readMessage(message: RecordObject): PendingMessage {
  return {
    id: needText(message, 'id'),
    text: needText(message, 'text'),
    files: readFiles(message.files),
    replaces: asText(message.replaces),
    delivery: needOneOf(message, 'delivery', ['steer', 'follow-up']),
    phase: needOneOf(message, 'phase', ['sending', 'queued', 'undelivered', 'failed']),
    accepted: message.accepted === true || undefined,
    possiblyDelivered: message.possiblyDelivered === true || undefined,
    error: readFailure(message.error),
  }
}

export function readFiles(list: unknown): Attachment[] | undefined {
  const files = asList(list)
    .map(asFields)
    .map(({ name, mediaType, url }) => ({
      name: asText(name),
      mediaType: asText(mediaType),
      url: asText(url),
    }))
  return files.length ? files : undefined
}

function readFailure(failure: unknown): Failure | undefined {
  return isObject(failure) ? { code: asText(failure.code), message: asText(failure.message) } : undefined
}

function readSnapshot(record: RecordObject): SessionSnapshot {
  const { ending, report } = record
  const endings = [
    'succeeded',
    'failed',
    'cancelled',
    'timed-out',
    'limit-reached',
    'suspended',
    'awaiting-approval',
  ] as const
  return {
    status: needOneOf(record, 'status', [
      'running',
      'idle',
      'awaiting-approval',
      'suspended',
      'expired',
      'deleted',
    ]),
    turn: asCount(record.turn),
    ending: isObject(ending)
      ? { outcome: needOneOf(ending, 'outcome', endings), error: readFailure(ending.error) }
      : undefined,
    report: isObject(report)
      ? { models: asList(report.models).map(readModel), costUsd: asCount(report.costUsd) }
      : undefined,
  }
}

function readModel(entry: unknown): ModelUsage {
  const { provider, model, ...counts } = asFields(entry)
  const tokens = Object.entries(counts).map(([name, count]) => [name, asCount(count)])
  return { ...Object.fromEntries(tokens), provider: asText(provider), model: asText(model) }
}
