// The half of the outbox that gets pending messages to the backend: one at a time, in order, and none twice.
import { isUnclear, toTurnlineError } from '../../net/errors.ts'
import { backoff, sleep } from '../../net/retry.ts'
import { localRecord } from '../timeline/local.ts'
import { isOpen, type PendingMessage, type Timeline } from '../timeline/timeline.ts'
import type { Connector } from './connection.ts'
import type { Store } from './store.ts'

export interface Courier {
  /** Hands a message to the running turn if the backend can take it there, and otherwise queues it. */
  readonly submit: (message: PendingMessage) => void
  /** Sends the next queued message, if its time has come. Call it whenever the timeline has changed. */
  readonly pump: () => void
  /** Leaves every queued message to the user, as `undelivered`. */
  readonly halt: () => void
  /** Sends nothing until the history has loaded, or has failed to. */
  readonly waitForHistory: () => Promise<void>
  /** Logs a message with another phase. Its `error` and `accepted` are dropped unless `change` has them. */
  readonly setPhase: (message: PendingMessage, change: PhaseChange) => PendingMessage
  /** Logs a message as failed. */
  readonly reject: (message: PendingMessage, thrown: unknown) => void
}

export interface CourierOptions {
  readonly store: Store
  readonly connector: Connector
  readonly signal: AbortSignal
  /** The backend starts one turn for a message, however often it is sent. */
  readonly idempotent: boolean
}

type PhaseChange = Pick<PendingMessage, 'phase'> & Partial<PendingMessage>

/** A request with a message in it. If the user stops the turn meanwhile, a refused message is not queued again. */
interface Request {
  halted: boolean
}

/** What the courier is doing about the message that starts the next turn. Only when `idle` does it take another. */
type Activity =
  | { readonly state: 'idle' }
  | { readonly state: 'waiting-for-history' }
  | { readonly state: 'sending'; readonly request: Request }
  | { readonly state: 'backing-off' }

/** How far a message for the running turn has got. The backend's echo of it then takes it out of `pending`. */
type Handover = { readonly state: 'offered'; readonly request: Request } | { readonly state: 'awaiting-echo' }

/** About two minutes of `session_busy`, after which the message is left to the user. */
const MAX_BUSY_REFUSALS = 40
const BUSY_BACKOFF = { baseDelayMs: 125, maxDelayMs: 6000 }

