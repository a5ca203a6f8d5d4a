// The message that is streaming is kept in Web Storage, since only a synchronous write is sure to outlast a closing page.
import type { Database } from '../../core/session/database.ts'
import { entryName } from '../../core/session/place.ts'
import { createSafeStorage } from '../../core/session/storage.ts'
import { parseJson } from '../../util/json.ts'
import { aex } from './dialect/dialect.ts'

export interface StoredPreview {
  readonly read: () => unknown
  /** `undefined` removes it. */
  readonly write: (preview: object | undefined) => void
}

/** The item is named as a part of the session's entry, so whatever erases a user's drafts erases it too. */
export function openStoredPreview(
  { owner, isLasting }: Database,
  sessionId: string,
  isDormant?: () => boolean,
): StoredPreview {
  const storage = createSafeStorage(() => (isLasting ? localStorage : sessionStorage), undefined, isDormant)
  const name = `${entryName(owner, aex.name, sessionId)}:preview`
  return {
    read: () => parseJson(storage.get(name) ?? ''),
    write: (preview) => storage.set(name, preview && JSON.stringify(preview)),
  }
}
