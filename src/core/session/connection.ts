// A session's connection to its backend: opening it, giving the transport its link, and opening it again after a failure.
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { localRecord } from '../timeline/local.ts'
import { DELETED, type Lifetime } from './lifetime.ts'
import type { Place } from './place.ts'
import type { SessionState, Store } from './store.ts'
import type { Capability, Connection, Pins, SessionLink, Transport } from './transport.ts'

export interface Connector {
  /** The open connection. It opens one if there is none, or if the last has failed. */
  readonly connect: () => Connection
  /** Resolves once the session's history is in the log, and rejects if it cannot be had. */
  readonly historyLoaded: () => Promise<void>
  readonly hasHistory: () => boolean
  /** Drops the connection, with no last save. Resolves once any save that had begun is over. */
  readonly forget: () => Promise<unknown>
  /** Whether `connect` has ever been called. */
  readonly wasOpened: () => boolean
}

interface ConnectorOptions {
  readonly transport: Transport
  readonly sessionId: string
  readonly store: Store
  readonly lifetime: Lifetime
  readonly place: Place
  readonly remember: SessionLink['remember']
  readonly openPins: (signal: AbortSignal) => Pins
  readonly beforeFirstOpen: () => void
  readonly onFirstOpen: () => void
}

/** One call of `transport.connect`. It is over once its controller has aborted. */
interface Attempt {
  readonly controller: AbortController
  hasHistory: boolean
  /** Absent until `transport.connect` has returned. */
  connection?: Connection
}

const CAPABILITIES: readonly Capability[] = [
  'steer',
  'followUp',
  'cancel',
  'respond',
  'suspend',
  'resume',
  'replace',
  'showVersion',
  'deleteVersion',
  'dropFiles',
]

export function createConnector(options: ConnectorOptions): Connector {
  const { transport, sessionId, store, lifetime } = options
  let current: Attempt | undefined

  lifetime.signal.addEventListener('abort', () => {
    current?.controller.abort(lifetime.signal.reason)
    // Whatever waits for the history must not wait for ever.
    if (current && store.getState().connection === 'connecting') store.setState({ connection: 'failed' })
  })

  function connect(): Connection {
    if (current?.connection && !current.controller.signal.aborted) return current.connection
    const isFirst = !current
    if (isFirst) options.beforeFirstOpen()
    else store.setState({ connection: 'connecting', error: undefined })
    const attempt: Attempt = { controller: new AbortController(), hasHistory: false }
    if (lifetime.signal.aborted) attempt.controller.abort()
    current = attempt
    const connection = tryToConnect(attempt)
    attempt.connection = connection
    store.setState({ can: capabilitiesOf(connection) })
    if (isFirst) options.onFirstOpen()
    return connection
  }

  /** A transport that throws has failed like any other, and nothing can be sent on it. */
  function tryToConnect(attempt: Attempt): Connection {
    try {
      return transport.connect(createLink(attempt))
    } catch (thrown) {
      const error = toTurnlineError(thrown)
      fail(attempt, error)
      return { send: () => Promise.reject(error) }
    }
  }

  /** A link does nothing once its attempt is over, so a transport need not check before each call. */
  function createLink(attempt: Attempt): SessionLink {
    const { signal } = attempt.controller
    function whileOpen<Value>(action: (value: Value) => void): (value: Value) => void {
      return (value) => {
        if (!signal.aborted) action(value)
      }
    }
    return {
      sessionId,
      signal,
      signedOut: lifetime.signedOut,
      hold: lifetime.retain,
      records: store.records,
      timeline: store.timeline,
      database: options.place.database,
      isDormant: options.place.isDormant,
      beforeShow: whileOpen((listener) => signal.addEventListener('abort', store.beforeFlush(listener))),
      report: whileOpen(store.setState),
      append: whileOpen(store.append),
      reset: whileOpen(store.reset),
      remember: whileOpen(options.remember),
      pins: options.openPins(signal),
      setState: whileOpen((state) => {
        if (state === store.getState().connection) return
        if (state === 'live') attempt.hasHistory = true
        store.flush({ connection: state })
      }),
      fail: whileOpen((thrown) => fail(attempt, toTurnlineError(thrown))),
    }
  }

  function fail(attempt: Attempt, error: TurnlineError): void {
    const isGone = error.status === 404 || error.status === 410
    // A session that had turns a moment ago has been deleted. One with none may never have existed.
    if (isGone && store.timeline().turns.length) store.append([localRecord('session', { status: 'deleted' })])
    attempt.controller.abort()
    attempt.hasHistory = false
    store.flush({ connection: 'failed', error })
  }

  function nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const unsubscribe = store.subscribe(() => {
        unsubscribe()
        resolve()
      })
    })
  }

  async function historyLoaded(): Promise<void> {
    connect()
    while (store.getState().connection === 'connecting') await nextChange()
    if (current?.hasHistory) return
    throw store.getState().error ?? new TurnlineError('network', 'The server could not be reached.')
  }

  return {
    connect,
    historyLoaded,
    async forget() {
      current?.controller.abort(DELETED)
      return current?.connection?.idle?.()
    },
    hasHistory: () => current?.hasHistory === true,
    wasOpened: () => current !== undefined,
  }
}

function capabilitiesOf(connection: Connection): SessionState['can'] {
  return Object.fromEntries(CAPABILITIES.map((name) => [name, Boolean(connection[name])]))
}
