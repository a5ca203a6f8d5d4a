import { TurnlineError } from '../../../net/errors.ts'
import { type HttpOptions, type HttpRequest, requestJson } from '../../../net/http.ts'
import { retry, type RetryOptions, withDeadline } from '../../../net/retry.ts'
import { asFields } from '../../../util/fields.ts'

export interface CallOptions extends HttpOptions {
  /** Where `/api/sessions` is served. In a browser it may be relative, such as `/agent`. */
  readonly baseUrl: string
  /** The workspace key. Never give it to a browser. */
  readonly apiKey?: string
  readonly retry?: RetryOptions
  /** A try that takes longer counts as a network failure. Default 30,000. */
  readonly requestTimeoutMs?: number
}

export interface CallInit extends HttpRequest {
  /** `if-refused` is for a request that must not take effect twice. Default `if-transient`. */
  readonly repeat?: 'if-transient' | 'if-refused' | 'never'
}

export type Call = (path: string, init?: CallInit) => Promise<Record<string, unknown>>

/** JSON requests under `/api`, with the key, a time limit and retries. */
export function createCall(options: CallOptions): Call {
  const { requestTimeoutMs = 30_000 } = options
  const root = `${options.baseUrl.replace(/\/+$/, '')}/api`
  const apiKey = options.apiKey?.trim()

  async function tryOnce(path: string, init: HttpRequest): Promise<Record<string, unknown>> {
    const headers = apiKey ? { ...init.headers, authorization: `Bearer ${apiKey}` } : init.headers
    const ask = (signal: AbortSignal) => requestJson(options, root + path, { ...init, headers, signal })
    return asFields(await withDeadline(requestTimeoutMs, init.signal, ask))
  }

  return async (path, { repeat = 'if-transient', ...init } = {}) => {
    // A 429 is the only failure that proves that the request had no effect.
    const mayRepeat = (error: TurnlineError) =>
      repeat === 'if-transient' || (repeat === 'if-refused' && error.status === 429)
    return retry(() => tryOnce(path, init), options.retry, init.signal, mayRepeat)
  }
}
