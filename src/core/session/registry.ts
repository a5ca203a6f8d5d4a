// The open sessions of one user on one backend, so that all views of a session share one store and one connection.
import { createEmitter } from '../../util/emitter.ts'
import { randomId } from '../../util/id.ts'
import { createWeakCache } from '../../util/weakCache.ts'
import { createDatabase } from './database.ts'
import { createSlots, type NewChat } from './newChats.ts'
import { createSessionStore, hasMessageToSend, type SessionStore } from './session.ts'
import { createDraftStorage, type DraftStorage, entryName, openEntry, readEntry } from './storage.ts'
import type { Connection, SessionLink, Transport } from './transport.ts'

/** A session's id, or a new chat, whose first message opens a session. `undefined` is the first new chat on screen. */
export type SessionRef = string | NewChat | undefined

export interface Sessions {
  /** The one store for a session, which it makes if there is none. */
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
  close(): void
  /** Closes every session with no last save, since that would be made as whoever is signed in now. */
  signOut(): void
}

export interface SessionsOptions {
  /** The user's id, which keeps their stored drafts apart from another's. */
  readonly scope?: string
  /** Where drafts and unsent messages outlast a reload. Default `sessionStorage`; `false` keeps them in memory. */
  readonly storage?: DraftStorage | false
}

/** A session's id, or the number of a new chat's slot. */
type Key = string | number

export function createSessions(transport: Transport, options: SessionsOptions = {}): Sessions {
  const stores = new Map<Key, SessionStore>()
  const preloaded = createWeakCache<Key, SessionStore>()
  const storage = createDraftStorage(options.storage)
  const database =
    options.scope && options.storage !== false ? createDatabase(options.scope, true) : undefined
  const slots = createSlots((slot) => hasMessageToSend(stores.get(slot)?.getState().timeline.pending ?? []))
  const opened = createEmitter<[string, NewChat | undefined]>()
  const turnChanged = createEmitter<[string | undefined]>()
  /** A new chat may now stand for another store. */
  const slotsChanged = createEmitter<[]>()

  const findKey = (session: SessionRef): Key => (typeof session === 'string' ? session : slots.find(session))
  const get = (session: SessionRef) => storeAt(typeof session === 'string' ? session : slots.take(session))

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

  function entryNameOf(key: Key): string {
    const newChatName = key === 0 ? '' : ` new chat ${key}`
    return entryName(options.scope ?? '', transport.dialect.name, typeof key === 'string' ? key : newChatName)
  }

  function storeAt(key: Key): SessionStore {
    const store = stores.get(key) ?? preloaded.get(key) ?? createStoreFor(key)
    preloaded.delete(key)
    stores.set(key, store)
    return store
  }

  function createStoreFor(key: Key): SessionStore {
    const sessionId = typeof key === 'string' ? key : undefined
    const source = typeof key === 'string' ? transport : newChatTransport(key)
    const store: SessionStore = createSessionStore(source, sessionId ?? '', {
      saved: openEntry(storage, entryNameOf(key)),
      database,
      onTurnChange: () => turnChanged.emit(sessionId),
      onPendingChange() {
        if (typeof key === 'number') queueMicrotask(() => moveBackTo(key))
      },
      onClose() {
        if (stores.get(key) === store) stores.delete(key)
      },
    })
    return store
  }

  /** A new chat's one send opens the session. The message, and all that was typed meanwhile, then move there. */
  function newChatTransport(slot: number): Transport {
    function connect(link: SessionLink): Connection {
      link.setState('live')
      return {
        async send({ id: key }) {
          const sessionId = (await transport.open?.({ key, signal: link.signal })) ?? randomId()
          link.signal.throwIfAborted()
          const newChat = storeAt(slot)
          newChat.moveTo(storeAt(sessionId))
          newChat.close()
          opened.emit(sessionId, slots.ownerOf(slot))
          slotsChanged.emit()
        },
      }
    }
    return { ...transport, connect }
  }

  /** The chat brings its draft along, and finds there the first message if that has failed. */
  function moveBackTo(slot: number): void {
    const left = slots.moveBackTo(slot)
    if (left === undefined) return
    storeAt(left).moveTo(storeAt(slot))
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
    get,
    peek,
    preload,
    peekDraft: (session) =>
      peek(session)?.getDraft() ?? readEntry(storage, entryNameOf(findKey(session))).draft,
    subscribe: (session, listener) =>
      typeof session === 'string' ? get(session).subscribe(listener) : subscribeToNewChat(session, listener),
    moveToNewChat(session) {
      if (typeof session === 'string') get(session).moveTo(storeAt(slots.firstFree()), 'undelivered')
    },
    startNewChat() {
      slots.startOver()
      slotsChanged.emit()
    },
    onOpened: opened.on,
    onTurnChange: turnChanged.on,
    signOut() {
      for (const store of stores.values()) store.signOut()
    },
    close() {
      for (const store of stores.values()) store.close()
    },
  }
}
