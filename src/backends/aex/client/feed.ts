import { toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { backoff, isRetryable, sleep } from '../../../net/retry.ts'
import { isObject } from '../../../util/fields.ts'
import type { AexApi, PageCursor } from './api.ts'
import { createCursor, durableSequence, merge, sequenceOf } from './order.ts'
import { openSocket, type Socket } from './socket.ts'

export type FeedState = 'live' | 'reconnecting'

/** A page of the list, and the highest sequence on the pages before it. */
export interface Bookmark {
  readonly cursor?: PageCursor
  readonly after: number
}

export interface FeedOptions {
  /** The first sequence wanted. Default 0. */
  readonly from?: number
  readonly signal?: AbortSignal
  readonly onState?: (state: FeedState) => void
  readonly onBookmark?: (bookmark: Bookmark) => void
  /** Start with one batch of everything stored, even if it is empty. */
  readonly history?: boolean
  /** How long the list may lag behind an open socket before its frames are trusted. Default 3,000. */
  readonly confirmTimeoutMs?: number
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
  const pause = (attempt: number, error?: unknown) => backoff(attempt, api.options.retry, error)
  let state: FeedState | undefined
  let polling = !(api.options.WebSocket ?? globalThis.WebSocket)
  let failedReads = 0
  /** The last page that was read, so that later reads skip the pages before it. */
  let bookmark: Bookmark = { after: -1 }

  function report(next: FeedState): void {
    if (state !== next && !signal?.aborted) onState?.((state = next))
  }

  function throwIfFinal(error: unknown): void {
    signal?.throwIfAborted()
    if (!isRetryable(error)) throw toTurnlineError(error)
  }

  /** The stored events, from the last page that holds nothing new before it. */
  async function readList(): Promise<unknown[]> {
    const start = bookmark.after < cursor.next ? bookmark : { after: -1 }
    const pages: unknown[][] = []
    let { after } = start
    let last = start
    for await (const page of api.eventPages(sessionId, { cursor: start.cursor, signal })) {
      last = { cursor: page.cursor, after }
      for (const event of page.rows) after = Math.max(after, durableSequence(event) ?? -1)
      pages.push(page.rows.filter((event) => (sequenceOf(event) ?? Infinity) >= cursor.next))
    }
    bookmark = last
    options.onBookmark?.(last)
    return pages.flat()
  }

  /** Rows without a sequence have no place to resume from, so only the history passes them on. */
  async function readNew(): Promise<unknown[]> {
    return (await readList()).filter((event) => sequenceOf(event) !== undefined)
  }

  /** `undefined`, after a pause, when the read failed for now. */
  async function tryRead(read: typeof readList): Promise<unknown[] | undefined> {
    try {
      const events = await read()
      failedReads = 0
      return merge(events).filter(cursor.accept)
    } catch (error) {
      throwIfFinal(error)
      report('reconnecting')
      await sleep(pause(failedReads++, error), signal)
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
   * Live frames can overtake the replay. The whole list, read once the socket is open, holds all that they
   * can have overtaken, and from there on the socket is in order.
   */
  async function confirm(socket: Socket, held: unknown[]): Promise<unknown[]> {
    const deadline = Date.now() + confirmTimeoutMs
    let target = highest(held)
    for (let attempt = 0; ; attempt++) {
      const listed = await readNew()
      held = held.concat(socket.take())
      if (target < cursor.next) target = highest(held)
      const all = merge(listed, held)
      const chained = !findDoubt(all, cursor.next, { durable: false, delta: true })
      if (chained || highest(listed) >= target) return all
      // The next socket replays what this one could not vouch for.
      if (socket.ended) return merge(listed)
      if (Date.now() >= deadline) return all
      await sleep(Math.min(25 * 2 ** attempt, deadline - Date.now()), signal)
    }
  }

  async function* drain(socket: Socket) {
    const trusted = { durable: false, delta: false }
    for (;;) {
      await socket.wait(polling ? pollIntervalMs : undefined)
      signal?.throwIfAborted()
      let frames = socket.take()
      if (frames.length === 0 && socket.ended) return
      if (frames.length === 0 && polling) yield* poll()
      const doubt = findDoubt(frames, cursor.next, trusted)
      if (doubt) {
        if (doubt === 'gap') socket.replay(cursor.next)
        frames = await confirm(socket, frames)
        trusted.delta = true
        trusted.durable ||= highest(frames) >= cursor.next
      }
      const batch = frames.filter(cursor.accept)
      if (batch.length > 0) yield batch
    }
  }

  function onOpen(): void {
    polling = false
    report('live')
  }

  if (options.history) {
    let history: unknown[] | undefined
    while (!history) history = await tryRead(readList)
    yield history
  }
  if (polling) yield* pollUntil(Infinity)

  for (let failures = 0; ;) {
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
    // Some proxies let a socket open and then cut it.
    polling = !socket?.opened || failures >= 2
    const delay = pause(failures++, failure)
    if (polling) yield* pollUntil(Date.now() + delay)
    else await sleep(delay, signal)
  }
}

/** Why `frames` may have skipped a durable event at or after `next`. */
function findDoubt(
  frames: readonly unknown[],
  next: number,
  trusted: { readonly durable: boolean; readonly delta: boolean },
): 'gap' | 'unconfirmed' | undefined {
  for (const frame of frames) {
    const sequence = durableSequence(frame)
    if (sequence === undefined) {
      if (!trusted.delta) return 'unconfirmed'
    } else if (sequence >= next) {
      const previous = isObject(frame) ? frame.prevSequence : undefined
      if (typeof previous === 'number' && previous >= next) return 'gap'
      if (typeof previous !== 'number' && !trusted.durable) return 'unconfirmed'
      next = sequence + 1
    }
  }
  return undefined
}

function highest(envelopes: readonly unknown[]): number {
  return envelopes.reduce<number>((most, envelope) => Math.max(most, durableSequence(envelope) ?? -1), -1)
}
