// How a run ended, from its `finish` or its `error`.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Ending } from '../../../core/timeline/events.ts'
import { asText, isObject, messageOf } from '../../../util/fields.ts'
import type { NahDialectState } from './state.ts'

export const CUT_OFF = { outcome: 'failed', error: { code: 'stream_ended' } } as const

const OUTCOMES = new Map<unknown, Ending['outcome']>([
  ['completed', 'succeeded'],
  ['aborted', 'cancelled'],
  ['stopped-by-caller', 'cancelled'],
  ['error', 'failed'],
  ['max-steps', 'limit-reached'],
  ['max-tokens', 'limit-reached'],
  ['max-output', 'limit-reached'],
  ['max-context', 'limit-reached'],
  ['no-progress', 'limit-reached'],
  ['awaiting-approval', 'awaiting-approval'],
  ['suspended', 'suspended'],
])

export function endingOf(
  { type, error, reason }: RecordObject,
  { run, droppedRunId }: NahDialectState,
): Ending {
  const ending = type === 'error' ? endingOfError(error) : endingOfReason(asText(reason))
  // The run that carries a Stop's denials can complete before the abort reaches it.
  if (run.isStop && ending.outcome === 'succeeded') return { outcome: 'cancelled' }
  const wasAborted = ending.outcome === 'cancelled' && reason !== 'stopped-by-caller'
  return wasAborted && run.id !== undefined && run.id === droppedRunId ? CUT_OFF : ending
}

export function endingOfError(error: unknown): Ending {
  const name = isObject(error) ? asText(error.name) : undefined
  if (name === 'AbortError') return { outcome: 'cancelled' }
  return {
    outcome: 'failed',
    error: { code: name === 'Error' ? undefined : name, message: messageOf(error) },
  }
}

function endingOfReason(reason: string | undefined): Ending {
  // A reason that we do not know is not taken for success.
  const outcome = OUTCOMES.get(reason) ?? 'failed'
  if (outcome !== 'failed' && outcome !== 'limit-reached') return { outcome }
  return { outcome, error: { code: reason === 'error' ? undefined : reason } }
}
