import { persist, type StorageValue } from 'zustand/middleware'
import { createStore, type StoreApi } from 'zustand/vanilla'
import { parseJson } from './scan.ts'
import { asFields, asList, asText } from './shape.ts'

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

/** The part of `sessionStorage` that the kit uses. */
export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>

const PREFIX = 'turnline:'
const FORMAT_VERSION = 1
const EMPTY: Saved = { draft: '', pending: [], notes: [], keys: [] }

export function createSaved(storage: DraftStorage, key: readonly string[]): StoreApi<Saved> {
  const name = PREFIX + JSON.stringify(key)
  return createStore(
    persist(() => EMPTY, {
      name,
      version: FORMAT_VERSION,
      storage: {
        getItem: () => (parseJson(storage.getItem(name) ?? '') as StorageValue<Saved> | undefined) ?? null,
        setItem: (_, value) =>
          Object.values(value.state).some((part) => part.length)
            ? storage.setItem(name, JSON.stringify(value))
            : storage.removeItem(name),
        removeItem: () => storage.removeItem(name),
      },
      merge: (stored) => {
        const { draft, pending, notes, keys } = asFields(stored)
        return {
          draft: asText(draft) ?? '',
          pending: asList(pending),
          notes: asList(notes),
          keys: asList(keys),
        }
      },
    }),
  )
}

/** Keeps everything in memory too, so that words outlast a switch of session even if storage is off, blocked or full. */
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
  return {
    getItem: (name) => memory.get(name) ?? attempt((storage) => storage.getItem(name)) ?? null,
    setItem(name, value) {
      memory.set(name, value)
      // If the new value does not fit, the old one must not come back.
      attempt((storage) => (storage.removeItem(name), storage.setItem(name, value)))
    },
    removeItem(name) {
      memory.delete(name)
      attempt((storage) => storage.removeItem(name))
    },
  }
}

/** Providers listen for it, since they hold the same words in memory. */
export const CLEARED = 'turnline:cleared'

/** Removes every draft and unsent message, and closes every session. Call it at sign-out. */
export function clearDrafts(storage: Storage = sessionStorage): void {
  for (const name of Object.keys(storage)) if (name.startsWith(PREFIX)) storage.removeItem(name)
  dispatchEvent(new Event(CLEARED))
}
