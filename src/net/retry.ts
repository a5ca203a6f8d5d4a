import { unlessAborted } from './abort.ts'
import { toTurnlineError, TurnlineError } from './errors.ts'

export interface RetryOptions {
  /** Tries in all, the first included. Default 4. */
  readonly attempts?: number
  /** The longest first pause, which doubles with each try. Default 500. */
  readonly baseDelayMs?: number
  /** Default 20,000. A `Retry-After` may exceed it. */
  readonly maxDelayMs?: number
  /** No pause may end later than this after the first try. Default 120,000. */
  readonly maxElapsedMs?: number
}

const TRANSIENT_STATUSES = new Set([429, 500, 502, 503, 504, 529])

/** `setTimeout` overflows a little above this delay, and then fires at once. */
export const LONGEST_TIMER_MS = 2e9

/**
 * Whether the same request may work later. `createAexHandler` sets `retryable: false` on a 503 that waiting
 * cannot cure, such as one for a revoked key.
 */
export function isTransient(error: unknown): error is TurnlineError {
  if (!(error instanceof TurnlineError) || error.details?.retryable === false) return false
  return error.code === 'network' || TRANSIENT_STATUSES.has(error.status ?? 0)
}

/**
 * Whether a failed read is worth trying again. It is wider than `isTransient`, because a read is safe to repeat
 * and giving up on one ends the session's connection.
 */
export function isRetryable(error: unknown): boolean {
  const { status = 0, details } = toTurnlineError(error)
  if (details?.retryable === false) return false
  return isTransient(error) || status >= 500 || status === 408
}

/** The pause after failed try number `attempt` (from 0): full jitter, on top of any `Retry-After`. */
export function backoff(attempt: number, options: RetryOptions = {}, error?: unknown): number {
  const { baseDelayMs = 500, maxDelayMs = 20_000 } = options
  const retryAfterMs = error instanceof TurnlineError ? (error.retryAfterMs ?? 0) : 0
  return retryAfterMs + Math.random() * Math.min(maxDelayMs, baseDelayMs * 2 ** attempt)
}

/** Repeats `task` through transient failures. Use it only for requests that are safe to repeat. */
export async function retry<T>(
  task: () => Promise<T>,
  options: RetryOptions = {},
  signal?: AbortSignal,
  mayRepeat: (error: TurnlineError) => boolean = () => true,
): Promise<T> {
  const { attempts = 4, maxElapsedMs = 120_000 } = options
  const deadline = Date.now() + maxElapsedMs
  for (let attempt = 0; ; attempt++) {
    try {
      return await task()
    } catch (error) {
      const pause = backoff(attempt, options, error)
      const isExhausted = attempt + 1 >= attempts || Date.now() + pause > deadline
      if (isExhausted || !isTransient(error) || !mayRepeat(error)) throw error
      await sleep(pause, signal)
    }
  }
}

/** Rejects with the signal's reason as soon as it aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const abort = () => {
      clearTimeout(timer)
      reject(signal?.reason)
    }
    const timer = setTimeout(
      () => {
        signal?.removeEventListener('abort', abort)
        resolve()
      },
      Math.max(0, Math.min(ms, LONGEST_TIMER_MS)),
    )
    signal?.addEventListener('abort', abort, { once: true })
  })
}

/** Runs a request with a signal that also aborts after `ms`. It rejects then, even if the request does not heed the signal. */
export async function withDeadline<T>(
  ms: number,
  signal: AbortSignal | undefined,
  step: (signal: AbortSignal) => Promise<T>,
  message = 'The server took too long to answer.',
): Promise<T> {
  signal?.throwIfAborted()
  const limit = new AbortController()
  const expire = () => limit.abort(new TurnlineError('network', message))
  const timer = setTimeout(expire, Math.min(ms, LONGEST_TIMER_MS))
  try {
    return await unlessAborted(
      step(signal ? AbortSignal.any([signal, limit.signal]) : limit.signal),
      limit.signal,
    )
  } finally {
    clearTimeout(timer)
  }
}
