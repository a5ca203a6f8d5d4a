import type { AexApi, PageCursor } from './api.ts'
import { durableSequence, sequenceOf } from './order.ts'

/** A page of the event list, and the highest sequence on the pages before it. */
export interface Bookmark {
  readonly cursor?: PageCursor
  readonly after: number
}

interface EventListOptions {
  readonly signal?: AbortSignal
  readonly onBookmark?: (bookmark: Bookmark) => void
}

/** Reads a session's stored events from sequence `from` on, along with any that have no sequence. */
export type ReadEventList = (from: number) => Promise<unknown[]>

const FIRST_PAGE: Bookmark = { after: -1 }

/** The reader remembers the last page that it read, so that a later read skips the pages before it. */
export function createEventListReader(
  api: AexApi,
  sessionId: string,
  { signal, onBookmark }: EventListOptions,
): ReadEventList {
  let bookmark = FIRST_PAGE

  return async (from) => {
    const start = bookmark.after < from ? bookmark : FIRST_PAGE
    const pages: unknown[][] = []
    let lastPage = start
    let highest = start.after
    for await (const page of api.eventPages(sessionId, { cursor: start.cursor, signal })) {
      lastPage = { cursor: page.cursor, after: highest }
      highest = Math.max(highest, highestSequence(page.rows))
      pages.push(page.rows.filter((event) => (sequenceOf(event) ?? Infinity) >= from))
    }
    bookmark = lastPage
    onBookmark?.(lastPage)
    return pages.flat()
  }
}

/** The highest sequence of a durable event, or -1 if there is none. */
export function highestSequence(envelopes: readonly unknown[]): number {
  return envelopes.reduce<number>((most, envelope) => Math.max(most, durableSequence(envelope) ?? -1), -1)
}
