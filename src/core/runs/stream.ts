import { isObject, TurnlineError } from '../errors.ts'
import { type HttpRequest, request } from '../http.ts'
import { readSse } from '../sse.ts'
import type { Protocol, RunOptions } from './options.ts'

export type Batches = AsyncGenerator<unknown[]>

/** After its last event a server may still be saving the reply, or about to add a title. */
const GRACE_MS = 2000

/** Resolves once the response has begun, or to nothing if the server has no stream to give. */
export async function openStream<Message>(
  options: RunOptions<Message>,
  url: string,
  { body, signal }: HttpRequest & { readonly signal: AbortSignal },
): Promise<Batches | undefined> {
  const { silenceMs = 300_000 } = options
  const patience = new AbortController()
  const giveUp = () => patience.abort(new TurnlineError('network', 'The server did not answer.'))
  const timer = setTimeout(giveUp, silenceMs)
  const init = {
    body,
    headers: { accept: 'text/event-stream' },
    signal: AbortSignal.any([signal, patience.signal]),
  }
  const response = await request(options, url, init).finally(() => clearTimeout(timer))
  return response.status === 204 ? undefined : readSse(response, { signal, silenceMs })
}

/**
 * Hands on each batch, and resolves when the stream closes. Once `take` says that the run is over it resolves
 * soon in any case, and goes on reading.
 */
export function drain<Message>(
  batches: Batches,
  protocol: Protocol<Message>,
  take: (records: unknown[]) => boolean,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let grace: ReturnType<typeof setTimeout> | undefined
    const toRecord = (data: unknown) => (isObject(data) ? data : (protocol.readText?.(String(data)) ?? data))
    async function read(): Promise<void> {
      for await (const batch of batches) {
        const over = take(batch.map(toRecord))
        if (!over) clearTimeout(grace)
        grace = over ? (grace ?? setTimeout(resolve, GRACE_MS)) : undefined
      }
    }
    void read()
      .then(resolve, reject)
      .finally(() => clearTimeout(grace))
  })
}
