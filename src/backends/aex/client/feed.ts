import { toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { backoff, isRetryable, sleep } from '../../../net/retry.ts'
import { isObject } from '../../../util/fields.ts'
import type { AexApi } from './api.ts'
import { type Bookmark, createEventListReader, highestSequence } from './eventList.ts'
import { createCursor, durableSequence, merge, sequenceOf } from './order.ts'
import { openSocket, type Socket } from './socket.ts'

export type FeedState = 'live' | 'reconnecting'

export type { Bookmark }

export interface FeedOptions {
  /** The first sequence wanted. Default 0. */
  readonly from?: number
  readonly signal?: AbortSignal
  readonly onState?: (state: FeedState) => void
  /** Each socket, even one that replaces a quiet one with no change of state. */
  readonly onSocketOpen?: () => void
  readonly onBookmark?: (bookmark: Bookmark) => void
  /** Start with one batch of everything stored, even if it is empty. */
  readonly history?: boolean
  /** How long to wait for the event list to confirm a socket's frames, before trusting them anyway. Default 3,000. */
  readonly confirmTimeoutMs?: number
}

/** The kinds of frame that a socket is known to send in order, because the event list has confirmed one. */
interface Confirmed {
  durable: boolean
  delta: boolean
}

/**
 * A session's raw envelopes in batches: each durable event once and in order, with live deltas between them.
 * It ends only by throwing: the signal's reason, or a `TurnlineError` that no retry can cure.
 */
export async function* followEvents(
  api: AexApi,
  sessionId: string,
  options: FeedOptions = {},
): AsyncGenerator<unknown[], never, undefined> {
  const { from = 0, signal, onState, confirmTimeoutMs = 3000 } = options
  const { pollIntervalMs = 1000 } = api.options
  const cursor = createCursor(from)
  const readList = createEventListReader(api, sessionId, options)
  let state: FeedState | undefined
  let polling = false
  let failedReads = 0

  function report(next: FeedState): void {
    if (state === next || signal?.aborted) return
    state = next
    onState?.(next)
  }

  function throwIfFinal(error: unknown): void {
    signal?.throwIfAborted()
    if (!isRetryable(error)) throw toTurnlineError(error)
  }

  /** Leaves out events without a sequence: every read would repeat them, so only the history has them. */
  async function readNew(): Promise<unknown[]> {
    const events = await readList(cursor.next)
    return events.filter((event) => sequenceOf(event) !== undefined)
  }

  /** The new events of one read. After a failure that may pass, it backs off and gives `undefined`. */
  async function tryRead(read: () => Promise<unknown[]>): Promise<unknown[] | undefined> {
    try {
      const events = await read()
      failedReads = 0
      return merge(events).filter(cursor.accept)
    } catch (error) {
      throwIfFinal(error)
      report('reconnecting')
      await sleep(backoff(failedReads, api.options.retry, error), signal)
      failedReads++
      return undefined
    }
  }

  async function* poll() {
    const batch = await tryRead(readNew)
    if (batch) report('live')
    if (batch?.length) yield batch
  }

  async function* pollUntil(deadline: number) {
    do {
      yield* poll()
      await sleep(pollIntervalMs, signal)
    } while (Date.now() < deadline)
  }

  /**
   * Merges a socket's frames with the event list, to fill in any event that they skipped. A live frame can
   * overtake the socket's replay, but a list that is read after the socket opened has all that it overtook.
   */
  async function confirm(socket: Socket, unconfirmed: unknown[]): Promise<unknown[]> {
    const deadline = Date.now() + confirmTimeoutMs
    let frames = unconfirmed
    let target = highestSequence(frames)
    for (let attempt = 0; ; attempt++) {
      const listed = await readNew()
      frames = frames.concat(socket.take())
      if (target < cursor.next) target = highestSequence(frames)
      const merged = merge(listed, frames)
      const isUnbroken = !findDoubt(merged, cursor.next, { durable: false, delta: true })
      const listHasCaughtUp = highestSequence(listed) >= target
      if (isUnbroken || listHasCaughtUp) return merged
      // The unconfirmed frames of a closed socket can be dropped, since the next socket replays them.
      if (socket.ended) return merge(listed)
      if (Date.now() >= deadline) return merged
      await sleep(Math.min(25 * 2 ** attempt, deadline - Date.now()), signal)
    }
  }

  /** Yields one socket's envelopes until it ends. While it is still opening, any polling goes on. */
  async function* drain(socket: Socket) {
    const confirmed: Confirmed = { durable: false, delta: false }
    while (true) {
      await socket.wait(polling ? pollIntervalMs : undefined)
      signal?.throwIfAborted()
      let frames = socket.take()
      if (frames.length === 0 && socket.ended) return
      if (frames.length === 0 && polling) yield* poll()
      const doubt = findDoubt(frames, cursor.next, confirmed)
      if (doubt) {
        if (doubt === 'gap') socket.replay(cursor.next)
        frames = await confirm(socket, frames)
        confirmed.delta = true
        confirmed.durable ||= highestSequence(frames) >= cursor.next
      }
      const batch = frames.filter(cursor.accept)
      if (batch.length > 0) yield batch
    }
  }

  function onOpen(): void {
    polling = false
    options.onSocketOpen?.()
    report('live')
  }

  if (options.history) {
    let history: unknown[] | undefined
    while (!history) history = await tryRead(() => readList(cursor.next))
    yield history
  }

  let failures = 0
  while (true) {
    let socket: Socket | undefined
    let failure: unknown
    try {
      const ticket = await api.ticket(sessionId, { signal })
      socket = openSocket(api.options, { ticket, from: cursor.next, signal, onOpen })
      yield* drain(socket)
      if (socket.heard) failures = 0
      if (socket.ended === 'quiet') continue
    } catch (error) {
      const blocked = error instanceof TurnlineError && error.code === 'unsupported'
      if (!blocked) throwIfFinal(error)
      failure = error
    } finally {
      socket?.close()
    }
    if (!polling) report('reconnecting')
    // Some proxies let a socket open and then cut it, so repeated failures also fall back to polling.
    polling = !socket?.opened || failures >= 2
    const retryAt = Date.now() + backoff(failures, api.options.retry, failure)
    failures++
    // A `Retry-After` asks for no request at all, so it holds back the polling too.
    if (failure instanceof TurnlineError && failure.retryAfterMs) await sleep(failure.retryAfterMs, signal)
    if (polling) yield* pollUntil(retryAt)
    else await sleep(retryAt - Date.now(), signal)
  }
}

/**
 * Why `frames` may have skipped a durable event at or after `from`: a frame's `prevSequence` names an event
 * that has not come (`gap`), or a frame has no `prevSequence` to check (`unconfirmed`).
 */
function findDoubt(
  frames: readonly unknown[],
  from: number,
  confirmed: Readonly<Confirmed>,
): 'gap' | 'unconfirmed' | undefined {
  let next = from
  for (const frame of frames) {
    const sequence = durableSequence(frame)
    if (sequence === undefined) {
      if (!confirmed.delta) return 'unconfirmed'
    } else if (sequence >= next) {
      const previous = isObject(frame) ? frame.prevSequence : undefined
      if (typeof previous === 'number' && previous >= next) return 'gap'
      if (typeof previous !== 'number' && !confirmed.durable) return 'unconfirmed'
      next = sequence + 1
    }
  }
  return undefined
}
