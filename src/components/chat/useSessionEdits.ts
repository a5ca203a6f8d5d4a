'use client'
import { useEffect, useMemo } from 'react'
import { createEdits, type Edits } from '../message/useEdit.ts'

/** Keyed by the registry of sessions, which stands for the user: `scope` and `clearDrafts()` both replace it. */
const editsByUser = new WeakMap<object, Map<string | undefined, Edits>>()

/** A session's open edit boxes. They are kept outside the component, since an app may mount a `<Chat>` per session. */
export function useSessionEdits(id: string | undefined, sessions: object): Edits {
  const edits = useMemo(() => editsByUser.get(sessions)?.get(id) ?? createEdits(), [id, sessions])
  // Only a session with an open box is remembered, so that a visit to a chat leaves nothing behind.
  useEffect(
    () =>
      edits.subscribe((open) => {
        const bySession = editsByUser.get(sessions) ?? new Map<string | undefined, Edits>()
        editsByUser.set(sessions, bySession)
        if (open.size > 0) bySession.set(id, edits)
        else bySession.delete(id)
      }),
    [edits, id, sessions],
  )
  return edits
}
