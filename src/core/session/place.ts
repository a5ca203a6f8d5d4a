// Where one user's drafts and unsent messages on one backend are kept, which depends on `scope` and `storage`.
import type { StoreApi } from 'zustand/vanilla'
import { createDatabase, type Database } from './database.ts'
import { createFileStore, type FileStore } from './files.ts'
import { findPageId } from './page.ts'
import { attempt, createSafeStorage, type DraftStorage, PREFIX, type SafeStorage } from './storage.ts'

export interface SessionsOptions {
  /** The user's id. With it, what is stored outlasts the tab, apart from any other user's. With none, only a reload. */
  readonly scope?: string
  /** Holds drafts and unsent messages in the place of the browser's Web Storage. `false` stores nothing anywhere. */
  readonly storage?: DraftStorage | false
}

/**
 * After `clearDrafts`, a provider that is still mounted opens its sessions again, maybe as the user who is leaving.
 * They are dormant until someone acts: they show what the backend has, and store and save nothing.
 */
export type Dormancy = StoreApi<boolean>

export interface Place {
  readonly scope: string
  readonly backend: string
  /** Present when there is no scope, and something is stored. */
  readonly pageId?: string
  /** The first part of each item's name. */
  readonly owner: string
  readonly storage: SafeStorage
  /** For what is this tab's alone. The first format had everything here. */
  readonly tabStorage: SafeStorage
  /** Whether `storage` outlasts the tab, and so may be shared with other tabs. */
  readonly isLasting: boolean
  readonly database?: Database
  readonly files: FileStore
  readonly isDormant: () => boolean
  readonly signedOut?: AbortSignal
}

/** Nothing is stored once `signal` has aborted. */
export function createPlace(
  backend: string,
  { scope = '', storage: custom }: SessionsOptions,
  signal?: AbortSignal,
  givenPageId?: string,
  isDormant = (): boolean => false,
): Place {
  const isOff = custom === false
  const pageId = scope || isOff ? undefined : (givenPageId ?? findPageId(backend))
  // Node has a global `sessionStorage` too, which every request would share. It has no `window`.
  const tabStorage = createSafeStorage(!isOff && (() => custom ?? window.sessionStorage), signal, isDormant)
  const isLasting = custom ? !isSessionStorage(custom) : !isOff && scope !== ''
  const database = isOff ? undefined : createDatabase(pageId ?? scope, !pageId, signal, isDormant)
  return {
    scope,
    backend,
    pageId,
    owner: isLasting ? scope : (pageId ?? scope),
    storage:
      isLasting && !custom ? createSafeStorage(() => window.localStorage, signal, isDormant) : tabStorage,
    tabStorage,
    isLasting,
    isDormant,
    signedOut: signal,
    database,
    // A file must last as long as its message, so a page's database is no place for one that is in a lasting storage.
    files: createFileStore(isLasting && pageId ? undefined : database, backend),
  }
}

/** Whether other tabs may see what this place stores. */
export function isShared(place: Place): boolean {
  return place.isLasting && 'window' in globalThis
}

function isSessionStorage(storage: DraftStorage): boolean {
  return storage === attempt(() => window.sessionStorage)
}

/** The name of a session's entry. Its items' names go on from there. */
export function entryName(owner: string, backend: string, session: string): string {
  return PREFIX + JSON.stringify([owner, backend, session])
}
