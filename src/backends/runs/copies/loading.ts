// Reading what the app's `load` gives, and turning it into a log.
import * as v from 'valibot'
import { withLineage } from '../../../core/log/lineage.ts'
import type { RecordObject } from '../../../core/log/record.ts'
import type { Dialect } from '../../../core/timeline/dialect.ts'
import { createFold } from '../../../core/timeline/fold.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { loggedIdOf } from '../../../core/timeline/timeline.ts'
import { TurnlineError } from '../../../net/errors.ts'
import { asFields, asText } from '../../../util/fields.ts'
import { addMessages } from '../merge/messages.ts'
import { hasEnded } from '../merge/progress.ts'
import type { RunProtocol } from '../protocol.ts'
import { savedRunStart } from '../savedRun.ts'
import { isWorthSaving, shownPrompt } from '../versions.ts'

/** What the app's store has. It may keep either list, or both. */
export interface Stored {
  readonly records?: readonly unknown[]
  readonly messages?: readonly unknown[]
  readonly state?: unknown
  readonly revision?: number
}

const list = v.array(v.unknown())
const optionalList = v.fallback(v.optional(list), undefined)
// Some database drivers give a whole number as text.
const revision = v.pipe(v.union([v.number(), v.string()]), v.transform(Number), v.safeInteger())
const StoredSchema = v.union([
  v.pipe(
    list,
    v.transform((messages): Stored => ({ messages })),
  ),
  v.pipe(
    v.object({
      records: optionalList,
      messages: optionalList,
      state: v.optional(v.unknown()),
      revision: v.fallback(v.optional(revision), undefined),
    }),
    v.check(({ records, messages }) => records !== undefined || messages !== undefined),
  ),
])

/** An empty list of records counts as none. */
export function readStored(loaded: unknown): Stored {
  const stored = v.safeParse(StoredSchema, loaded ?? [])
  // To go on without the history would be to save over it.
  if (!stored.success)
    throw new TurnlineError(
      'invalid_response',
      '`load` must give a list of messages, or an object with `messages` or `records`.',
    )
  return stored.output.records?.length ? stored.output : { ...stored.output, records: undefined }
}

export function logOf(
  protocol: RunProtocol<unknown>,
  { records, messages = [], state }: Stored,
): readonly unknown[] {
  const { dialect } = protocol
  if (!records) return upgradeLog(protocol.recordsOf({ messages, state }, savedRunStart()), dialect)
  const log = upgradeLog(records.filter(isWorthSaving), dialect)
  // A route may go on storing messages that no tab has seen, such as the end of an answer.
  const lastPrompt = messages.findLast((message) => asFields(message).role === 'user')
  const isUpToDate =
    !lastPrompt || (hasPrompt(log, dialect, asFields(lastPrompt).id) && hasEnded(protocol, log))
  return isUpToDate ? log : addMessages(protocol, log, { messages, state }).log
}

/** Whether any version in a log has a prompt with this id. */
export function hasPrompt(records: readonly unknown[], dialect: Dialect, messageId: unknown): boolean {
  if (typeof messageId !== 'string') return false
  const holds = (record: RecordObject) =>
    localKindOf(record) === 'prompt'
      ? record.messageId === messageId || record.pendingId === messageId
      : dialect.before?.(record, messageId) !== undefined
  return records.findLastIndex((record) => holds(asFields(record))) >= 0
}

/** Gives each prompt of a log the id and parent that versions rely on. A log that has them comes back the same. */
export function upgradeLog(records: readonly unknown[], dialect: Dialect): unknown[] {
  if (!records.some((record) => localKindOf(asFields(record)) === 'rewind'))
    return withLineage(records, dialect)
  const fold = createFold(dialect)
  const upgraded = records.map((record) => {
    const fields = asFields(record)
    // A `rewind` names a prompt by the id that it had just then, and the tree knows it by its first.
    const prompt = localKindOf(fields) === 'rewind' && shownPrompt(fold.timeline(), asText(fields.messageId))
    const named = prompt ? { ...fields, messageId: loggedIdOf(prompt) } : record
    fold.add([named])
    return named
  })
  return withLineage(upgraded, dialect)
}
