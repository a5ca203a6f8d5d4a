'use client'
import { useCallback, useSyncExternalStore } from 'react'
import type { Draft } from '../core/session/drafts.ts'
import type { SessionRef } from '../core/session/registry.ts'
import type { DraftExtras } from '../core/session/entry.ts'
import { useTurnline } from './TurnlineProvider.tsx'
import { useSubscribe } from './useSubscribe.ts'

/** What the user has typed and not yet sent. It survives a reload and a switch of session. */
export function useDraft(session: SessionRef): readonly [draft: string, setDraft: Draft['setDraft']] {
  const { sessions } = useTurnline()
  const draft = useSyncExternalStore(
    useSubscribe(session),
    () => sessions.peekDraft(session),
    () => '',
  )
  const setDraft = useCallback<Draft['setDraft']>(
    (text, options) => sessions.get(session).setDraft(text, options),
    [sessions, session],
  )
  return [draft, setDraft]
}

/** The draft's attached files, and the `replaces` of a pending message that `edit` took back into it. */
export function useDraftExtras(
  session: SessionRef,
): readonly [extras: DraftExtras | undefined, changeExtras: Draft['changeDraftExtras']] {
  const { sessions } = useTurnline()
  const extras = useSyncExternalStore(
    useSubscribe(session),
    () => sessions.peek(session)?.getDraftExtras(),
    () => undefined,
  )
  const changeExtras = useCallback<Draft['changeDraftExtras']>(
    (change) => sessions.get(session).changeDraftExtras(change),
    [sessions, session],
  )
  return [extras, changeExtras]
}
