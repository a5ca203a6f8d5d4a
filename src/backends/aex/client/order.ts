import { asCount, asFields, asText, isObject } from '../../../util/fields.ts'
import { readEnding } from '../ending.ts'

const REMEMBERED = 4096

/** The feed's place in a session's events. */
export interface Cursor {
  /** The lowest sequence that is still to come. */
  readonly next: number
  /** Whether an envelope is new. It must be offered in order, since it moves the cursor. */
  readonly accept: (envelope: unknown) => boolean
}

export function createCursor(from: number): Cursor {
  // A delta may never be stored, so a resume must not start from one: deltas have their own mark.
  let nextDelta = 0
  const liveIds = createRecent()
  const finished = createRecent()
  const cursor = { next: from, accept }

  function accept(envelope: unknown): boolean {
    const sequence = sequenceOf(envelope)
    if (sequence === undefined) {
      if (!isObject(envelope) || typeof envelope.id !== 'string') return true
      if (liveIds.has(envelope.id)) return false
      liveIds.add(envelope.id)
      return !isDelta(envelope) || !draftKeys(envelope).some(finished.has)
    }
    if (sequence < cursor.next) return false
    if (isDelta(envelope)) {
      if (sequence < nextDelta) return false
      nextDelta = sequence + 1
      return true
    }
    cursor.next = sequence + 1
    const key = finishedKey(envelope)
    if (key) finished.add(key)
    return true
  }

  return cursor
}

/** Puts what the list and the socket gave into one order. Duplicates stay in. */
export function merge(listed: readonly unknown[], frames: readonly unknown[] = []): unknown[] {
  const finishedAt = new Map<string | undefined, number | undefined>()
  if (frames.length > 0) {
    for (const envelope of [...listed, ...frames]) finishedAt.set(finishedKey(envelope), sequenceOf(envelope))
  }
  let before = -1
  const placed = listed.map((envelope) => ({ envelope, at: (before = sequenceOf(envelope) ?? before) }))
  for (const envelope of frames) {
    // A live delta goes just ahead of what finishes its text, or else last.
    const ends = draftKeys(envelope).map((key) => finishedAt.get(key) ?? Infinity)
    placed.push({ envelope, at: sequenceOf(envelope) ?? Math.min(...ends) - 0.5 })
  }
  return placed.sort((a, b) => a.at - b.at || 0).map(({ envelope }) => envelope)
}

export function sequenceOf(envelope: unknown): number | undefined {
  return isObject(envelope) && Number.isSafeInteger(envelope.sequence)
    ? asCount(envelope.sequence)
    : undefined
}

/** The sequence of an envelope that is certain to be stored. */
export function durableSequence(envelope: unknown): number | undefined {
  return isDelta(envelope) ? undefined : sequenceOf(envelope)
}

export function isDelta(envelope: unknown): boolean {
  return isObject(envelope) && isObject(envelope.data) && envelope.data.delta === true
}

/** The run and the message that a live delta belongs to. */
function draftKeys(envelope: unknown): [run: string, message: string] {
  const { runId, data } = asFields(envelope)
  const run = asText(runId) ?? ''
  return [run, `${run} ${asText(asFields(data).messageId) ?? ''}`]
}

/** The run or the message after which a live delta is stale. A paused run may go on under the same id. */
function finishedKey(envelope: unknown): string | undefined {
  if (!isObject(envelope) || !envelope.runId || !isObject(envelope.data) || isDelta(envelope))
    return undefined
  const [run, message] = draftKeys(envelope)
  if (envelope.type === 'TEXT_MESSAGE_CONTENT') return envelope.data.messageId ? message : undefined
  const outcome = readEnding(envelope)?.outcome
  return outcome && outcome !== 'suspended' && outcome !== 'awaiting-approval' ? run : undefined
}

/** A set that keeps at least its latest keys, in bounded memory. */
function createRecent() {
  let older = new Set<string>()
  let newer = new Set<string>()
  return {
    has: (key: string) => newer.has(key) || older.has(key),
    add(key: string) {
      if (newer.add(key).size < REMEMBERED) return
      older = newer
      newer = new Set()
    },
  }
}
