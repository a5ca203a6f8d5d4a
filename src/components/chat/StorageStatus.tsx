'use client'
import type { ReactElement } from 'react'
import type { SessionRef } from '../../core/session/registry.ts'
import { useSessionEvents } from '../../react/useSessionEvents.ts'
import { useStorageState } from '../../react/useStorageState.ts'
import { useLabels } from '../labels/useLabels.ts'

/** One quiet line that says what is not saved yet, and what the browser cannot keep. It takes no room. */
export function StorageStatus({ session }: { readonly session: SessionRef }): ReactElement {
  const labels = useLabels()
  const { unkept } = useStorageState()
  const { unsaved, storageError } = useSessionEvents(session, {
    select: ({ unsaved, storageError }) => ({ unsaved, storageError }),
  })
  const lostWithConversation = unkept ? 'all' : 'conversation'
  const lost = storageError ? lostWithConversation : unkept
  const sentences = [
    unsaved?.isOverdue && (unsaved.isKept ? labels.unsavedButKept : labels.unsaved),
    lost && labels.cannotKeep[lost],
  ].filter(Boolean)
  return (
    <div className="tl-storage" aria-live="polite">
      {sentences.length > 0 && <span>{sentences.join(' ')}</span>}
    </div>
  )
}
