// Writing a session's records to the browser's database as they arrive, and passing them on to the other tabs.
import { isLocal } from '../../../core/log/record.ts'
import type { Database } from '../../../core/session/database.ts'
import { isOpen, isPrompt, type Timeline } from '../../../core/timeline/timeline.ts'
import { TurnlineError } from '../../../net/errors.ts'
import { withDeadline } from '../../../net/retry.ts'
import { isObject } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import type { Engine } from '../protocol.ts'
import { isWorthSaving } from '../versions.ts'
import type { Standing } from './appStore.ts'
import { keysOf, type Rows, type Summary } from './journalRows.ts'

type Records = readonly unknown[]

export interface Journal {
  /** Call it just before these records enter the log. */
  readonly add: (records: Records) => void
  /** Stores records that are about to enter the log, so that nobody sees them before they are safe. `add` then skips them. */
  readonly addAhead: (records: Records) => Promise<unknown>
  /** Begins a new segment with the log as it stands. It takes the place of this page's older ones. */
  readonly restart: () => void
  /** Writes what is waiting. Resolves once all is stored, or has failed to be. */
  readonly flush: () => Promise<unknown>
  /** Ends the segment: the log may change in other ways before the next record is added. */
  readonly endSegment: () => void
  /** The log has all that these segments of other pages have, and those pages have ended them. */
  readonly takeOver: (segments: readonly string[]) => void
  /** Removes this page's segments, and those that it has taken over. */
  readonly drop: () => void
  readonly isEmpty: () => boolean
  /** Whether records have been added to the present segment. */
  readonly hasRecords: () => boolean
  /** Whether the database has refused any of the latest segment, or is overdue with it. */
  readonly isFailing: () => boolean
}

interface JournalOptions {
  readonly database: Database
  readonly page: string
  readonly standing: () => Standing
  readonly onWritten: (rows: Rows) => void
  readonly onFailingChange: () => void
}

export const NO_JOURNAL: Journal = {
  add() {},
  addAhead: async () => {},
  restart() {},
  flush: async () => {},
  endSegment() {},
  takeOver() {},
  drop() {},
  isEmpty: () => true,
  hasRecords: () => false,
  isFailing: () => true,
}

/** Text is written in batches, since a write for each frame would cost a good part of the frame. */
const BATCH_MS = 250
/** A browser's database can hang, and records wait for it before they are shown. */
const DEADLINE_MS = 10_000
const MAX_TITLE_LENGTH = 200

