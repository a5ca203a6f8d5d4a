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
    if (!response.ok) throw await readErrorResponse(response)
    return response
  } catch (error) {
    if (!(error instanceof TurnlineError)) throw error
    throw secretsIn(headers).reduce(redact, error)
  }
}

function toHeaders(init?: HeadersInit): Headers {
  try {
    return new Headers(init)
  } catch {
    // The original error quotes the header's value, which may be a secret, so it is not kept as the cause.
    throw new TypeError('A header has a character that no header can carry.')
  }
}

/** The credentials in a request's headers, without a scheme such as `Bearer`. */
function secretsIn(headers: Headers): string[] {
  return [...headers]
    .filter(([name]) => /auth|api-?key|token|secret/.test(name))
    .flatMap(([, value]) => /\S{8,}$/.exec(value)?.[0] ?? [])
}

/** Takes a secret out of an error. A gateway may quote the credential that it refused, and errors end up in logs. */
function redact(error: TurnlineError, secret: string): TurnlineError {
  const { code, message, status, requestId, retryAfterMs, details, cause } = error
  const quotesSecret = JSON.stringify([message, details, messageOf(cause)]).includes(secret)
  if (!quotesSecret) return error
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

/** Encodes an id as one segment of a URL's path. */
export function segment(id: string): string {
  // A URL resolves `.` and `..` even when they are percent-encoded, so no spelling of them is safe.
  if (/^\.{0,2}$/.test(id)) throw new TurnlineError('not_found', `"${id}" cannot be an id.`)
  return encodeURIComponent(id)
}

/** Awaits a step that uses the network, and turns its failure into a `network` error. An abort keeps its reason. */
export async function overNetwork<T>(step: Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await step
  } catch (cause) {
    signal?.throwIfAborted()
    throw new TurnlineError('network', 'The server could not be reached.', { cause })
  }
}

async function readErrorResponse(response: Response): Promise<TurnlineError> {
  const { status, headers } = response
  const body = readErrorBody(await response.text().catch(() => ''))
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

/** A short plain-text body counts as the message. A gateway's HTML page does not. */
function readErrorBody(text: string): Readonly<Record<string, unknown>> {
  const json = parseJson(text)
  if (json != null) return asFields(json)
  const isShortText = /^[^<]{1,300}$/.test(text)
  return isShortText ? { message: text } : {}
}

function isCode(value: unknown): value is string {
  return typeof value === 'string' && /^[\w.-]+$/.test(value)
}

/** `Retry-After` is either a number of seconds or a date. */
function readRetryAfter(header: string | null): number | undefined {
  if (!header) return undefined
  const seconds = Number(header)
  const ms = Number.isNaN(seconds) ? Date.parse(header) - Date.now() : seconds * 1000
  return asCount(Math.max(0, ms))
}
