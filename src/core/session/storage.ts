// What a session keeps in the browser's storage, through a reload and a switch of session.
import * as v from 'valibot'
import { createStore, type StoreApi } from 'zustand/vanilla'
import { parseJson } from '../../util/json.ts'
import { optionalText } from '../../util/schema.ts'
import { readFiles } from '../timeline/local.ts'
import type { OutgoingMessage } from '../timeline/timeline.ts'

/** What a pending message had besides its text, once it has been taken back into the draft. */
export type DraftExtras = Pick<OutgoingMessage, 'files' | 'replaces'>

export interface SessionEntry {
  readonly draft: string
  readonly extras?: DraftExtras
  /** The pending messages, as local records. */
  readonly pending: readonly unknown[]
  /** Local records that the backend's history lacks. */
  readonly notes: readonly unknown[]
  /** The keys that the app has sent with. */
  readonly keys: readonly unknown[]
}

/** One session's entry. Each change is written to storage at once. */
export type EntryStore = StoreApi<SessionEntry>

/** The part of `sessionStorage` that the kit uses, for drafts and for all else in a `SessionEntry`. */
export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>

const PREFIX = 'turnline:'
const FORMAT_VERSION = 1
const EMPTY_ENTRY: SessionEntry = { draft: '', pending: [], notes: [], keys: [] }

// A part that is wrong costs only itself.
const list = v.fallback(v.array(v.unknown()), [])
const EntrySchema = v.object({
  state: v.object({
    draft: v.fallback(v.string(), ''),
    extras: v.fallback(
      v.optional(
        v.object({ files: v.optional(v.pipe(v.unknown(), v.transform(readFiles))), replaces: optionalText }),
      ),
      undefined,
    ),
    pending: list,
    notes: list,
    keys: list,
  }),
})

export function entryName(scope: string, backend: string, sessionId: string): string {
  return PREFIX + JSON.stringify([scope, backend, sessionId])
}

export function readEntry(storage: DraftStorage, name: string): SessionEntry {
  const entry = v.safeParse(EntrySchema, parseJson(storage.getItem(name) ?? ''))
  return entry.success ? entry.output.state : EMPTY_ENTRY
}

export function openEntry(storage: DraftStorage, name: string): EntryStore {
  const store = createStore<SessionEntry>(() => readEntry(storage, name))
  store.subscribe((state) => {
    const { draft, extras, pending, notes, keys } = state
    const isEmpty = !draft && !extras && !pending.length && !notes.length && !keys.length
    if (isEmpty) storage.removeItem(name)
    else storage.setItem(name, JSON.stringify({ state, version: FORMAT_VERSION }))
  })
  return store
}

/** Wraps a storage that may be off, blocked or full. An entry that cannot be written there is kept in memory instead. */
export function createDraftStorage(lasting: DraftStorage | false | undefined): DraftStorage {
  const memory = new Map<string, string>()

  /** Gives `undefined` if there is no storage, or if it refuses. */
  function attempt<T>(step: (storage: DraftStorage) => T): T | undefined {
    try {
      // Node has a global `sessionStorage` too, which every request would share. It has no `window`.
      return lasting === false ? undefined : step(lasting ?? window.sessionStorage)
    } catch {
      return undefined
    }
  }

  function tryToWrite(name: string, value: string): boolean {
    const written = attempt((storage) => {
      storage.setItem(name, value)
      return true
    })
    return written ?? false
  }

  function removeItem(name: string): void {
    memory.delete(name)
    attempt((storage) => storage.removeItem(name))
  }

  return {
    getItem: (name) => memory.get(name) ?? attempt((storage) => storage.getItem(name)) ?? null,
    setItem(name, value) {
      // If the new value does not fit, the old one must not come back.
      removeItem(name)
      const fits = tryToWrite(name, value)
      if (fits) return
      memory.set(name, value)
      // Files are what overflows storage, and the user still has those. The text exists nowhere else.
      tryToWrite(name, withoutFiles(value))
    },
    removeItem,
  }
}

/** Each file keeps its name, so that the user can be told which to attach again. */
function withoutFiles(entry: string): string {
  const isContent = (field: string, value: unknown) => field === 'url' && String(value).startsWith('data:')
  return JSON.stringify(JSON.parse(entry), (field, value: unknown) =>
    isContent(field, value) ? undefined : value,
  )
}

/** The event that `clearDrafts` sends. `<TurnlineProvider>` listens for it, and closes its sessions, which have the same text in memory. */
export const CLEARED = 'turnline:cleared'

/** Removes every draft and unsent message, and closes every session. Call it at sign-out. */
export function clearDrafts(storage?: Storage): void {
  dispatchEvent(new Event(CLEARED))
  for (const place of storage ? [storage] : browserStorages()) {
    for (const name of Object.keys(place)) if (name.startsWith(PREFIX)) place.removeItem(name)
  }
}

function browserStorages(): Storage[] {
  try {
    return [sessionStorage, localStorage]
  } catch {
    // Storage is blocked, and so has nothing to remove.
    return []
  }
}
