'use client'
import { useState, useSyncExternalStore } from 'react'
import type { SessionRef } from '../core/session/registry.ts'
import { INITIAL_STATE, type SessionState } from '../core/session/store.ts'
import { createSliceCache } from './slices.ts'
import { useTurnline } from './TurnlineProvider.tsx'
import { useSubscribe } from './useSubscribe.ts'

export interface SessionEventsOptions {
  /** Records fetched ahead, as on a server. They count only when the session is first opened. */
  readonly initialRecords?: readonly unknown[]
}

/** A session's timeline and connection. All hooks on one session share one connection. */
export function useSessionEvents<Slice>(
  session: SessionRef,
  options: SessionEventsOptions & {
    /** The component renders again only when the slice changes. Objects and arrays are compared two levels deep. */
    readonly select: (state: SessionState) => Slice
  },
): Slice
export function useSessionEvents(session: SessionRef, options?: SessionEventsOptions): SessionState
export function useSessionEvents(
  session: SessionRef,
  { select, initialRecords }: SessionEventsOptions & { select?: (state: SessionState) => unknown } = {},
): unknown {
  const { sessions } = useTurnline()
  const [sliceOf] = useState(createSliceCache)
  // This cannot wait for an effect: a server runs none, and this component's children need the records too.
  const preloaded =
    initialRecords && typeof session === 'string' ? sessions.preload(session, initialRecords) : undefined

  function read(): unknown {
    const state = (sessions.peek(session) ?? preloaded)?.getState() ?? INITIAL_STATE
    return select ? sliceOf(state, select) : state
  }

  return useSyncExternalStore(useSubscribe(session), read, read)
}
