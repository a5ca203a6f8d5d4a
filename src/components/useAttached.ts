'use client'
import { useState } from 'react'
import type { Attachment } from '../core/timeline/timeline.ts'

type Id = string | undefined
type Files = readonly Attachment[]

/** Each may hold tens of megabytes. The user still has the files of one that is dropped. */
const MOST_SESSIONS = 5

/** Unsent attachments, by session. They are too large to store, and they go when `sessions` changes, as it does with the user. */
export function useAttached(
  id: Id,
  sessions: object,
): readonly [files: Files, attach: (files: Files, to?: Id) => void] {
  const [owner, setOwner] = useState(sessions)
  const [kept, setKept] = useState<readonly { id: Id; files: Files; owner: unknown }[]>([])
  if (owner !== sessions) {
    setOwner(sessions)
    setKept([])
  }
  function attach(files: Files, to = id): void {
    const entry = files.length ? [{ id: to, files, owner }] : []
    setKept((last) => [...last.filter((other) => other.id !== to), ...entry].slice(-MOST_SESSIONS))
  }
  // A file that was still being read when the user changed arrives late, under its old owner.
  return [kept.find((entry) => entry.id === id && entry.owner === sessions)?.files ?? [], attach]
}
