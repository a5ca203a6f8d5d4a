// Puts nah's frames in the log: each once, and run by run. `seq` alone cannot do that, since it starts again when the
// server restarts, skips what the server's log has dropped, and interleaves two runs that overlap.
import { LOCAL_PREFIX, orderAfter, type RecordObject } from '../../../core/log/record.ts'
import type { SessionLink } from '../../../core/session/transport.ts'
import { localRecord } from '../../../core/timeline/local.ts'
import { createEmitter } from '../../../util/emitter.ts'
import { asCount, asFields, asText } from '../../../util/fields.ts'
import { orderOf, refusesAnswer } from '../frames.ts'

/** What the log has of one run. */
export interface Run {
  readonly id: string | undefined
  /** The first frame that was seen, which after a cut is not the run's first. */
  readonly first: RecordObject
  readonly firstOrder: number
  /** A frame's order less its `seq`. All the runs of one server process have the same. */
  readonly shift: number
  lastSeq: number
  lastOrder: number
  /** `abandoned`: its `finish` is not expected any more, though it still counts if it comes. */
  state: 'open' | 'finished' | 'abandoned'
  /** The run that began next. */
  next?: Run
}

export interface Sequencer {
  /** The `seq` of the last frame taken from the server's present process, or 0. */
  cursor(): number
  readonly has: (frame: unknown) => boolean
  /** Whether taking this frame now would skip none. */
  readonly canTake: (frame: unknown) => boolean
  /** Logs a frame, unless it is a duplicate. Whatever it skips is taken to be gone from the server. */
  take(frame: unknown): void
  /** The same for a frame from a GET, whose replay may be cut where a reserved run's own response is not. */
  offer(frame: unknown): void
  /** Says that this run's own response is being read, until the function that it returns is called. */
  reserve(runId: unknown): () => void
  /** The runs of the conversation, oldest first. One in which nah only refused an answer is not among them. */
  runs(): readonly Run[]
  find(runId: unknown): Run | undefined
  /** Fails the turn of each of these runs that is still open. */
  abandon(runs: readonly Run[], code?: string): void
  /** Calls back when a run has begun or finished. */
  onRunChange(listener: () => void): void
}

/** A server process that has been replaced, as far as the log has it. */
interface PastProcess {
  readonly shift: number
  cursor: number
  /** The time of the first frame that was seen of the next one. */
  readonly replacedAt: number
}

const OPENING_TYPES = new Set<unknown>(['turn-start', 'run-start', 'error'])
/** The orders that are left free at a restart, for frames of the old process that are still on their way. */
const ROOM_AT_RESTART = 1_000_000
/** A million such steps still end ahead of `orderAfter`. */
const OVERLAP_STEP = 2 ** -22
/** A cut goes ahead of the next run's prompt, and behind whatever trails the last run. */
const CUT_LEAD = 0.625

