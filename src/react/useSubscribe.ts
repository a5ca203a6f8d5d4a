'use client'
import { useCallback } from 'react'
import type { SessionRef } from '../core/session/registry.ts'
import { useTurnline } from './TurnlineProvider.tsx'

/** The `subscribe` function for `useSyncExternalStore`. Subscribing is what makes a session's store, and opens it. */
export function useSubscribe(session: SessionRef): (listener: () => void) => () => void {
  const { sessions } = useTurnline()
  return useCallback((listener) => sessions.subscribe(session, listener), [sessions, session])
}
