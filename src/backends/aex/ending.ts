import type { Ending } from '../../core/timeline/events.ts'
import { asCount, asFields, asText, isObject, messageOf } from '../../util/fields.ts'
import type { AexSessionRecord } from './wire.ts'

export interface AexEnding extends Ending {
  /** aex's number for the turn that ended. */
  readonly turn?: number
}

type Fields = Readonly<Record<string, unknown>>

const OUTCOMES = new Map<unknown, Ending['outcome']>([
  ['idle', 'succeeded'],
  ['succeeded', 'succeeded'],
  ['failed', 'failed'],
  ['error', 'failed'],
  ['timed_out', 'timed-out'],
  ['cancelled', 'cancelled'],
  ['suspended', 'suspended'],
  // Only the session record can tell this from an approval hold.
  ['interrupted', 'suspended'],
  ['awaiting_approval', 'awaiting-approval'],
])

/** Failure classes that are not failures to a user. */
const FAILURE_OUTCOMES = new Map<unknown, Ending['outcome']>([
  ['cancelled', 'cancelled'],
  ['wall_clock_exceeded', 'timed-out'],
  ['max_turns', 'limit-reached'],
  ['budget_exhausted', 'limit-reached'],
  ['step_budget_exceeded', 'limit-reached'],
])

const PARK = 'aex.session.'

/** One generation spells `RUN_*` as `TURN_*`. */
export function canonicalType(type: unknown): string {
  const name = String(type)
  return name.startsWith('TURN_') ? `RUN_${name.slice('TURN_'.length)}` : name
}

/** How an envelope ends its run, in any generation. `undefined` when it ends nothing. */
export function readEnding(envelope: unknown): AexEnding | undefined {
  if (!isObject(envelope) || !isObject(envelope.data) || envelope.channel === 'log') return undefined
  const { data } = envelope
  switch (canonicalType(envelope.type)) {
    case 'RUN_FINISHED': {
      const ending = toEnding(data.outcome, data) ?? toEnding('idle', data)
      return ending && { ...ending, tentative: ending.outcome === 'succeeded' && data.outcome === undefined }
    }
    case 'RUN_ERROR':
      return toEnding('failed', data, envelope.message)
    case 'CUSTOM': {
      const { name } = data
      if (typeof name !== 'string' || !name.startsWith(PARK)) return undefined
      const park = name.slice(PARK.length)
      const value = asFields(data.value)
      if (!OUTCOMES.has(park)) return undefined
      return toEnding(OUTCOMES.has(value.outcome) ? value.outcome : park, value, value.reason)
    }
    default:
      return undefined
  }
}

/** How a session record says that its last turn ended. */
export function recordEnding(record: AexSessionRecord): AexEnding | undefined {
  const { status, failureClass, errorMessage: failureMessage } = record
  const outcome = record.lastRun?.outcome ?? (status === 'failed' ? status : record.lastTurnOutcome)
  return toEnding(outcome, { failureClass, failureMessage })
}

/** Reads an outcome's name together with the fields that can qualify it. */
function toEnding(name: unknown, fields: Fields, fallbackMessage?: unknown): AexEnding | undefined {
  const named = OUTCOMES.get(name)
  const turn = asCount(fields.turnSeq)
  if (!named) return undefined
  const cancelled = fields.reason === 'cancel_requested' || fields.reason === 'cancelled'
  const refined = named === 'failed' ? FAILURE_OUTCOMES.get(fields.failureClass) : undefined
  if (refined === 'cancelled' || (cancelled && name !== 'succeeded')) return { outcome: 'cancelled', turn }
  if (named !== 'failed' && named !== 'timed-out') return { outcome: named, turn }
  const detail = fields.failureMessage ?? fields.message ?? fields.error ?? fallbackMessage
  return {
    outcome: refined ?? named,
    turn,
    error: { code: asText(fields.failureClass), message: messageOf(detail) },
  }
}
