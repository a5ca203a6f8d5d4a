// The sessions that the browser's journal has, as opposed to the records of one.
import type { Database } from '../../../core/session/database.ts'
import type { KeptSessions, SessionPage, SessionSummary } from '../../../core/session/transport.ts'
import type { RunOptions } from '../options.ts'
import { keysOf, readSummaries, type Summary } from './journalRows.ts'
import { joinTabs } from './tabs.ts'
import { isLocked } from './writerLock.ts'

export function keptSessions(database: Database, { url, load, save }: RunOptions): KeptSessions {
  /** One for each session, the last changed first. */
  async function latestSummaries(): Promise<Summary[]> {
    const bySession = new Map((await readSummaries(database, url)).map((summary) => [summary.id, summary]))
    return [...bySession.values()].sort((a, b) => b.updatedAt - a.updatedAt)
  }

  async function toRow(summary: Summary): Promise<SessionSummary> {
    const { id, status, failed, title, createdAt, updatedAt } = summary
    // A page that was closed in mid-run never wrote the ending.
    const isCutOff = status === 'running' && !(await isLocked(url, id))
    return { id, status: isCutOff ? 'idle' : status, failed: failed || isCutOff, title, createdAt, updatedAt }
  }

  async function list(): Promise<SessionPage> {
    return { sessions: await Promise.all((await latestSummaries()).map(toRow)) }
  }

  return {
    unsaved: async () => (load && save ? (await latestSummaries()).map(({ id }) => id) : []),
    list: load ? undefined : list,
    async remove(sessionId) {
      const tabs = joinTabs(database, url, sessionId)
      tabs?.post({ type: 'deleted' })
      tabs?.close()
      await eraseJournal(database, url, sessionId)
    },
  }
}

export function eraseJournal(database: Database, url: string, sessionId: string): Promise<void> {
  return database.write({ remove: Object.values(keysOf(url, sessionId)) })
}
