import { request } from '../../net/http.ts'
import { withDeadline } from '../../net/retry.ts'
import { readSse } from '../../net/sse.ts'
import type { RunOptions } from './options.ts'

export type Batches = AsyncGenerator<unknown[]>

/** After its last event a server may still be saving the reply, or about to add a title. */
const GRACE_MS = 2000

/** Resolves once the response has begun, or to nothing if the server has no stream to give. */
export async function openStream<Message>(
  options: RunOptions<Message>,
  url: string,
  signal: AbortSignal,
  body?: unknown,
): Promise<Batches | undefined> {
  const { silenceMs = 300_000 } = options
  const headers = { accept: 'text/event-stream' }
  const ask = (signal: AbortSignal) => request(options, url, { body, headers, signal })
  const response = await withDeadline(silenceMs, signal, ask, 'The server did not answer.')
  return response.status === 204 ? undefined : readSse(response, { signal, silenceMs })
}

/**
 * Hands each batch to `take` until the stream closes or drops. While `take` says that the run is over it waits
 * only briefly, and if more comes after that, `onLate` gets the rest of the stream.
 */
export async function drain(
  batches: Batches,
  take: (batch: unknown[]) => boolean,
  onLate: (rest: Batches) => void,
): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined
  let grace: Promise<'late'> | undefined
  for (;;) {
    const next = batches.next().then(({ value }): unknown[] | undefined => value, noBatch)
    const batch = await (grace ? Promise.race([next, grace]) : next)
    if (batch === 'late') return void next.then((first) => first && onLate(prepend(first, batches)))
    if (!batch) return clearTimeout(timer)
    if (take(batch)) grace ??= new Promise((resolve) => (timer = setTimeout(resolve, GRACE_MS, 'late')))
    else {
      clearTimeout(timer)
      grace = undefined
    }
  }
}

function noBatch(): undefined {}

async function* prepend(first: unknown[], rest: Batches): Batches {
  yield first
  yield* rest
}
