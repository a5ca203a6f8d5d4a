// Running saves one at a time, and again after a failure, and saying when one is overdue.
import { localKindOf, localRecord } from '../../../core/timeline/local.ts'
import { isOffline } from '../../../net/online.ts'
import { backoff, sleep } from '../../../net/retry.ts'
import { asFields, messageOf } from '../../../util/fields.ts'
import type { Engine } from '../protocol.ts'
import { isConflict, isDeleted, statusOf } from './appStore.ts'

export interface SaveQueue {
  /** Runs a save after those that are under way, and resolves to whether it worked. If not, `save` is tried later. */
  readonly run: (attempt?: () => Promise<void>) => Promise<boolean>
  readonly isBusy: () => boolean
  /** Whether the last save has failed, or the present one is slow. */
  readonly isOverdue: () => boolean
  /** Whether the last save was refused for its size. */
  readonly isTooLarge: () => boolean
  /** Resolves when the saves that have been asked for so far are over, whether or not they worked. */
  readonly idle: () => Promise<unknown>
}

interface SaveQueueOptions {
  readonly save: () => Promise<void>
  /** A save has ended, or has become overdue. */
  readonly onChange: () => void
}

/** With the default pauses, about five minutes. After that, a change to the log or a return to the page tries anew. */
const MAX_RETRIES = 30
/** Another device has saved first. That is no failure, unless it keeps happening. */
const QUIET_CONFLICTS = 3
const SLOW_MS = 5000

export function createSaveQueue({ link, options }: Engine, { save, onChange }: SaveQueueOptions): SaveQueue {
  let queue = Promise.resolve(true)
  let waiting = 0
  let isSlow = false
  /** Present while the last save has failed. */
  let lastError: { readonly status?: number } | undefined
  /** Present while the timeline says that saving has failed. It keeps the session open for the next try. */
  let releaseFailed: (() => void) | undefined
  /** Cancels the retry that is waiting. */
  let retrying: AbortController | undefined

  function enqueue(attempt: () => Promise<void>, failures: number): Promise<boolean> {
    const release = link.hold()
    waiting++
    queue = queue.then(async () => {
      retrying?.abort()
      const slowTimer = setTimeout(markSlow, SLOW_MS)
      try {
        await withConflictsRetried(attempt)
        clearFailure()
        return true
      } catch (error) {
        onFailure(error, failures)
        return false
      } finally {
        clearTimeout(slowTimer)
        isSlow = false
        waiting--
        release()
        onChange()
      }
    })
    return queue
  }

  /** Only `save` itself loads and merges first, so only that can do better at once. */
  async function withConflictsRetried(attempt: () => Promise<void>): Promise<void> {
    for (let conflicts = 0; ; conflicts++) {
      try {
        return await attempt()
      } catch (error) {
        if (attempt !== save || !isConflict(error) || conflicts === QUIET_CONFLICTS) throw error
      }
    }
  }

  function markSlow(): void {
    isSlow = true
    onChange()
  }

  function onFailure(error: unknown, failures: number): void {
    if (isDeleted(error) || link.signal.aborted) return
    // One failure that the next try mends is not worth the user's notice.
    const isWorthTelling = lastError !== undefined || !mayPass(error)
    lastError = { status: statusOf(error) }
    if (isWorthTelling && !releaseFailed) {
      releaseFailed = link.hold()
      const cause = lastError.status === 413 ? 'It is larger than the server takes.' : messageOf(error)
      const message = cause ?? 'The store gave no reason.'
      // The user knows of being offline, and `unsaved` says the rest.
      if (!isOffline()) link.append([localRecord('error', { code: 'not_saved', message })])
    }
    if (!mayPass(error) || failures === MAX_RETRIES) return
    retrying = new AbortController()
    const release = link.hold()
    sleep(backoff(failures, options.retry, error), AbortSignal.any([retrying.signal, link.signal]))
      .then(() => enqueue(save, failures + 1))
      .catch(() => {})
      .finally(release)
  }

  function clearFailure(): void {
    lastError = undefined
    if (!releaseFailed) return
    releaseFailed()
    releaseFailed = undefined
    link.reset(link.records().filter((record) => localKindOf(asFields(record)) !== 'error'))
  }

  return {
    run: (attempt = save) => enqueue(attempt, 0),
    isBusy: () => waiting > 0,
    isOverdue: () => isSlow || releaseFailed !== undefined,
    isTooLarge: () => lastError?.status === 413,
    idle: () => queue,
  }
}

/** An error with no status is taken to be one that may pass. So is a 401, since the next try may have a fresh token. */
function mayPass(error: unknown): boolean {
  const status = statusOf(error) ?? 500
  return status >= 500 || [401, 408, 409, 412, 429].includes(status)
}
