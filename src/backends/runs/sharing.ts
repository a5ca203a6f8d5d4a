// Sharing a stored session with other tabs and devices. A tab writes only as the writer, and only once it has caught up.
import { localRecord } from '../../core/timeline/local.ts'
import { TurnlineError } from '../../net/errors.ts'
import { sleep } from '../../net/retry.ts'
import { equal } from '../../util/data.ts'
import { messageOf } from '../../util/fields.ts'
import type { Comparer } from './comparer.ts'
import { type Loaded, loadSaved } from './loading.ts'
import type { Engine } from './protocol.ts'
import { isCutOff } from './resume.ts'
import type { Runner, Started } from './runner.ts'
import type { Saver } from './saver.ts'
import { replaceLog } from './versions.ts'
import { createWriterLock, NO_LOCK, type WriterLock } from './writerLock.ts'

export interface Sharing {
  /** Runs a task, and its `background`, as the writer. The next writer waits until all that it did has been saved. */
  readonly asWriter: (task: () => Promise<Started>) => Promise<Started>
  /** Whether such a task is under way. */
  readonly isWriting: () => boolean
  readonly hasOtherWriter: () => Promise<boolean>
  /** Whether this tab is showing a run that another tab is reading. */
  readonly isFollowing: () => boolean
  /** Reads a run that was rejoined, as the writer if no other tab is. */
  readonly whileRejoined: (background: () => Promise<void>) => Promise<void>
}

const FOLLOW_MS = 1000

/** `isNew` says that `load` has not been called for the session yet. */
export function createSharing<Message>(
  engine: Engine<Message>,
  saver: Saver,
  runner: Runner,
  comparer: Comparer,
  isNew: boolean,
): Sharing {
  const { link, options } = engine
  const lock = lockFor(engine)
  let isFollowing = false
  let isWriting = false
  let wasLoaded = !isNew

  function adopt(log: readonly unknown[]): void {
    runner.dropStream()
    comparer.remember()
    replaceLog(link, log)
    saver.markSaved()
  }

  /** Shows what the writer has saved, until `signal` says that it has finished. */
  async function follow(signal: AbortSignal): Promise<void> {
    let shown: readonly unknown[] = []
    while (!signal.aborted) {
      const loaded = await loadSaved(engine).catch(() => undefined)
      if (loaded && !signal.aborted && !equal(loaded.log, shown) && isAhead(loaded)) {
        shown = loaded.log
        adopt(shown)
        // Saved messages cannot say that their run goes on.
        if (loaded.isFromMessages && isCutOff(link)) link.append([localRecord('resume', {})])
      }
      await sleep(FOLLOW_MS, signal).catch(() => {})
    }
  }

  async function waitForLock(): Promise<() => void> {
    // A tab whose own last save has failed has the only copy of that, and must not put the store's in its place.
    isFollowing = (await lock.isHeldElsewhere()) && !saver.isFailing()
    const done = new AbortController()
    if (isFollowing) void follow(done.signal)
    return lock.acquire().finally(() => done.abort())
  }

  /** Whether to take the stored log in the place of this page's. */
  function isAhead(loaded: Loaded): boolean {
    // What a failing save has not stored exists only here.
    if (comparer.hasNews(loaded)) return !saver.isFailing() || comparer.hasOwnLastRun(loaded)
    if (isFollowing) return comparer.hasOwnLastRun(loaded)
    // Until a save has gone through, the store may still hold an answer of this page's that the server refused.
    return !saver.isSaving() && !saver.isFailing() && comparer.knowsMoreOfLastTurn(loaded)
  }

  async function catchUp(): Promise<void> {
    if (!options.load || !options.save || !saver.isStored()) return
    try {
      const loaded = await loadSaved(engine)
      wasLoaded = true
      if (isAhead(loaded)) adopt(loaded.log)
    } catch (error) {
      // A store may take a moment to know a new chat.
      if (!wasLoaded) return
      // A `network` error would leave in doubt whether the message had arrived.
      throw new TurnlineError('not_loaded', `The conversation could not be loaded. ${messageOf(error) ?? ''}`)
    } finally {
      isFollowing = false
      // This tab is the writer now, so a turn that still looks as if it ran has lost its tab.
      runner.breakOff()
    }
  }

  async function whileRejoined(background: () => Promise<void>): Promise<void> {
    if (await lock.isHeldElsewhere()) return background()
    const release = await lock.acquire()
    await finish(background, () => {
      void saver.idle().then(release)
    })
  }

  async function asWriter(task: () => Promise<Started>): Promise<Started> {
    const release = await waitForLock()
    function releaseOnceSaved(): void {
      isWriting = false
      // This tab's next task need not wait for the save.
      void saver.idle().then(release)
    }
    isWriting = true
    try {
      await catchUp()
      const { background } = await task()
      if (background) return { background: () => finish(background, releaseOnceSaved) }
    } catch (error) {
      releaseOnceSaved()
      throw error
    }
    releaseOnceSaved()
    return {}
  }

  async function finish(background: () => Promise<void>, release: () => void): Promise<void> {
    await background().catch(runner.breakOff)
    void saver.save()
    release()
  }

  return {
    asWriter,
    isWriting: () => isWriting,
    hasOtherWriter: lock.isHeldElsewhere,
    isFollowing: () => isFollowing,
    whileRejoined,
  }
}

function lockFor<Message>({ link, options }: Engine<Message>): WriterLock {
  const locks = globalThis.navigator?.locks as LockManager | undefined
  if (!locks || !options.load || !options.save) return NO_LOCK
  return createWriterLock(locks, `turnline:${JSON.stringify([options.url, link.sessionId])}`, link.signal)
}
