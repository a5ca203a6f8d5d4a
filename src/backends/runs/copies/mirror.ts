// Keeping the log and the app's store alike: what the store has is merged into the log, and what it lacks is saved.
//
// One rule makes the revision safe: a save holds all of the copy whose revision it follows. So news that the log cannot
// take at once, while a run is adding to its end, is held aside, and goes into each save until the log has it.
import { asFields } from '../../../util/fields.ts'
import { holdsFiles, withoutFiles } from '../files.ts'
import { type Merged, mergeLogs, type Shown } from '../merge/merge.ts'
import { addMessages, type MergedMessages, shouldGiveWay } from '../merge/messages.ts'
import { hasPrompt, isMark } from '../merge/turns.ts'
import type { Conversation } from '../options.ts'
import type { Engine } from '../protocol.ts'
import { messagesToSave } from '../savedMessages.ts'
import { isWorthSaving, pathToSave } from '../versions.ts'
import { type AppStore, statusOf } from './appStore.ts'
import { logOf, type Stored, withLaterMessages } from './loading.ts'
import type { Presence } from './presence.ts'

type Records = readonly unknown[]

export interface Mirror {
  /** Loads and merges. */
  readonly pull: (shown?: Shown) => Promise<void>
  /** Saves the log as it stands, with `ahead` after it. If that lands late, `onLate` gets a function that takes note of it. */
  readonly push: (ahead: Records, onLate: (noteLanding: () => void) => void) => Promise<void>
  /** Whether the store may lack something that the log has. */
  readonly isBehind: () => boolean
  /** This page has changed the log. */
  readonly markChanged: () => void
  readonly hasEverChanged: () => boolean
  /** The log has taken records from the browser's journal, which the store may or may not have. */
  readonly distrust: () => void
  /** Whether the store has brought something that the log could not take at the time. */
  readonly hasHeldNews: () => boolean
  readonly releaseNews: () => void
  /** The log, with any such news merged in. */
  readonly wholeLog: () => Records
  /** How long it took to get the last save ready. */
  readonly costMs: () => number
}

interface MirrorOptions {
  readonly store: AppStore
  readonly presence: Presence
  /** While this page writes, new records go to the end of the log, so nothing else may change it. */
  readonly isWriting: () => boolean
  readonly replaceLog: (log: Records) => void
}

