// Removing what nobody can come back for: the rows of pages that are gone, and files that no message has any more.
import { sleep } from '../../net/retry.ts'
import { findLocks } from './claims.ts'
import { createDatabase, loadIndexedDb } from './database.ts'
import { REFERENCE } from './files.ts'
import { heldPages, inheritedPages, PAGE } from './page.ts'
import { entryName, type Place } from './place.ts'
import { attempt, createSafeStorage, PREFIX, type SafeStorage } from './storage.ts'

/** A page has no lock while it reloads, so it counts as gone only if it still has none this much later. */
const RELOAD_MS = 60_000
/** Without Web Locks, nothing says whether a page in another tab is open. It counts as gone at this age. */
const MAX_PAGE_AGE_MS = 7 * 24 * 60 * 60_000
/** A file that has lost its message may be on its way to another, as when a new chat opens its session. */
const FILE_GRACE_MS = 1000
/** Another tab stores a file just ahead of the message that has it. */
const NEW_FILE_MS = 60_000

/** Storage that is blocked has nothing to remove. */
function ignore(): void {}

const itemsOf = (owner: string) => `${PREFIX}[${JSON.stringify(owner)},`

function removeItems(storage: SafeStorage, prefix: string): void {
  for (const name of storage.names(prefix)) storage.set(name, undefined)
}

function removeRows(owner: string): void {
  createDatabase(owner, false)
    ?.write({ remove: [[]] })
    .catch(ignore)
}

/** Removes all that a place's owner has stored. */
export function erase({ owner, storage, tabStorage, database }: Place): void {
  removeItems(storage, itemsOf(owner))
  removeItems(tabStorage, itemsOf(owner))
  if (database) removeRows(database.owner)
}

function isOfThisPage(id: string): boolean {
  return [...heldPages, ...(attempt(inheritedPages) ?? [])].some((page) => page.id === id)
}

/** `sessionStorage` is this tab's alone, so any other page's items in it are left over, or a duplicated tab's copies. */
function sweepTab(): void {
  const storage = createSafeStorage(() => sessionStorage)
  for (const name of storage.names(`${PREFIX}["${PAGE}`))
    if (!isOfThisPage(name.split('"')[1] ?? '')) storage.set(name, undefined)
}

async function findAbsentPages(): Promise<string[]> {
  const { readOwners } = await loadIndexedDb()
  const ids = await readOwners(PAGE)
  const locks = await findLocks()?.query()
  const isOpen = (id: string) =>
    locks
      ? locks.held?.some(({ name }) => name === PREFIX + id)
      : Number.parseInt(id.slice(PAGE.length)) > Date.now() - MAX_PAGE_AGE_MS
  return ids.filter((id) => !isOpen(id) && !isOfThisPage(id))
}

async function sweepOtherPages(signal: AbortSignal): Promise<void> {
  const absent = await findAbsentPages()
  if (!absent.length) return
  await sleep(RELOAD_MS, signal)
  for (const id of await findAbsentPages()) if (absent.includes(id)) removeRows(id)
}

/** Shows other tabs that this place's page is open, erases it once `signal` aborts, and sweeps pages that are gone. */
export function sweepPages({ pageId, database }: Place, signal: AbortSignal): void {
  if (database) {
    sweepTab()
    sweepOtherPages(signal).catch(ignore)
  }
  if (!pageId) return
  const ended = new Promise<void>((resolve) => {
    if (signal.aborted) resolve()
    else signal.addEventListener('abort', () => resolve())
  })
  findLocks()
    ?.request(PREFIX + pageId, { mode: 'shared' }, () => ended)
    .catch(ignore)
  void ended.then(() => {
    if (isOfThisPage(pageId)) return
    sweepTab()
    removeRows(pageId)
  })
}

interface FileSweepOptions {
  readonly place: Place
  readonly signal: AbortSignal
  /** The sessions that are open, by their names in storage. */
  readonly openSessions: () => Iterable<string>
  readonly onSwept: () => void
}

/**
 * Drops from memory the stored files that no open session has, and from the database those that no draft or message
 * has. Returns a function that schedules this: call it whenever either may have changed.
 */
export function createFileSweep({ place, signal, openSessions, onSwept }: FileSweepOptions): () => void {
  const { owner, backend, storage, files, database } = place
  /** The stored files that this page has had. Unlike another tab's, they cannot be ahead of their messages. */
  const own = new Set<string>()
  let timer: ReturnType<typeof setTimeout> | undefined

  const itemsUnder = (prefix: string) => storage.names(prefix).map((name) => storage.get(name) ?? '')
  const isIn = (items: readonly string[], reference: string) => items.some((item) => item.includes(reference))
  const isOld = (reference: string) =>
    Number.parseInt(reference.slice(REFERENCE.length)) < Date.now() - NEW_FILE_MS

  function sweepMemory(): void {
    const all = itemsUnder(itemsOf(owner))
    const open = [...openSessions()].flatMap((session) => itemsUnder(entryName(owner, backend, session)))
    for (const [url, { reference, status }] of files.known) {
      own.add(reference)
      if (!isIn(status === 'kept' ? open : all, reference)) files.known.delete(url)
    }
    onSwept()
  }

  async function sweepDatabase(): Promise<void> {
    if (!database) return
    const { readKeys } = await loadIndexedDb()
    const keys = await readKeys(database.owner, ['file', backend])
    if (signal.aborted) return
    const all = itemsUnder(itemsOf(owner))
    const remove = keys.filter((key) => {
      const reference = String(key.at(-1))
      return (own.has(reference) || isOld(reference)) && !isIn(all, reference)
    })
    if (remove.length) await database.write({ remove })
  }

  signal.addEventListener('abort', () => clearTimeout(timer))
  return () => {
    clearTimeout(timer)
    timer = setTimeout(() => {
      sweepMemory()
      sweepDatabase().catch(ignore)
    }, FILE_GRACE_MS)
  }
}
