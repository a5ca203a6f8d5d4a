import { randomId } from './id.ts'
import { createSessionStore, type SessionStore } from './session.ts'
import type { Connection, SessionLink, Transport } from './transport.ts'

/** The open sessions of one user on one backend. */
export interface Sessions {
  /**
   * The one store for a session. With no id it is the store of a new chat, whose first message opens a session.
   * It does no I/O until it is subscribed to or sent to.
   */
  get(sessionId: string | undefined, initialRecords?: readonly unknown[]): SessionStore
  /** Like the store's own `subscribe`, but it moves on to the next new chat when this one has become a session. */
  subscribe(sessionId: string | undefined, listener: () => void): () => void
  /** Tells which session a new chat's store has become. Returns a function that stops listening. */
  onOpened(listener: (sessionId: string, from: SessionStore) => void): () => void
  close(): void
}

export function createSessions(transport: Transport): Sessions {
  const stores = new Map<string | undefined, SessionStore>()
  const listeners = new Set<Parameters<Sessions['onOpened']>[0]>()

  function get(sessionId: string | undefined, initialRecords?: readonly unknown[]): SessionStore {
    const known = stores.get(sessionId)
    if (known) return known
    const onClose = () => stores.get(sessionId) === store && stores.delete(sessionId)
    const source =
      sessionId === undefined
        ? { ...transport, connect: (link: SessionLink) => newChat(link, store) }
        : transport
    const store: SessionStore = createSessionStore(source, sessionId ?? '', { initialRecords, onClose })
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
        get(sessionId).adopt(link.timeline().pending)
        store.close()
        for (const listener of listeners) listener(sessionId, store)
      },
    }
  }

  function onOpened(listener: Parameters<Sessions['onOpened']>[0]): () => void {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }

  return {
    get,
    onOpened,
    subscribe(sessionId, listener) {
      let unsubscribe = get(sessionId).subscribe(listener)
      if (sessionId !== undefined) return unsubscribe
      const stop = onOpened(() => {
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
