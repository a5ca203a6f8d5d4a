// The half of the outbox that gets pending messages to the backend: one at a time, in order, and none twice.
import { unlessAborted } from '../../net/abort.ts'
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
  /** Gives up on every request, and leaves its message to the user. */
  readonly stop: () => void
  /** Gives up on the request with this message in it, if there is one. The message stays as it is. */
  readonly abort: (id: string) => void
  /** Whether a message in a request that is still unanswered may have reached the backend. */
  readonly hasLeft: () => boolean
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
  /** A new chat's `send` only opens a session, so its message does not leave. */
  readonly isNewChat: boolean
  /** Whether a message is another tab's to send. */
  readonly isForeign: (id: string) => boolean
  /** Waits until only this tab can send a message, and gives it with its files. Absent if there is nothing to wait for. */
  readonly prepare: (message: PendingMessage) => Promise<PendingMessage> | undefined
}

type PhaseChange = Pick<PendingMessage, 'phase'> & Partial<PendingMessage>

/** A request with a message in it. If the user stops the turn meanwhile, a refused message is not queued again. */
interface Request {
  readonly controller: AbortController
  halted: boolean
  wasSent: boolean
}

/** What the courier is doing about the message that starts the next turn. Only when `idle` does it take another. */
type Activity = 'idle' | 'waiting-for-history' | 'sending' | 'backing-off'

/** About two minutes of `session_busy`, after which the message is left to the user. */
const MAX_BUSY_REFUSALS = 40
/** A turn can show before the answer to the request that started it. So at a stop, a request gets this much longer. */
const ANSWER_GRACE_MS = 2000
const BUSY_BACKOFF = { baseDelayMs: 125, maxDelayMs: 6000 }

export function createCourier(options: CourierOptions): Courier {
  const { store, connector, signal, idempotent, isForeign } = options
  let activity: Activity = 'idle'
  /** The unanswered requests, by their messages' ids. */
  const requests = new Map<string, Request>()
  /** The messages that the running turn has taken. The backend's echo of each takes it out of `pending`. */
  const awaitingEcho = new Set<string>()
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
    const changed = { ...message, error: undefined, accepted: undefined, ...change }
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
    // A history that has just loaded may have the message already.
    if (!find(message.id)) return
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
      void handOver(sending, async (ready) => connection[method]?.(ready))
    } else {
      setPhase(message, { delivery: 'follow-up', phase: 'queued' })
    }
    pump()
  }

  function begin({ id }: PendingMessage): Request {
    const request = { controller: new AbortController(), halted: false, wasSent: false }
    requests.set(id, request)
    return request
  }

  function end({ id }: PendingMessage, request: Request): void {
    if (requests.get(id) === request) requests.delete(id)
  }

  /** Only the user or another tab aborts a request, and whoever does so also says what becomes of its message. */
  const wasAborted = ({ controller }: Request) => controller.signal.aborted

  async function handOver(
    message: PendingMessage,
    offer: (ready: PendingMessage) => Promise<void>,
  ): Promise<void> {
    const request = begin(message)
    try {
      const preparing = options.prepare(message)
      const ready = preparing ? await unlessAborted(preparing, request.controller.signal) : message
      if (wasAborted(request) || signal.aborted) return
      request.wasSent = true
      await unlessAborted(offer(ready), request.controller.signal)
      awaitingEcho.add(message.id)
    } catch (error) {
      if (wasAborted(request)) return
      // Busy means here that the run ended first, so the message starts the next turn.
      if (isBusy(error)) requeue(message, request)
      else fail(message, error, request.wasSent)
    } finally {
      end(message, request)
      pump()
    }
  }

  /** Once a run is over, no echo will come for what was handed to it. */
  function giveUpOnEchoes(): void {
    for (const id of awaitingEcho) {
      awaitingEcho.delete(id)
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
    const next = store.timeline().pending.find((message) => isQueuedHere(message) || isForeign(message.id))
    // Another tab's message keeps its place in the queue.
    if (!next || isForeign(next.id) || activity !== 'idle') return
    if (!skipsQueue(next)) {
      if (isOccupied(timeline)) return
      const endedBadly = turn && !isOpen(turn.outcome) && turn.outcome !== 'succeeded'
      if (endedBadly && turn.id !== acknowledgedTurnId) return halt()
    }
    void deliver(next)
  }

  async function deliver(message: PendingMessage): Promise<void> {
    const request = begin(message)
    activity = 'sending'
    setPhase(message, { phase: 'sending' })
    try {
      const preparing = options.prepare(message)
      const ready = preparing ? await unlessAborted(preparing, request.controller.signal) : message
      await unlessAborted(connector.historyLoaded(), request.controller.signal)
      if (wasAborted(request) || signal.aborted || !find(message.id)) return
      const timeline = store.timeline()
      const occupied = isOccupied(timeline)
      if (request.halted || (occupied && !skipsQueue(message))) return requeue(message, request)
      if (!occupied) acknowledgedTurnId = timeline.turns.at(-1)?.id
      request.wasSent = !options.isNewChat
      await unlessAborted(
        connector.connect().send(ready, request.controller.signal),
        request.controller.signal,
      )
    } catch (error) {
      end(message, request)
      if (wasAborted(request)) return
      if (isBusy(error)) await retryLater(message, error, request)
      else failAndHalt(message, error, request.wasSent)
    } finally {
      end(message, request)
      activity = 'idle'
      pump()
    }
  }

  async function retryLater(refused: PendingMessage, error: unknown, request: Request): Promise<void> {
    // An idempotent backend that had the message would have repeated its first answer, so it does not have it.
    const message = idempotent ? { ...refused, possiblyDelivered: undefined } : refused
    const count = refusals?.id === message.id ? refusals.count + 1 : 1
    if (count === MAX_BUSY_REFUSALS) return failAndHalt(message, error, true)
    refusals = { id: message.id, count }
    activity = 'backing-off'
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
    for (const request of requests.values()) request.halted = true
    for (const message of store.timeline().pending)
      if (isQueuedHere(message) && !isForeign(message.id)) setPhase(message, { phase: 'undelivered' })
  }

  function abort(id: string): void {
    requests.get(id)?.controller.abort()
    requests.delete(id)
  }

  function giveUp(id: string): void {
    const message = find(id)
    if (signal.aborted || message?.phase !== 'sending' || awaitingEcho.has(id)) return
    const possiblyDelivered = requests.get(id)?.wasSent || isForeign(id) || message.possiblyDelivered
    abort(id)
    if (find(id)) setPhase(message, { phase: 'undelivered', possiblyDelivered })
  }

  function stop(): void {
    const { turns, pending } = store.timeline()
    if (!isOpen(turns.at(-1)?.outcome)) {
      for (const { id } of pending) giveUp(id)
      return
    }
    for (const [id, request] of requests) {
      setTimeout(() => {
        if (requests.get(id) === request) giveUp(id)
      }, ANSWER_GRACE_MS)
    }
  }

  async function waitForHistory(): Promise<void> {
    activity = 'waiting-for-history'
    await connector.historyLoaded().catch(() => {})
    activity = 'idle'
  }

  const hasLeft = () => [...requests.values()].some(({ wasSent }) => wasSent)

  return { submit, pump, halt, stop, abort, hasLeft, waitForHistory, setPhase, reject }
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
