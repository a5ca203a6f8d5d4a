'use client'
import { useState } from 'react'
import type { Attachment } from '../../core/timeline/timeline.ts'

type Id = string | undefined
type Files = readonly Attachment[]

interface Entry {
  readonly id: Id
  readonly files: Files
  /** The registry of sessions at the time, which stands for the user. */
  readonly owner: object
}

/** A session's files can take tens of megabytes, so only the latest few sessions keep theirs. */
const MAX_SESSIONS = 5

/**
 * The files attached to each session's draft. They are too large to store, so they live in memory, and are
 * dropped when `sessions` changes, which it does when another user signs in.
 */
export function useAttached(
  id: Id,
  sessions: object,
): readonly [files: Files, attach: (files: Files, to?: Id) => void] {
  const [owner, setOwner] = useState(sessions)
  const [entries, setEntries] = useState<readonly Entry[]>([])
  if (owner !== sessions) {
    setOwner(sessions)
    setEntries([])
  }

  function attach(files: Files, to = id): void {
    const added = files.length ? [{ id: to, files, owner }] : []
    setEntries((last) => [...last.filter((entry) => entry.id !== to), ...added].slice(-MAX_SESSIONS))
  }

  // The owner is checked too: the render in which the user changes still has the last user's entries.
  const current = entries.find((entry) => entry.id === id && entry.owner === sessions)
  return [current?.files ?? [], attach]
}
