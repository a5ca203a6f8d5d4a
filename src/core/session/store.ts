import { createStore } from 'zustand/vanilla'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { buildTimeline, createFold } from '../timeline/fold.ts'
import { localRecord } from '../timeline/local.ts'
import { isRetractable, type Timeline } from '../timeline/timeline.ts'
import { createDraftStorage, createSaved, type SavedStore } from './drafts.ts'
import { onNextFrame } from './frame.ts'
import { createOutbox, type Outbox } from './outbox.ts'
import type { Answer, Capability, Connection, Transport } from './transport.ts'

export type ConnectionState = 'connecting' | 'live' | 'reconnecting' | 'failed'

export interface SessionState {
  readonly timeline: Timeline
  readonly connection: ConnectionState
  /** Why the connection failed. */
  readonly error?: TurnlineError
  /** Why the last message failed. */
  readonly sendError?: TurnlineError
  /** What the backend can do. Empty until the connection opens. */
  readonly can: Readonly<Partial<Record<Capability, boolean>>>
}

/** One session's state, connection and outbox. The state changes at most once a frame while records stream. */
export interface SessionStore extends Outbox {
  readonly getState: () => SessionState
  /** The first subscriber opens the connection. It closes shortly after the last one leaves. */
  readonly subscribe: (listener: () => void) => () => void
  /** What the user has typed and not sent. A change reaches subscribers, but is no change of state. */
  readonly getDraft: () => string
  readonly setDraft: (text: string) => void
  /** Takes a pending message back into the draft, ahead of what is there. */
  readonly edit: (id: string) => void
  /** Hands the draft and every pending message to another session. With a `phase`, they wait there for the user. */
  readonly moveTo: (other: SessionStore, phase?: 'undelivered') => void
  /** Adds records that were fetched ahead, as on a server. It does nothing once the connection has opened. */
  readonly seed: (records: readonly unknown[]) => void
  /** A copy of the log, fit for export. */
  readonly records: () => unknown[]
  /** Stops the turn. Messages that were waiting for it are left to the user. */
  readonly cancel: () => Promise<void>
  readonly respond: (answer: Answer) => Promise<void>
  readonly suspend: () => Promise<void>
  readonly resume: () => Promise<void>
  /** Tries again after the connection has failed. */
  readonly reconnect: () => void
  /** The session is known to be gone, whether or not the backend says so here. */
  readonly markDeleted: () => void
  readonly close: () => void
}

export interface SessionOptions {
  readonly saved?: SavedStore
  /** A turn has begun, paused or ended, or the backend has said so of the session. */
  readonly onTurnChange?: () => void
  readonly onClose?: () => void
}

/** Long enough to outlast a remount or a change of route. */
const LINGER_MS = 1000
const CAPABILITIES: readonly Capability[] = [
  'steer',
  'followUp',
  'cancel',
  'respond',
  'suspend',
  'resume',
  'replace',
]

