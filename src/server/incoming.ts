import * as v from 'valibot'
import type { AexInput } from '../backends/aex/wire.ts'
import { isObject } from '../util/fields.ts'
import { parseJson } from '../util/json.ts'

const Text = v.pipe(v.string(), v.nonEmpty())
const Input = v.union([Text, v.pipe(v.array(Text), v.nonEmpty())])

/** The handler's own refusal of a request. Unlike other errors, its message is safe to show in the browser. */
export class Refusal extends Error {
  readonly status: number
  readonly code: string

  constructor(status: number, code: string, message: string) {
    super(message)
    this.status = status
    this.code = code
  }
}

export function noRoute(): Refusal {
  return new Refusal(404, 'not_found', 'There is no such route.')
}

/** Decodes an id from a URL once, and refuses any that a later parser could read as a path. */
export function readId(segment: string): string {
  const id = segment.replace(/%([0-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
  if (/^[\w-][\w.:-]{0,255}$/.test(id) && !id.endsWith('.')) return id
  throw new Refusal(404, 'not_found', 'There is no such session or file.')
}

/** Refuses a write from another site's page, since the browser sends the user's cookies with it too. */
export function refuseCrossSite(request: Request, allowedOrigins: readonly string[] = []): void {
  if (request.method === 'GET' || isFromAllowedSite(request, allowedOrigins)) return
  throw new Refusal(403, 'cross_site', 'This request came from another site.')
}

function isFromAllowedSite({ headers, url }: Request, allowedOrigins: readonly string[]): boolean {
  const origin = headers.get('origin')
  const site = headers.get('sec-fetch-site')
  if (origin && allowedOrigins.includes(origin)) return true
  if (site) return site === 'same-origin'
  // A browser sends at least one of the two headers with a write, so this caller is not a page.
  if (!origin) return true
  const host = headers.get('host') ?? new URL(url).host
  return URL.canParse(origin) && new URL(origin).host === host
}

export async function readBody(request: Request, maxBytes: number): Promise<Record<string, unknown>> {
  let size = 0
  const capped = new TransformStream<Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length
      if (size > maxBytes)
        throw new Refusal(413, 'too_large', `The message is over the limit of ${maxBytes} bytes.`)
      controller.enqueue(chunk)
    },
  })
  const body = parseJson(await new Response(request.body?.pipeThrough(capped)).text())
  if (isObject(body)) return body
  throw new Refusal(400, 'bad_request', 'The body must be a JSON object.')
}

export function readMessage({ input }: Record<string, unknown>): AexInput {
  if (v.is(Input, input)) return input
  throw new Refusal(400, 'bad_request', '"input" must be text, or a list of texts.')
}

/**
 * The request's idempotency key, hashed with `scope`. aex keeps one set of keys for the whole workspace, so
 * an unscoped key would let one caller replay another's request.
 */
export async function scopedKey(request: Request, ...scope: string[]): Promise<string | undefined> {
  const key = request.headers.get('idempotency-key')
  if (!key) return undefined
  const digest = await crypto.subtle.digest(
    'SHA-256',
    new TextEncoder().encode(JSON.stringify([...scope, key])),
  )
  return btoa(String.fromCharCode(...new Uint8Array(digest))).replace(/\W/g, '')
}