export function createMirror(engine: Engine, parts: MirrorOptions): Mirror {
  const { link, protocol, options } = engine
  const { store, presence, isWriting, replaceLog } = parts
  let changes = 0
  let savedChanges = 0
  /** The store lacks something that this page did not write itself, or has lost something. */
  let hasGap = false
  /** How often the log has taken records from the journal. A save that had begun by then lacks those. */
  let intakes = 0
  /** The log as it was merged with the store's copy, while the log itself cannot change. */
  let held: Records | undefined
  /** Once a save has been refused for its size, each file goes only into the list that the store is read from. */
  let filesIn: 'both' | 'records' | 'messages' = 'both'
  let costMs = 0

  const isBehind = () => changes > savedChanges || hasGap

  function wholeLog(ahead: Records = []): Records {
    const own = [...link.records().filter(isWorthSaving), ...ahead]
    return held ? mergeLogs(protocol, own, held, 'ours').log : own
  }

  function takeNews(stored: Stored, isLater: boolean, shown: Shown): void {
    presence.read(stored.records)
    const { log, isNewToUs, isNewToThem, mayBeDeletion } = merge(
      stored,
      isLater,
      isWriting() ? 'ours' : shown,
    )
    // What may have been deleted on purpose is not saved again for its own sake.
    if (!mayBeDeletion) hasGap = isNewToThem || presence.hasLocalSign()
    if (!options.save && !isNewToThem) savedChanges = changes
    if (!isNewToUs) return
    if (isWriting()) held = log
    else replaceLog(log)
  }

  function merge(stored: Stored, isLater: boolean, shown: Shown): Merged & Partial<MergedMessages> {
    const own = wholeLog()
    const takeAll = () => ({ log: logOf(protocol, stored), isNewToUs: true, isNewToThem: false })
    if (!link.timeline().turns.length && !own.some(isMark)) return takeAll()
    const saved = { messages: withoutUnsent(own, stored.messages ?? []), state: stored.state }
    if (stored.records) {
      // The records go first, so that a turn which this page has run is not also made from its messages.
      const merged = mergeLogs(protocol, own, logOf(protocol, { records: stored.records }), shown)
      const log = withLaterMessages(protocol, merged.log, saved)
      return { ...merged, log, isNewToUs: merged.isNewToUs || log !== merged.log }
    }
    const wasSaved = options.save !== undefined && !isBehind() && !isWriting()
    const merged = addMessages(protocol, own, saved)
    return isLater && wasSaved && shouldGiveWay(protocol, own, merged, saved) ? takeAll() : merged
  }

  /** A route may store a message and then refuse it. It is still the user's to send. */
  function withoutUnsent(own: Records, messages: Records): Records {
    const { id, role } = asFields(messages.at(-1))
    const isPending = link.timeline().pending.some((message) => message.id === id)
    const isUnsent = role === 'user' && isPending && !hasPrompt(own, protocol.dialect, id)
    return isUnsent ? messages.slice(0, -1) : messages
  }

  async function push(ahead: Records, onLate: (noteLanding: () => void) => void): Promise<void> {
    const saving = changes
    const intakesBefore = intakes
    function noteLanding(): void {
      savedChanges = saving
      hasGap = options.load !== undefined
      store.forgetCopy()
    }
    try {
      await store.write(conversationOf(ahead), () => onLate(noteLanding))
    } catch (error) {
      if (
        link.signal.aborted ||
        statusOf(error) !== 413 ||
        filesIn !== 'both' ||
        !holdsFiles(protocol, link.records())
      )
        throw error
      filesIn = store.keepsOnlyMessages() ? 'messages' : 'records'
      return push(ahead, onLate)
    }
    savedChanges = saving
    // Only a `load` can tell whether the files have gone into the right list.
    const areFilesInDoubt = filesIn === 'records' && store.standing() === 'new' && options.load !== undefined
    hasGap = areFilesInDoubt || intakes > intakesBefore
    presence.forgetLocalSigns()
  }

  function conversationOf(ahead: Records): Omit<Conversation, 'revision'> {
    const startedAt = Date.now()
    const log = wholeLog(ahead)
    const compacted = protocol.compact?.(log) ?? log
    const path = pathToSave(engine, compacted)
    const strip = (records: Records) => records.map((record) => withoutFiles(protocol, record))
    // The page's own timeline spares a fold, unless the save holds more than the page has taken in.
    const timeline = ahead.length || held ? undefined : path.timeline
    const messages = messagesToSave(
      protocol,
      filesIn === 'records' ? strip(path.records) : path.records,
      timeline,
    )
    const records = [...(filesIn === 'messages' ? strip(compacted) : compacted), ...signsOfLife(ahead)]
    costMs = Date.now() - startedAt
    return { sessionId: link.sessionId, messages, state: path.timeline.state, records }
  }

  /** The first save was made before anyone knew that the store keeps no records, so the files must be saved again. */
  function moveFilesIfNeeded(): void {
    if (filesIn !== 'records' || !store.keepsOnlyMessages()) return
    filesIn = 'messages'
    changes++
  }

  function signsOfLife(ahead: Records): Records {
    const turn = link.timeline().turns.at(-1)
    const isRunning = turn?.outcome === 'running' || ahead.length > 0
    const canBeSeen = options.load !== undefined && !link.signal.aborted
    const own = turn && isRunning && isWriting() && canBeSeen ? [presence.signOfLife(turn.id)] : []
    return [...presence.signsOfOthers(), ...own]
  }

  return {
    async pull(shown = 'latest') {
      await store.read((stored, isLater) => takeNews(stored, isLater, shown))
      moveFilesIfNeeded()
    },
    push,
    wholeLog,
    isBehind,
    markChanged() {
      changes++
    },
    hasEverChanged: () => changes > 0,
    distrust() {
      intakes++
      hasGap = true
      store.forgetCopy()
    },
    hasHeldNews: () => held !== undefined,
    releaseNews() {
      if (!held) return
      const log = wholeLog()
      held = undefined
      replaceLog(log)
    },
    costMs: () => costMs,
  }
}
