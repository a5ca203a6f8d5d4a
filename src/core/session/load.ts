import { TurnlineError } from '../../net/errors.ts'
import { createSessionStore } from './session.ts'
import type { Transport } from './transport.ts'

/** A session's records so far, to render on a server and pass on as `initialRecords`. */
export function loadRecords(transport: Transport, sessionId: string): Promise<unknown[]> {
  const store = createSessionStore(transport, sessionId)
  return new Promise<unknown[]>((resolve, reject) => {
    store.subscribe(() => {
      const { connection, error } = store.getState()
      if (connection === 'live') resolve(store.records())
      else if (connection !== 'connecting')
        reject(error ?? new TurnlineError('network', 'The server could not be reached.'))
    })
  }).finally(store.close)
}
