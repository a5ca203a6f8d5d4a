// What both the dialect and the HTTP transport know of nah's frames.
import type { RecordObject } from '../../core/log/record.ts'
import { asCount, isObject } from '../../util/fields.ts'

/** The reason of the denials with which Stop ends a paused turn. It tells every reader that they were a Stop. */
export const STOP_REASON = 'The user stopped this turn.'

/**
 * A frame's place in the log, which is usually its `seq`. After a restart, and while two runs overlap, `seq` would put
 * it in the wrong place, so the transport adds a `turnlineOrder`.
 */
export function orderOf({ turnlineOrder, seq }: RecordObject): number | undefined {
  return typeof turnlineOrder === 'number' ? turnlineOrder : asCount(seq)
}

/** Whether a frame came after a later run had begun. It goes just ahead of that run, between two whole orders. */
export function isOverlapping({ turnlineOrder }: RecordObject): boolean {
  return typeof turnlineOrder === 'number' && !Number.isInteger(turnlineOrder)
}

/** Whether a frame says that what was answered is not waiting any more. */
export function refusesAnswer({ type, error }: RecordObject): boolean {
  return (
    type === 'error' && isObject(error) && (error.name === 'StaleApproval' || error.name === 'StaleResume')
  )
}
