// The run that follows an approval may open with a recap: LangChain's adapter announces each call of the paused step
// again, those that have ended or been denied too. Anywhere else, the id of such a call begins a new call.
import type { RecordObject } from '../../core/log/record.ts'
import { asFields, asList } from '../../util/fields.ts'
import { wasAnsweredByUser } from './content.ts'

export function endsRecap({ type, preliminary }: RecordObject): boolean {
  return /^(start-step$|text-|reasoning-|tool-output-)/.test(String(type)) && !preliminary
}

export function announcesCall({ type }: RecordObject): boolean {
  return type === 'tool-input-start' || type === 'tool-input-delta' || type === 'tool-input-available'
}

/** Whether a saved message has an answer, so that a replay of its last run may open with a recap. */
export function hasAnswer({ parts }: RecordObject): boolean {
  return asList(parts).map(asFields).some(wasAnsweredByUser)
}
