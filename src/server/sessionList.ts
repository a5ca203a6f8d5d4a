// One page of the sessions that the app names. aex's own list covers the whole workspace, so it is never read.
import type { AexApi } from '../backends/aex/client/api.ts'
import { UNKNOWN_STATUS } from '../backends/aex/wire.ts'
import { toTurnlineError } from '../net/errors.ts'
import { isRetryable } from '../net/retry.ts'
import { asCount } from '../util/fields.ts'
import type { ListedSession } from './options.ts'
import { publicRecord } from './outgoing.ts'

interface Context {
  readonly api: AexApi
  readonly signal: AbortSignal
  /** Gets the first failure of a page that is served all the same. */
  readonly onError: (error: unknown) => void
}

const SESSIONS_PER_PAGE = 20
const GONE_STATUSES = new Set<unknown>([404, 410])

export async function listPage(
  all: readonly ListedSession[],
  cursor: string | undefined,
  { api, signal, onError }: Context,
): Promise<object> {
  const start = asCount(Number(cursor)) ?? 0
  const end = start + SESSIONS_PER_PAGE
  const failures: unknown[] = []

  async function readRow(entry: ListedSession): Promise<object[]> {
    const { id, title } = typeof entry === 'string' ? { id: entry, title: undefined } : entry
    try {
      return [{ ...publicRecord(await api.get(id, { signal })), title }]
    } catch (error) {
      if (GONE_STATUSES.has(toTurnlineError(error).status)) return []
      failures.push(error)
      return [{ id, title, status: UNKNOWN_STATUS }]
    }
  }

  const sessions = (await Promise.all(all.slice(start, end).map(readRow))).flat()
  signal.throwIfAborted()
  const [failure] = failures
  // What waiting cannot cure, and no session escapes, is the workspace's trouble, such as a revoked key.
  if (failure && failures.length === sessions.length && !isRetryable(failure)) throw failure
  if (failure) onError(failure)
  return { sessions, nextCursor: end < all.length ? String(end) : undefined }
}
