// What the user can ask of a session besides sending a message.
import { TurnlineError } from '../../net/errors.ts'
import { isOpen } from '../timeline/timeline.ts'
import { showRecord } from './show.ts'
import type { Connector } from './connection.ts'
import type { OutboxControls } from './outbox.ts'
import type { Store } from './store.ts'
import type { Answer, Transport } from './transport.ts'

/** Each rejects with a `TurnlineError` if it cannot be done. */
export interface Commands {
  /** Stops the turn, and any request with a message in it. Messages that were waiting are left to the user. */
  readonly cancel: () => Promise<void>
  readonly respond: (answer: Answer) => Promise<void>
  readonly suspend: () => Promise<void>
  readonly resume: () => Promise<void>
  /** Shows another version of a turn, with the turns that followed it. `index` counts from 0. */
  readonly showVersion: (turnId: string, index: number) => Promise<void>
  /** Erases a turn that is shown, and the turns that followed it, from the log and from what is stored. */
  readonly deleteVersion: (turnId: string) => Promise<void>
  /** Erases the files in the messages so far, and retries the messages that were refused for their size. */
  readonly dropFiles: () => Promise<void>
}

interface CommandOptions {
  readonly transport: Transport
  readonly store: Store
  readonly connector: Connector
  readonly outbox: Pick<OutboxControls, 'halt' | 'stop' | 'hasLeft' | 'retry'>
}

export function createCommands({ transport, store, connector, outbox }: CommandOptions): Commands {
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
    outbox.halt()
  }

  async function cancel(): Promise<void> {
    const connection = connect()
    const { turns, pending } = store.timeline()
    const isOnlySending = !isOpen(turns.at(-1)?.outcome) && pending.some(({ phase }) => phase === 'sending')
    if (!isOnlySending && !connection.cancel) unsupported('cancel')
    outbox.halt()
    // The backend hears of it before the request is aborted, so that it can tell a stop from a discard.
    const cancelling = !isOnlySending || outbox.hasLeft() ? connection.cancel?.() : undefined
    outbox.stop()
    // A message that has left may have started a turn. If it has not, the backend has nothing to cancel and may say so.
    if (isOnlySending) cancelling?.catch(() => {})
    else await cancelling
  }

  return {
    respond,
    cancel,
    suspend: async () => connect().suspend?.() ?? unsupported('suspend'),
    resume: async () => connect().resume?.() ?? unsupported('resume'),
    async showVersion(turnId, index) {
      const connection = connect()
      prepareToChangeVersions()
      if (connection.showVersion) await connection.showVersion(turnId, index)
      else store.append([showRecord(store, transport.dialect, turnId, index)])
      store.flush()
    },
    async dropFiles() {
      await (connect().dropFiles?.() ?? unsupported('drop files'))
      for (const { id, error } of store.flush().pending) if (error?.code === 'too_large') outbox.retry(id)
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
