import { toTurnlineError } from './errors.ts'
import { isTransient } from './retry.ts'

/** Whether a failed read is worth trying again. Every reader of a session must agree, since one that gives up ends it. */
export function mayPass(error: unknown): boolean {
  const { status = 0, details } = toTurnlineError(error)
  // The handler answers 503 for a revoked key too, and marks it so.
  return (isTransient(error) || status >= 500 || status === 408) && details?.retryable !== false
}
