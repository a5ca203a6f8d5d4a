// Whatever changes a session is a task. Tasks run one at a time, in one tab at a time, on a log that has caught up.
import { localRecord } from '../../core/timeline/local.ts'
import { isPaused } from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { unlessAborted } from '../../net/abort.ts'
import { messageOf } from '../../util/fields.ts'
import { createAutosave } from './autosave.ts'
import { isDeleted } from './copies/appStore.ts'
import type { Copies } from './copies/copies.ts'
import type { WriterLock } from './copies/writerLock.ts'
import { outcomeOf } from './follow.ts'
import type { Engine } from './protocol.ts'
import { lastRunId } from './resume.ts'
import { isSavedRun } from './savedRun.ts'
import type { BrowserTools } from './tools.ts'

/** What a task leaves behind once its caller can be answered. */
export interface Started {
  /** The work that goes on, such as reading the run that the task began. If it rejects, the turn fails. */
  readonly background?: () => Promise<void>
}

export type Task = () => Promise<Started>

interface WriteOptions {
  /** The task asks nothing of the agent, so it may go ahead though the store cannot be read. */
  readonly isLocal?: boolean
  /** Ends the wait for another tab, or for `load`. */
  readonly signal?: AbortSignal
}

/** Each resolves with its task, but the next task also waits for that one's `background`. */
export interface Writer {
  /** For a task that needs only its turn in the queue. */
  readonly enqueue: (task: () => Promise<unknown>) => Promise<void>
  readonly write: (task: Task, options?: WriteOptions) => Promise<void>
  /** Takes up what another page has left, unless a tab is writing. `rejoin` may pick up its run. Says whether it did. */
  readonly recover: (rejoin: Task) => Promise<boolean>
  /** Catches up again, within a task that has found itself behind. Says whether the store can be written to. */
  readonly catchUpAgain: () => Promise<boolean>
  /** Fails the turn if it is still running. */
  readonly breakOff: (thrown?: unknown) => void
}

export function createWriter(engine: Engine, copies: Copies, lock: WriterLock, tools: BrowserTools): Writer {
  const { link } = engine
  const autosave = createAutosave(link, copies)
  let queue: Promise<unknown> = Promise.resolve()

  function enqueue(task: Task): Promise<void> {
    const release = link.hold()
    const answered = queue.then(() => {
      link.signal.throwIfAborted()
      return task()
    })
    // A task's failure is for its caller.
    queue = answered
      .then(
        ({ background }) => background?.(),
        () => {},
      )
      .finally(release)
    return answered.then(() => {})
  }

  /** Holds the lock until the task and its background are over and saved. This tab's next task need not wait for the save. */
  async function holding(unlock: () => void, task: Task): Promise<Started> {
    const stopSaving = autosave.start()
    function finish(): void {
      stopSaving()
      void copies.endWriting().then(unlock)
    }
    async function goOn(background: () => Promise<void>): Promise<void> {
      await background().catch(breakOff)
      finish()
    }
    try {
      const { background } = await task()
      if (background) return { background: () => goOn(background) }
    } catch (error) {
      finish()
      throw error
    }
    finish()
    return {}
  }

  async function catchUp({ isLocal, signal }: WriteOptions = {}): Promise<void> {
    await copies.readJournal('writer')
    try {
      await unlessAborted(copies.pull('beforeWriting'), signal)
    } catch (error) {
      if (isDeleted(error) || signal?.aborted) throw error
      // A `network` error would leave in doubt whether a message had arrived.
      if (!isLocal)
        throw new TurnlineError(
          'not_loaded',
          `The conversation could not be loaded. ${messageOf(error) ?? ''}`,
        )
    }
    settleLastTurn()
    copies.beginWriting()
  }

  /** No tab is running the last turn now. Every page works this out for itself, so it is no change to be saved. */
  function settleLastTurn(): void {
    if (copies.isRunOnAnotherDevice()) return
    const outcome = outcomeOf(link)
    // Messages do not say that a call waits for the app.
    const isFromMessages = isSavedRun(lastRunId(link.records()))
    if (isFromMessages && !isPaused(outcome) && outcome !== 'cancelled') tools.pauseForApp()
    breakOff()
  }

  function breakOff(thrown?: unknown): void {
    if (outcomeOf(link) !== 'running') return
    const { code, message } = toTurnlineError(thrown)
    const error = thrown === undefined || code === 'network' ? { code: 'stream_ended' } : { code, message }
    link.append([localRecord('broken', { error })])
  }

  return {
    enqueue: (task) => enqueue(() => task().then(() => ({}))),
    write: (task, { isLocal, signal = link.signal } = {}) =>
      enqueue(async () => {
        const unlock = await lock.acquire(AbortSignal.any([signal, link.signal]))
        return holding(unlock, () => catchUp({ isLocal, signal }).then(task))
      }),
    async recover(rejoin) {
      let unlock: (() => void) | undefined
      await enqueue(async () => {
        unlock = await lock.acquireIfFree()
        if (!unlock) return {}
        return holding(unlock, async () => {
          await copies.readJournal('writer')
          const rejoined = await rejoin()
          if (rejoined.background) copies.beginWriting()
          else settleLastTurn()
          return rejoined
        })
      })
      return unlock !== undefined
    },
    async catchUpAgain() {
      const isSaved = await copies.endWriting()
      await catchUp()
      return isSaved
    },
    breakOff,
  }
}
