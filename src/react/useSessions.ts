'use client'
import {
  type QueryFilters,
  skipToken,
  useInfiniteQuery,
  useMutation,
  useQueries,
  useQueryClient,
} from '@tanstack/react-query'
import { useEffect } from 'react'
import type { SessionSummary } from '../core/session/transport.ts'
import { toTurnlineError, type TurnlineError } from '../net/errors.ts'
import { QUERY_DEFAULTS, useTurnline } from './TurnlineProvider.tsx'
import { useStorageState } from './useStorageState.ts'

/** It can be spread onto `<SessionList>`. */
export interface SessionsResult {
  /** Absent while loading. Empty where the backend has no list. */
  readonly sessions: readonly SessionSummary[] | undefined
  readonly error?: TurnlineError
  /** Call it at New chat. A new chat that is still opening has no id to change, and this is what empties it. */
  readonly onNewChat: () => void
  /** Present while there are more. */
  readonly onLoadMore?: () => void
  /** Present where the backend can delete. It resolves to whether it did. */
  readonly onDelete?: (sessionId: string) => Promise<boolean>
}

const REFRESH_MS = { busy: 3000, idle: 30_000 }
/** A list that is closed and opened again would otherwise ask for each title anew. */
const LIST_DEFAULTS = { ...QUERY_DEFAULTS, gcTime: 5 * 60_000 }

/** The user's sessions, a page at a time. One that the app gave no title is titled by its first prompt. */
export function useSessions(): SessionsResult {
  const { transport, sessions: stores, queryKey } = useTurnline()
  const { remove, firstPrompt } = transport
  const kept = transport.list || !stores.database ? undefined : transport.kept?.(stores.database)
  const list = transport.list ?? kept?.list
  const { unsent } = useStorageState()
  const client = useQueryClient()
  const pages = useInfiniteQuery({
    ...LIST_DEFAULTS,
    queryKey: [...queryKey, 'sessions'],
    queryFn: list ? ({ pageParam, signal }) => list({ cursor: pageParam, signal }) : skipToken,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    refetchInterval: ({ state }) =>
      state.data?.pages.some((page) => page.sessions.some(({ status }) => status === 'running'))
        ? REFRESH_MS.busy
        : REFRESH_MS.idle,
  })
  // A session opened between two pages pushes one row onto both.
  const listed = [
    ...new Map(pages.data?.pages.flatMap((page) => page.sessions).map((row) => [row.id, row])).values(),
  ].filter(({ status }) => status !== 'deleted')
  // A session whose first message failed may be in no list, and an old one may be on a page that is not loaded.
  const unlisted = Object.entries(pages.data ? unsent : {})
    .filter(([id]) => !listed.some((row) => row.id === id))
    .map(([id, title]): SessionSummary => ({ id, title, status: 'idle' }))
  const rows = [...unlisted, ...listed].map((row) =>
    Object.hasOwn(unsent, row.id) ? { ...row, hasUnsent: true } : row,
  )
  const titles = useQueries({
    queries: rows.map(({ id, title }) => ({
      ...LIST_DEFAULTS,
      queryKey: [...queryKey, 'title', id],
      queryFn:
        firstPrompt && !title
          ? async ({ signal }: { signal: AbortSignal }) => (await firstPrompt(id, signal)) ?? ''
          : skipToken,
      staleTime: Infinity,
    })),
  })
  const removal = useMutation({
    ...QUERY_DEFAULTS,
    async mutationFn(sessionId: string) {
      await stores.get(sessionId).remove(async () => remove?.(sessionId))
      if (list) await pages.refetch()
    },
  })

  useEffect(
    () =>
      stores.onTurnChange((sessionId) => {
        // A read that is under way began before the change, so it is cancelled first. Invalidating alone would join it.
        const refresh = (filters: QueryFilters) =>
          client.cancelQueries(filters).then(() => client.invalidateQueries(filters))
        void refresh({ queryKey: [...queryKey, 'sessions'] })
        void refresh({ queryKey: [...queryKey, 'title', sessionId], predicate: ({ state }) => !state.data })
      }),
    [stores, client, queryKey],
  )

  function loadMore(): void {
    void pages.fetchNextPage()
  }

  function deleteSession(sessionId: string): Promise<boolean> {
    return removal.mutateAsync(sessionId).then(
      () => true,
      () => false,
    )
  }

  const error = removal.error ?? pages.error
  return {
    sessions:
      pages.data || !list
        ? rows.map((row, index) => ({ ...row, title: row.title || titles[index]?.data || undefined }))
        : undefined,
    error: error ? toTurnlineError(error) : undefined,
    onNewChat: () => stores.startNewChat(),
    onLoadMore: pages.hasNextPage ? loadMore : undefined,
    onDelete: remove || kept?.list ? deleteSession : undefined,
  }
}
