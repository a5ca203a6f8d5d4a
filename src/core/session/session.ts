// One session, put together from its parts: the store, the connection, the outbox, the draft and the commands.
import { localRecord } from '../timeline/local.ts'
import { type Commands, createCommands } from './commands.ts'
import { createConnector } from './connection.ts'
import { createDraft, type Draft, joinTexts } from './drafts.ts'
import { openEntry } from './entry.ts'
import { createLifetime } from './lifetime.ts'
import { createNotes, openPins } from './notes.ts'
import { createOutbox, type Outbox } from './outbox.ts'
import { createPlace, type Place } from './place.ts'
import { migrate } from './released.ts'
import { createStore, type SessionState } from './store.ts'
import { isUnderway } from './storedMessages.ts'
import type { Transport } from './transport.ts'

/** One session. It does no I/O until it is subscribed to or sent to. */
export interface SessionStore extends Outbox, Draft, Commands {
  /** It changes at most once a frame while records stream. */
  readonly getState: () => SessionState
  /** The first subscriber opens the connection. It closes shortly after the last one leaves. */
  readonly subscribe: (listener: () => void) => () => void
  /** Hands the draft and every pending message to another session. With a `phase`, they wait there for the user. */
  readonly moveTo: (other: SessionStore, phase?: 'undelivered') => void
  /** Hands over the draft alone. All tabs show a new chat's draft, so that moves only if it was typed in this one. */
  readonly moveDraftTo: (other: SessionStore) => void
  /** Gives a first log to a session that has none and was never opened, and so has no subscriber to notify. */
  readonly seed: (records: readonly unknown[]) => void
  /** A copy of the log, fit for export. */
  readonly records: () => unknown[]
  /** Tries again after the connection has failed. */
  readonly reconnect: () => void
  /** The session is known to be gone, whether or not the backend says so here. */
  readonly markDeleted: () => void
  /** As `markDeleted`, when the user has deleted it: its draft and unsent messages go too. */
  readonly markRemoved: () => void
  /** Runs the removal of the session from wherever it is stored. Nothing is saved meanwhile, or once it has worked. */
  readonly remove: (removal: () => Promise<void>) => Promise<void>
  readonly close: () => void
  /** Closes it with no last save, since that would be made as whoever is signed in now. */
  readonly signOut: () => void
}

export interface SessionOptions {
  /** Default: nothing outlasts the session. */
  readonly place?: Place
  /** The session's id is then only the name of a new chat's slot. */
  readonly isNewChat?: boolean
  /** A turn has begun, paused or ended, or the backend has said so of the session. */
  readonly onTurnChange?: () => void
  readonly onPendingChange?: () => void
  readonly onUnsavedChange?: () => void
  /** A new chat has taken over the first message of one in a tab that is gone. */
  readonly onStray?: () => void
  readonly onRemoved?: () => void
  readonly onClose?: () => void
}