export function createJournal({ link, protocol, options }: Engine, parts: JournalOptions): Journal {
  const { database, page } = parts
  /** Those that the next new segment replaces. */
  const ownSegments = new Set<string>()
  let current: { readonly id: string; rowCount: number; hasRecords?: boolean } | undefined
  /** The rows that have not been written yet. The last is still growing. */
  let waiting: unknown[][] = []
  let timer: ReturnType<typeof setTimeout> | undefined
  let written: Promise<unknown> = Promise.resolve()
  /** Present once the database has refused a row of the latest segment. */
  let refusal: { readonly cause: unknown } | undefined
  let isOverdue = false
  /** What was last reported of those two. */
  let isFailing = false
  let addedAhead = new Set<unknown>()

  function restart(): void {
    const log = link.records().filter(isWorthSaving)
    current = { id: randomId(), rowCount: 0 }
    waiting = [protocol.compact?.(log) ?? log, []]
    addedAhead = new Set()
    queueMicrotask(flushSoon)
  }

  function addAhead(records: Records): Promise<unknown> {
    add(records)
    for (const record of records) addedAhead.add(record)
    return flush()
  }

  function add(given: Records): void {
    const records = addedAhead.size ? given.filter((record) => !addedAhead.delete(record)) : given
    if (!records.length) return
    if (!current) restart()
    if (current) current.hasRecords = true
    if (!waiting.length) waiting.push([])
    const row = waiting.at(-1) ?? []
    for (const record of records) row.push(record)
    if (records.some(isTurningPoint)) queueMicrotask(flushSoon)
    else timer ??= setTimeout(flushSoon, BATCH_MS)
  }

  function isTurningPoint(record: unknown): boolean {
    return isObject(record) && (isLocal(record) || protocol.ends?.(record) === true)
  }

  function flushSoon(): void {
    if (!link.signal.aborted) void flush()
  }

  function flush(): Promise<unknown> {
    clearTimeout(timer)
    timer = undefined
    if (!current || !waiting.length) return written
    const texts = waiting.map((records) => JSON.stringify(records))
    waiting = []
    current.rowCount += texts.length
    const place = { id: link.sessionId, segment: current.id, rowCount: current.rowCount, page }
    const summary = { ...describe(link.timeline()), ...place, standing: parts.standing() }
    const writing = write({ summary, texts })
    // Nothing waits for a database that is overdue, but it still gets every row, since it may only be slow.
    if (isOverdue) return written
    const inTime = withDeadline(DEADLINE_MS, undefined, () => writing).catch(() => {
      isOverdue = true
      reportFailure()
    })
    written = written.then(() => inTime)
    return written
  }

  async function write({ summary, texts }: Rows): Promise<void> {
    const firstIndex = summary.rowCount - texts.length
    const replaced = firstIndex === 0 ? [...ownSegments] : []
    const keys = keysOf(options.url, link.sessionId, summary.segment)
    const rows = texts.map((value, offset) => ({ key: [...keys.rows, firstIndex + offset], value }))
    const put = [...rows, { key: keys.summary, value: summary }]
    ownSegments.add(summary.segment)
    try {
      // After a refusal, the rest of the segment would follow a gap.
      if (firstIndex === 0 || !refusal) await database.write({ remove: prefixesOf(replaced), put })
      for (const segment of replaced) ownSegments.delete(segment)
      if (firstIndex === 0) refusal = undefined
    } catch (cause) {
      refusal = { cause }
    }
    isOverdue = false
    reportFailure()
    parts.onWritten({ summary, texts })
  }

  function reportFailure(): void {
    if (isFailing === (isOverdue || refusal !== undefined)) return
    isFailing = !isFailing
    const error = new TurnlineError('storage', 'The browser’s storage is full or blocked.', refusal)
    link.report({ storageError: isFailing ? error : undefined })
    parts.onFailingChange()
  }

  function prefixesOf(segments: readonly string[]) {
    return segments.flatMap((segment) => Object.values(keysOf(options.url, link.sessionId, segment)))
  }

  return {
    add,
    addAhead,
    restart,
    flush,
    endSegment() {
      current = undefined
      waiting = []
      clearTimeout(timer)
      timer = undefined
    },
    takeOver(segments) {
      for (const segment of segments) ownSegments.add(segment)
    },
    drop() {
      const remove = prefixesOf([...ownSegments])
      ownSegments.clear()
      refusal = undefined
      reportFailure()
      // What stays is merged in again when the session is next opened, which does no harm.
      if (remove.length) database.write({ remove }).catch(() => {})
    },
    isEmpty: () => ownSegments.size === 0,
    hasRecords: () => current?.hasRecords === true,
    isFailing: () => isFailing,
  }
}

function describe({
  items,
  turns,
}: Timeline): Pick<Summary, 'status' | 'failed' | 'title' | 'createdAt' | 'updatedAt'> {
  const first = items.find(isPrompt)
  const title = first?.kind === 'user' ? first.text || first.files?.[0]?.name : undefined
  const outcome = turns.at(-1)?.outcome
  return {
    status: isOpen(outcome) ? (outcome as Summary['status']) : 'idle',
    failed: outcome === 'failed' || outcome === 'timed-out' || outcome === 'limit-reached',
    title: title?.slice(0, MAX_TITLE_LENGTH),
    createdAt: first?.at,
    updatedAt: Date.now(),
  }
}
