// The three kinds of request that nah's one endpoint takes.
import { readSse } from '../../../net/framing.ts'
import { type HttpOptions, request, requestJson } from '../../../net/http.ts'
import { withDeadline } from '../../../net/retry.ts'

export interface EndpointOptions extends HttpOptions {
  /** nah's one endpoint. It may be relative in a browser. */
  readonly url: string
  /** How long a stream may be silent before it counts as dropped. Default 45,000: three keep-alives. */
  readonly silenceMs?: number
  /** How long a Stop or a steer may go unanswered. Default 10,000. */
  readonly requestTimeoutMs?: number
}

/** A response's frames, a batch for each network chunk. */
export type Batches = AsyncGenerator<unknown[]>

/** `read` and `run` resolve at the response's headers, which some hosts hold back until the first byte. */
export interface Endpoint {
  /** The frames after this `seq`: first the stored ones, then live. */
  read(after: number, signal: AbortSignal): Promise<Batches>
  /** Starts a run, which nah aborts if this request ends. */
  run(body: object, signal: AbortSignal): Promise<Batches>
  /** Steers or aborts the active run. It rejects with status 409 if there is none. */
  act(action: object, signal: AbortSignal): Promise<void>
}

export function createEndpoint(options: EndpointOptions, sessionId: string): Endpoint {
  const { url, silenceMs = 45_000, requestTimeoutMs = 10_000 } = options
  const headers = { accept: 'text/event-stream' }
  // Chromium's cache makes a GET wait for the headers of any other with the same URL, such as another tab's open one.
  const uncached: HttpOptions = {
    ...options,
    fetch: (address, init) => (options.fetch ?? fetch)(address, { ...init, cache: 'no-store' }),
  }

  async function openStream(address: string, signal: AbortSignal, body?: object): Promise<Batches> {
    const response = await withDeadline(silenceMs, signal, (limited) =>
      request(uncached, address, { body, headers, signal: limited }),
    )
    return readSse(response, { signal, silenceMs })
  }

  return {
    read(after, signal) {
      const query = new URLSearchParams({ sessionId, after: String(after) })
      return openStream(`${url}${url.includes('?') ? '&' : '?'}${query}`, signal)
    },
    run: (body, signal) => openStream(url, signal, { sessionId, ...body }),
    async act(action, signal) {
      const body = { ...action, sessionId }
      await withDeadline(requestTimeoutMs, signal, (limited) =>
        requestJson(options, url, { body, signal: limited }),
      )
    },
  }
}
