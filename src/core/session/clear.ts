// Sign-out: removing all that the kit has stored in this browser.
import { DATABASE_NAME } from './database.ts'
import { announce } from './announcements.ts'
import { attempt, CLEARED, customStorages, type DraftStorage, INDEX, namesIn, PREFIX } from './storage.ts'

/**
 * Removes every draft, unsent message, file and conversation that the kit has stored, and closes every session, in all
 * tabs. Call it at sign-out. Pass a storage of your own if no provider on this page has been given it.
 */
export function clearDrafts(storage?: DraftStorage): void {
  dispatchEvent(new Event(CLEARED))
  announce({ type: 'cleared' })
  if (storage) customStorages.add(storage)
  for (const custom of customStorages) attempt(() => clear(custom))
  attempt(() => clear(sessionStorage))
  attempt(() => clear(localStorage))
  // This one call needs no open connection, so it is carried out even if the app leaves the page at once.
  attempt(() => indexedDB.deleteDatabase(DATABASE_NAME))
}

function clear(storage: DraftStorage): void {
  for (const name of [...namesIn(storage), INDEX]) if (name.startsWith(PREFIX)) storage.removeItem(name)
}
