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

  /** Only the gravest fact, since a second line would cover the last message on a phone. */
  function describe(): string | undefined {
    if (unsaved?.isOverdue && !unsaved.isKept) return storageError ? labels.unsavedAndUnkept : labels.unsaved
    if (storageError) return labels.cannotKeep[unkept ? 'all' : 'conversation']
    if (unkept) return labels.cannotKeep[unkept]
    return unsaved?.isOverdue ? labels.unsavedButKept : undefined
  }

  const text = describe()
  return (
    <div className="tl-storage" aria-live="polite">
      {text && <span>{text}</span>}
    </div>
  )
}
