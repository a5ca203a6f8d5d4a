// Local records hold the facts that no backend streams. Transports and the outbox put them in the log.
import * as v from 'valibot'
import { optionalCount, optionalText, parseFields } from '../../util/schema.ts'
import { isLocal, LOCAL_PREFIX, type RecordObject } from '../log/record.ts'
import type { Lineage } from '../log/lineage.ts'
import type { Emit } from './dialect.ts'
import type { Ending, Report, Spending } from './events.ts'
import type { Attachment, Failure, PendingMessage, SessionStatus } from './timeline.ts'

/** The fields of each kind of local record. */
export interface LocalFacts {
  prompt: Partial<Lineage> & {
    text: string
    files?: readonly Attachment[]
    messageId?: string
    turnId?: string
    /** The backend's own number for the turn. */
    turn?: number
    at?: number
    /** Stands for `at` in the order of the user's moves, when another device's clock is ahead of this one's. */
    movedAt?: number
    /** It was read from stored messages, which went another way than this page's. */
    setsAside?: true
    /** The stored message, if that has more than the text and the files. */
    message?: unknown
    /** The pending message that has now been delivered. */
    pendingId?: string
  }
  /** With `goesLast`, a message that is pending already moves behind the others. */
  pending: { message: PendingMessage; goesLast?: true }
  discard: { id: string }
  /** The run was stopped here, and the backend may not say so. */
  cancel: object
  /** The stream ended for good before the run did. */
  broken: { error: Failure }
  answer: { approved: boolean; toolCallId?: string; reason?: string; data?: unknown; at?: number }
  /** The stored name for a pause. It pauses the turn until the app gives this call its result, or with no call, until an approval. */
  hold: { toolCallId?: string }
  /** Reopens the turn, though its run has ended: a tool is at work in the browser, or the next run is about to begin. */
  resume: object
  /** The result of a tool in the browser. With `json`, the output is the JSON of a structured value. */
  result: { toolCallId: string; output: string; json?: boolean; isError?: boolean; at?: number }
  /** Something went wrong here, and the turn went on. */
  error: { message: string; code?: string }
  session: SessionSnapshot
  /** The user chose another version. From here on, the path ends at this turn. */
  show: { leafId: string | null; at?: number }
  /** This turn was erased, with those that followed it. With `cutAt`, only from that prompt among its records on. */
  erased: { turnId: string | null; cutAt?: string; replyIds?: readonly string[] }
  /** The records with these keys were stored as an answer, which then did not reach the agent. */
  withdrawn: { keys: readonly string[] }
  /** The user has taken the files out of these turns. `null` stands for a history from before any. */
  unfiled: { turnIds: readonly (string | null)[] }
  /** Ends the saved records while a page is running this turn. */
  alive: { turnId: string; page: string; at: number }
  /** Starts a new version of a turn, whose prompt follows. `messageId` is that of the turn's prompt. */
  rewind: { turnId: string; messageId?: string }
  /** What a version had spent when it was erased. */
  spent: Spending
  /** Marks the start of a run. If a run is replayed under the same `runId`, the replay replaces the first copy. */
  run: { runId: string }
}

/** What a backend said of the whole session at one moment. `turn` and `ending` are for its dialect to read. */
export interface SessionSnapshot {
  readonly status: SessionStatus
  /** The number of the turn that it spoke of. */
  readonly turn?: number
  /** How it says that turn ended. */
  readonly ending?: Ending
  readonly report?: Report
}

/** As a dialect's `key` and `order` are for a backend's record. */
export interface Placement {
  readonly key?: string
  readonly order?: number
}

const FORMAT_VERSION = 1

export function localRecord<Kind extends keyof LocalFacts>(
  kind: Kind,
  fact: LocalFacts[Kind] & Placement,
): RecordObject {
  return { type: LOCAL_PREFIX + kind, v: FORMAT_VERSION, ...fact }
}

/** Which kind of local record this is. `undefined` for a backend's own record. It can be a kind that only a dialect knows. */
export function localKindOf(record: RecordObject): keyof LocalFacts | undefined {
  return isLocal(record) ? (String(record.type).slice(LOCAL_PREFIX.length) as keyof LocalFacts) : undefined
}

const AttachmentSchema = v.object({ name: optionalText, mediaType: optionalText, url: optionalText })
const FilesSchema = v.fallback(v.optional(v.pipe(v.array(AttachmentSchema), v.nonEmpty())), undefined)
const optionalTrue = v.fallback(v.optional(v.literal(true)), undefined)

