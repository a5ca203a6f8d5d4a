// Removing what nobody can come back for: the rows of pages that are gone, and files that no message has any more.
import { sleep } from '../../net/retry.ts'
import { findLocks } from './claims.ts'
import { createDatabase, loadIndexedDb } from './database.ts'
import { REFERENCE } from './files.ts'
import { heldPages, inheritedPages, PAGE } from './page.ts'
import type { Place } from './place.ts'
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

/** Removes each file soon after the last draft or message that had it is gone. */
export function sweepFiles(
  { owner, backend, storage, files, database }: Place,
  signal: AbortSignal,
  onSwept: () => void,
): void {
  let timer: ReturnType<typeof setTimeout> | undefined

  async function sweep(): Promise<void> {
    if (!database) return
    const { readKeys } = await loadIndexedDb()
    const keys = await readKeys(database.owner, ['file', backend]).catch(() => [])
    if (signal.aborted) return
    const items = storage.names(itemsOf(owner)).map((name) => storage.get(name))
    const isUsed = (reference: string) => items.some((item) => item?.includes(reference))
    const isOld = (reference: string) =>
      Number.parseInt(reference.slice(REFERENCE.length)) < Date.now() - NEW_FILE_MS
    const candidates = keys.map((key) => String(key.at(-1))).filter(isOld)
    for (const [url, { reference }] of files.known) {
      if (isUsed(reference)) continue
      files.known.delete(url)
      candidates.push(reference)
    }
    onSwept()
    const remove = candidates
      .filter((reference) => !isUsed(reference))
      .map((reference) => ['file', backend, reference])
    if (remove.length) await database.write({ remove })
  }

  function schedule(): void {
    clearTimeout(timer)
    timer = setTimeout(() => {
      sweep().catch(ignore)
    }, FILE_GRACE_MS)
  }

  const stop = storage.onSet((name) => {
    if (!name.endsWith(':draft')) schedule()
  })
  signal.addEventListener('abort', () => {
    stop()
    clearTimeout(timer)
  })
  schedule()
}
