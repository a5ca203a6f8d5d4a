'use client'
import type { ReactElement } from 'react'
import type { SessionRef } from '../../core/session/registry.ts'
import { useSessionEvents } from '../../react/useSessionEvents.ts'
import { useStorageState } from '../../react/useStorageState.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Icon } from '../shared/Icon.tsx'

/** One line that says what is not saved yet. It is quiet, unless something could be lost. */
export function StorageStatus({ session }: { readonly session: SessionRef }): ReactElement {
  const labels = useLabels()
  const { unkept } = useStorageState()
  const { unsaved, storageError } = useSessionEvents(session, {
    select: ({ unsaved, storageError }) => ({ unsaved, storageError }),
  })

  /** Only the gravest fact, since a second line would cover the last message on a phone. */
  function describeLoss(): string | undefined {
    if (unsaved?.isOverdue && !unsaved.isKept)
      return storageError ? labels.unsavedAndUnkept : labels.unsavedInTab
    if (storageError) return labels.cannotKeep[unkept ? 'all' : 'conversation']
    return unkept && labels.cannotKeep[unkept]
  }

  const loss = describeLoss()
  const text = loss ?? (unsaved?.isOverdue && labels.unsavedButKept)
  return (
    <div className="tl-storage" aria-live="polite">
      {text && (
        <span data-at-risk={loss && ''}>
          {loss && <Icon name="warning" />}
          {text}
        </span>
      )}
    </div>
  )
}