export const FailureSchema: v.GenericSchema<unknown, Failure | undefined> = v.fallback(
  v.optional(v.object({ code: optionalText, message: optionalText })),
  undefined,
)

export const SpendingSchema: v.GenericSchema<unknown, Spending> = v.object({
  models: v.optional(
    v.array(
      v.object({
        provider: optionalText,
        model: optionalText,
        inputTokens: optionalCount,
        outputTokens: optionalCount,
        cachedInputTokens: optionalCount,
        cacheWriteTokens: optionalCount,
      }),
    ),
    [],
  ),
  estimated: optionalTrue,
  costUsd: optionalCount,
})

const SCHEMAS = {
  prompt: v.object({
    text: v.string(),
    files: FilesSchema,
    messageId: optionalText,
    turnId: optionalText,
    turn: optionalCount,
    at: optionalCount,
    pendingId: optionalText,
  }),
  pending: v.object({
    message: v.object({
      id: v.string(),
      text: v.string(),
      files: FilesSchema,
      replaces: optionalText,
      delivery: v.picklist(['steer', 'follow-up']),
      phase: v.picklist(['sending', 'queued', 'undelivered', 'failed']),
      accepted: optionalTrue,
      possiblyDelivered: optionalTrue,
      error: FailureSchema,
    }),
  }),
  discard: v.object({ id: v.string() }),
  broken: v.object({ error: FailureSchema }),
  answer: v.object({
    approved: v.boolean(),
    toolCallId: optionalText,
    reason: optionalText,
    at: optionalCount,
  }),
  hold: v.object({ toolCallId: optionalText }),
  result: v.object({ toolCallId: v.string(), output: v.string(), isError: optionalTrue, at: optionalCount }),
  error: v.object({ message: v.string(), code: optionalText }),
  session: v.object({
    status: v.picklist(['running', 'idle', 'awaiting-approval', 'suspended', 'expired', 'deleted']),
    report: v.optional(SpendingSchema),
  }),
}

/** Emits the events of a local record. It throws if the record is malformed. */
export function readLocal(record: RecordObject, emit: Emit): void {
  if (record.v !== FORMAT_VERSION) throw new TypeError('It was written by a newer turnline.')
  switch (localKindOf(record)) {
    case 'prompt':
      return emit({ type: 'prompt', ...parseFields(SCHEMAS.prompt, record) })
    case 'pending': {
      const { message } = parseFields(SCHEMAS.pending, record)
      if (record.goesLast === true) emit({ type: 'discard', id: message.id })
      return emit({ type: 'pending', message })
    }
    case 'discard':
      return emit({ type: 'discard', ...parseFields(SCHEMAS.discard, record) })
    case 'cancel':
      return emit({ type: 'run-end', outcome: 'cancelled', tentative: true })
    case 'broken':
      return emit({
        type: 'run-end',
        outcome: 'failed',
        tentative: true,
        ...parseFields(SCHEMAS.broken, record),
      })
    case 'answer':
      return emit({ type: 'approval-answer', ...parseFields(SCHEMAS.answer, record) })
    case 'hold':
      return pause(parseFields(SCHEMAS.hold, record).toolCallId, emit)
    case 'resume':
      return emit({ type: 'resume' })
    case 'error':
      return emit({ type: 'notice', notice: { type: 'error', ...parseFields(SCHEMAS.error, record) } })
    case 'result':
      return emit({ type: 'tool-result', ...parseFields(SCHEMAS.result, record) })
    case 'session':
      return emit({ type: 'session', ...parseFields(SCHEMAS.session, record) })
    case 'spent':
      return emit({ type: 'usage', otherVersion: true, ...parseFields(SpendingSchema, record) })
    case 'run':
    case 'show':
    case 'rewind':
    case 'erased':
    case 'withdrawn':
    case 'unfiled':
    case 'alive':
      // These shape the log and its paths, and mean nothing to the reducer.
      return
    default:
      return emit({ type: 'unknown', kind: String(record.type) })
  }
}

function pause(toolCallId: string | undefined, emit: Emit): void {
  // The run has usually ended as a success by now, and only a running turn can be paused.
  emit({ type: 'resume' })
  if (toolCallId) emit({ type: 'tool-suspended', toolCallId })
  emit({ type: 'run-end', outcome: toolCallId ? 'suspended' : 'awaiting-approval' })
}

/** The `files` of a prompt's record. */
export function readFiles(list: unknown): Attachment[] | undefined {
  return v.parse(FilesSchema, list)
}
