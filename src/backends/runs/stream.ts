// Opening a run's response, and reading it to its end.
import { TurnlineError } from '../../net/errors.ts'
import { readStream, sse } from '../../net/framing.ts'
import { request } from '../../net/http.ts'
import { withDeadline } from '../../net/retry.ts'
import type { Engine } from './protocol.ts'

export type Batches = AsyncGenerator<unknown[]>

const DEFAULT_SILENCE_MS = 300_000
/** After its last event a server may still be saving the reply, or about to add a title. */
const GRACE_MS = 2000

/** Resolves once the response has begun, or to nothing if the server has no stream to give. */
export async function openStream<Message>(
  { protocol: { framing = sse }, options }: Engine<Message>,
  url: string,
  signal: AbortSignal,
  body?: unknown,
): Promise<Batches | undefined> {
  const { silenceMs = DEFAULT_SILENCE_MS } = options
  const headers = { accept: framing.accept }
  const ask = (signal: AbortSignal) => request(options, url, { body, headers, signal })
  const response = await withDeadline(silenceMs, signal, ask, 'The server did not answer.')
  return response.status === 204 ? undefined : readStream(response, framing, { signal, silenceMs })
}

/**
 * Hands each batch to `take`, which says whether the run is now over, until the stream closes or drops. Once the run is
 * over it waits only briefly. If more comes after that, `onLate` gets the rest of the stream.
 */
export async function drain(
  batches: Batches,
  take: (batch: unknown[]) => Promise<boolean>,
  onLate: (rest: Batches) => void,
): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined
  let grace: Promise<'late'> | undefined
  for (;;) {
    const next = nextBatch(batches)
    const batch = await (grace ? Promise.race([next, grace]) : next)
    if (!batch) return clearTimeout(timer)
    if (batch === 'late') {
      // The run is over, so a failure of its stream no longer matters.
      next.then((first) => first && onLate(prepend(first, batches))).catch(() => {})
      return
    }
    const isOver = await take(batch)
    if (isOver) {
      grace ??= new Promise((resolve) => {
        timer = setTimeout(resolve, GRACE_MS, 'late')
      })
    } else {
      clearTimeout(timer)
      grace = undefined
    }
  }
}

/** `undefined` when the stream has ended, dropped or been stopped. It rejects if what came cannot be read. */
async function nextBatch(batches: Batches): Promise<unknown[] | undefined> {
  try {
    const { done, value } = await batches.next()
    return done ? undefined : value
  } catch (error) {
    if (error instanceof TurnlineError && error.code === 'invalid_response') throw error
    return undefined
  }
}

async function* prepend(first: unknown[], rest: Batches): Batches {
  yield first
  yield* rest
}
