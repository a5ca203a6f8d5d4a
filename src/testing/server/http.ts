import type { HttpBindings } from '@hono/node-server'
import type { Context } from 'hono'
import * as v from 'valibot'
import { parseJson } from '../../util/json.ts'
import type { WireRecord } from './wire.ts'

export interface Env {
  Bindings: HttpBindings
}

/** Thrown anywhere under an aex route to answer with aex's error body. */
export class ApiError extends Error {
  readonly status: number
  readonly body: WireRecord

  constructor(status: number, code: string, message: string, fields?: WireRecord) {
    super(message)
    this.status = status
    this.body = { error: code, message, ...fields }
  }
}

/** Parses `value`, or throws a 400 that names its first bad field. */
export function check<T>(schema: v.GenericSchema<unknown, T>, value: unknown, code = 'bad_request'): T {
  const result = v.safeParse(schema, value)
  if (result.success) return result.output
  const [issue] = result.issues
  throw new ApiError(400, code, `${v.getDotPath(issue) ?? 'body'}: ${issue.message}`)
}

export async function readJson(c: Context): Promise<unknown> {
  if (!c.req.header('content-type')?.startsWith('application/json')) {
    throw new ApiError(400, 'bad_request', 'Content-Type must be application/json.')
  }
  const body = parseJson(await c.req.text())
  if (body === undefined) throw new ApiError(400, 'bad_request', 'The body is not JSON.')
  return body
}
