// Messages that were loaded have no run that any tab has seen stream. In the log, a made-up run stands for it.
import type { RecordObject } from '../../core/log/record.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { asText, isObject } from '../../util/fields.ts'

const SAVED_RUN = 'saved'

/** A log that has several needs a `name` for each after the first. */
export function savedRunStart(name?: string): RecordObject {
  return localRecord('run', { runId: name === undefined ? SAVED_RUN : `${SAVED_RUN} ${name}` })
}

export function isSavedRun(runId: unknown): boolean {
  return typeof runId === 'string' && runId.split(' ')[0] === SAVED_RUN
}

/** A store may leave ids out, and a message needs one to be edited or deleted. */
export function withMessageId(message: unknown, index: number): unknown {
  return isObject(message) && !asText(message.id) ? { ...message, id: `saved-${index}` } : message
}
