'use client'
import { useCallback, useSyncExternalStore } from 'react'
import { useTurnline } from './TurnlineProvider.tsx'

/** What the user has typed and not yet sent. It survives a reload and a switch of session. */
export function useDraft(
  sessionId: string | undefined,
): readonly [draft: string, setDraft: (text: string) => void] {
  const { sessions } = useTurnline()
  const subscribe = useCallback(
    (listener: () => void) => sessions.subscribe(sessionId, listener),
    [sessions, sessionId],
  )
  const draft = useSyncExternalStore(
    subscribe,
    () => sessions.get(sessionId).getDraft(),
    () => '',
  )
  return [draft, useCallback((text) => sessions.get(sessionId).setDraft(text), [sessions, sessionId])]
}
