// Bringing the log up to date with what other pages of this browser have put in the journal.
import type { Database } from '../../../core/session/database.ts'
import { withDeadline } from '../../../net/retry.ts'
import { mergeLogs } from '../merge/merge.ts'
import type { Engine } from '../protocol.ts'
import { isWorthSaving } from '../versions.ts'
import { logIn, readSegment, readSummaries, recordsIn, type Rows, type Summary } from './journalRows.ts'

export interface JournalReader {
  /** Merges every other page's segment into the log, and gives their summaries. Storage that is blocked has none. */
  readonly read: () => Promise<readonly Summary[]>
  /** Whether a segment of any page ends in a turn that waits for the user. */
  readonly endsInPause: () => Promise<boolean>
  /** Takes the rows that another tab has just written. */
  readonly follow: (rows: Rows) => void
  /** Whether the log has all that the writer has written so far, and takes its rows as they come. */
  readonly isInStep: () => boolean
  /** The log has changed in another way, so the writer's next row may not fit on its end. */
  readonly loseStep: () => void
  /** Makes the next `read` merge every segment again. */
  readonly forgetRows: () => void
}

interface ReaderOptions {
  readonly page: string
  readonly isWriting: () => boolean
  readonly replaceLog: (log: readonly unknown[]) => void
  readonly onSummary: (summary: Summary) => void
}

/** A browser's database can hang, and the chat must open all the same. */
const READ_DEADLINE_MS = 5000

export function createJournalReader(
  { link, protocol, options }: Engine,
  parts: ReaderOptions,
): JournalReader {
  /** How many rows of each segment the log has. */
  const rowsTaken = new Map<string, number>()
  /** The segment with whose last row the log ends. */
  let followed: string | undefined
  /** The rows that came while their segment was being read. */
  let arrived: Rows[] | undefined

  async function withDatabase<Result>(
    read: (database: Database) => Promise<Result>,
  ): Promise<Result | undefined> {
    const { database, signal } = link
    return database && withDeadline(READ_DEADLINE_MS, signal, () => read(database)).catch(() => undefined)
  }

  /** Rows can come late, when the log has the rest of their turn from the store. It must not go on with them then. */
  function merge({ summary, texts }: Rows, purpose: 'read' | 'follow'): void {
    if (parts.isWriting() || !texts.length) return
    parts.onSummary(summary)
    const theirs = logIn(texts, protocol.dialect)
    const own = link.records().filter(isWorthSaving)
    const mayFollow = purpose === 'follow' || !own.length
    const followable = mayFollow ? mergeLogs(protocol, own, theirs, 'theirs') : undefined
    if (followable?.endsAsTheirs) {
      parts.replaceLog(followable.log)
      followed = summary.segment
    } else {
      const { log, isNewToUs } = mergeLogs(protocol, own, theirs, 'latest')
      if (isNewToUs) parts.replaceLog(log)
    }
    rowsTaken.set(summary.segment, summary.rowCount)
  }

  /** Says whether the log now has the rows. */
  function append({ summary, texts }: Rows): boolean {
    const missing = summary.rowCount - (rowsTaken.get(summary.segment) ?? 0)
    if (followed !== summary.segment || missing > texts.length) return false
    if (missing <= 0) return true
    link.append(recordsIn(texts.slice(-missing)))
    rowsTaken.set(summary.segment, summary.rowCount)
    return true
  }

  function follow(rows: Rows): void {
    if (parts.isWriting()) return
    const isWhole = rows.texts.length === rows.summary.rowCount
    if (arrived) arrived.push(rows)
    else if (append(rows)) return
    else if (isWhole) merge(rows, 'follow')
    else void regainStep(rows.summary)
  }

  async function regainStep(summary: Summary): Promise<void> {
    const meanwhile: Rows[] = []
    arrived = meanwhile
    const segment = await withDatabase((database) => readSegment(database, options.url, summary))
    arrived = undefined
    if (segment) merge(segment, 'follow')
    for (const rows of meanwhile) follow(rows)
  }

  async function summaries(): Promise<readonly Summary[]> {
    return (await withDatabase((database) => readSummaries(database, options.url, link.sessionId))) ?? []
  }

  async function read(isSecondLook = false): Promise<Summary[]> {
    const taken: Summary[] = []
    for (const summary of await summaries()) {
      if (summary.page === parts.page) continue
      const hasAll = () => (rowsTaken.get(summary.segment) ?? 0) >= summary.rowCount
      const segment =
        !hasAll() && (await withDatabase((database) => readSegment(database, options.url, summary)))
      // It was removed just now, and another may have taken its place.
      if (segment && !segment.texts.length && !isSecondLook) return read(true)
      if (segment && !hasAll()) merge(segment, 'read')
      if (hasAll()) taken.push(summary)
    }
    return taken
  }

  return {
    read,
    endsInPause: async () =>
      (await summaries()).some(({ status }) => status !== 'idle' && status !== 'running'),
    follow,
    isInStep: () => followed !== undefined,
    forgetRows: () => rowsTaken.clear(),
    loseStep() {
      followed = undefined
    },
  }
}
