// The app's `load` and `save`.
import * as v from 'valibot'
import { withLineage } from '../../core/log/lineage.ts'
import type { Dialect } from '../../core/timeline/dialect.ts'
import { createFold } from '../../core/timeline/fold.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { loggedIdOf } from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { asFields, asText, isObject, messageOf } from '../../util/fields.ts'
import type { Engine } from './protocol.ts'
import { isWorthSaving, pathToSave, shownPrompt } from './versions.ts'

/** The `runId` that marks messages which were loaded, and which no tab has seen stream. */
export const SAVED_RUN = 'saved'

const list = v.array(v.unknown())
const LoadedSchema = v.union([
  v.pipe(
    list,
    v.transform((messages) => ({ messages })),
  ),
  v.object({ records: list }),
  v.object({ messages: list, state: v.optional(v.unknown()) }),
])

export async function loadSaved<Message>({ link, protocol, options }: Engine<Message>): Promise<unknown[]> {
  const loaded = v.safeParse(LoadedSchema, (await options.load?.(link.sessionId, link.signal)) ?? [])
  // To go on without the history would be to save over it.
  if (!loaded.success)
    throw new TurnlineError(
      'invalid_response',
      '`load` must give a list of messages, or an object with `messages` or `records`.',
    )
  const saved = loaded.output
  const records =
    'records' in saved ? saved.records : protocol.recordsOf(saved, localRecord('run', { runId: SAVED_RUN }))
  return upgradeLog(records, protocol.dialect)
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

export interface Saver {
  /** Saves the log after any save in progress. Resolves to whether it is saved, and shows a failure in the timeline. */
  readonly save: () => Promise<boolean>
  /** The log as it stands is what `load` gave, and needs no saving. */
  readonly markSaved: () => void
}

export function createSaver<Message>(engine: Engine<Message>): Saver {
  const { link, protocol, options } = engine
  let queue = Promise.resolve(true)
  /** The last record of the log that was saved. */
  let lastSaved: unknown
  let isFailing = false
  /** Ends the hold that keeps the session open while this page has the only copy of the log. */
  let releaseOnlyCopy: (() => void) | undefined

  async function write(): Promise<void> {
    const last = link.records().findLast(isWorthSaving)
    if (!options.save || last === lastSaved) return
    const worthSaving = link.records().filter(isWorthSaving)
    const records = protocol.compact?.(worthSaving) ?? worthSaving
    const path = pathToSave(engine, records)
    const messages = protocol.messagesOf(path.records)
    await options.save({ sessionId: link.sessionId, messages, state: path.state, records })
    lastSaved = last
    isFailing = false
  }

  function report(error: unknown): void {
    const message = `The conversation could not be saved. ${messageOf(error) ?? ''}`
    if (!isFailing) link.append([localRecord('error', { message })])
    isFailing = true
  }

  return {
    markSaved() {
      lastSaved = link.records().findLast(isWorthSaving)
    },
    save() {
      const release = link.hold()
      queue = queue.then(async () => {
        await write().catch(report)
        releaseOnlyCopy?.()
        // With no `load`, or after a failure, closing the session would lose the log. So this save's hold stays on.
        const canBeLoadedAgain = options.load !== undefined && !isFailing
        releaseOnlyCopy = canBeLoadedAgain ? undefined : release
        if (canBeLoadedAgain) release()
        return !isFailing
      })
      return queue
    },
  }
}
