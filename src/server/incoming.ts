import type { AexInput } from '../backends/aex/wire.ts'
import { isObject } from '../util/fields.ts'
import { parseJson } from '../util/json.ts'

/** An answer that is meant for the browser. */
export class Refusal extends Error {
  readonly status: number
  readonly code: string

  constructor(status: number, code: string, message: string) {
    super(message)
    this.status = status
    this.code = code
  }
}

/** Decoded once, and with nothing left that another parser could read as a path. */
export function readId(segment: string): string {
  const id = segment.replace(/%([0-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
  if (/^[\w-][\w.:-]{0,255}$/.test(id) && !id.endsWith('.')) return id
  throw new Refusal(404, 'not_found', 'There is no such session or file.')
}

/** Cookies travel with a post from any site, so the post must come from the app's own. */
export function refuseCrossSite(
  { method, headers, url }: Request,
  allowedOrigins: readonly string[] = [],
): void {
  const origin = headers.get('origin')
  const site = headers.get('sec-fetch-site')
  if (method === 'GET' || site === 'same-origin' || (origin ? allowedOrigins.includes(origin) : !site)) return
  const host = headers.get('host') ?? new URL(url).host
  if (!site && origin && URL.canParse(origin) && new URL(origin).host === host) return
  throw new Refusal(403, 'cross_site', 'This request came from another site.')
}

export async function readBody(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  let size = 0
  const capped = new TransformStream<Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) <= maxBytes) return controller.enqueue(chunk)
      throw new Refusal(413, 'too_large', `The message is over the limit of ${maxBytes} bytes.`)
    },
  })
  const body = parseJson(await new Response(request.body?.pipeThrough(capped)).text())
  if (isObject(body)) return body
  throw new Refusal(400, 'bad_request', 'The body must be a JSON object.')
}

export function readMessage({ input }: Record<string, unknown>): AexInput {
  const isText = (part: unknown): part is string => typeof part === 'string' && part !== ''
  if (isText(input) || (Array.isArray(input) && input.length && input.every(isText))) return input
  throw new Refusal(400, 'bad_request', '"input" must be text, or a list of texts.')
}

/** aex keeps one set of keys per workspace, so one caller's key could otherwise replay another's request. */
export async function scopedKey(request: Request, ...scope: string[]): Promise<string | undefined> {
  const key = request.headers.get('idempotency-key')
  if (!key) return undefined
  const digest = await crypto.subtle.digest(
    'SHA-256',
    new TextEncoder().encode(JSON.stringify([...scope, key])),
  )
  return btoa(String.fromCharCode(...new Uint8Array(digest))).replace(/\W/g, '')
}
