// The open sessions of one user on one backend, so that all views of a session share one store and one connection.
import { createStore, type StoreApi } from 'zustand/vanilla'
import { createEmitter } from '../../util/emitter.ts'
import { randomId } from '../../util/id.ts'
import { createWeakCache } from '../../util/weakCache.ts'
import type { Database } from './database.ts'
import { parseItem } from './entry.ts'
import { createSlots, nameOfSlot, type NewChat, slotOf } from './newChats.ts'
import { holdPage } from './page.ts'
import { createPlace, type Dormancy, entryName, type SessionsOptions } from './place.ts'
import { createSessionStore, hasMessageToSend, type SessionStore } from './session.ts'
import { customStorages } from './storage.ts'
import type { Connection, SessionLink, Transport } from './transport.ts'
import type { StorageState } from './upkeep.ts'

/** A session's id, or a new chat, whose first message opens a session. `undefined` is the first new chat on screen. */
export type SessionRef = string | NewChat | undefined

export interface Sessions {
  /** The one store for a session, which it makes if there is none. It is for acting on, and so ends a dormancy. */
  get(session: SessionRef): SessionStore
  /** The store, if there is one. It changes nothing, and so is safe during a render. */
  peek(session: SessionRef): SessionStore | undefined
  /** The draft's text, from the store or else from storage. It changes nothing. */
  peekDraft(session: SessionRef): string
  /**
   * Gives a session that is not open its first records. It is safe during a render: it notifies nobody, and if React
   * throws the render away, the store goes with it. So keep the store or the records until you have subscribed.
   */
  preload(sessionId: string, records: readonly unknown[]): SessionStore
  /** Like the store's own `subscribe`, but a new chat is followed to its next store once it has become a session. */
  subscribe(session: SessionRef, listener: () => void): () => void
  /** Carries a session's draft and unsent messages over to the next new chat. */
  moveToNewChat(session: SessionRef): void
  /** The user asks for a new chat while the one on screen may still be opening. That one then opens unseen. */
  startNewChat(): void
  /** A new chat has become a session. This and `onTurnChange` return a function that stops listening. */
  onOpened(listener: (sessionId: string, chat: NewChat | undefined) => void): () => void
  onTurnChange(listener: (sessionId: string | undefined) => void): () => void
  /** The user's part of IndexedDB. Absent on a server, and with `storage: false`. */
  readonly database?: Database
  readonly storageState: Pick<StoreApi<StorageState>, 'getState' | 'subscribe'>
  /**
   * In a browser, opens the sessions that have something left to send or save, and looks after storage until `close`.
   * The first `get` calls it. Never call it during a render.
   */
  start(): void
  close(): void
  /** Closes every session with no last save, since that would be made as whoever is signed in now. */
  signOut(): void
}

