// Keeps a session's pending messages and their items in storage alike, in both directions. Every tab shows each
// message and can retry or discard it. While it is queued or on its way, it belongs to one tab, until that tab is gone.
import { isObject } from '../../util/fields.ts'
import type { Dialect } from '../timeline/dialect.ts'
import { buildTimeline } from '../timeline/fold.ts'
import { localRecord } from '../timeline/local.ts'
import type { PendingMessage } from '../timeline/timeline.ts'
import { type Claim, createClaim, SETTLE_MS } from './claims.ts'
import { MESSAGE, parseItem, toItem } from './entry.ts'
import { isPacked } from './files.ts'
import { isShared, type Place } from './place.ts'
import type { Store } from './store.ts'

export interface StoredMessages {
  /** Writes the pending messages that have changed, and removes those that are gone. */
  readonly save: () => void
  /** Takes in what other tabs have stored. */
  readonly pull: () => void
  /** The first `pull`. */
  readonly restore: () => void
  /** The stored messages in order, with those from the backend's own queue, which `pull` does not show. */
  readonly read: () => readonly PendingMessage[]
  readonly remove: (id: string) => void
  /** Whether the message is another tab's to send. */
  readonly isForeign: (id: string) => boolean
  /** Resolves once no other tab can send this message. Absent if none ever could. */
  readonly claimed: (id: string) => Promise<void> | undefined
}

interface StoredMessagesOptions {
  readonly place: Place
  /** The name of the session's entry. */
  readonly name: string
  readonly dialect: Dialect
  readonly store: Store
  readonly signal: AbortSignal
  /** A new chat in another tab is another chat, so this one does not show what that is sending. */
  readonly isNewChat: boolean
  /** Another tab has taken a message over, or has stopped or discarded it. */
  readonly onTaken: (id: string) => void
  /** The tab that was to send this message is gone. */
  readonly onOrphan: (message: PendingMessage) => void
  /** Follows `onOrphan` if the message began a new chat in another tab, and not in this one before a reload. */
  readonly onStray?: () => void
}

/** Two messages' times differ by a millisecond at least. */
const JUST_BEFORE_MS = 0.5

/** Whether a message is on its way, or will leave by itself. */
export function isUnderway({ phase }: PendingMessage): boolean {
  return phase === 'sending' || phase === 'queued'
}

/** An entry's messages, oldest first, with their files still packed. */
export function readMessages({ storage }: Place, name: string, dialect: Dialect): readonly PendingMessage[] {
  const items = storage.names(name + MESSAGE).map((item) => parseItem(storage.get(item)))
  const records = items.sort((a, b) => a.at - b.at).map(({ record }) => record)
  return records.length ? buildTimeline(records, dialect).pending : []
}

