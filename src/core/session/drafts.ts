import { createStore, type StoreApi } from 'zustand/vanilla'
import { asFields, asList, asText } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'

/** What a session keeps of the user's words, through a reload and a switch of session. */
export interface Saved {
  readonly draft: string
  /** Local records that restore the outbox. */
  readonly pending: readonly unknown[]
  /** Local records that the backend's history lacks. */
  readonly notes: readonly unknown[]
  /** The keys that the app has sent with. */
  readonly keys: readonly unknown[]
}

export type SavedStore = StoreApi<Saved>

/** The part of `sessionStorage` that the kit uses. */
export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>

const PREFIX = 'turnline:'
const FORMAT_VERSION = 1

export function createSaved(storage: DraftStorage, key: readonly string[]): SavedStore {
  const name = PREFIX + JSON.stringify(key)
  const { draft, pending, notes, keys } = asFields(asFields(parseJson(storage.getItem(name) ?? '')).state)
  const store = createStore<Saved>(() => ({
    draft: asText(draft) ?? '',
    pending: asList(pending),
    notes: asList(notes),
    keys: asList(keys),
  }))
  store.subscribe((state) =>
    Object.values(state).some((part) => part.length)
      ? storage.setItem(name, JSON.stringify({ state, version: FORMAT_VERSION }))
      : storage.removeItem(name),
  )
  return store
}

/** What storage does not take is kept in memory, so that words outlast a switch of session even if it is off, blocked or full. */
export function createDraftStorage(lasting: DraftStorage | false | undefined): DraftStorage {
  const memory = new Map<string, string>()
  function attempt<T>(step: (storage: DraftStorage) => T): T | undefined {
    try {
      // Node has a `sessionStorage` too, which every request would share.
      return lasting === false ? undefined : step(lasting ?? window.sessionStorage)
    } catch {
      return undefined
    }
  }
  function removeItem(name: string): void {
    memory.delete(name)
    attempt((storage) => storage.removeItem(name))
  }
  return {
    getItem: (name) => memory.get(name) ?? attempt((storage) => storage.getItem(name)) ?? null,
    setItem(name, value) {
      const store = (text: string) => attempt((storage) => (storage.setItem(name, text), true))
      // If the new value does not fit, the old one must not come back.
      removeItem(name)
      if (store(value)) return
      memory.set(name, value)
      // Attachments are what overflows it, and the user still has those. Their words exist nowhere else.
      store(
        JSON.stringify(JSON.parse(value), (field, part: unknown) => (field === 'files' ? undefined : part)),
      )
    },
    removeItem,
  }
}

/** Providers listen for it, since they hold the same words in memory. */
export const CLEARED = 'turnline:cleared'

/** Removes every draft and unsent message, and closes every session. Call it at sign-out. */
export function clearDrafts(storage: Storage = sessionStorage): void {
  for (const name of Object.keys(storage)) if (name.startsWith(PREFIX)) storage.removeItem(name)
  dispatchEvent(new Event(CLEARED))
}
