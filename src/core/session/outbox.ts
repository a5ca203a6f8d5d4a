// The user's messages, from the key press until the backend has them. They live in the log, as `timeline.pending`.
// This is what the user can do with them. The courier does the sending.
import { TurnlineError } from '../../net/errors.ts'
import { randomId } from '../../util/id.ts'
import { localRecord } from '../timeline/local.ts'
import {
  type Attachment,
  type Delivery,
  isRetractable,
  type OutgoingMessage,
  type PendingMessage,
} from '../timeline/timeline.ts'
import type { Connector } from './connection.ts'
import { type Courier, createCourier } from './courier.ts'
import type { DraftControls } from './drafts.ts'
import type { EntryStore } from './entry.ts'
import { isPacked } from './files.ts'
import type { Notes } from './notes.ts'
import type { Place } from './place.ts'
import type { Store } from './store.ts'
import { createStoredMessages, isUnderway, type StoredMessages } from './storedMessages.ts'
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
  /** Drops a pending message, unless it is in the backend's queue. A request with it is aborted. */
  readonly discard: (id: string) => void
  /** Takes a pending message back into the draft, ahead of what is there. Its `files` and `replaces` go with it. */
  readonly edit: (id: string) => void
  /** Takes over another session's messages. Those that were waiting for the user go on waiting. */
  readonly adopt: (messages: readonly PendingMessage[]) => void
}

export interface OutboxControls
  extends Outbox, Pick<Courier, 'pump' | 'halt' | 'stop' | 'hasLeft'>, Pick<StoredMessages, 'save' | 'pull'> {
  /** Drops every pending message. */
  readonly clear: () => void
  /** Brings back the messages that are in storage, in such a way that none goes out twice. */
  readonly restore: () => Promise<void>
}

interface OutboxOptions {
  readonly transport: Transport
  readonly store: Store
  readonly connector: Connector
  readonly place: Place
  readonly saved: EntryStore
  readonly isNewChat: boolean
  readonly draft: DraftControls
  readonly notes: Notes
  readonly onStray?: () => void
  readonly signal: AbortSignal
}

export function createOutbox(options: OutboxOptions): OutboxControls {
  const { transport, store, connector, place, saved, draft, notes, signal } = options
  const { idempotent = false } = transport
  const stored = createStoredMessages({
    ...options,
    name: saved.name,
    dialect: transport.dialect,
    onTaken: (id) => courier.abort(id),
    onOrphan: restoreMessage,
  })
  const { isForeign } = stored
  const courier = createCourier({ ...options, idempotent, isForeign, prepare })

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
    if (lost) return describeLoss(lost)
    if (replaces !== undefined && !connection.replace)
      return 'This backend cannot edit or regenerate a message.'
    return undefined
  }

  function prepare(message: PendingMessage): Promise<PendingMessage> | undefined {
    const claimed = stored.claimed(message.id)
    if (!claimed && !message.files?.some(isPacked)) return undefined
    return Promise.all([place.files.unpack(message.files), claimed]).then(([files]) => {
      // Another tab may have just discarded the message, which aborts its request.
      stored.pull()
      const lost = files?.find(isPacked)
      if (lost) throw new TurnlineError('unsupported', describeLoss(lost))
      return { ...message, files }
    })
  }

  function send(text: string, { delivery = 'follow-up', key, ...given }: SendOptions = {}): void {
    if (key !== undefined) saved.pull()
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
    if (!message || (message.accepted && isUnderway(message))) return
    courier.abort(id)
    remove(message)
    if (message.phase === 'failed') clearError()
  }

  function restoreMessage(message: PendingMessage): void {
    const { phase } = message
    const possiblyDelivered = phase === 'sending' || message.possiblyDelivered
    if (idempotent) courier.setPhase(message, { phase: 'queued', possiblyDelivered })
    // On any other backend the user decides, since storage may lag behind what the page that is gone had sent.
    else
      courier.setPhase(message, { phase: phase === 'queued' ? 'undelivered' : 'failed', possiblyDelivered })
    queueMicrotask(courier.pump)
  }

  /**
   * A history says for itself what became of a message that the backend had queued, but only as far back as it goes.
   * Beyond that, the message comes back as a copy. Gives the id under which to look for it.
   */
  function recover(message: PendingMessage): string {
    const { turns, pending } = store.timeline()
    const isInHistory = pending.some(({ accepted, text }) => accepted && text === message.text)
    if (turns.length && (isInHistory || message.phase !== 'undelivered')) return message.id
    const copy: PendingMessage = { ...message, id: randomId(), phase: 'undelivered', accepted: undefined }
    store.append([localRecord('pending', { message: copy })])
    return copy.id
  }

  /** Messages from storage enter the log ahead of the history's, whichever were written first. */
  function putInOrder(ids: readonly string[]): void {
    const { pending } = store.timeline()
    const known = ids.flatMap((id) => find(id) ?? [])
    const ordered = [...known, ...pending.filter((message) => !known.includes(message))]
    if (ordered.every((message, index) => message === pending[index])) return
    for (const message of ordered) store.append([localRecord('pending', { message, goesLast: true })])
  }

  async function restore(): Promise<void> {
    stored.restore()
    if (!stored.read().length && !store.timeline().pending.length) return
    await courier.waitForHistory()
    if (signal.aborted) return
    // Another tab may have retried or discarded a message during the wait.
    const messages = stored.read()
    const ids = messages.map((message) => (message.accepted ? recover(message) : message.id))
    putInOrder(ids)
    store.flush()
    for (const { id, accepted } of messages) if (accepted && !find(id)) stored.remove(id)
    courier.pump()
  }

  return {
    send,
    discard,
    restore,
    pump: courier.pump,
    halt: courier.halt,
    stop: courier.stop,
    hasLeft: courier.hasLeft,
    save: stored.save,
    pull: stored.pull,
    clear() {
      for (const { id } of store.timeline().pending) {
        courier.abort(id)
        store.append([localRecord('discard', { id })])
      }
      store.flush()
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
        if (isUnderway(message)) submit(message)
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

function describeLoss({ name = 'A file' }: Attachment): string {
  return `${name} could not be kept in this browser. Edit the message, and attach it again.`
}