export function createStoredMessages(options: StoredMessagesOptions): StoredMessages {
  const { place, name, store, signal } = options
  const { storage, files } = place
  /** By id, the JSON of each message that is both in the timeline and in storage. */
  const synced = new Map<string, string>()
  const claims = new Map<string, Claim>()
  const foreign = new Set<string>()
  /** Messages that were delivered or discarded here. A slower tab may still write one again. */
  const finished = new Set<string>()
  let lastAt = 0
  /** The tab's own item, which names the first message of its new chat, so that a reload can tell that from a stray. */
  const opening = options.isNewChat && isShared(place) ? `${name}:opening` : undefined

  const find = (id: string) => store.timeline().pending.find((message) => message.id === id)
  const read = () => readMessages(place, name, options.dialect)

  signal.addEventListener('abort', () => {
    for (const id of claims.keys()) release(id)
  })

  function claim(id: string): Claim | undefined {
    if (!isShared(place) || claims.has(id)) return claims.get(id)
    const item = name + MESSAGE + id
    const created = createClaim(item, foreign.has(id) ? storage : undefined)
    claims.set(id, created)
    if (!foreign.has(id)) void created.granted.then(() => markLocked(item))
    return created
  }

  /** Other tabs may now queue for the lock. */
  function markLocked(item: string): void {
    const { record, at, awaitsLock } = parseItem(storage.get(item))
    if (awaitsLock) storage.set(item, toItem({ record, at }))
  }

  function release(id: string): void {
    claims.get(id)?.release()
    claims.delete(id)
    foreign.delete(id)
  }

  function storedAt(id: string): number {
    return parseItem(storage.get(name + MESSAGE + id)).at
  }

  /** A message that the backend has queued gets a new id and so a new item, which must keep its place among the rest. */
  function timeOfNew(id: string): number {
    const { pending } = store.timeline()
    const later = pending.slice(pending.findIndex((message) => message.id === id) + 1)
    const nextAt = later.map((message) => storedAt(message.id)).find(Boolean)
    lastAt = Math.max(Date.now(), lastAt + 1)
    return nextAt ? nextAt - JUST_BEFORE_MS : lastAt
  }

  function write(message: PendingMessage): void {
    const item = name + MESSAGE + message.id
    const at = storedAt(message.id) || timeOfNew(message.id)
    const awaitsLock = claims.get(message.id)?.isLocked() === false && !foreign.has(message.id)
    storage.set(item, toItem({ record: localRecord('pending', { message }), at, awaitsLock }))
  }

  function remove(id: string): void {
    storage.set(name + MESSAGE + id, undefined)
    finished.add(id)
    synced.delete(id)
    release(id)
  }

  function save(): void {
    for (const message of store.timeline().pending) {
      const { id } = message
      const packed = { ...message, files: files.pack(message.files) }
      const json = JSON.stringify(packed)
      if (synced.get(id) === json) continue
      synced.set(id, json)
      finished.delete(id)
      if (isUnderway(message) && !message.accepted) claim(id)
      else release(id)
      write(packed)
    }
    for (const id of synced.keys()) if (!find(id)) remove(id)
    if (opening) place.tabStorage.set(opening, store.timeline().pending.find(isUnderway)?.id)
  }

  function takeOver(id: string): void {
    const message = read().find((stored) => stored.id === id)
    if (!message || !foreign.delete(id)) return
    const isStray = opening && place.tabStorage.get(opening) !== id
    options.onOrphan(find(id) ?? message)
    if (isStray) options.onStray?.()
    void unpack(id)
  }

  async function waitForOwner(id: string): Promise<void> {
    foreign.add(id)
    const waiting = claim(id)
    await waiting?.granted
    setTimeout(() => {
      pull()
      if (waiting && claims.get(id) === waiting) takeOver(id)
    }, SETTLE_MS)
  }

  async function unpack(id: string): Promise<void> {
    const packed = find(id)?.files
    if (!packed?.some(isPacked)) return
    const unpacked = await files.unpack(packed)
    const message = find(id)
    if (message && !signal.aborted)
      store.append([localRecord('pending', { message: { ...message, files: unpacked } })])
  }

  function wasDelivered(id: string): boolean {
    return store.records().some((record) => isObject(record) && record.pendingId === id)
  }

  function hide(id: string): void {
    synced.delete(id)
    if (!find(id)) return
    options.onTaken(id)
    store.append([localRecord('discard', { id })])
  }

  function show(message: PendingMessage): void {
    const { id } = message
    const json = JSON.stringify(message)
    if (synced.get(id) === json) return
    if (finished.has(id) || wasDelivered(id)) return remove(id)
    if (!isUnderway(message)) release(id)
    else if (!foreign.has(id)) {
      // Two tabs have pressed Retry at once. The one with the lock goes on.
      if (claims.get(id)?.isLocked()) return
      release(id)
      void waitForOwner(id)
    }
    if (options.isNewChat && foreign.has(id)) return hide(id)
    options.onTaken(id)
    synced.set(id, json)
    store.append([localRecord('pending', { message })])
    void unpack(id)
  }

  function pull(): void {
    if (signal.aborted) return
    const stored = read()
    for (const id of [...synced.keys(), ...foreign]) {
      // The backend's history says what becomes of a message in its queue.
      const shown = find(id)
      if (shown?.accepted && isUnderway(shown)) continue
      if (stored.some((message) => message.id === id)) continue
      hide(id)
      release(id)
    }
    for (const message of stored) if (!message.accepted) show(message)
    store.flush()
  }

  function restore(): void {
    pull()
    // Where no other tab can have it, a message is a reloaded page's.
    if (!isShared(place)) for (const id of foreign) takeOver(id)
  }

  return {
    save,
    pull,
    restore,
    read,
    remove,
    isForeign: (id) => foreign.has(id),
    claimed: (id) => claims.get(id)?.granted,
  }
}
