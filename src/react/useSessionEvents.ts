'use client'
import { useCallback, useSyncExternalStore } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { SessionState } from '../core/session/store.ts'
import { useTurnline } from './TurnlineProvider.tsx'

export interface SessionEventsOptions {
  /** Records fetched ahead, as on a server. They count only when the session is first opened. */
  readonly initialRecords?: readonly unknown[]
}

/** A session's timeline and connection. All hooks on one session share one connection. */
export function useSessionEvents<Slice>(
  sessionId: string | undefined,
  options: SessionEventsOptions & {
    /** The component renders again only when the slice changes. Objects and arrays are compared one level deep. */
    readonly select: (state: SessionState) => Slice
  },
): Slice
export function useSessionEvents(sessionId: string | undefined, options?: SessionEventsOptions): SessionState
export function useSessionEvents(
  sessionId: string | undefined,
  { select, initialRecords }: SessionEventsOptions & { select?: (state: SessionState) => unknown } = {},
): unknown {
  const { sessions } = useTurnline()
  const slice = useShallow(select ?? ((state: SessionState) => state))
  // The store is looked up at each use, since one that nobody watches is closed and replaced.
  const subscribe = useCallback(
    (listener: () => void) => sessions.subscribe(sessionId, listener),
    [sessions, sessionId],
  )
  if (initialRecords) sessions.get(sessionId).seed(initialRecords)
  const read = () => slice(sessions.get(sessionId).getState())
  return useSyncExternalStore(subscribe, read, read)
}
