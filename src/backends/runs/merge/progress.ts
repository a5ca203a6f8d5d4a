// Which of two copies of one turn has got further. Counting records would not tell, since either may be compacted.
import { buildTimeline } from '../../../core/timeline/fold.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import type { Item } from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields, isObject } from '../../../util/fields.ts'
import type { RunProtocol } from '../protocol.ts'
import { startOfLastRun } from '../resume.ts'
import { isSavedRun } from '../savedRun.ts'
import { recordsOfKind } from './turns.ts'

type Protocol = RunProtocol<unknown>
type Records = readonly unknown[]

/** Above 0 if the first copy is further on, and below 0 if the second is. A note that the stream broke off does not count. */
export function compareCopies(protocol: Protocol, one: Records, other: Records): number {
  if (endAlike(protocol, one, other) || equal(one, other)) return 0
  // Saved messages do not say in how many runs they were made, or whether the last has ended.
  const goesByRuns = !isFromMessages(one) && !isFromMessages(other)
  function scoreOf(records: Records): number[] {
    const runs = goesByRuns ? [runIdsOf(records).length, Number(hasEnded(protocol, records))] : []
    const work = workOf(ownItemsOf(protocol, records))
    return [...runs, ...work, runIdsOf(records).length, records.filter(isUsersDoing).length]
  }
  return compareScores(scoreOf(one), scoreOf(other))
}

/** The same, for the items that two copies of a turn show. */
export function compareItems(one: readonly Item[], other: readonly Item[]): number {
  return compareScores(workOf(one), workOf(other))
}

/** The first run of a copy that the other copy lacks. If each has one, the turn went on in two places. */
export function firstOwnRun(copy: Records, other: Records): string | undefined {
  if (isFromMessages(copy) !== isFromMessages(other)) return undefined
  const shared = runIdsOf(other)
  return runIdsOf(copy).find((runId) => !shared.includes(runId))
}

/** Whether the backend has said that the last run is over. */
export function hasEnded(protocol: Protocol, records: Records): boolean {
  return records
    .slice(startOfLastRun(records) + 1)
    .some((record) => isObject(record) && protocol.ends?.(record))
}

export function isFromMessages(records: Records): boolean {
  return recordsOfKind(records, 'run').some(({ runId }) => isSavedRun(runId))
}

/** The usual case, which spares two folds: the same runs, and the same ending as the last record. */
function endAlike(protocol: Protocol, one: Records, other: Records): boolean {
  const last = one.at(-1)
  const isEnding = isObject(last) && protocol.ends?.(last) === true
  const goesByRuns = !isFromMessages(one) && !isFromMessages(other)
  return isEnding && goesByRuns && equal(last, other.at(-1)) && equal(runIdsOf(one), runIdsOf(other))
}

function runIdsOf(records: Records): string[] {
  return recordsOfKind(records, 'run')
    .filter(({ runId }) => !isSavedRun(runId))
    .map(({ runId }) => String(runId))
}

/** An answer, a result from the browser, a Stop and the like. */
function isUsersDoing(record: unknown): boolean {
  const kind = localKindOf(asFields(record))
  return kind !== undefined && kind !== 'broken'
}

/** A turn's records may tell of earlier turns too, as a snapshot does. */
function ownItemsOf({ dialect }: Protocol, records: Records): readonly Item[] {
  const { items } = buildTimeline(records, dialect)
  const { turnId } = asFields(records[0])
  const first = items.findIndex((item) => item.turnId === turnId)
  return items.slice(Math.max(0, first))
}

/** The steps that the calls have taken, the length of the text, and the same for all else. */
function workOf(items: readonly Item[]): number[] {
  let text = 0
  let rest = 0
  for (const item of items) {
    if (item.kind === 'text') text += item.text.trim().length
    else rest += item.kind === 'reasoning' ? item.text.length : 1
  }
  return [countSteps(items), text, rest]
}

export function countSteps(items: readonly Item[]): number {
  return items.reduce((sum, item) => sum + (item.kind === 'tool' ? stepsOf(item) : 0), 0)
}

/** A call is made, then answered by the user, and then finished. */
function stepsOf({ status, approval }: Item & { readonly kind: 'tool' }): number {
  if (status === 'succeeded' || status === 'failed' || status === 'denied') return 3
  return approval?.approved === undefined ? 1 : 2
}

function compareScores(one: readonly number[], other: readonly number[]): number {
  const differences = one.map((score, index) => score - (other[index] ?? 0))
  return differences.find((difference) => difference !== 0) ?? 0
}
