// What a request says of the pauses that the server has open.
import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asFields, asList, asTime, toText } from '../../../util/fields.ts'
import type { Run } from '../../runs/protocol.ts'
import { endsRun } from '../ending.ts'
import { blockingPausesOf, isPromptUnread, keepPauses } from './blocking.ts'
import { ERASED_RUN, hasMadeUpId, isAnnouncement, type Pause, pausesOf } from './pause.ts'
import { entriesFor, type Entry } from './replies.ts'

export interface Resumption {
  readonly resume?: readonly Entry[]
  readonly forwardedProps?: RecordObject
  /** The server will not read the prompt in this run. */
  readonly isPrelude?: boolean
}

/** `interruptAfter` halts the graph once the paused node has had its answer, so that a stopped turn does no more work. */
const PRELUDE: Resumption = { forwardedProps: { interruptAfter: '*' }, isPrelude: true }

export function resumptionOf({ records, log, beginsTurn }: Run): Resumption {
  if (beginsTurn) return giveUp(log)
  const resumption = answer(records) ?? {}
  return resumption.resume && isPromptUnread(log) ? { ...resumption, ...PRELUDE } : resumption
}

export function canResume(records: readonly unknown[]): boolean {
  return answer(records) !== undefined
}

export function markErasedRun(log: readonly unknown[], erased: readonly unknown[]): unknown[] {
  const { boundary, pauses } = openPausesOf(log)
  if (!erased.includes(boundary)) return []
  const ids = pauses.filter(takesCancelWithPrompt).map(({ id }) => id)
  return [
    { type: 'CUSTOM', name: ERASED_RUN, value: ids, saved: true },
    ...keepPauses(blockingPausesOf(log).map(({ id }) => ({ id }))),
  ]
}

/** Nothing, if the answers cannot be sent. */
function answer(records: readonly unknown[]): Resumption | undefined {
  const { pauses, since } = openPausesOf(records)
  // A prompt has come since, and the run that it began has dealt with these.
  if (since.some((record) => localKindOf(record) === 'prompt')) return {}
  const answers = new Map(
    since.filter((record) => localKindOf(record) === 'answer').map((record) => [record.toolCallId, record]),
  )
  function answerTo({ id, interrupt }: Pause): RecordObject | undefined {
    const hasExpired = (asTime(interrupt.expiresAt) ?? Infinity) <= Date.now()
    return hasExpired ? undefined : (answers.get(id) ?? answers.get(interrupt.toolCallId))
  }
  const resume = entriesFor(pauses, answerTo)
  if (!resume) return undefined
  const [first] = resume
  if (!first) return {}
  // A server that gives a pause no id may be older than `resume`, and then looks for the answer here.
  const isLegacy = resume.length === 1 && pauses.every(hasMadeUpId)
  return isLegacy ? { resume, forwardedProps: { command: { resume: first.payload } } } : { resume }
}

/** A new turn gives up the pauses that the server has open, whichever version they were in. */
function giveUp(log: readonly unknown[]): Resumption {
  const blocking = blockingPausesOf(log)
  const pauses = blocking.length ? blocking : openPausesOf(log).pauses.filter(takesCancelWithPrompt)
  const resume = entriesFor(pauses, () => undefined)
  if (!resume?.length) return {}
  return blocking.length ? { resume, ...PRELUDE } : { resume }
}

/** Mastra would resume and drop the prompt, and the others may take a cancel for a yes. */
function takesCancelWithPrompt({ asker }: Pause): boolean {
  return asker === 'standard'
}

/** The pauses of the server's last run, the record that began or ended that run, and the records since. */
function openPausesOf(all: readonly unknown[]): {
  boundary: unknown
  pauses: Pause[]
  since: RecordObject[]
} {
  const position = all.findLastIndex(isBoundary)
  const boundary = all[position]
  const since = all.slice(position + 1).map(asFields)
  const event = asFields(boundary)
  if (event.name === ERASED_RUN) return { boundary, since, pauses: asList(event.value).map(erasedPause) }
  if (!endsRun(event)) return { boundary, since, pauses: pausesOf(since.filter(isAnnouncement)) }
  const earlier = all.slice(0, position)
  const run = earlier.slice(earlier.findLastIndex(isBoundary) + 1).map(asFields)
  return { boundary, since, pauses: pausesOf(run.filter(isAnnouncement), event) }
}

function isBoundary(record: unknown): boolean {
  const event = asFields(record)
  return endsRun(event) || event.type === 'RUN_STARTED' || event.name === ERASED_RUN
}

function erasedPause(id: unknown): Pause {
  return { id: toText(id), asker: 'standard', interrupt: { id } }
}
