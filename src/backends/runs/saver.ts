// Keeping the app's `save` up to date with the log: one call at a time, with a deadline, and again after a failure.
import { FORGET } from '../../core/session/lifetime.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { toTurnlineError } from '../../net/errors.ts'
import { backoff, isRetryable, sleep, withDeadline } from '../../net/retry.ts'
import { asFields, messageOf } from '../../util/fields.ts'
import type { Conversation } from './options.ts'
import type { Engine } from './protocol.ts'
import { STORAGE_DEADLINE_MS } from './loading.ts'
import { isWorthSaving, pathToSave } from './versions.ts'

export interface Saver {
  /**
   * Saves the log after any save in progress, and resolves to whether that worked. A failure shows in the timeline, and
   * is tried again. `ahead` are records to save with it that are not in the log yet.
   */
  readonly save: (ahead?: readonly unknown[]) => Promise<boolean>
  /** The log as it stands is what `load` gave, and needs no saving. */
  readonly markSaved: () => void
  /** Whether `load` can be expected to know the session: it has been loaded or saved. */
  readonly isStored: () => boolean
  readonly isFailing: () => boolean
  /** Resolves when the saves that have been asked for so far are over, whether or not they worked. */
  readonly idle: () => Promise<unknown>
}

/** With the default pauses, about five minutes. After that, the next change to the log starts the tries anew. */
const MAX_RETRIES = 30
/** Stands for the last saved record when it is not known what the store has. */
const UNKNOWN = Symbol('unknown')

export function createSaver<Message>(engine: Engine<Message>): Saver {
  const { link, protocol, options } = engine
  let queue = Promise.resolve(true)
  /** The last record of the log that was saved. */
  let lastSaved: unknown
  let isStored = false
  let isFailing = false
  /** Cancels the retry that is waiting. */
  let retrying: AbortController | undefined
  /** Ends the hold that keeps the session open while this page has the only copy of the log. */
  let releaseOnlyCopy: (() => void) | undefined

  function enqueue(ahead: readonly unknown[], failures: number): Promise<boolean> {
    const release = link.hold()
    queue = queue.then(async () => {
      retrying?.abort()
      await write(ahead).then(clearFailure, (error: unknown) => onFailure(error, failures))
      releaseOnlyCopy?.()
      // With no `load`, or after a failure, closing the session would lose the log. So this save's hold stays on.
      const canBeLoadedAgain = options.load !== undefined && !isFailing
      releaseOnlyCopy = canBeLoadedAgain ? undefined : release
      if (canBeLoadedAgain) release()
      return !isFailing
    })
    return queue
  }

  async function write(ahead: readonly unknown[]): Promise<void> {
    const last = ahead.at(-1) ?? link.records().findLast(isWorthSaving)
    // The session was deleted, or the next request would carry another user's credentials.
    const isForgotten = link.signal.reason === FORGET
    if (!options.save || last === lastSaved || isForgotten) return
    const worthSaving = [...link.records().filter(isWorthSaving), ...ahead]
    const records = protocol.compact?.(worthSaving) ?? worthSaving
    const path = pathToSave(engine, records)
    const messages = protocol.messagesOf(path.records)
    // A save that fails may have reached the store all the same.
    lastSaved = UNKNOWN
    await callSave({ sessionId: link.sessionId, messages, state: path.state, records })
    lastSaved = last
    isStored = true
  }

  function callSave(conversation: Conversation<Message>): Promise<unknown> {
    return withDeadline(STORAGE_DEADLINE_MS, undefined, async (signal) => {
      await options.save?.(conversation, signal)
      if (!signal.aborted) return
      // The app did not heed the signal, so this old copy may just have replaced a newer one.
      lastSaved = UNKNOWN
      void enqueue([], 0)
    })
  }

  function onFailure(error: unknown, failures: number): void {
    const message = `The conversation could not be saved. ${messageOf(error) ?? ''}`
    if (!isFailing) link.append([localRecord('error', { message })])
    isFailing = true
    // An app's own error has no status, and is taken to be one that may pass.
    const mayPass = toTurnlineError(error).status === undefined || isRetryable(error)
    if (!mayPass || failures === MAX_RETRIES) return
    retrying = new AbortController()
    sleep(backoff(failures, options.retry, error), AbortSignal.any([retrying.signal, link.signal])).then(
      () => enqueue([], failures + 1),
      () => {},
    )
  }

  function clearFailure(): void {
    if (isFailing) link.reset(link.records().filter((record) => localKindOf(asFields(record)) !== 'error'))
    isFailing = false
  }

  return {
    save: (ahead = []) => enqueue(ahead, 0),
    isStored: () => isStored,
    isFailing: () => isFailing,
    idle: () => queue,
    markSaved() {
      lastSaved = link.records().findLast(isWorthSaving)
      isStored = true
    },
  }
}
