// The page's one connection to IndexedDB. It is loaded on demand: `database.ts` is the way in.
import { type IDBPDatabase, openDB } from 'idb'
import { DATABASE_NAME, type Database, type Row, type RowKey } from './database.ts'

const FORMAT_VERSION = 1
const ROWS = 'rows'

let opening: Promise<IDBPDatabase> | undefined

async function open(): Promise<IDBPDatabase> {
  opening ??= openDB(DATABASE_NAME, FORMAT_VERSION, {
    upgrade(database) {
      database.createObjectStore(ROWS)
    },
    // `clearDrafts` deletes the database, which waits until every tab has closed it.
    blocking(_version, _nextVersion, event) {
      opening = undefined
      ;(event.target as IDBDatabase).close()
    },
    terminated() {
      opening = undefined
    },
  })
  try {
    return await opening
  } catch (error) {
    opening = undefined
    throw error
  }
}

/** A list sorts after every string and number, so the empty list is above all keys that go on from the prefix. */
function rangeOf(owner: string, prefix: RowKey): IDBKeyRange {
  return IDBKeyRange.bound([owner, ...prefix], [owner, ...prefix, []])
}

export async function read(owner: string, prefix: RowKey): Promise<Row[]> {
  const database = await open()
  return database.getAll(ROWS, rangeOf(owner, prefix))
}

/** As `read`, without loading the values. */
export async function readKeys(owner: string, prefix: RowKey): Promise<RowKey[]> {
  const database = await open()
  const keys = (await database.getAllKeys(ROWS, rangeOf(owner, prefix))) as (string | number)[][]
  return keys.map((key) => key.slice(1))
}

/** The owners that have rows, and whose names begin with `prefix`. */
export async function readOwners(prefix: string): Promise<string[]> {
  const database = await open()
  const keys = await database.getAllKeys(ROWS, IDBKeyRange.bound([prefix], [`${prefix}\uffff`]))
  return [...new Set((keys as [string][]).map(([owner]) => owner))]
}

export async function write(
  owner: string,
  { remove = [], put = [] }: Parameters<Database['write']>[0],
  signal?: AbortSignal,
): Promise<void> {
  const database = await open()
  signal?.throwIfAborted()
  const transaction = database.transaction(ROWS, 'readwrite')
  const requests = [
    ...remove.map((prefix) => transaction.store.delete(rangeOf(owner, prefix))),
    ...put.map((row) => transaction.store.put(row, [owner, ...row.key])),
  ]
  // Without this, the browser waits to hear from the page again, and a page that is closing would lose the write.
  transaction.commit()
  await Promise.all([...requests, transaction.done])
}
