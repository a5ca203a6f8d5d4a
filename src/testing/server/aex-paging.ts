import { ApiError } from './http.ts'

interface Paging<T> {
  readonly query: Readonly<Record<string, string | undefined>>
  /** Rises through the list, so that a cursor keeps its place while the list grows. */
  readonly position: (item: T) => number
  readonly pageSize: number
  readonly maxLimit: number
  readonly cursors: 'number' | 'string'
}

export function page<T>(
  items: readonly T[],
  { query, position, pageSize, maxLimit, cursors }: Paging<T>,
): { items: T[]; nextCursor?: number | string | null } {
  const limit = Number(query.limit ?? maxLimit)
  if (!Number.isInteger(limit) || limit < 1 || limit > maxLimit) {
    throw new ApiError(400, 'bad_request', `limit must be an integer from 1 to ${maxLimit}.`)
  }
  const from = query.cursor === undefined ? -Infinity : readCursor(query.cursor, cursors)
  const rest = items.filter((item) => position(item) >= from)
  const size = Math.min(limit, pageSize)
  const next = rest[size]
  const shown = rest.slice(0, size)
  if (cursors === 'number') return { items: shown, nextCursor: next ? position(next) : null }
  return { items: shown, nextCursor: next && Buffer.from(`at:${position(next)}`).toString('base64url') }
}

/** Whether a time is at or after the request's `since`. */
export function sinceFilter(since: string | undefined): (time: string) => boolean {
  if (since === undefined) return () => true
  const start = /^\d{4}-/.test(since) ? Date.parse(since) : NaN
  if (Number.isNaN(start)) throw new ApiError(400, 'bad_request', 'since must be an ISO-8601 time.')
  return (time) => Date.parse(time) >= start
}

function readCursor(cursor: string, kind: 'number' | 'string'): number {
  const match =
    kind === 'number'
      ? /^(\d+)$/.exec(cursor)
      : /^at:(-?\d+)$/.exec(Buffer.from(cursor, 'base64url').toString())
  if (!match) throw new ApiError(400, 'bad_request', `cursor must be a ${kind} from nextCursor.`)
  return Number(match[1])
}
