import { asCount, asFields, asText, isObject } from '../../../util/fields.ts'
import { readEnding } from '../ending.ts'

const RECENT_KEYS = 4096

/** The feed's place in a session's events. */
export interface Cursor {
  /** The lowest sequence that is still to come. */
  readonly next: number
  /** Whether an envelope is new. It must be offered in order, since it moves the cursor. */
  readonly accept: (envelope: unknown) => boolean
}

export function createCursor(from: number): Cursor {
  // A delta may never be stored, so it must not move `cursor.next`, from which a stream resumes.
  let nextDelta = 0
  const seenIds = createRecentSet()
  const finishedKeys = createRecentSet()
  const cursor = { next: from, accept }

  function accept(envelope: unknown): boolean {
    const sequence = sequenceOf(envelope)
    if (sequence === undefined) return acceptUnsequenced(envelope)
    if (sequence < cursor.next) return false
    if (isDelta(envelope)) {
      if (sequence < nextDelta) return false
      nextDelta = sequence + 1
      return true
    }
    cursor.next = sequence + 1
    const key = finishedKey(envelope)
    if (key) finishedKeys.add(key)
    return true
  }

  /** An envelope without a sequence is known by its id. A delta is stale once its message or run has finished. */
  function acceptUnsequenced(envelope: unknown): boolean {
    if (!isObject(envelope) || typeof envelope.id !== 'string') return true
    if (seenIds.has(envelope.id)) return false
    seenIds.add(envelope.id)
    const isStale = isDelta(envelope) && ownerKeys(envelope).some(finishedKeys.has)
    return !isStale
  }

  return cursor
}

interface Placed {
  readonly envelope: unknown
  readonly sequence: number
  /** The envelope has no sequence of its own, and goes just ahead of the one that has `sequence`. */
  readonly isAhead: boolean
}

/** Puts the envelopes from the HTTP list and the frames from the socket into one order. Duplicates stay in. */
export function merge(listed: readonly unknown[], frames: readonly unknown[] = []): unknown[] {
  const placed = [...placeListed(listed), ...placeFrames(frames, listed)]
  return placed.sort(byPlace).map(({ envelope }) => envelope)
}

/** A listed envelope without a sequence stays behind the one before it. */
function placeListed(listed: readonly unknown[]): Placed[] {
  let sequence = -1
  return listed.map((envelope) => {
    sequence = sequenceOf(envelope) ?? sequence
    return { envelope, sequence, isAhead: false }
  })
}

/** A frame without a sequence is a live delta. It goes ahead of the event that finishes its text, or else last. */
function placeFrames(frames: readonly unknown[], listed: readonly unknown[]): Placed[] {
  if (frames.length === 0) return []
  const finishedAt = new Map<string | undefined, number | undefined>()
  for (const envelope of [...listed, ...frames]) finishedAt.set(finishedKey(envelope), sequenceOf(envelope))
  return frames.map((envelope) => {
    const sequence = sequenceOf(envelope)
    if (sequence !== undefined) return { envelope, sequence, isAhead: false }
    const ends = ownerKeys(envelope).map((key) => finishedAt.get(key) ?? Infinity)
    return { envelope, sequence: Math.min(...ends), isAhead: true }
  })
}

function byPlace(a: Placed, b: Placed): number {
  if (a.sequence !== b.sequence) return a.sequence - b.sequence
  return Number(b.isAhead) - Number(a.isAhead)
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

/** The keys of the run and the message that an envelope belongs to. */
function ownerKeys(envelope: unknown): [run: string, message: string] {
  const { runId, data } = asFields(envelope)
  const run = asText(runId) ?? ''
  return [run, `${run} ${asText(asFields(data).messageId) ?? ''}`]
}

/** The key of the run or message that an envelope finishes. A pause finishes nothing: the run may go on under its id. */
function finishedKey(envelope: unknown): string | undefined {
  if (!isObject(envelope) || !envelope.runId || !isObject(envelope.data) || isDelta(envelope))
    return undefined
  const [run, message] = ownerKeys(envelope)
  if (envelope.type === 'TEXT_MESSAGE_CONTENT') return envelope.data.messageId ? message : undefined
  const outcome = readEnding(envelope)?.outcome
  const isPause = outcome === 'suspended' || outcome === 'awaiting-approval'
  return outcome && !isPause ? run : undefined
}

/** A set that keeps at least its latest keys, in bounded memory. */
function createRecentSet() {
  let older = new Set<string>()
  let newer = new Set<string>()
  return {
    has: (key: string) => newer.has(key) || older.has(key),
    add(key: string) {
      newer.add(key)
      if (newer.size < RECENT_KEYS) return
      older = newer
      newer = new Set()
    },
  }
}
