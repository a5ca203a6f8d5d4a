// Turning what the app's `load` gives into a log.
import * as v from 'valibot'
import { withLineage } from '../../core/log/lineage.ts'
import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect } from '../../core/timeline/dialect.ts'
import { buildTimeline, createFold } from '../../core/timeline/fold.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { isPrompt, type Item, loggedIdOf } from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { withDeadline } from '../../net/retry.ts'
import { asFields, asText, isObject } from '../../util/fields.ts'
import type { Engine } from './protocol.ts'
import { shownPrompt } from './versions.ts'

/** The start of the `runId` that marks messages which were loaded, and which no tab has seen stream. */
const SAVED_RUN = 'saved'
/** How long the app's `load` or `save` may take. */
export const STORAGE_DEADLINE_MS = 30_000

const list = v.array(v.unknown())
const optionalList = v.fallback(v.optional(list), undefined)
const LoadedSchema = v.union([
  v.pipe(
    list,
    v.transform((messages) => ({ messages, records: undefined, state: undefined })),
  ),
  v.pipe(
    v.object({ records: optionalList, messages: optionalList, state: v.optional(v.unknown()) }),
    v.check(({ records, messages }) => records !== undefined || messages !== undefined),
  ),
])

export interface Loaded {
  readonly log: unknown[]
  /** The store has only messages, so the log has no times, usage or other versions. */
  readonly isFromMessages: boolean
}

export function isSavedRun(runId: unknown): boolean {
  return typeof runId === 'string' && runId.split(' ')[0] === SAVED_RUN
}

export async function loadSaved<Message>(engine: Engine<Message>): Promise<Loaded> {
  const { link, protocol, options } = engine
  const load = async (signal: AbortSignal) => options.load?.(link.sessionId, signal)
  const loaded = v.safeParse(LoadedSchema, (await withDeadline(STORAGE_DEADLINE_MS, link.signal, load)) ?? [])
  // To go on without the history would be to save over it.
  if (!loaded.success)
    throw new TurnlineError(
      'invalid_response',
      '`load` must give a list of messages, or an object with `messages` or `records`.',
    )
  const { records, messages = [], state } = loaded.output
  const isFromMessages = !records || (!records.length && messages.length > 0)
  const log = isFromMessages
    ? protocol.recordsOf({ messages, state }, localRecord('run', { runId: SAVED_RUN }))
    : [...records, ...laterMessages(engine, records, messages)]
  return { log: upgradeLog(log, protocol.dialect), isFromMessages }
}

/** A server may go on storing messages that the kit never saw. These are the records of the turns that the log lacks. */
function laterMessages<Message>(
  { protocol }: Engine<Message>,
  records: readonly unknown[],
  saved: readonly unknown[],
): unknown[] {
  const messages = saved.map(withMessageId)
  const prompts = messages.filter((message) => asFields(message).role === 'user')
  if (!prompts.length || hasPrompt(records, protocol.dialect, asFields(prompts.at(-1)).id)) return []

  const asked = buildTimeline(records, protocol.dialect).items.filter(({ kind }) => kind === 'user')
  const runStart = localRecord('run', { runId: `${SAVED_RUN} ${records.length}` })
  const stored = buildTimeline(protocol.recordsOf({ messages }, runStart), protocol.dialect)
  if (!continuesFrom(stored.items.filter(isPrompt), asked)) return []
  return protocol.recordsOf({ messages, from: messages.indexOf(prompts[asked.length]) }, runStart)
}

/** Whether a list of prompts is another list and more. Servers rename messages, so this goes by their text. */
export function continuesFrom(prompts: readonly Item[], earlier: readonly Item[]): boolean {
  const textOf = (item: Item | undefined) => item?.kind === 'user' && item.text.trim()
  return (
    prompts.length > earlier.length && earlier.every((item, index) => textOf(item) === textOf(prompts[index]))
  )
}

/** Whether any version in a log has a prompt with this id. */
export function hasPrompt(records: readonly unknown[], dialect: Dialect, messageId: unknown): boolean {
  if (typeof messageId !== 'string') return false
  const holds = (record: RecordObject) =>
    localKindOf(record) === 'prompt'
      ? record.messageId === messageId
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

/** A store may leave ids out, and a message needs one to be edited or deleted. */
export function withMessageId(message: unknown, index: number): unknown {
  return isObject(message) && !asText(message.id) ? { ...message, id: `saved-${index}` } : message
}