export function createCourier({ store, connector, signal, idempotent }: CourierOptions): Courier {
  let activity: Activity = { state: 'idle' }
  /** By the message's id. */
  const handovers = new Map<string, Handover>()
  /**
   * When a turn fails or is stopped, the messages queued behind it go back to the user. But a user who sends after
   * seeing it fail means to go on. This is the last turn that had ended at the time of a send, so it halts nothing.
   */
  let acknowledgedTurnId: string | undefined
  /** How often the message at the head of the queue has been refused as busy. */
  let refusals: { readonly id: string; readonly count: number } | undefined

  const find = (id: string) => store.timeline().pending.find((message) => message.id === id)

  /** A message that may have arrived skips the queue: its first try may have started the running turn. */
  const skipsQueue = (message: PendingMessage) => idempotent && message.possiblyDelivered === true

  function setPhase(message: PendingMessage, change: PhaseChange): PendingMessage {
    const { id, text, files, replaces, delivery, possiblyDelivered } = message
    const changed = { id, text, files, replaces, delivery, possiblyDelivered, ...change }
    store.append([localRecord('pending', { message: changed })])
    store.flush()
    return changed
  }

  function reject(message: PendingMessage, thrown: unknown): void {
    const error = toTurnlineError(thrown)
    setPhase(message, { phase: 'failed', error: { code: error.code, message: error.message } })
    store.setState({ sendError: error })
  }

  function fail(message: PendingMessage, thrown: unknown, wasSent: boolean): void {
    // The backend's echo can arrive although the response is lost. The message is then no longer `sending`.
    if (signal.aborted || find(message.id)?.phase !== 'sending') return
    // A `DOMException` means that the connection was closed during the request.
    const mayHaveArrived = wasSent && (isUnclear(toTurnlineError(thrown)) || thrown instanceof DOMException)
    reject({ ...message, possiblyDelivered: mayHaveArrived || message.possiblyDelivered }, thrown)
  }

  function requeue(message: PendingMessage, { halted }: Request): void {
    setPhase(message, { delivery: 'follow-up', phase: halted ? 'undelivered' : 'queued' })
  }

  function submit(message: PendingMessage): void {
    const connection = connector.connect()
    const delivery = connection.steer ? message.delivery : 'follow-up'
    const method = delivery === 'steer' ? 'steer' : 'followUp'
    const turn = store.timeline().turns.at(-1)
    if (!isOpen(turn?.outcome)) acknowledgedTurnId = turn?.id
    // An edit is for another version, so it never enters the running turn.
    if (turn?.outcome === 'running' && connection[method] && message.replaces === undefined) {
      const sending = setPhase(message, { delivery, phase: 'sending' })
      void handOver(sending, async () => connection[method]?.(sending))
    } else {
      setPhase(message, { delivery: 'follow-up', phase: 'queued' })
    }
    pump()
  }

  async function handOver(message: PendingMessage, offer: () => Promise<void>): Promise<void> {
    const request = { halted: false }
    handovers.set(message.id, { state: 'offered', request })
    try {
      await offer()
      handovers.set(message.id, { state: 'awaiting-echo' })
    } catch (error) {
      handovers.delete(message.id)
      // Busy means here that the run ended first, so the message starts the next turn.
      if (isBusy(error)) requeue(message, request)
      else fail(message, error, true)
    }
    pump()
  }

  /** Once a run is over, no echo will come for what was handed to it. */
  function giveUpOnEchoes(): void {
    for (const [id, { state }] of handovers) {
      if (state !== 'awaiting-echo') continue
      handovers.delete(id)
      const message = find(id)
      if (message?.phase === 'sending') setPhase(message, { phase: 'undelivered', possiblyDelivered: true })
    }
  }

  function pump(): void {
    // What a delivery has just logged is shown at once, and not at the next frame.
    const timeline = store.flush()
    if (!timeline.pending.length || signal.aborted) return
    const turn = timeline.turns.at(-1)
    if (turn?.outcome !== 'running') giveUpOnEchoes()
    const next = store.timeline().pending.find(isQueuedHere)
    if (!next || activity.state !== 'idle') return
    if (!skipsQueue(next)) {
      if (isOccupied(timeline)) return
      const endedBadly = turn && !isOpen(turn.outcome) && turn.outcome !== 'succeeded'
      if (endedBadly && turn.id !== acknowledgedTurnId) return halt()
    }
    void deliver(next)
  }

  async function deliver(message: PendingMessage): Promise<void> {
    const request = { halted: false }
    let wasSent = false
    activity = { state: 'sending', request }
    setPhase(message, { phase: 'sending' })
    try {
      await connector.historyLoaded()
      const timeline = store.timeline()
      const occupied = isOccupied(timeline)
      if (request.halted || (occupied && !skipsQueue(message))) return requeue(message, request)
      if (!occupied) acknowledgedTurnId = timeline.turns.at(-1)?.id
      wasSent = true
      await connector.connect().send(message)
    } catch (error) {
      if (isBusy(error)) await retryLater(message, error, request)
      else failAndHalt(message, error, wasSent)
    } finally {
      activity = { state: 'idle' }
      pump()
    }
  }

  async function retryLater(refused: PendingMessage, error: unknown, request: Request): Promise<void> {
    // An idempotent backend that had the message would have repeated its first answer, so it does not have it.
    const message = idempotent ? { ...refused, possiblyDelivered: undefined } : refused
    const count = refusals?.id === message.id ? refusals.count + 1 : 1
    if (count === MAX_BUSY_REFUSALS) return failAndHalt(message, error, true)
    refusals = { id: message.id, count }
    activity = { state: 'backing-off' }
    requeue(message, request)
    await sleep(backoff(count, BUSY_BACKOFF), signal).catch(() => {})
  }

  function failAndHalt(message: PendingMessage, error: unknown, wasSent: boolean): void {
    fail(message, error, wasSent)
    // Sending the rest would put them ahead of the one that failed.
    halt()
  }

  function halt(): void {
    refusals = undefined
    if (activity.state === 'sending') activity.request.halted = true
    for (const handover of handovers.values())
      if (handover.state === 'offered') handover.request.halted = true
    for (const message of store.timeline().pending.filter(isQueuedHere))
      setPhase(message, { phase: 'undelivered' })
  }

  async function waitForHistory(): Promise<void> {
    activity = { state: 'waiting-for-history' }
    await connector.historyLoaded().catch(() => {})
    activity = { state: 'idle' }
  }

  return { submit, pump, halt, waitForHistory, setPhase, reject }
}

/** As opposed to one in the backend's own queue. */
function isQueuedHere({ phase, accepted }: PendingMessage): boolean {
  return phase === 'queued' && !accepted
}

/** Whether the session can take no new prompt. A suspended turn need not go on: once the session is idle, it can. */
function isOccupied({ turns, status }: Timeline): boolean {
  const outcome = turns.at(-1)?.outcome
  return isOpen(outcome) && !(outcome === 'suspended' && status === 'idle')
}

function isBusy(error: unknown): boolean {
  return toTurnlineError(error).code === 'session_busy'
}