/** `pageId` stands in for a missing scope. A provider passes the same one for as long as it is mounted. */
export function createSessions(
  transport: Transport,
  options: SessionsOptions = {},
  pageId?: string,
  dormancy?: Dormancy,
): Sessions {
  /** By a session's id, or the name of a new chat's slot. */
  const stores = new Map<string, SessionStore>()
  const preloaded = createWeakCache<string, SessionStore>()
  const signedIn = new AbortController()
  const place = createPlace(transport.dialect.name, options, signedIn.signal, pageId, dormancy?.getState)
  const storageState = createStore<StorageState>(() => ({ unsent: {} }))
  const slots = createSlots((slot) =>
    hasMessageToSend(stores.get(nameOfSlot(slot))?.getState().timeline.pending ?? []),
  )
  const unsavedChanged = createEmitter<[]>()
  const removed = createEmitter<[string]>()
  const opened = createEmitter<[string, NewChat | undefined]>()
  const turnChanged = createEmitter<[string | undefined]>()
  /** A new chat may now stand for another store. */
  const slotsChanged = createEmitter<[]>()

  /** Present from `start` until `close`. */
  let running: AbortController | undefined

  const findKey = (session: SessionRef) =>
    typeof session === 'string' ? session : nameOfSlot(slots.find(session))
  const get = (session: SessionRef) =>
    typeof session === 'string' ? storeAt(session) : slotAt(slots.take(session))
  const slotAt = (slot: number) => storeAt(nameOfSlot(slot))

  function start(): void {
    if (running || signedIn.signal.aborted || !('window' in globalThis)) return
    running = new AbortController()
    const { signal } = running
    if (options.storage) customStorages.add(options.storage)
    if (place.pageId) holdPage({ backend: place.backend, id: place.pageId }, signal)
    const upkeep = {
      transport,
      place,
      signal,
      state: storageState,
      stores,
      storeAt,
      onUnsavedChange: unsavedChanged.on,
      onRemoved: removed.on,
    }
    // Sessions work without it, as they must if the network fails before it has loaded.
    import('./upkeep.ts').then(
      ({ startUpkeep }) => startUpkeep(upkeep),
      () => {},
    )
  }

  function stop(): void {
    running?.abort()
    running = undefined
  }

  function peek(session: SessionRef): SessionStore | undefined {
    const key = findKey(session)
    return stores.get(key) ?? preloaded.get(key)
  }

  function preload(sessionId: string, records: readonly unknown[]): SessionStore {
    const store = peek(sessionId) ?? createStoreFor(sessionId)
    if (!peek(sessionId)) preloaded.set(sessionId, store, records)
    store.seed(records)
    return store
  }

  function storeAt(key: string): SessionStore {
    start()
    const store = stores.get(key) ?? preloaded.get(key) ?? createStoreFor(key)
    preloaded.delete(key)
    stores.set(key, store)
    return store
  }

  function createStoreFor(key: string): SessionStore {
    const slot = slotOf(key)
    const isNewChat = slot !== undefined
    const store: SessionStore = createSessionStore(isNewChat ? newChatTransport(slot) : transport, key, {
      place,
      isNewChat,
      onTurnChange: () => turnChanged.emit(isNewChat ? undefined : key),
      onPendingChange() {
        if (isNewChat) queueMicrotask(() => moveBackTo(slot))
      },
      onStray: isNewChat ? () => openUnseen(slot) : undefined,
      onUnsavedChange: unsavedChanged.emit,
      onRemoved: () => removed.emit(key),
      onClose() {
        if (stores.get(key) === store) stores.delete(key)
        unsavedChanged.emit()
      },
    })
    return store
  }

  /** A new chat's one send opens the session. The message, and all that was typed meanwhile, then move there. */
  function newChatTransport(slot: number): Transport {
    function connect(link: SessionLink): Connection {
      link.setState('live')
      return {
        async send({ id: key }, stopped = link.signal) {
          const signal = AbortSignal.any([link.signal, stopped])
          const sessionId = (await transport.open?.({ key, signal })) ?? randomId()
          signal.throwIfAborted()
          const newChat = slotAt(slot)
          newChat.moveTo(storeAt(sessionId))
          newChat.close()
          opened.emit(sessionId, slots.ownerOf(slot))
          slotsChanged.emit()
        },
      }
    }
    return { ...transport, connect }
  }

  /** The chat on screen makes way, so that the user is not taken to a session that they did not begin here. */
  function openUnseen(slot: number): void {
    const next = slots.startOver(slot)
    if (next !== undefined) slotAt(slot).moveDraftTo(slotAt(next))
    slotsChanged.emit()
  }

  /** The chat brings its draft along, and finds there the first message if that has failed. */
  function moveBackTo(slot: number): void {
    const left = slots.moveBackTo(slot)
    if (left === undefined) return
    slotAt(left).moveTo(slotAt(slot))
    slotsChanged.emit()
  }

  function subscribeToNewChat(chat: NewChat | undefined, listener: () => void): () => void {
    const hide = chat && slots.show(chat)
    if (chat) slotsChanged.emit()
    let store = get(chat)
    let unsubscribe = store.subscribe(listener)
    const stopFollowing = slotsChanged.on(() => {
      if (get(chat) === store) return
      unsubscribe()
      store = get(chat)
      unsubscribe = store.subscribe(listener)
      listener()
    })
    return () => {
      stopFollowing()
      unsubscribe()
      hide?.()
      if (chat) slotsChanged.emit()
    }
  }

  return {
    get(session) {
      // A handler from before the sign-out is no sign of a user.
      if (!signedIn.signal.aborted) dormancy?.setState(false)
      return get(session)
    },
    peek,
    preload,
    peekDraft: (session) =>
      peek(session)?.getDraft() ??
      parseItem(place.storage.get(`${entryName(place.owner, place.backend, findKey(session))}:draft`)).draft,
    subscribe: (session, listener) =>
      typeof session === 'string' ? get(session).subscribe(listener) : subscribeToNewChat(session, listener),
    moveToNewChat(session) {
      if (typeof session === 'string') get(session).moveTo(slotAt(slots.firstFree()), 'undelivered')
    },
    startNewChat() {
      slots.startOver(slots.find(undefined))
      slotsChanged.emit()
    },
    onOpened: opened.on,
    onTurnChange: turnChanged.on,
    database: place.database,
    storageState,
    start,
    signOut() {
      signedIn.abort()
      for (const store of stores.values()) store.signOut()
      stop()
    },
    close() {
      for (const store of stores.values()) store.close()
      stop()
    },
  }
}
