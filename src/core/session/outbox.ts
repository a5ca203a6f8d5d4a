import { isUnclear, toTurnlineError, type TurnlineError } from '../../net/errors.ts'
import { backoff, sleep } from '../../net/retry.ts'
import { randomId } from '../../util/id.ts'
import { localRecord } from '../timeline/local.ts'
import {
  type Delivery,
  isOpen,
  isRetractable,
  type OutgoingMessage,
  type PendingMessage,
  type Timeline,
} from '../timeline/timeline.ts'
import type { Connection } from './transport.ts'

export interface SendOptions extends Pick<OutgoingMessage, 'files' | 'replaces'> {
  /** For a message sent during a turn. Default `follow-up`. A backend that cannot steer gets a follow-up. */
  readonly delivery?: Delivery
  /** A second send with the same key does nothing. */
  readonly key?: string
}

/** Takes the user's messages, and keeps each as a pending message until the backend has it. */
export interface Outbox {
  /** Never throws: a failure shows on the pending message. Blank text with no files is ignored. */
  readonly send: (text: string, options?: SendOptions) => void
  /** Sends an undelivered or failed message again. */
  readonly retry: (id: string) => void
  /** Drops a pending message, unless it is on its way or in the backend's queue. */
  readonly discard: (id: string) => void
  /** Takes over another outbox's messages. Those that were waiting for the user go on waiting. */
  readonly adopt: (messages: readonly PendingMessage[]) => void
}

interface Host {
  readonly signal: AbortSignal
  readonly idempotent?: boolean
  /** Says whether a caller's key is new, and notes that it has been used. */
  claim(key: string): boolean
  /** Logs a record that has to outlast a reload. */
  remember(record: unknown): void
  /** Folds the records at once and gives the timeline. */
  note(...records: unknown[]): Timeline
  connect(): Connection
  /** Resolves once the history is in, and rejects if it cannot be had. */
  loaded(): Promise<void>
  onError(error: TurnlineError | undefined): void
}

export interface OutboxControls extends Outbox {
  /** Call it whenever the timeline has changed. */
  readonly pump: () => void
  /** Brings back the messages of a page that was reloaded, in such a way that none goes out twice. */
  readonly restore: (messages: readonly PendingMessage[]) => Promise<void>
  /** Leaves every waiting message to the user. */
  readonly halt: () => void
}

/** About two minutes of `session_busy`, after which the message is left to the user. */
const MOST_REFUSALS = 40

