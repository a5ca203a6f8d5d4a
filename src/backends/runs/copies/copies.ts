// A session's log has three copies: the page's own, the browser's journal and the app's store. This keeps them alike.
//
//   other tabs ◀── journal ◀── log ◀──▶ mirror ◀──▶ the app's `load` and `save` ◀──▶ other devices
//
// The journal has each record at once, and is dropped when the store has caught up.
import { findLocks } from '../../../core/session/claims.ts'
import { isForgotten, LAST_SAVE_MS } from '../../../core/session/lifetime.ts'
import type { SessionLink } from '../../../core/session/transport.ts'
import { toTurnlineError } from '../../../net/errors.ts'
import { sleep } from '../../../net/retry.ts'
import { createEmitter } from '../../../util/emitter.ts'
import { outcomeOf } from '../follow.ts'
import type { Shown } from '../merge/merge.ts'
import { hasVersionSetAside } from '../merge/messages.ts'
import type { Engine } from '../protocol.ts'
import { replaceLog } from '../versions.ts'
import { createAhead, type WriteAhead } from './ahead.ts'
import { createAppStore, deleted, EMPTIED, isDeleted } from './appStore.ts'
import { createJournal, NO_JOURNAL } from './journal.ts'
import { createJournalReader } from './journalReader.ts'
import type { Rows } from './journalRows.ts'
import { eraseJournal } from './kept.ts'
import { createMirror, type Mirror } from './mirror.ts'
import { createPresence } from './presence.ts'
import { createSaveQueue } from './saveQueue.ts'
import { createStatus } from './status.ts'
import { joinTabs, type TabMessage } from './tabs.ts'

type Records = readonly unknown[]

export interface Copies extends WriteAhead, Pick<Mirror, 'wholeLog'> {
  /** The session's link. What is written through it, between `beginWriting` and `endWriting`, reaches every copy. */
  readonly link: SessionLink
  /** Merges the journal into the log, and says whether it had anything. The `writer` then answers for saving that. */
  readonly readJournal: (role: 'reader' | 'writer') => Promise<boolean>
  /** Merges the app's store into the log. `beforeWriting` keeps the user on a version that is not saved yet. */
  readonly pull: (purpose?: 'beforeWriting') => Promise<void>
  readonly beginWriting: () => void
  /** Resolves after the first try to save all that was written, to whether that worked. */
  readonly endWriting: () => Promise<boolean>
  readonly isWriting: () => boolean
  /** Appends a record without waiting to be the writer. It is stored once this page is, and calls `touch`. */
  readonly showAtOnce: (record: unknown) => void
  readonly touch: () => void
  /** Loads, merges and saves, if the store lacks anything, and resolves to whether that worked. */
  readonly save: () => Promise<boolean>
  /** Saves though nothing has changed, so that other devices know that the turn is still running. */
  readonly showLife: () => void
  readonly flushJournal: () => void
  readonly isSaving: () => boolean
  readonly idle: () => Promise<unknown>
  readonly saveCostMs: () => number
  readonly isRunOnAnotherDevice: () => boolean
  /** Whether another device had the last turn a moment ago, and may only be unable to save. */
  readonly mayComeBack: () => boolean
  /** Whether the log takes another tab's records as they come. */
  readonly isFollowingTab: () => boolean
  /** Asks the tab that runs the turn to stop it. Says whether it could ask. */
  readonly askTabToStop: () => boolean
  readonly onAskedToStop: (listener: () => void) => void
  /** The log has been replaced by a merged one. */
  readonly onReplaced: (listener: () => void) => void
}

const ROUTE_SAVE_MS = 2000
/** How long unsaved records are kept for a session that `load` no longer gives, in case that is only an outage. */
const KEEP_EMPTIED_MS = 7 * 24 * 3_600_000