export function createSessionStore(
  transport: Transport,
  sessionId: string,
  options: SessionOptions = {},
): SessionStore {
  const { place = createPlace('', { storage: false }), isNewChat = false } = options
  const saved = openEntry(place, sessionId, isNewChat)
  const store = createStore(transport.dialect)
  const lifetime = createLifetime(() => hasMessageToSend(store.timeline().pending), place.signedOut)
  const notes = createNotes(saved, store)
  const draft = createDraft(saved)
  const connector = createConnector({
    transport,
    sessionId,
    store,
    lifetime,
    place,
    remember: notes.remember,
    openPins: (signal) => openPins(saved, signal),
    beforeFirstOpen() {
      migrate(place, sessionId)
      saved.pull()
      notes.load()
    },
    onFirstOpen() {
      void outbox.restore()
      globalThis.addEventListener?.('storage', pull)
    },
  })
  const outbox = createOutbox({
    transport,
    store,
    connector,
    place,
    saved,
    isNewChat,
    draft,
    notes,
    onStray: options.onStray,
    signal: lifetime.signal,
  })

  // This listener is the first, so a message is in storage before anything else hears of it or sends it.
  store.subscribe(onChange)
  store.beforeFlush(restoreNotes)
  lifetime.signal.addEventListener('abort', () => {
    store.cancelFlush()
    globalThis.removeEventListener?.('storage', pull)
    options.onClose?.()
  })

  function pull(): void {
    saved.pull()
    outbox.pull()
  }

  function restoreNotes(): void {
    if (connector.hasHistory()) notes.restore()
  }

  function onChange(state: SessionState, previous: SessionState): void {
    const { timeline } = state
    const last = previous.timeline
    // A list that was read as the turn ended may be from before the save.
    if (previous.unsaved && !state.unsaved) options.onTurnChange?.()
    if (state.unsaved !== previous.unsaved) options.onUnsavedChange?.()
    if (timeline === last || !connector.wasOpened() || lifetime.signal.aborted) return
    if (timeline.pending !== last.pending) {
      outbox.save()
      options.onPendingChange?.()
    }
    // A history that has just loaded is no news.
    if (state.connection === previous.connection && hasTurnChanged(state, previous)) options.onTurnChange?.()
    if (
      timeline.turns !== last.turns ||
      timeline.status !== last.status ||
      timeline.pending !== last.pending
    ) {
      // The outbox may be what caused this change, and must finish that first.
      queueMicrotask(outbox.pump)
      lifetime.closeWhenUnused()
    }
  }

  function subscribe(listener: () => void): () => void {
    const cleanups = [lifetime.retain(), store.subscribe(listener), saved.subscribe(listener)]
    if (!connector.wasOpened()) connector.connect()
    return () => {
      for (const cleanup of cleanups) cleanup()
    }
  }

  function markDeleted(): void {
    void connector.forget()
    store.append([localRecord('session', { status: 'deleted' })])
    outbox.halt()
  }

  function markRemoved(): void {
    markDeleted()
    outbox.clear()
    saved.clear()
  }

  async function remove(removal: () => Promise<void>): Promise<void> {
    // A save that landed after the removal would bring the session back.
    await connector.forget()
    try {
      await removal()
    } catch (error) {
      if (connector.wasOpened()) connector.connect()
      throw error
    }
    markRemoved()
    options.onRemoved?.()
    // The session is gone from where it counts, even if the browser's storage is blocked.
    if (place.database)
      await transport
        .kept?.(place.database)
        .remove(sessionId)
        .catch(() => {})
  }

  function moveTo(other: SessionStore, phase?: 'undelivered'): void {
    const { pending } = store.timeline()
    // The prompt that an edit replaces is not in the other session.
    other.adopt(
      pending.map((message) => ({ ...message, replaces: undefined, phase: phase ?? message.phase })),
    )
    moveDraftTo(other)
    store.append(pending.map(({ id }) => localRecord('discard', { id })))
    store.flush()
  }

  function moveDraftTo(other: SessionStore): void {
    saved.pull()
    if (isNewChat && !saved.isOwnDraft()) return
    const files = [...(other.getDraftExtras()?.files ?? []), ...(draft.getDraftExtras()?.files ?? [])]
    other.setDraft(joinTexts(other.getDraft(), draft.getDraft()))
    other.changeDraftExtras({ files })
    draft.setDraft('')
  }

  return {
    ...createCommands({ transport, store, connector, outbox }),
    getState: store.getState,
    subscribe,
    send: outbox.send,
    retry: outbox.retry,
    discard: outbox.discard,
    edit: outbox.edit,
    adopt: outbox.adopt,
    getDraft: draft.getDraft,
    setDraft: draft.setDraft,
    getDraftExtras: draft.getDraftExtras,
    changeDraftExtras: draft.changeDraftExtras,
    moveTo,
    moveDraftTo,
    seed(records) {
      if (connector.wasOpened() || store.records().length) return
      store.append(records)
      store.flush()
    },
    records: () => [...store.records()],
    reconnect() {
      connector.connect()
    },
    markDeleted,
    markRemoved,
    remove,
    close: lifetime.close,
    signOut: lifetime.signOut,
  }
}

/** Whether a message is on its way, or will leave by itself. */
export function hasMessageToSend(pending: SessionState['timeline']['pending']): boolean {
  return pending.some(isUnderway)
}

function hasTurnChanged({ timeline }: SessionState, { timeline: last }: SessionState): boolean {
  const turn = timeline.turns.at(-1)
  const lastTurn = last.turns.at(-1)
  const hasNewStatus = timeline.status !== undefined && timeline.status !== last.status
  return turn?.id !== lastTurn?.id || turn?.outcome !== lastTurn?.outcome || hasNewStatus
}
