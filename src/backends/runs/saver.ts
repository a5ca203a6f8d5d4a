// Keeping the app's `save` up to date with the log: one call at a time, with a deadline, and again after a failure.
import { FORGET } from '../../core/session/lifetime.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { backoff, isRetryable, sleep, withDeadline } from '../../net/retry.ts'
import { asFields, messageOf } from '../../util/fields.ts'
import type { Comparer } from './comparer.ts'
import type { Conversation } from './options.ts'
import type { Engine } from './protocol.ts'
import { loadSaved, STORAGE_DEADLINE_MS } from './loading.ts'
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
  /** How long it took to get the last save ready. */
  readonly costMs: () => number
  /** Whether a save is waiting or under way. */
  readonly isSaving: () => boolean
  /** Resolves when the saves that have been asked for so far are over, whether or not they worked. */
  readonly idle: () => Promise<unknown>
}

/** With the default pauses, about five minutes. After that, the next change to the log starts the tries anew. */
const MAX_RETRIES = 30
/** Stands for the last saved record when it is not known what the store has. */
const UNKNOWN = Symbol('unknown')

export function createSaver<Message>(engine: Engine<Message>, comparer: Comparer): Saver {
  const { link, protocol, options } = engine
  let queue = Promise.resolve(true)
  /** The last record of the log that was saved. */
  let lastSaved: unknown
  let isStored = false
  let isFailing = false
  let savesQueued = 0
  let costMs = 0
  /** Cancels the retry that is waiting. */
  let retrying: AbortController | undefined
  /** Ends the hold that keeps the session open while this page has the only copy of the log. */
  let releaseOnlyCopy: (() => void) | undefined

  function enqueue(ahead: readonly unknown[], failures: number): Promise<boolean> {
    const release = link.hold()
    savesQueued++
    queue = queue.then(async () => {
      retrying?.abort()
      await write(ahead, failures).then(clearFailure, (error: unknown) => onFailure(error, failures))
      savesQueued--
      releaseOnlyCopy?.()
      // With no `load`, or after a failure, closing the session would lose the log. So this save's hold stays on.
      const canBeLoadedAgain = options.load !== undefined && !isFailing
      releaseOnlyCopy = canBeLoadedAgain ? undefined : release
      if (canBeLoadedAgain) release()
      return !isFailing
    })
    return queue
  }

  async function write(ahead: readonly unknown[], failures: number): Promise<void> {
    const last = ahead.at(-1) ?? link.records().findLast(isWorthSaving)
    // The session was deleted, or the next request would carry another user's credentials.
    const isForgotten = link.signal.reason === FORGET
    if (!options.save || last === lastSaved || isForgotten) return
    if (failures > 0) await checkNobodyElseSaved()
    const startedAt = Date.now()
    const worthSaving = [...link.records().filter(isWorthSaving), ...ahead]
    const records = protocol.compact?.(worthSaving) ?? worthSaving
    const path = pathToSave(engine, records)
    const messages = protocol.messagesOf(path.records)
    costMs = Date.now() - startedAt
    // A save that fails may have reached the store all the same.
    lastSaved = UNKNOWN
    const conversation = { sessionId: link.sessionId, messages, state: path.state, records }
    await callSave(conversation, () => onLateSave(last, failures))
    lastSaved = last
    isStored = true
  }

  /** A retry comes by itself, maybe minutes later, and must not replace what another tab has saved since. */
  async function checkNobodyElseSaved(): Promise<void> {
    if (!options.load || !isStored) return
    if (comparer.hasNews(await loadSaved(engine)))
      throw new TurnlineError('conflict', 'It has been changed elsewhere.', { status: 409 })
  }

  function callSave(conversation: Conversation<Message>, onLate: () => void): Promise<unknown> {
    return withDeadline(STORAGE_DEADLINE_MS, undefined, async (signal) => {
      await options.save?.(conversation, signal)
      if (signal.aborted) onLate()
    })
  }

  /** The app did not heed the signal, and its save has landed after all. If that copy is old, it may have replaced a newer. */
  function onLateSave(last: unknown, failures: number): void {
    lastSaved = last
    if (failures < MAX_RETRIES) void enqueue([], failures + 1)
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
    costMs: () => costMs,
    isSaving: () => savesQueued > 0,
    idle: () => queue,
    markSaved() {
      lastSaved = link.records().findLast(isWorthSaving)
      isStored = true
    },
  }
}
