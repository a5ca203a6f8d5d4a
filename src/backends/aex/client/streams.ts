import { TurnlineError } from '../../../net/errors.ts'
import { LONGEST_TIMER_MS, sleep } from '../../../net/retry.ts'
import { readEnding } from '../ending.ts'
import type { AexSessionRecord } from '../wire.ts'
import type { Abortable, AexApi, PageCursor } from './api.ts'
import { followEvents } from './feed.ts'
import { createCursor, merge } from './order.ts'
import { isParked } from './settle.ts'
import { type AexEventView, createViewer } from './view.ts'

export interface StreamOptions extends Abortable {
  /** The first sequence wanted. Default 0. */
  readonly from?: number
}

export interface WaitOptions extends Abortable {
  /** Default 1,000. */
  readonly intervalMs?: number
  /** Rejects with code `timeout` after this long. Default: no limit. */
  readonly timeoutMs?: number
}

/** Whether an event ends a stream. After `unless-parked`, the stream stays open briefly in case a park follows. */
export type StreamEnd = 'yes' | 'no' | 'unless-parked'

/** How long a stream waits for the park that may follow a failure. */
const PARK_GRACE_MS = 1000

export async function listEvents(
  api: AexApi,
  id: string,
  { signal }: Abortable = {},
): Promise<AexEventView[]> {
  const pages: unknown[][] = []
  for await (const { rows } of api.eventPages(id, { signal })) pages.push(rows)
  const toViews = createViewer()
  const { accept } = createCursor(0)
  return toViews(merge(pages.flat()).filter(accept))
}

/** Each stored event once, by polling, until the session has parked. */
export async function* pollEvents(
  api: AexApi,
  id: string,
  { from = 0, intervalMs = 1000, signal }: StreamOptions & { readonly intervalMs?: number } = {},
): AsyncGenerator<AexEventView, void> {
  const toViews = createViewer(from)
  const { accept } = createCursor(from)
  let cursor: PageCursor | undefined
  while (true) {
    // The record is read first. If it says parked, the list that is read after it has the whole turn.
    const parked = isParked(await api.get(id, { signal }))
    for await (const page of api.eventPages(id, { cursor, signal })) {
      cursor = page.cursor
      yield* toViews(merge(page.rows).filter(accept))
    }
    if (parked) return
    await sleep(intervalMs, signal)
  }
}

/** Events over the socket, up to the one for which `endsStream` says so. */
export async function* eventsUntil(
  api: AexApi,
  id: string,
  { from, signal }: StreamOptions,
  endsStream: (event: AexEventView) => StreamEnd,
): AsyncGenerator<AexEventView, void> {
  const toViews = createViewer(from)
  const grace = new AbortController()
  const feed = { from, signal: signal ? AbortSignal.any([signal, grace.signal]) : grace.signal }
  let timer: ReturnType<typeof setTimeout> | undefined
  try {
    for await (const batch of followEvents(api, id, feed)) {
      for (const event of toViews(batch)) {
        // A new run has begun, so the park that the timer waits for is not coming.
        if (timer && event.isRunStarted()) return
        signal?.throwIfAborted()
        yield event
        const end = endsStream(event)
        if (end === 'yes') return
        if (end === 'unless-parked') timer ??= setTimeout(() => grace.abort(), PARK_GRACE_MS)
      }
    }
  } catch (error) {
    if (error !== grace.signal.reason) throw error
  } finally {
    clearTimeout(timer)
  }
}

export async function* streamEnvelopes(
  api: AexApi,
  id: string,
  options: StreamOptions & { readonly settleConsistent?: boolean } = {},
): AsyncGenerator<AexEventView, void> {
  const { settleConsistent, signal } = options
  let turn = Infinity
  let isParkGeneration = true

  function endsStream(event: AexEventView): StreamEnd {
    const ending = readEnding(event)
    turn = ending?.turn ?? turn
    isParkGeneration = event.runId === undefined
    // A "settled" event comes after its park, so a stream that resumes from the park can start with one.
    if (event.isRunSettled() && (ending || settleConsistent)) return 'yes'
    if (!event.isRunTerminal()) return 'no'
    if (!settleConsistent || !isParkGeneration) return 'yes'
    // A finished run is always followed by a park. A failed one may not be.
    return event.isRunError() ? 'unless-parked' : 'no'
  }

  yield* eventsUntil(api, id, options, endsStream)
  if (!settleConsistent || !isParkGeneration) return
  // The session record can still say "running" for a moment after the park.
  const hasCaughtUp = (record: AexSessionRecord) => isParked(record) || (record.turnSeq ?? 0) > turn
  await waitFor(api, id, { signal, intervalMs: 250 }, hasCaughtUp)
}

/** Polls the session record until `isDone`, which by default means that the session has parked. */
export async function waitFor(
  api: AexApi,
  id: string,
  { intervalMs = 1000, timeoutMs = Infinity, signal }: WaitOptions = {},
  isDone: (record: AexSessionRecord) => boolean = isParked,
): Promise<AexSessionRecord> {
  const limit = new AbortController()
  const expire = () =>
    limit.abort(new TurnlineError('timeout', `The session did not park within ${timeoutMs} ms.`))
  const timer = timeoutMs > LONGEST_TIMER_MS ? undefined : setTimeout(expire, timeoutMs)
  const stop = signal ? AbortSignal.any([signal, limit.signal]) : limit.signal
  try {
    while (true) {
      const record = await api.get(id, { signal: stop })
      if (isDone(record)) return record
      await sleep(intervalMs, stop)
    }
  } finally {
    clearTimeout(timer)
  }
}