export function createSequencer(link: SessionLink): Sequencer {
  const runs: Run[] = []
  const byId = new Map<unknown, Run>()
  const changes = createEmitter<[]>()
  /** The `broken` record of each run that was abandoned. */
  const guesses = new Map<Run, RecordObject>()
  const reserved = new Set<unknown>()
  let cursor = 0
  let shift = 0
  let past: PastProcess | undefined

  // A connection that opens after a failure goes on from the log of the last one.
  for (const record of link.records().map(asFields)) {
    const seq = asCount(record.seq)
    const order = orderOf(record)
    if (seq === undefined || order === undefined) continue
    if (Number.isInteger(order)) {
      shift = order - seq
      cursor = seq
    }
    track(record, seq, order, shift)
  }

  function has(value: unknown): boolean {
    const { runId, seq } = asFields(value)
    return Number(seq) <= (byId.get(runId)?.lastSeq ?? -1)
  }

  function canTake(value: unknown): boolean {
    const frame = asFields(value)
    const seq = asCount(frame.seq)
    if (seq === undefined || seq === 1 || has(frame) || pastProcessOf(frame)) return true
    // The next number in the midst of a run that was never seen to begin is another process's.
    return seq === cursor + 1 && (byId.has(frame.runId) || OPENING_TYPES.has(frame.type))
  }

  /** A run's own response can still be waiting its turn when the feed has moved on to the next process. */
  function pastProcessOf({ runId, at }: RecordObject): PastProcess | undefined {
    if (!past) return undefined
    const run = byId.get(runId)
    const isPast = run ? run.shift === past.shift : reserved.has(runId) && Number(at) < past.replacedAt
    return isPast ? past : undefined
  }

  function track(frame: RecordObject, seq: number, order: number, runShift: number): void {
    const id = asText(frame.runId)
    const start = { id, first: frame, firstOrder: order, shift: runShift }
    const run = byId.get(frame.runId) ?? add({ ...start, lastSeq: seq, lastOrder: order, state: 'open' })
    run.lastSeq = seq
    run.lastOrder = order
    run.state = frame.type === 'finish' ? 'finished' : 'open'
  }

  function add(run: Run): Run {
    byId.set(run.first.runId, run)
    if (refusesAnswer(run.first)) return run
    const index = runs.findLastIndex(({ firstOrder }) => firstOrder < run.firstOrder) + 1
    const previous = runs[index - 1]
    if (previous) previous.next = run
    run.next = runs[index]
    runs.splice(index, 0, run)
    return run
  }

  function abandon(lost: readonly Run[], code = 'stream_ended'): void {
    for (const run of lost) {
      if (run.state !== 'open') continue
      run.state = 'abandoned'
      const guess = localRecord('broken', { error: { code }, order: orderBehind(run) })
      guesses.set(run, guess)
      link.append([guess])
    }
  }

  /** An abandoned run has gone on after all. Its ending would split its text in two, so that leaves the log. */
  function withdrawGuess(run: Run): void {
    const guess = guesses.get(run)
    guesses.delete(run)
    if (guess) link.reset(link.records().filter((record) => record !== guess))
  }

  function noteRestart({ at }: RecordObject): void {
    abandon(runs)
    past = { shift, cursor, replacedAt: Number(at) }
    shift += cursor + ROOM_AT_RESTART
    cursor = 0
  }

  function noteCut({ runId }: RecordObject, order: number): void {
    const others = runs.filter(({ id, firstOrder }) => id !== runId && firstOrder < order)
    abandon(others, 'history_cut')
    const place = byId.has(runId) ? order : order - CUT_LEAD
    link.append([{ type: `${LOCAL_PREFIX}cut`, v: 1, runId, order: place }])
  }

  function take(value: unknown): void {
    const frame = asFields(value)
    const seq = asCount(frame.seq)
    if (seq === undefined) return link.append([value])
    const run = byId.get(frame.runId)
    const source = pastProcessOf(frame)
    // A run's id is always new, so only another process can give a new run a number that has been used.
    if (!run && !source && seq <= cursor) noteRestart(frame)
    const runShift = run?.shift ?? source?.shift ?? shift
    const skipsFrames = advance(runShift, seq)
    if (has(frame)) return

    if (run) withdrawGuess(run)
    const order = orderIn(run, seq + runShift)
    if (skipsFrames) noteCut(frame, order)
    link.append([order === seq ? frame : { ...frame, turnlineOrder: order }])
    track(frame, seq, order, runShift)
    if (!run || frame.type === 'finish') changes.emit()
  }

  /** Moves the cursor of the process with this shift, and says whether that skipped a frame. */
  function advance(runShift: number, seq: number): boolean {
    const before = runShift === past?.shift ? past.cursor : cursor
    if (runShift === shift) cursor = Math.max(cursor, seq)
    else if (runShift === past?.shift) past.cursor = Math.max(past.cursor, seq)
    else return false
    return seq > before + 1
  }

  function orderIn(run: Run | undefined, usualOrder: number): number {
    if (!run?.next || run.next.shift !== run.shift) return usualOrder
    return Math.max(run.lastOrder, run.next.firstOrder - 1) + OVERLAP_STEP
  }

  return {
    cursor: () => cursor,
    has,
    canTake,
    take,
    offer(frame) {
      if (!reserved.has(asFields(frame).runId) || canTake(frame)) take(frame)
    },
    reserve(runId) {
      reserved.add(runId)
      return () => reserved.delete(runId)
    },
    runs: () => runs,
    find: (runId) => byId.get(runId),
    abandon,
    onRunChange: changes.on,
  }
}

/** The order of a local record that trails all that a run has sent so far. */
export function orderBehind({ lastOrder }: Run): number {
  return orderAfter(Math.floor(lastOrder))
}
