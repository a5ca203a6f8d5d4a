// What the user can ask of a session besides sending a message.
import { TurnlineError } from '../../net/errors.ts'
import { showRecord } from './show.ts'
import type { Connector } from './connection.ts'
import type { Store } from './store.ts'
import type { Answer, Transport } from './transport.ts'

/** Each rejects with a `TurnlineError` if it cannot be done. */
export interface Commands {
  /** Stops the turn. Messages that were waiting for it are left to the user. */
  readonly cancel: () => Promise<void>
  readonly respond: (answer: Answer) => Promise<void>
  readonly suspend: () => Promise<void>
  readonly resume: () => Promise<void>
  /** Shows another version of a turn, with the turns that followed it. `index` counts from 0. */
  readonly showVersion: (turnId: string, index: number) => Promise<void>
  /** Erases a turn that is shown, and the turns that followed it, from the log and from what is stored. */
  readonly deleteVersion: (turnId: string) => Promise<void>
}

interface CommandOptions {
  readonly transport: Transport
  readonly store: Store
  readonly connector: Connector
  readonly haltOutbox: () => void
}

export function createCommands({ transport, store, connector, haltOutbox }: CommandOptions): Commands {
  const { connect } = connector
  /** The calls whose answers are on their way. `undefined` stands for an answer to the whole turn. */
  const answering = new Set<string | undefined>()

  async function respond(answer: Answer): Promise<void> {
    if (answering.has(answer.toolCallId))
      throw new TurnlineError('stale_hold', 'This has been answered already.')
    answering.add(answer.toolCallId)
    try {
      await (connect().respond?.(answer) ?? unsupported('respond'))
    } finally {
      answering.delete(answer.toolCallId)
      store.flush()
    }
  }

  function prepareToChangeVersions(): void {
    // New records belong to the version that is shown, so that must not change while any are expected.
    const { turns, pending } = store.timeline()
    const isSending = answering.size > 0 || pending.some(({ phase }) => phase === 'sending')
    if (isSending || turns.at(-1)?.outcome === 'running')
      throw new TurnlineError('session_busy', 'Versions cannot be changed while a turn is running.')
    // A queued message was written to follow the version that was shown.
    haltOutbox()
  }

  return {
    respond,
    async cancel() {
      const connection = connect()
      if (!connection.cancel) unsupported('cancel')
      haltOutbox()
      await connection.cancel()
    },
    suspend: async () => connect().suspend?.() ?? unsupported('suspend'),
    resume: async () => connect().resume?.() ?? unsupported('resume'),
    async showVersion(turnId, index) {
      const connection = connect()
      prepareToChangeVersions()
      if (connection.showVersion) await connection.showVersion(turnId, index)
      else store.append([showRecord(store, transport.dialect, turnId, index)])
      store.flush()
    },
    async deleteVersion(turnId) {
      const connection = connect()
      prepareToChangeVersions()
      try {
        await (connection.deleteVersion?.(turnId) ?? unsupported('delete a version'))
      } finally {
        store.flush()
      }
    },
  }
}

function unsupported(action: string): never {
  throw new TurnlineError('unsupported', `This backend cannot ${action}.`)
}
