// LangGraph reads no prompt while it is paused, nor in a run that resumes: it only asks its question again.
// So the kit keeps track of the pauses that stand in a prompt's way, across runs, versions and saved messages.
import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asFields, asList, isObject, toText } from '../../../util/fields.ts'
import { ERASED_RUN, isAnnouncement, type Pause, pausesOf } from './pause.ts'

/** Stands in the log for a run that paused and is not there. Its value is a list of interrupts. */
const KEPT_PAUSES = 'turnline.kept-pauses'

/** The pauses that the graph is still at, after these records. */
export function blockingPausesOf(records: readonly unknown[]): Pause[] {
  let pauses: Pause[] = []
  let announcements: RecordObject[] = []
  let steps = 0
  for (const record of records) {
    if (!isObject(record)) continue
    switch (record.type) {
      case 'RUN_STARTED':
        announcements = []
        steps = 0
        break
      case 'STEP_STARTED':
        // A run that resumes begins with the paused node. If it is stopped or cut there, the graph is still paused.
        steps++
        if (steps > 1) pauses = pausesOf(announcements)
        break
      case 'CUSTOM':
        if (isAnnouncement(record)) {
          announcements.push(record)
          pauses = pausesOf(announcements)
        }
        if (record.name === ERASED_RUN) pauses = []
        pauses = keptPausesIn(record) ?? pauses
        break
      case 'RUN_FINISHED':
      case 'RUN_ERROR':
        pauses = pausesOf(announcements, record)
        announcements = []
    }
  }
  return pauses.some(({ asker }) => asker === 'langgraph') ? pauses : []
}

/** Whether the last prompt came while the graph was paused, and each run since has ended in another pause. */
export function isPromptUnread(log: readonly unknown[]): boolean {
  const start = log.findLastIndex((record) => localKindOf(asFields(record)) === 'prompt')
  const isBlockedAfter = (position: number) => blockingPausesOf(log.slice(0, position + 1)).length > 0
  const endsLaterRun = (record: unknown, position: number) =>
    position > start && asFields(record).type === 'RUN_FINISHED'
  return (
    isBlockedAfter(start) &&
    log.every((record, position) => !endsLaterRun(record, position) || isBlockedAfter(position))
  )
}

/** As much of a pause as it takes to say no to it. */
export function outlineOf({ id, interrupt: { toolCallId, responseSchema } }: Pause): RecordObject {
  return {
    id,
    ...(toolCallId != null && { toolCallId }),
    ...(responseSchema != null && { responseSchema }),
  }
}

/** The record that keeps these interrupts, if there are any. */
export function keepPauses(interrupts: unknown): RecordObject[] {
  const value = asList(interrupts)
  return value.length ? [{ type: 'CUSTOM', name: KEPT_PAUSES, value, saved: true }] : []
}

/** Nothing, unless `keepPauses` made this record. */
export function keptPausesIn({ name, value }: RecordObject): Pause[] | undefined {
  if (name !== KEPT_PAUSES) return undefined
  return asList(value)
    .filter(isObject)
    .map((interrupt) => ({ id: toText(interrupt.id), asker: 'langgraph', interrupt }))
}
