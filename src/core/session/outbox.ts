// The user's messages, from the key press until the backend has them. They live in the log, as `timeline.pending`.
// This is what the user can do with them. The courier does the sending.
import { TurnlineError } from '../../net/errors.ts'
import { randomId } from '../../util/id.ts'
import { buildTimeline } from '../timeline/fold.ts'
import { localRecord } from '../timeline/local.ts'
import {
  type Delivery,
  isRetractable,
  type OutgoingMessage,
  type PendingMessage,
} from '../timeline/timeline.ts'
import type { Connector } from './connection.ts'
import { createCourier } from './courier.ts'
import type { DraftControls } from './drafts.ts'
import type { Notes } from './notes.ts'
import type { EntryStore } from './storage.ts'
import type { Store } from './store.ts'
import type { Transport } from './transport.ts'

export interface SendOptions extends Pick<OutgoingMessage, 'files' | 'replaces'> {
  /** For a message sent during a turn. Default `follow-up`. A backend that cannot steer gets a follow-up. */
  readonly delivery?: Delivery
  /** A second send with the same key does nothing. */
  readonly key?: string
}

export interface Outbox {
  /**
   * Never throws: a failure shows on the pending message. Blank text with no files is ignored. If the text is the
   * draft's, the message also gets the `files` and `replaces` that `edit` left there.
   */
  readonly send: (text: string, options?: SendOptions) => void
  /** Sends an undelivered or failed message again. */
  readonly retry: (id: string) => void
  /** Drops a pending message, unless it is on its way or in the backend's queue. */
  readonly discard: (id: string) => void
  /** Takes a pending message back into the draft, ahead of what is there. Its `files` and `replaces` go with it. */
  readonly edit: (id: string) => void
  /** Takes over another session's messages. Those that were waiting for the user go on waiting. */
  readonly adopt: (messages: readonly PendingMessage[]) => void
}

export interface OutboxControls extends Outbox {
  /** Sends the next queued message, if its time has come. */
  readonly pump: () => void
  /** Leaves every queued message to the user. */
  readonly halt: () => void
  /** Writes the pending messages to storage. */
  readonly save: () => void
  /** Brings back the messages that were in storage when the session was made, in such a way that none goes out twice. */
  readonly restore: () => Promise<void>
}

interface OutboxOptions {
  readonly transport: Transport
  readonly store: Store
  readonly connector: Connector
  readonly saved: EntryStore
  readonly draft: DraftControls
  readonly notes: Notes
  readonly signal: AbortSignal
}

export function createOutbox(options: OutboxOptions): OutboxControls {
  const { transport, store, connector, saved, draft, notes, signal } = options
  const { idempotent = false } = transport
  const courier = createCourier({ store, connector, signal, idempotent })
  const storedRecords = saved.getState().pending

  const find = (id: string) => store.timeline().pending.find((message) => message.id === id)

  function clearError(): void {
    if (store.getState().sendError) store.setState({ sendError: undefined })
  }

  function submit(message: PendingMessage): void {
    clearError()
    const refusal = refusalOf(message)
    if (refusal) courier.reject(message, new TurnlineError('unsupported', refusal))
    else courier.submit(message)
  }

  /** A backend would take the text and ignore the rest, and the user would not know. */
  function refusalOf({ files, replaces }: PendingMessage): string | undefined {
    const connection = connector.connect()
    if (files?.length && !transport.attachments && !transport.takesFiles)
      return 'This backend takes no files.'
    const lost = files?.find(({ url }) => url === undefined)
    if (lost)
      return `${lost.name ?? 'A file'} was too large to keep through the reload. Edit the message, and attach it again.`
    if (replaces !== undefined && !connection.replace)
      return 'This backend cannot edit or regenerate a message.'
    return undefined
  }

  function send(text: string, { delivery = 'follow-up', key, ...given }: SendOptions = {}): void {
    const { keys } = saved.getState()
    if (key !== undefined && keys.includes(key)) return
    const extras = given.replaces === undefined ? draft.takeExtrasFor(text) : undefined
    const { files = extras?.files, replaces = extras?.replaces } = given
    if (!text.trim() && !files?.length) return
    if (key !== undefined) saved.setState({ keys: [...keys, key] })
    submit({ id: key ?? randomId(), text, files, replaces, delivery, phase: 'queued' })
  }

  function remove({ id, accepted }: PendingMessage): void {
    const record = localRecord('discard', { id })
    // The backend's history shows a message that it had queued, so that would come back with each reload.
    if (accepted) notes.remember(record)
    else store.append([record])
    store.flush()
  }

  function discard(id: string): void {
    const message = find(id)
    if (!message || !isRetractable(message)) return
    remove(message)
    if (message.phase === 'failed') clearError()
  }

  function restoreMessage(message: PendingMessage): void {
    const { phase } = message
    const possiblyDelivered = phase === 'sending' || message.possiblyDelivered
    if (phase === 'failed' || phase === 'undelivered') courier.setPhase(message, message)
    else if (idempotent) courier.setPhase(message, { phase: 'queued', possiblyDelivered })
    // On any other backend the user decides, since a copy of this tab could send the same message.
    else
      courier.setPhase(message, { phase: phase === 'queued' ? 'undelivered' : 'failed', possiblyDelivered })
  }

  async function restore(): Promise<void> {
    const { pending } = buildTimeline(storedRecords, transport.dialect)
    if (!pending.length) return
    for (const message of pending) if (!message.accepted) restoreMessage(message)
    await courier.waitForHistory()
    // A history says for itself what became of the messages that the backend had queued. Without one, they are lost.
    if (!store.timeline().turns.length) {
      for (const message of pending) {
        if (message.accepted) courier.setPhase({ ...message, id: randomId() }, { phase: 'undelivered' })
      }
    }
    courier.pump()
  }

  return {
    send,
    discard,
    restore,
    pump: courier.pump,
    halt: courier.halt,
    save() {
      const { pending } = store.getState().timeline
      saved.setState({ pending: pending.map((message) => localRecord('pending', { message })) })
    },
    edit(id) {
      const message = find(id)
      if (!message || !isRetractable(message)) return
      draft.prepend(message)
      discard(id)
    },
    adopt(messages) {
      connector.connect()
      for (const message of messages) {
        if (message.phase === 'sending' || message.phase === 'queued') submit(message)
        else courier.setPhase(message, { ...message, accepted: undefined })
      }
    },
    retry(id) {
      const message = find(id)
      if (message?.phase !== 'undelivered' && message?.phase !== 'failed') return
      if (!message.accepted) return submit(message)
      // Its id is the backend's name for the first try, so the second needs another.
      remove(message)
      submit({ ...message, id: randomId() })
    },
  }
}
