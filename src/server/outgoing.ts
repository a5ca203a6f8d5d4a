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

/** These are about the caller's own session or message. Every other status is about the workspace. */
const CALLERS_OWN = new Set([400, 404, 409, 410, 413])

/** What the kit reads of a session record, and nothing that the app or the service may have added. */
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

/** The answer to a failure. `report` gets it if the browser does not. */
export function replyToError(error: unknown, aboutCaller: boolean, report: () => void): Response {
  if (error instanceof Refusal) return reply({ error: error.code, message: error.message }, error.status)
  const upstream = error instanceof TurnlineError ? error : undefined
  const { code, message, status = 0, requestId, retryAfterMs, details } = upstream ?? {}
  if (
    aboutCaller &&
    CALLERS_OWN.has(status) &&
    code !== 'missing_provider_key' &&
    code !== 'malformed_token'
  ) {
    return reply({ error: code, message, requestId, status: details?.status }, status)
  }
  report()
  const wait =
    retryAfterMs === undefined ? undefined : { 'retry-after': String(Math.ceil(retryAfterMs / 1000)) }
  // 502 says that the request may have taken effect, and 503 that it has not.
  const unclear = upstream && (status >= 500 || status < 400)
  // Waiting cures no bad key, balance or base URL, so a page must not reconnect for ever.
  const lasting = status >= 300 && status < 500 && status !== 408 && status !== 429
  return reply(
    { error: 'service_unavailable', message: 'The service is unavailable.', retryable: !lasting },
    unclear ? 502 : 503,
    wait,
  )
}
