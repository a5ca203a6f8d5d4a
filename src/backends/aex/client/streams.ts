import { TurnlineError } from '../../../net/errors.ts'
import { LONGEST_TIMER_MS, sleep } from '../../../net/retry.ts'
import type { Abortable, AexApi, PageCursor } from './api.ts'
import { readEnding } from '../ending.ts'
import { followEvents } from './feed.ts'
import { createCursor, merge } from './order.ts'
import { isParked } from './settle.ts'
import { type AexEventView, createViewer } from './view.ts'
import type { AexSessionRecord } from '../wire.ts'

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

/** How long a terminal that may be followed by a park waits for it. */
const PARK_GRACE_MS = 1000

export async function listEvents(
  api: AexApi,
  id: string,
  { signal }: Abortable = {},
): Promise<AexEventView[]> {
  const pages: unknown[][] = []
  for await (const { rows } of api.eventPages(id, { signal })) pages.push(rows)
  return createViewer()(merge(pages.flat()).filter(createCursor(0).accept))
}

/** Each stored event once, by polling, until the session has parked. */
export async function* pollEvents(
  api: AexApi,
  id: string,
  { from = 0, intervalMs = 1000, signal }: StreamOptions & { readonly intervalMs?: number } = {},
): AsyncGenerator<AexEventView, void> {
  const view = createViewer(from)
  const { accept } = createCursor(from)
  for (let cursor: PageCursor | undefined; ; await sleep(intervalMs, signal)) {
    // The record comes first, so that the list read after it holds the whole turn.
    const parked = isParked(await api.get(id, { signal }))
    for await (const page of api.eventPages(id, { cursor, signal })) {
      cursor = page.cursor
      yield* view(merge(page.rows).filter(accept))
    }
    if (parked) return
  }
}

/** Events over the socket, until `ends` says so: `now`, or `soon` if no other ending follows. */
export async function* eventsUntil(
  api: AexApi,
  id: string,
  { from, signal }: StreamOptions,
  ends: (event: AexEventView) => 'now' | 'soon' | false,
): AsyncGenerator<AexEventView, void> {
  const view = createViewer(from)
  const grace = new AbortController()
  const feed = { from, signal: signal ? AbortSignal.any([signal, grace.signal]) : grace.signal }
  let timer: ReturnType<typeof setTimeout> | undefined
  try {
    for await (const batch of followEvents(api, id, feed)) {
      for (const event of view(batch)) {
        if (timer && event.isRunStarted()) return
        signal?.throwIfAborted()
        yield event
        const verdict = ends(event)
        if (verdict === 'now') return
        if (verdict) timer ??= setTimeout(() => grace.abort(), PARK_GRACE_MS)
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
  let parks = true
  yield* eventsUntil(api, id, options, (event) => {
    const ending = readEnding(event)
    turn = ending?.turn ?? turn
    parks = event.runId === undefined
    // A barrier can trail its park, and so be the first event of a resumed stream.
    if (event.isRunSettled() && (ending || settleConsistent)) return 'now'
    // A failure need not park, and the run-terminal generation never does.
    return event.isRunTerminal() && (settleConsistent && parks ? event.isRunError() && 'soon' : 'now')
  })
  // The record can still say "running" for a moment after the park.
  if (settleConsistent && parks)
    await waitFor(
      api,
      id,
      { signal, intervalMs: 250 },
      (record) => isParked(record) || (record.turnSeq ?? 0) > turn,
    )
}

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
  const either = signal ? AbortSignal.any([signal, limit.signal]) : limit.signal
  try {
    for (; ; await sleep(intervalMs, either)) {
      const record = await api.get(id, { signal: either })
      if (isDone(record)) return record
    }
  } finally {
    clearTimeout(timer)
  }
}
