import { messageOf } from '../util/fields.ts'

export interface TurnlineErrorInit {
  readonly status?: number
  readonly requestId?: string
  readonly retryAfterMs?: number
  readonly details?: Readonly<Record<string, unknown>>
  readonly cause?: unknown
}

/** Every failure that the kit reports. Branch on `code`; show `message`. */
export class TurnlineError extends Error {
  override readonly name: string = 'TurnlineError'
  /** The backend's own code, or `network`, `invalid_response`, `timeout`, `unsupported`, `unknown`. */
  readonly code: string
  /** The HTTP status. Absent when no response arrived. */
  readonly status?: number
  readonly requestId?: string
  readonly retryAfterMs?: number
  /** The error response's whole body. */
  readonly details?: Readonly<Record<string, unknown>>

  constructor(code: string, message: string, { cause, ...fields }: TurnlineErrorInit = {}) {
    super(message, cause === undefined ? undefined : { cause })
    this.code = code
    Object.assign(this, fields)
  }
}

/** Wraps whatever was thrown, unless it is a `TurnlineError` already. */
export function toTurnlineError(thrown: unknown): TurnlineError {
  if (thrown instanceof TurnlineError) return thrown
  return new TurnlineError('unknown', messageOf(thrown) ?? 'Something went wrong.', { cause: thrown })
}

/** Whether the request behind this error may have taken effect anyway. A 503 says that it did not. */
export function isUnclear({ code, status = 0 }: TurnlineError): boolean {
  return code === 'network' || (status >= 500 && status !== 503)
}
