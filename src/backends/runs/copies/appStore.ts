// The app's `load` and `save`, with what this page knows of the copy behind them.
import { toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { withDeadline } from '../../../net/retry.ts'
import { equal } from '../../../util/data.ts'
import { asCount, asFields, messageOf } from '../../../util/fields.ts'
import type { Conversation } from '../options.ts'
import type { Engine } from '../protocol.ts'
import { readStored, type Stored } from './loading.ts'

/**
 * What `load` has said of the session.
 * - `new`: this page opened it, and `load` may fail in any way until it has first worked or a save has landed.
 * - `absent`: an earlier page opened it, or a 404 came while a first message was waiting. Only that error is excused.
 * - `saved`: a save has landed. A 404 is excused for a while, since reads may lag, and then means deletion.
 * - `found`: it had something, so if that goes, the session has been deleted.
 */
export type Standing = 'new' | 'absent' | 'unknown' | 'saved' | 'found'

export interface AppStore {
  /**
   * Calls `onNews` unless the store has just what this page last read or wrote. `isLater` says that its revision is
   * higher than that copy's. It rejects if the store has had the session, and no longer has.
   */
  readonly read: (onNews: (stored: Stored, isLater: boolean) => void) => Promise<void>
  /** Saves the next revision. `onLate` is called if that lands after its deadline. */
  readonly write: (conversation: Omit<Conversation, 'revision'>, onLate: () => void) => Promise<void>
  /** Makes the next copy that is read count as news. */
  readonly forgetCopy: () => void
  readonly standing: () => Standing
  /** Takes what an earlier page knew at a given time. */
  readonly restoreStanding: (standing: Standing, at: number) => void
  /** Other tabs and devices may write to the session from now on, though it was opened here. */
  readonly expectOthers: () => void
  /** Whether the store was last seen to have messages and no records. */
  readonly keepsOnlyMessages: () => boolean
}

/** The code for a `load` that gives nothing where it had something. Some apps give that for any failure. */
export const EMPTIED = 'session_emptied'
/** How long the app's `load` or `save` may take. */
const DEADLINE_MS = 30_000
/** How long after the first save `load` may still answer 404. */
const LAG_MS = 60_000
/** A session that has just been opened is not loaded before its first message, since nobody else knows its id yet. */
const UNSHARED_MS = 10_000

export function createAppStore({ link, options }: Engine, isNew: boolean): AppStore {
  let standing: Standing = isNew ? 'new' : 'unknown'
  let known: Stored | undefined
  let revision = 0
  let keepsOnlyMessages = false
  let writesBegun = 0
  let writesEnded = 0
  let firstSavedAt = 0
  let unsharedUntil = isNew ? Date.now() + UNSHARED_MS : 0

  function mayBeAbsent(): boolean {
    return standing === 'absent' || (standing === 'saved' && Date.now() - firstSavedAt < LAG_MS)
  }

  async function load(wasStored: boolean): Promise<Stored | undefined> {
    const call = async (signal: AbortSignal) => options.load?.(link.sessionId, signal)
    try {
      return readStored(await withDeadline(DEADLINE_MS, link.signal, call))
    } catch (error) {
      const status = statusOf(error)
      const { turns, pending } = link.timeline()
      // A page that was reloaded before its first message got through no longer knows that the session is new.
      if (status === 404 && standing === 'unknown' && !turns.length && pending.length) standing = 'absent'
      if (standing === 'new' || (status === 404 && mayBeAbsent())) return undefined
      throw wasStored && (status === 404 || status === 410) ? deleted() : error
    }
  }

  async function read(onNews: (stored: Stored, isLater: boolean) => void): Promise<void> {
    if (!options.load || Date.now() < unsharedUntil) return
    const endedBefore = writesEnded
    const wasFound = standing === 'found'
    const stored = await load(wasFound || standing === 'saved')
    if (!stored) return
    const isEmpty = !stored.records && !stored.messages?.length
    if (isEmpty && wasFound && standing === 'found' && stored.revision === undefined)
      throw new TurnlineError(EMPTIED, 'The store no longer has it.')
    if (!isEmpty) standing = 'found'
    else if (standing !== 'found') standing = 'unknown'
    if (!isEmpty) keepsOnlyMessages = !stored.records
    // A copy that was read while a save was under way may be from before that save.
    const isCurrent = writesBegun === endedBefore
    const isLater = isCurrent && (stored.revision ?? 0) > revision
    if (!known || !isSameCopy(stored, known)) onNews(stored, isLater)
    if (!isCurrent) return
    known = stored
    revision = stored.revision ?? revision
  }

  async function write(content: Omit<Conversation, 'revision'>, onLate: () => void): Promise<void> {
    const conversation = { ...content, revision: revision + 1 }
    // A save that fails may have reached the store all the same.
    known = undefined
    if (!conversation.messages.length && standing === 'found') standing = 'unknown'
    writesBegun++
    unsharedUntil = 0
    try {
      // A save may still be waiting for a token, and would get the next user's. At any other close, it should go through.
      await withDeadline(DEADLINE_MS, link.signedOut, async (signal) => {
        throwIfRefusal(await options.save?.(conversation, signal))
        if (signal.aborted) onLate()
      })
      known = conversation
      revision = conversation.revision
      if (standing === 'new' || standing === 'absent') {
        standing = 'saved'
        firstSavedAt = Date.now()
      }
    } catch (error) {
      // A store that has taken one revision and refuses the next is not merely slow to know the session.
      if (revision > 0 && isConflict(error) && conversation.messages.length) standing = 'found'
      throw error
    } finally {
      writesEnded++
    }
  }

  return {
    read,
    write,
    forgetCopy() {
      known = undefined
    },
    standing: () => standing,
    restoreStanding(earlier, at) {
      if (standing !== 'unknown') return
      // That page may have saved after it last wrote to the journal, so a `load` that fails is no longer excused.
      standing = earlier === 'new' ? 'absent' : earlier
      firstSavedAt = at
    },
    expectOthers() {
      unsharedUntil = 0
    },
    keepsOnlyMessages: () => keepsOnlyMessages,
  }
}

/** A store may keep only a part of what it is given. */
function isSameCopy({ records, messages, state }: Stored, known: Stored): boolean {
  if (state !== undefined && !equal(state, known.state)) return false
  if (records && !equal(records, known.records)) return false
  return (records && !messages) || equal(messages ?? [], known.messages ?? [])
}

/** `save: (conversation) => fetch(…)` resolves whatever the status. */
function throwIfRefusal(result: unknown): void {
  if (!(result instanceof Response) || result.ok) return
  const { status } = result
  throw new TurnlineError(`http_${status}`, `The server answered with status ${status}.`, { status })
}

/** An app's own error may have a `status`, or only name it. */
export function statusOf(error: unknown): number | undefined {
  const named = /\bstatus (\d{3})\b/.exec(messageOf(error) ?? '')?.[1]
  return asCount(asFields(error).status) ?? asCount(Number(named))
}

export function isConflict(error: unknown): boolean {
  return statusOf(error) === 409 || statusOf(error) === 412
}

export function deleted(): TurnlineError {
  return new TurnlineError('session_deleted', 'The session was deleted.', { status: 410 })
}

export function isDeleted(error: unknown): boolean {
  return toTurnlineError(error).code === 'session_deleted'
}
