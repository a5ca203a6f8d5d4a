import { asCount, asFields, messageOf } from '../util/fields.ts'
import { parseJson } from '../util/json.ts'
import { TurnlineError } from './errors.ts'

export interface HttpOptions {
  /** A function is called for each request, so it can hand out a fresh token. */
  readonly headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>)
  readonly credentials?: RequestCredentials
  readonly fetch?: typeof fetch
}

export interface HttpRequest {
  /** Default: `POST` with a body, `GET` without. */
  readonly method?: string
  /** Sent as JSON. */
  readonly body?: unknown
  readonly headers?: Readonly<Record<string, string>>
  readonly signal?: AbortSignal
}

/** One request. It rejects with a `TurnlineError` unless the answer is 2xx, or with the reason of an abort. */
export async function request(http: HttpOptions, url: string, init: HttpRequest = {}): Promise<Response> {
  const { body, signal, method = body === undefined ? 'GET' : 'POST' } = init
  const { fetch: send = fetch, credentials } = http
  const headers = toHeaders(typeof http.headers === 'function' ? await http.headers() : http.headers)
  for (const [name, value] of toHeaders(init.headers)) headers.set(name, value)
  if (body !== undefined) headers.set('content-type', 'application/json')
  try {
    const sent = send(url, { method, headers, credentials, signal, body: JSON.stringify(body) })
    const response = await overNetwork(sent, signal)
    if (!response.ok) throw await refusal(response)
    return response
  } catch (error) {
    throw [...headers].reduce(withoutSecret, error)
  }
}

function toHeaders(init?: HeadersInit): Headers {
  try {
    return new Headers(init)
  } catch {
    // No cause, since the thrown error quotes the value.
    throw new TypeError('A header has a character that no header can carry.')
  }
}

/** A gateway may quote the credential that it refused, and errors end up in logs. */
function withoutSecret(error: unknown, [name, value]: [string, string]): unknown {
  const secret = /auth|api-?key|token|secret/.test(name) && /\S{8,}$/.exec(value)?.[0]
  if (!secret || !(error instanceof TurnlineError)) return error
  const { code, message, status, requestId, retryAfterMs, details, cause } = error
  if (!JSON.stringify([message, details, messageOf(cause)]).includes(secret)) return error
  const hide = (text: string) => text.replaceAll(secret, 'redacted')
  return new TurnlineError(hide(code), hide(message), { status, requestId, retryAfterMs })
}

/** `request`, then its JSON body. An empty body gives `undefined`. */
export async function requestJson(http: HttpOptions, url: string, init: HttpRequest = {}): Promise<unknown> {
  const response = await request(http, url, {
    ...init,
    headers: { accept: 'application/json', ...init.headers },
  })
  const text = await overNetwork(response.text(), init.signal)
  try {
    return text ? JSON.parse(text) : undefined
  } catch {
    const type = response.headers.get('content-type') ?? 'an unknown type'
    const message = `The server answered with ${type} where JSON was expected. Check the base URL.`
    throw new TurnlineError('invalid_response', message, { status: response.status })
  }
}

/** An id as one segment of a path. */
export function segment(id: string): string {
  // A URL resolves `.` and `..` even when they are percent-encoded, so no spelling of them is safe.
  if (/^\.{0,2}$/.test(id)) throw new TurnlineError('not_found', `"${id}" cannot be an id.`)
  return encodeURIComponent(id)
}

/** Types the failure of a step that waits on the network. */
export async function overNetwork<T>(step: Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await step
  } catch (cause) {
    signal?.throwIfAborted()
    throw new TurnlineError('network', 'The server could not be reached.', { cause })
  }
}

async function refusal(response: Response): Promise<TurnlineError> {
  const { status, headers } = response
  const text = await response.text().catch(() => '')
  const body = asFields(parseJson(text) ?? (/^[^<]{1,300}$/.test(text) && { message: text }))
  // `error` is a code in some services, a sentence or an object in others.
  const code = [body.code, body.error, asFields(body.error).code].find(isCode)
  const message = messageOf(body) ?? messageOf(body.error) ?? messageOf(body.reason)
  const requestId = messageOf(body.requestId) ?? headers.get('x-request-id') ?? headers.get('request-id')
  return new TurnlineError(
    code ?? `http_${status}`,
    message ?? `The server answered with status ${status}.`,
    {
      status,
      requestId: requestId ?? undefined,
      retryAfterMs: readRetryAfter(headers.get('retry-after')),
      details: body,
    },
  )
}

function isCode(value: unknown): value is string {
  return typeof value === 'string' && /^[\w.-]+$/.test(value)
}

function readRetryAfter(header: string | null): number | undefined {
  if (!header) return undefined
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000
  return asCount(Math.max(0, ms))
}