export function createOutbox(host: Host): OutboxControls {
  /** Given to a running turn, which has yet to echo them. */
  const handedOver = new Set<string>()
  /** The last turn that had ended when the user chose to send. Its outcome holds nothing back. */
  let excusedTurn: string | undefined
  let delivering = false
  let halts = 0
  let refusals = 0

  const find = (id: string) => host.note().pending.find((message) => message.id === id)
  const isWaiting = (message: PendingMessage) => message.phase === 'queued' && !message.accepted
  /** It may have started the very turn that it would wait for. Its key makes it safe to ask at once. */
  const isUnsure = (message: PendingMessage) => host.idempotent && message.possiblyDelivered

  function mark(
    { id, text, files, replaces, delivery, possiblyDelivered }: PendingMessage,
    change: Pick<PendingMessage, 'phase'> & Partial<PendingMessage>,
  ) {
    const message = { id, text, files, replaces, delivery, possiblyDelivered, ...change }
    host.note(localRecord('pending', { message }))
    return message
  }

  function fail(message: PendingMessage, thrown: unknown, sent: boolean): void {
    // Its echo can outrun a response that gets lost.
    if (host.signal.aborted || find(message.id)?.phase !== 'sending') return
    const error = toTurnlineError(thrown)
    // The connection may have been closed under it. And a refusal of this try says nothing of an earlier one.
    const possiblyDelivered =
      (sent && (isUnclear(error) || thrown instanceof DOMException)) || message.possiblyDelivered
    mark(message, { phase: 'failed', error: { code: error.code, message: error.message }, possiblyDelivered })
    host.onError(error)
  }

  function submit(message: PendingMessage): void {
    host.onError(undefined)
    const connection = host.connect()
    const delivery = connection.steer ? message.delivery : 'follow-up'
    const method = delivery === 'steer' ? 'steer' : 'followUp'
    const turn = host.note().turns.at(-1)
    if (!isOpen(turn?.outcome)) excusedTurn = turn?.id
    if (turn?.outcome === 'running' && connection[method]) {
      const sending = mark(message, { delivery, phase: 'sending' })
      void handOver(sending, async () => connection[method]?.(sending))
    } else mark(message, { delivery: 'follow-up', phase: 'queued' })
    pump()
  }

  async function handOver(message: PendingMessage, give: () => Promise<void>): Promise<void> {
    const haltsBefore = halts
    try {
      await give()
      handedOver.add(message.id)
    } catch (error) {
      // The run ended first, so the message starts the next turn.
      if (!isBusy(error)) fail(message, error, true)
      else mark(message, { delivery: 'follow-up', phase: halts === haltsBefore ? 'queued' : 'undelivered' })
    }
    pump()
  }

  function pump(): void {
    const timeline = host.note()
    if (!timeline.pending.length || host.signal.aborted) return
    const turn = timeline.turns.at(-1)
    for (const id of turn?.outcome === 'running' ? [] : handedOver) {
      const message = find(id)
      handedOver.delete(id)
      if (message?.phase === 'sending') mark(message, { phase: 'undelivered', possiblyDelivered: true })
    }
    const next = host.note().pending.find(isWaiting)
    if (!next || delivering) return
    if (isUnsure(next)) return void deliver(next)
    if (isOccupied(timeline)) return
    if (turn && !isOpen(turn.outcome) && turn.outcome !== 'succeeded' && turn.id !== excusedTurn) halt()
    else void deliver(next)
  }

  async function deliver(message: PendingMessage): Promise<void> {
    delivering = true
    const haltsBefore = halts
    mark(message, { phase: 'sending' })
    let sent = false
    const wait = () => mark(message, { phase: halts === haltsBefore ? 'queued' : 'undelivered' })
    try {
      await host.loaded()
      const timeline = host.note()
      if (halts === haltsBefore && (isUnsure(message) || !isOccupied(timeline))) {
        if (!isOccupied(timeline)) excusedTurn = timeline.turns.at(-1)?.id
        sent = true
        await host.connect().send(message)
        refusals = 0
      } else wait()
    } catch (error) {
      // A key that had been taken would have got its first answer again.
      if (isBusy(error) && host.idempotent) message = { ...message, possiblyDelivered: undefined }
      if (isBusy(error) && ++refusals % MOST_REFUSALS) {
        wait()
        await sleep(
          backoff(refusals % MOST_REFUSALS, { baseDelayMs: 125, maxDelayMs: 6000 }),
          host.signal,
        ).catch(() => {})
      } else {
        fail(message, error, sent)
        // Sending the rest would put them out of order.
        halt()
      }
    } finally {
      delivering = false
      pump()
    }
  }

  function halt(): void {
    halts++
    for (const message of host.note().pending.filter(isWaiting)) mark(message, { phase: 'undelivered' })
  }

  async function restore(messages: readonly PendingMessage[]): Promise<void> {
    if (!messages.length) return
    for (const message of messages.filter(({ accepted }) => !accepted)) {
      const { phase } = message
      const possiblyDelivered = phase === 'sending' || message.possiblyDelivered
      // Without keys, a copy of this tab could send the same message.
      if (phase === 'failed' || phase === 'undelivered') mark(message, message)
      else if (host.idempotent) mark(message, { phase: 'queued', possiblyDelivered })
      else mark(message, { phase: phase === 'queued' ? 'undelivered' : 'failed', possiblyDelivered })
    }
    // What they were waiting for is known only once the history is in.
    delivering = true
    await host.loaded().catch(() => {})
    delivering = false
    // A history says for itself what became of the messages that the backend had queued.
    for (const message of host.note().turns.length ? [] : messages.filter(({ accepted }) => accepted)) {
      mark({ ...message, id: randomId() }, { phase: 'undelivered' })
    }
    pump()
  }

  function remove({ id, accepted }: PendingMessage): void {
    if (accepted) host.remember(localRecord('discard', { id }))
    host.note(...(accepted ? [] : [localRecord('discard', { id })]))
  }

  return {
    restore,
    pump,
    halt,
    send(text, { delivery = 'follow-up', key, files, replaces } = {}) {
      if (!(text.trim() || files?.length) || (key !== undefined && !host.claim(key))) return
      submit({ id: key ?? randomId(), text, files, replaces, delivery, phase: 'queued' })
    },
    adopt(messages) {
      host.connect()
      for (const message of messages) {
        if (message.phase === 'sending' || message.phase === 'queued') submit(message)
        else mark(message, { ...message, accepted: undefined })
      }
    },
    retry(id) {
      const message = find(id)
      if (message?.phase !== 'undelivered' && message?.phase !== 'failed') return
      if (message.accepted) remove(message)
      submit(message.accepted ? { ...message, id: randomId() } : message)
    },
    discard(id) {
      const message = find(id)
      if (!message || !isRetractable(message)) return
      remove(message)
      if (message.phase === 'failed') host.onError(undefined)
    },
  }
}

/** A suspended turn need not go on: once its session is idle, it takes a new prompt. */
function isOccupied({ turns, status }: Timeline): boolean {
  const outcome = turns.at(-1)?.outcome
  return isOpen(outcome) && !(outcome === 'suspended' && status === 'idle')
}

function isBusy(error: unknown): boolean {
  return toTurnlineError(error).code === 'session_busy'
}