/** `isNew` says that the session was opened here, and that no store has it yet. */
export function createCopies(engine: Engine, isNew: boolean): Copies {
  const { link, options } = engine
  const { database, sessionId, signal } = link
  const replaced = createEmitter<[]>()
  const askedToStop = createEmitter<[]>()
  let writing = false
  /** When another page last wrote to the journal, if the journal had anything when it was last read. */
  let lastJournaledAt: number | undefined
  /** Until when anything may be stored. */
  let openUntil = Infinity

  const isWriting = () => writing
  const mayStore = () => Date.now() < openUntil && !link.signedOut?.aborted && !link.isDormant?.()
  const presence = createPresence()
  const { page } = presence
  const store = createAppStore(engine, isNew)
  const mirror = createMirror(engine, { store, presence, isWriting, replaceLog: takeStored })
  const saves = createSaveQueue(engine, { save: loadAndSave, onChange: tidyUp })
  const tabs = joinTabs(database, options.url, sessionId, onMessage)
  const journal = database
    ? createJournal(engine, {
        database,
        page,
        standing: store.standing,
        onWritten: (rows) => tabs?.post({ type: 'written', rows }),
        onFailingChange: tidyUp,
      })
    : NO_JOURNAL
  const reader = createJournalReader(engine, {
    page,
    isWriting,
    replaceLog: takeJournaled,
    onSummary(summary) {
      // With no lock to say that another tab has gone, its signs of life are all there is to go by.
      if (findLocks() || !database?.isLasting) presence.noteLocalPage(summary.page)
      store.restoreStanding(summary.standing, summary.updatedAt)
    },
  })

  const ahead = createAhead(engine, { journal, reader, mirror, saves, isWriting, append, push })
  const updateStatus = createStatus(engine, { mirror, journal, saves })

  signal.addEventListener('abort', () => {
    tabs?.close()
    openUntil = Math.min(openUntil, isForgotten(signal) ? 0 : Date.now() + LAST_SAVE_MS)
    flushJournal()
    journal.endSegment()
    // The last save takes the sign of life away, so that other devices need not wait for the run.
    if (writing && mirror.hasEverChanged() && outcomeOf(link) === 'running') mirror.markChanged()
  })

  function takeMerged(log: Records): void {
    reader.loseStep()
    replaceLog(link, log)
    replaced.emit()
  }

  /** Stored messages can take the place of turns. If the journal still has those, they were never saved, and must come back. */
  function takeStored(log: Records): void {
    reader.forgetRows()
    takeMerged(log)
  }

  /** Another tab's rows can take the log to a version that the store has since left, so the next `load` must be merged. */
  function takeJournaled(log: Records): void {
    store.forgetCopy()
    takeMerged(log)
  }

  function onMessage(message: TabMessage): void {
    if (message.type === 'written') follow(message.rows)
    else if (message.type === 'stop') askedToStop.emit()
    else closeAsDeleted()
  }

  function follow(rows: Rows): void {
    // A page's last rows can come after this one has taken its segment over, and must be saved before that is dropped.
    if (!journal.isEmpty() && options.load && !writing) mirror.distrust()
    // If that page dies and the journal cannot be read, only a comparison shows that the store lacks these rows.
    store.forgetCopy()
    reader.follow(rows)
  }

  function closeAsDeleted(): void {
    openUntil = 0
    link.report({ unsaved: undefined })
    link.fail(deleted())
    if (database) eraseJournal(database, options.url, sessionId).catch(() => {})
  }

  function flushJournal(): void {
    if (mayStore()) void journal.flush()
  }

  async function pull(shown?: Shown): Promise<void> {
    try {
      await mirror.pull(shown)
    } catch (error) {
      if (!isDeleted(error) && !(toTurnlineError(error).code === EMPTIED && hasNothingToLose())) throw error
      closeAsDeleted()
      throw deleted()
    }
    tidyUp()
  }

  function hasNothingToLose(): boolean {
    if (lastJournaledAt !== undefined) return Date.now() - lastJournaledAt > KEEP_EMPTIED_MS
    return !writing && !mirror.isBehind()
  }

  /** With no `save`, the route does the storing, maybe just after its stream has ended. The journal waits to see that. */
  async function checkRouteHasStored(): Promise<void> {
    const release = link.hold()
    try {
      await pull()
      if (!mirror.isBehind() || journal.isEmpty()) return
      await sleep(ROUTE_SAVE_MS, signal)
      if (!writing) await pull()
    } finally {
      release()
    }
  }

  async function loadAndSave(): Promise<void> {
    if (!mirror.isBehind()) return
    if (!options.save) {
      if (options.load && !writing) checkRouteHasStored().catch(() => {})
      return
    }
    // A store that does not check the revision would otherwise lose what another device has saved.
    if (!signal.aborted) await pull()
    if (mirror.isBehind()) await push()
  }

  async function push(): Promise<void> {
    if (mayStore()) await mirror.push(ahead.claimed(), onLateSave)
  }

  /** The app did not heed the signal, and its save has landed after all. If that copy is old, it may have replaced a newer. */
  function onLateSave(noteLanding: () => void): void {
    void saves.run(() => {
      noteLanding()
      return loadAndSave()
    })
  }

  /** Drops the journal once the store has it all, and says what is not saved. */
  function tidyUp(): void {
    const isInStore = options.load !== undefined && !mirror.isBehind()
    const hasOnlyCopy = () => store.keepsOnlyMessages() && hasVersionSetAside(link.records())
    if (isInStore && !writing && !journal.isEmpty() && mayStore() && !hasOnlyCopy()) journal.drop()
    updateStatus()
  }

  function markChanged(): void {
    const wasBehind = mirror.isBehind()
    mirror.markChanged()
    if (!wasBehind) tidyUp()
  }

  function append(records: Records): void {
    const isChange = writing && !signal.aborted && records.length > 0
    if (isChange) journal.add(records)
    ahead.noteAppended(records)
    link.append(records)
    if (isChange) markChanged()
  }

  function reset(records: Records): void {
    link.reset(records)
    touch()
  }

  function touch(): void {
    if (!writing || signal.aborted) return
    journal.restart()
    markChanged()
  }

  async function endWriting(): Promise<boolean> {
    const withdrawal = ahead.withdraw()
    // The journal has the withdrawn records and the log does not, so the journal starts over.
    if (withdrawal) reset([...link.records(), withdrawal])
    flushJournal()
    // The journal is the conversation's only home, so it gets the compact form.
    if (!options.load && journal.hasRecords() && !signal.aborted) journal.restart()
    const journaled = mayStore() && journal.flush()
    journal.endSegment()
    if (writing) store.expectOthers()
    writing = false
    mirror.releaseNews()
    const [isSaved] = await Promise.all([saves.run(), journaled])
    return isSaved
  }

  return {
    link: { ...link, append, reset },
    async readJournal(role) {
      const segments = await reader.read()
      lastJournaledAt = segments.at(-1)?.updatedAt
      if (role === 'writer') journal.takeOver(segments.map(({ segment }) => segment))
      // With no `load`, a save could not first see what it would replace, so only a change is worth one.
      if (role === 'writer' && segments.length && options.load) mirror.distrust()
      return segments.length > 0
    },
    pull: (purpose) => pull(purpose === 'beforeWriting' && mirror.isBehind() ? 'ours' : 'latest'),
    beginWriting() {
      writing = true
      reader.loseStep()
    },
    endWriting,
    isWriting,
    wholeLog: mirror.wholeLog,
    showAtOnce(record) {
      reader.loseStep()
      link.append([record])
      markChanged()
    },
    touch,
    save: () => saves.run(),
    showLife() {
      const isRunning = outcomeOf(link) === 'running' || ahead.claimed().length > 0
      if (!isRunning || !options.load || !options.save || store.keepsOnlyMessages()) return
      markChanged()
      void saves.run()
    },
    flushJournal,
    journalAhead: ahead.journalAhead,
    appendSafely: ahead.appendSafely,
    waitForHeldBack: ahead.waitForHeldBack,
    appendHeldBack: ahead.appendHeldBack,
    storeAhead: ahead.storeAhead,
    isSaving: saves.isBusy,
    idle: saves.idle,
    saveCostMs: mirror.costMs,
    isRunOnAnotherDevice: () => presence.isRunElsewhere(link.timeline().turns.at(-1)?.id),
    mayComeBack: () => presence.mayComeBack(link.timeline().turns.at(-1)?.id),
    isFollowingTab: reader.isInStep,
    askTabToStop() {
      tabs?.post({ type: 'stop' })
      return tabs !== undefined
    },
    onAskedToStop: askedToStop.on,
    onReplaced: replaced.on,
  }
}
