// Reading what the app's `load` gives, and turning it into a log.
import * as v from 'valibot'
import { withLineage } from '../../../core/log/lineage.ts'
import type { Dialect } from '../../../core/timeline/dialect.ts'
import { createFold } from '../../../core/timeline/fold.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { loggedIdOf } from '../../../core/timeline/timeline.ts'
import { TurnlineError } from '../../../net/errors.ts'
import { asFields, asText } from '../../../util/fields.ts'
import type { SavedMessages } from '../merge/lineUp.ts'
import { addMessages } from '../merge/messages.ts'
import { hasEnded } from '../merge/progress.ts'
import { hasPrompt } from '../merge/turns.ts'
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
  return withLaterMessages(protocol, upgradeLog(records.filter(isWorthSaving), dialect), { messages, state })
}

/** A route may go on storing messages that no tab has seen, such as the end of an answer. */
export function withLaterMessages(
  protocol: RunProtocol<unknown>,
  log: readonly unknown[],
  saved: SavedMessages,
): readonly unknown[] {
  const lastPrompt = saved.messages.findLast((message) => asFields(message).role === 'user')
  if (!lastPrompt) return log
  const isUpToDate = hasPrompt(log, protocol.dialect, asFields(lastPrompt).id) && hasEnded(protocol, log)
  return isUpToDate ? log : addMessages(protocol, log, saved).log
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
