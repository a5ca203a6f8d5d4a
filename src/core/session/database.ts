// One user's part of the browser's IndexedDB, for what is too large or too frequent for Web Storage.
import type * as IndexedDb from './indexedDb.ts'

/** A path, such as `['journal', url, sessionId]`. Rows come back in the order of their keys. */
export type RowKey = readonly (string | number)[]

export interface Row {
  readonly key: RowKey
  readonly value: unknown
}

/** Each method rejects if storage is blocked or full. */
export interface Database {
  /** Names the user. Tabs with the same owner see the same rows. */
  readonly owner: string
  /** Whether the rows outlast the tab, which takes a `scope`. */
  readonly isLasting: boolean
  /** The rows whose keys begin with this one. */
  readonly read: (prefix: RowKey) => Promise<Row[]>
  /** One transaction: it removes the rows under each prefix, and then puts the new ones. */
  readonly write: (change: {
    readonly remove?: readonly RowKey[]
    readonly put?: readonly Row[]
  }) => Promise<void>
}

export const DATABASE_NAME = 'turnline'

/** Kept, since a second `import()` can take a task to resolve, and a page that is closing has none left. */
let indexedDb: typeof IndexedDb | undefined

export async function loadIndexedDb(): Promise<typeof IndexedDb> {
  indexedDb ??= await import('./indexedDb.ts')
  return indexedDb
}

/**
 * `undefined` where there is no IndexedDB, as on a server. Nothing is opened until the first read or write, and
 * nothing is written once `signal` has aborted, or while `isDormant`.
 */
export function createDatabase(
  owner: string,
  isLasting: boolean,
  signal?: AbortSignal,
  isDormant?: () => boolean,
): Database | undefined {
  if (!('indexedDB' in globalThis)) return undefined
  return {
    owner,
    isLasting,
    read: async (prefix) => (await loadIndexedDb()).read(owner, prefix),
    async write(change) {
      if (!isDormant?.()) await (await loadIndexedDb()).write(owner, change, signal)
    },
  }
}
