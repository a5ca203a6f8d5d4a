import { randomId } from '../../util/id.ts'
import { createDraftStorage, createSaved, type DraftStorage } from './drafts.ts'
import { createSessionStore, type SessionStore } from './store.ts'
import type { Connection, SessionLink, Transport } from './transport.ts'

/** The open sessions of one user on one backend. An id of `undefined` is a new chat, whose first message opens a session. */
export interface Sessions {
  /** The one store for a session. It does no I/O until it is subscribed to or sent to. */
  get(sessionId: string | undefined): SessionStore
  /** Like the store's own `subscribe`, but it moves on to the next new chat when this one has become a session. */
  subscribe(sessionId: string | undefined, listener: () => void): () => void
  /** Carries a session's draft and unsent messages over to the new chat. */
  moveToNewChat(sessionId: string | undefined): void
  /** Each of these returns a function that stops listening. */
  onOpened(listener: (sessionId: string) => void): () => void
  onTurnChange(listener: (sessionId: string | undefined) => void): () => void
  close(): void
}

export interface SessionsOptions {
  /** The user's id, which keeps their stored drafts apart from another's. */
  readonly scope?: string
  /** Where drafts and unsent messages outlast a reload. Default `sessionStorage`; `false` keeps them in memory. */
  readonly storage?: DraftStorage | false
}

const MOST_UNOPENED = 32

export function createSessions(
  transport: Transport,
  { scope = '', storage }: SessionsOptions = {},
): Sessions {
  const stores = new Map<string | undefined, SessionStore>()
  const drafts = createDraftStorage(storage)
  const opened = createEmitter<[string]>()
  const turnChanged = createEmitter<[string | undefined]>()

  function get(sessionId: string | undefined): SessionStore {
    const known = stores.get(sessionId)
    if (known) return known
    // A render that React throws away leaves a store that nothing will open, and so nothing will close.
    const unopened = [...stores.values()].filter((other) => !('steer' in other.getState().can))
    unopened.at(-MOST_UNOPENED)?.close()
    const source =
      sessionId === undefined
        ? { ...transport, connect: (link: SessionLink) => newChat(link, store) }
        : transport
    const store: SessionStore = createSessionStore(source, sessionId ?? '', {
      saved: createSaved(drafts, [scope, transport.dialect.name, sessionId ?? '']),
      onClose: () => stores.get(sessionId) === store && stores.delete(sessionId),
      onTurnChange: () => turnChanged.emit(sessionId),
    })
    stores.set(sessionId, store)
    return store
  }

  /** Its only message opens the session, and everything typed meanwhile moves there. */
  function newChat(link: SessionLink, store: SessionStore): Connection {
    link.setState('live')
    return {
      async send({ id: key }) {
        const sessionId = (await transport.open?.({ key, signal: link.signal })) ?? randomId()
        link.signal.throwIfAborted()
        store.moveTo(get(sessionId))
        store.close()
        opened.emit(sessionId)
      },
    }
  }

  return {
    get,
    onOpened: opened.on,
    onTurnChange: turnChanged.on,
    moveToNewChat: (sessionId) =>
      sessionId === undefined || get(sessionId).moveTo(get(undefined), 'undelivered'),
    subscribe(sessionId, listener) {
      let unsubscribe = get(sessionId).subscribe(listener)
      if (sessionId !== undefined) return unsubscribe
      const stop = opened.on(() => {
        unsubscribe()
        unsubscribe = get(undefined).subscribe(listener)
        listener()
      })
      return () => {
        stop()
        unsubscribe()
      }
    },
    close() {
      for (const store of stores.values()) store.close()
    },
  }
}

function createEmitter<Args extends unknown[]>() {
  const listeners = new Set<(...args: Args) => void>()
  return {
    emit: (...args: Args) => listeners.forEach((listener) => listener(...args)),
    on: (listener: (...args: Args) => void) => (
      listeners.add(listener),
      () => void listeners.delete(listener)
    ),
  }
}