export function createSessionStore(
  transport: Transport,
  sessionId: string,
  options: SessionOptions = {},
): SessionStore {
  let fold = createFold(transport.dialect)
  const { saved = createSaved(createDraftStorage(false), []) } = options
  const unrestoredNotes = [...saved.getState().notes]
  const answering = new Set<string | undefined>()
  const store = createStore<SessionState>(() => ({
    timeline: fold.timeline(),
    connection: 'connecting',
    can: {},
  }))
  const lifetime = new AbortController()
  let open: { readonly connection: Connection; readonly controller: AbortController } | undefined
  let hasHistory = false
  let holds = 0
  let cancelFlush: (() => void) | undefined
  let lingering: ReturnType<typeof setTimeout> | undefined

  function flush(change?: Partial<SessionState>): Timeline {
    cancelFlush?.()
    cancelFlush = undefined
    // Without the history that they belong to, they would be prompts with no answers.
    if (hasHistory && fold.timeline().turns.length) fold.add(unrestoredNotes.splice(0))
    const timeline = fold.timeline()
    const last = store.getState().timeline
    const [turn, lastTurn] = [timeline.turns.at(-1), last.turns.at(-1)]
    // Before anything is sent, so that a message's key is never lost.
    if (timeline.pending !== last.pending && !lifetime.signal.aborted) {
      saved.setState({ pending: timeline.pending.map((message) => localRecord('pending', { message })) })
    }
    if (change || timeline !== last) store.setState({ ...change, timeline })
    const moved = turn?.id !== lastTurn?.id || turn?.outcome !== lastTurn?.outcome
    if (!change && (moved || (timeline.status !== last.status && timeline.status))) options.onTurnChange?.()
    // Not at once, since the outbox itself may be what asked for this flush.
    if (
      timeline.turns !== last.turns ||
      timeline.status !== last.status ||
      timeline.pending !== last.pending
    ) {
      queueMicrotask(outbox.pump)
      closeWhenUnused()
    }
    return timeline
  }

  function append(records: readonly unknown[]): void {
    fold.add(records)
    cancelFlush ??= onNextFrame(() => flush())
  }

  function remember(record: unknown): void {
    // If the session goes on without its history, the old notes have nothing left to belong to.
    const old = unrestoredNotes.splice(0).length ? [] : saved.getState().notes
    saved.setState({ notes: [...old, record] })
    append([record])
  }

  function markDeleted(): void {
    append([localRecord('session', { status: 'deleted' })])
  }

  function connect(): Connection {
    if (open && !open.controller.signal.aborted) return open.connection
    const controller = new AbortController()
    const { signal } = controller
    if (lifetime.signal.aborted) controller.abort()
    if (open) store.setState({ connection: 'connecting', error: undefined })
    const restored = open ? [] : buildTimeline(saved.getState().pending, transport.dialect).pending
    const connection = transport.connect({
      sessionId,
      signal,
      hold,
      records: () => fold.records(),
      timeline: () => fold.timeline(),
      append: (records) => signal.aborted || append(records),
      reset(records) {
        if (signal.aborted) return
        fold = createFold(transport.dialect)
        append(records)
      },
      remember: (record) => signal.aborted || remember(record),
      setState(state) {
        if (signal.aborted || state === store.getState().connection) return
        hasHistory ||= state === 'live'
        flush({ connection: state })
      },
      fail(thrown) {
        if (signal.aborted) return
        const error = toTurnlineError(thrown)
        if ((error.status === 404 || error.status === 410) && fold.timeline().turns.length) markDeleted()
        controller.abort()
        hasHistory = false
        flush({ connection: 'failed', error })
      },
    })
    open = { connection, controller }
    store.setState({ can: Object.fromEntries(CAPABILITIES.map((name) => [name, name in connection])) })
    void outbox.restore(restored)
    return connection
  }

  async function loaded(): Promise<void> {
    connect()
    while (store.getState().connection === 'connecting') {
      await new Promise((resolve) => {
        const unsubscribe = store.subscribe(() => resolve(unsubscribe()))
      })
    }
    if (!hasHistory)
      throw store.getState().error ?? new TurnlineError('network', 'The server could not be reached.')
  }

  function hold(): () => void {
    let held = 1
    holds++
    return () => {
      holds -= held
      held = 0
      closeWhenUnused()
    }
  }

  function closeWhenUnused(): void {
    clearTimeout(lingering)
    if (holds || lifetime.signal.aborted) return
    lingering = setTimeout(() => {
      const underway = fold.timeline().pending.some(({ phase }) => phase === 'sending' || phase === 'queued')
      if (!holds && !underway) close()
    }, LINGER_MS)
  }

  function close(): void {
    lifetime.abort()
    open?.controller.abort()
    if (store.getState().connection === 'connecting' && open) store.setState({ connection: 'failed' })
    cancelFlush?.()
    clearTimeout(lingering)
    options.onClose?.()
  }

  function unsupported(action: Capability): never {
    throw new TurnlineError('unsupported', `This backend cannot ${action}.`)
  }

  const outbox = createOutbox({
    signal: lifetime.signal,
    idempotent: transport.idempotent,
    remember,
    claim(key) {
      const { keys } = saved.getState()
      return !keys.includes(key) && (saved.setState({ keys: [...keys, key] }), true)
    },
    connect,
    loaded,
    note(...records) {
      fold.add(records)
      return flush()
    },
    onError(sendError) {
      if (sendError !== store.getState().sendError) store.setState({ sendError })
    },
  })

  return {
    getState: store.getState,
    subscribe(listener) {
      const release = hold()
      const undo = [release, store.subscribe(listener), saved.subscribe(listener)]
      if (!open) connect()
      return () => undo.forEach((step) => step())
    },
    getDraft: () => saved.getState().draft,
    setDraft: (draft) => saved.setState({ draft }),
    edit(id) {
      const message = fold.timeline().pending.find((pending) => pending.id === id)
      if (!message || !isRetractable(message)) return
      saved.setState({ draft: [message.text, saved.getState().draft].filter(Boolean).join('\n\n') })
      outbox.discard(id)
    },
    moveTo(other, phase) {
      const { pending } = fold.timeline()
      other.adopt(pending.map((message) => ({ ...message, phase: phase ?? message.phase })))
      other.setDraft([other.getDraft(), saved.getState().draft].filter(Boolean).join('\n\n'))
      saved.setState({ draft: '' })
      fold.add(pending.map(({ id }) => localRecord('discard', { id })))
      flush()
    },
    seed(records) {
      if (open || fold.records().length) return
      fold.add(records)
      store.setState({ timeline: fold.timeline() })
    },
    markDeleted,
    records: () => [...fold.records()],
    send: outbox.send,
    retry: outbox.retry,
    discard: outbox.discard,
    adopt: outbox.adopt,
    async cancel() {
      outbox.halt()
      await (connect().cancel?.() ?? unsupported('cancel'))
    },
    async respond(answer) {
      if (answering.has(answer.toolCallId))
        throw new TurnlineError('stale_hold', 'This has been answered already.')
      answering.add(answer.toolCallId)
      try {
        await (connect().respond?.(answer) ?? unsupported('respond'))
      } finally {
        answering.delete(answer.toolCallId)
        flush()
      }
    },
    suspend: async () => connect().suspend?.() ?? unsupported('suspend'),
    resume: async () => connect().resume?.() ?? unsupported('resume'),
    reconnect: () => void connect(),
    close,
  }
}
