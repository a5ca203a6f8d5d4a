import { createStore } from 'zustand/vanilla'
import { toTurnlineError, TurnlineError } from './errors.ts'
import { createFold } from './fold.ts'
import { onNextFrame } from './frame.ts'
import { createOutbox, type Outbox } from './outbox.ts'
import type { Timeline } from './timeline.ts'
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
  /** A copy of the log, fit for export. */
  readonly records: () => unknown[]
  /** Stops the turn. Messages that were waiting for it are left to the user. */
  readonly cancel: () => Promise<void>
  readonly respond: (answer: Answer) => Promise<void>
  readonly suspend: () => Promise<void>
  readonly resume: () => Promise<void>
  /** Tries again after the connection has failed. */
  readonly reconnect: () => void
  readonly close: () => void
}

export interface SessionOptions {
  /** Records fetched ahead, as on a server. The connection resumes from them. */
  readonly initialRecords?: readonly unknown[]
  readonly onClose?: () => void
}

/** Long enough to outlast a remount or a change of route. */
const LINGER_MS = 1000
const CAPABILITIES: readonly Capability[] = ['steer', 'followUp', 'cancel', 'respond', 'suspend', 'resume']

export function createSessionStore(
  transport: Transport,
  sessionId: string,
  options: SessionOptions = {},
): SessionStore {
  const fold = createFold(transport.dialect)
  fold.add(options.initialRecords ?? [])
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
    const timeline = fold.timeline()
    const last = store.getState().timeline
    if (change || timeline !== last) store.setState({ ...change, timeline })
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

  function connect(): Connection {
    if (open && !open.controller.signal.aborted) return open.connection
    const controller = new AbortController()
    const { signal } = controller
    if (lifetime.signal.aborted) controller.abort()
    if (open) store.setState({ connection: 'connecting', error: undefined })
    const connection = transport.connect({
      sessionId,
      signal,
      hold,
      records: () => fold.records(),
      timeline: () => fold.timeline(),
      append(records) {
        if (signal.aborted) return
        fold.add(records)
        cancelFlush ??= onNextFrame(() => flush())
      },
      setState(state) {
        if (signal.aborted || state === store.getState().connection) return
        hasHistory ||= state === 'live'
        flush({ connection: state })
      },
      fail(error) {
        if (signal.aborted) return
        controller.abort()
        hasHistory = false
        flush({ connection: 'failed', error: toTurnlineError(error) })
      },
    })
    open = { connection, controller }
    store.setState({ can: Object.fromEntries(CAPABILITIES.map((name) => [name, name in connection])) })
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
      // The user's words live nowhere else.
      if (!holds && !fold.timeline().pending.length) close()
    }, LINGER_MS)
  }

  function close(): void {
    lifetime.abort()
    open?.controller.abort()
    cancelFlush?.()
    clearTimeout(lingering)
    options.onClose?.()
  }

  function unsupported(action: Capability): never {
    throw new TurnlineError('unsupported', `This backend cannot ${action}.`)
  }

  const outbox = createOutbox({
    signal: lifetime.signal,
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
      const unsubscribe = store.subscribe(listener)
      if (!open) connect()
      return () => {
        unsubscribe()
        release()
      }
    },
    records: () => [...fold.records()],
    send: outbox.send,
    retry: outbox.retry,
    discard: outbox.discard,
    adopt: outbox.adopt,
    async cancel() {
      outbox.halt()
      await (connect().cancel?.() ?? unsupported('cancel'))
    },
    respond: async (answer) => connect().respond?.(answer) ?? unsupported('respond'),
    suspend: async () => connect().suspend?.() ?? unsupported('suspend'),
    resume: async () => connect().resume?.() ?? unsupported('resume'),
    reconnect: () => void connect(),
    close,
  }
}
