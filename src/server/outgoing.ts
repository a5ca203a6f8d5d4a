import type { AexSessionRecord } from '../backends/aex/wire.ts'
import { TurnlineError } from '../net/errors.ts'
import { Refusal } from './incoming.ts'

const RECORD_FIELDS = [
  'id',
  'status',
  'model',
  'createdAt',
  'updatedAt',
  'costUsd',
  'errorMessage',
  'failureClass',
  'turnSeq',
  'lastTurnOutcome',
  'settledAt',
  'acceptsMessages',
  'currentRun',
  'lastRun',
] as const

/** The statuses with which aex reports a fault in the caller's session or message, rather than in the workspace. */
const CALLER_STATUSES = new Set([400, 404, 409, 410, 413])
/** These come with status 400, but are faults in the app's configuration. */
const WORKSPACE_CODES = new Set(['missing_provider_key', 'malformed_token'])

/** A session record cut down to the fields that the kit reads. Any other field might be private. */
export function publicRecord(record: AexSessionRecord): object {
  const { providerUsage, turnSeq } = record.costTelemetry ?? {}
  return {
    ...Object.fromEntries(RECORD_FIELDS.map((field) => [field, record[field]])),
    costTelemetry: { providerUsage, turnSeq },
  }
}

export function reply(body: object, status = 200, headers?: Record<string, string>): Response {
  return Response.json(body, {
    status,
    headers: { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff', ...headers },
  })
}

export function replyToRefusal({ code, message, status }: Refusal): Response {
  return reply({ error: code, message }, status)
}

/** Whether an error from aex is about the caller's own session or message, and so is theirs to see. */
export function isAboutCaller(error: unknown): error is TurnlineError {
  if (!(error instanceof TurnlineError)) return false
  return CALLER_STATUSES.has(error.status ?? 0) && !WORKSPACE_CODES.has(error.code)
}

export function forwardError({ code, message, status, requestId, details }: TurnlineError): Response {
  return reply({ error: code, message, requestId, status: details?.status }, status)
}

/** Hides an error from the browser, which learns only whether to try again, and when. */
export function replyUnavailable(error: unknown): Response {
  const upstream = error instanceof TurnlineError ? error : undefined
  const { status = 0, retryAfterMs } = upstream ?? {}
  const mayHaveTakenEffect = upstream !== undefined && (status >= 500 || status < 400)
  // Waiting cures no bad key, balance or base URL, so the page is told to stop reconnecting.
  const isPermanent = status >= 300 && status < 500 && status !== 408 && status !== 429
  const headers =
    retryAfterMs === undefined ? undefined : { 'retry-after': String(Math.ceil(retryAfterMs / 1000)) }
  return reply(
    { error: 'service_unavailable', message: 'The service is unavailable.', retryable: !isPermanent },
    mayHaveTakenEffect ? 502 : 503,
    headers,
  )
}
