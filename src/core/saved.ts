import { createJSONStorage, persist } from 'zustand/middleware'
import { createStore, type StoreApi } from 'zustand/vanilla'
import { isObject } from './errors.ts'
import { asList, asText } from './shape.ts'

/** What a session keeps of the user's words, through a reload and a switch of session. */
export interface Saved {
  readonly draft: string
  /** Local records that restore the outbox. */
  readonly pending: readonly unknown[]
  /** Local records that the backend's history lacks. */
  readonly notes: readonly unknown[]
}

/** The part of `sessionStorage` that the kit uses. */
export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>

const PREFIX = 'turnline:'
const FORMAT_VERSION = 1
const EMPTY: Saved = { draft: '', pending: [], notes: [] }

export function createSaved(storage: DraftStorage, key: readonly string[]): StoreApi<Saved> {
  const name = PREFIX + JSON.stringify(key)
  const store = createStore(
    persist(() => EMPTY, {
      name,
      version: FORMAT_VERSION,
      storage: createJSONStorage(() => storage),
      merge(stored, current) {
        if (!isObject(stored)) return current
        return {
          draft: asText(stored.draft) ?? '',
          pending: asList(stored.pending),
          notes: asList(stored.notes),
        }
      },
    }),
  )
  return {
    ...store,
    setState(change: Parameters<typeof store.setState>[0]) {
      store.setState(change as Partial<Saved>)
      const { draft, pending, notes } = store.getState()
      if (!draft && !pending.length && !notes.length) storage.removeItem(name)
    },
  }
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

/** Removes every stored draft and unsent message. Call it at sign-out. */
export function clearDrafts(storage: Storage = sessionStorage): void {
  for (const name of Object.keys(storage)) if (name.startsWith(PREFIX)) storage.removeItem(name)
}
