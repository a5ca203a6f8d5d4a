// One user's part of the browser's IndexedDB, for what is too large or too frequent for Web Storage.
import { type IDBPDatabase, openDB } from 'idb'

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

const NAME = 'turnline'
const FORMAT_VERSION = 1
const ROWS = 'rows'

/** `undefined` where there is no IndexedDB, as on a server. Nothing is opened until the first read or write. */
export function createDatabase(owner: string, isLasting: boolean): Database | undefined {
  if (!('indexedDB' in globalThis)) return undefined
  let opening: Promise<IDBPDatabase> | undefined

  function open(): Promise<IDBPDatabase> {
    opening ??= openDB(NAME, FORMAT_VERSION, {
      upgrade(database) {
        database.createObjectStore(ROWS)
      },
    })
    return opening
  }

  /** A list sorts after every string and number, so the empty list is above all keys that go on from the prefix. */
  const rangeOf = (prefix: RowKey) => IDBKeyRange.bound([owner, ...prefix], [owner, ...prefix, []])

  return {
    owner,
    isLasting,
    async read(prefix) {
      const database = await open()
      return database.getAll(ROWS, rangeOf(prefix))
    },
    async write({ remove = [], put = [] }) {
      const database = await open()
      const transaction = database.transaction(ROWS, 'readwrite')
      const requests = [
        ...remove.map((prefix) => transaction.store.delete(rangeOf(prefix))),
        ...put.map((row) => transaction.store.put(row, [owner, ...row.key])),
      ]
      // Without this, the browser waits to hear from the page again, and a page that is closing would lose the write.
      transaction.commit()
      await Promise.all([...requests, transaction.done])
    },
  }
}
