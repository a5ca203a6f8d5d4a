// Records that are stored before they enter the log: a result, so that nobody sees what a crash could lose, and an
// answer, so that no other tab or device acts on the same approval.
import type { RecordObject } from '../../../core/log/record.ts'
import { localRecord } from '../../../core/timeline/local.ts'
import { withDeadline } from '../../../net/retry.ts'
import { asFields } from '../../../util/fields.ts'
import type { Engine } from '../protocol.ts'
import type { Journal } from './journal.ts'
import type { JournalReader } from './journalReader.ts'
import type { Mirror } from './mirror.ts'
import type { SaveQueue } from './saveQueue.ts'

type Records = readonly unknown[]

export interface WriteAhead {
  /** Resolves once the journal has records that are about to be appended, or has failed to take them. */
  readonly journalAhead: (records: Records) => Promise<void>
  /** Appends records once the journal has them. */
  readonly appendSafely: (records: Records) => Promise<void>
  /** Resolves once the journal has what `appendSafely` is holding back, or after a second. Absent if there is nothing. */
  readonly waitForHeldBack: () => Promise<unknown> | undefined
  /** Appends at once what `appendSafely` is holding back, which other tabs may be showing already. */
  readonly appendHeldBack: () => void
  /**
   * Stores records that are not in the log yet, and resolves to whether that worked with nobody getting in first. Each
   * needs a `key`. They are withdrawn again, unless they are appended before this page stops writing.
   */
  readonly storeAhead: (records: Records) => Promise<boolean>
}

interface Ahead extends WriteAhead {
  /** What `storeAhead` has stored and the log still lacks. Each save must hold it. */
  readonly claimed: () => Records
  readonly noteAppended: (records: Records) => void
  /** Gives up what is claimed, and returns the mark that says so. */
  readonly withdraw: () => RecordObject | undefined
}

interface Parts {
  readonly journal: Journal
  readonly reader: JournalReader
  readonly mirror: Mirror
  readonly saves: SaveQueue
  readonly isWriting: () => boolean
  readonly append: (records: Records) => void
  /** Saves the log and what is claimed, with no `load` first. */
  readonly push: () => Promise<void>
}

/** Stop waits this long for a slow journal. */
const HELD_BACK_MS = 1000

export function createAhead({ link: { signal }, options }: Engine, parts: Parts): Ahead {
  const { journal, mirror, saves, append } = parts
  const heldBack = new Set<Records>()
  let claimed: Records = []

  async function journalAhead(records: Records): Promise<void> {
    if (parts.isWriting() && !signal.aborted) await journal.addAhead(records)
  }

  async function appendSafely(records: Records): Promise<void> {
    heldBack.add(records)
    await journalAhead(records)
    const isStillHeld = heldBack.delete(records)
    if (isStillHeld) append(records)
  }

  function waitForHeldBack(): Promise<unknown> | undefined {
    if (!heldBack.size) return undefined
    return withDeadline(HELD_BACK_MS, signal, journal.flush).catch(() => {})
  }

  function appendHeldBack(): void {
    for (const records of heldBack) append(records)
    heldBack.clear()
  }

  async function storeAhead(records: Records): Promise<boolean> {
    let isFirst = true
    async function claim(): Promise<void> {
      isFirst = !mirror.hasHeldNews()
      if (!isFirst) return
      claimed = records
      await parts.push()
    }
    // With no `load`, nobody could see the claim, so nothing need wait for it.
    const hasStore = options.load !== undefined && options.save !== undefined
    const isSaved = hasStore ? await saves.run(claim) : true
    if (!isSaved || !isFirst || signal.aborted) return false
    claimed = records
    await journalAhead(records)
    if (hasStore || !journal.isFailing()) return true
    // A journal that has the pause and refuses the answer would offer the buttons again after a reload.
    return !(await parts.reader.endsInPause())
  }

  return {
    journalAhead,
    appendSafely,
    waitForHeldBack,
    appendHeldBack,
    storeAhead,
    claimed: () => claimed,
    noteAppended(records) {
      if (claimed.length && records.includes(claimed[0]) && !signal.aborted) claimed = []
    },
    withdraw() {
      if (!claimed.length || signal.aborted) return undefined
      const keys = claimed.map((record) => String(asFields(record).key))
      claimed = []
      return localRecord('withdrawn', { keys, key: `withdrawn ${keys[0]}` })
    },
  }
}
