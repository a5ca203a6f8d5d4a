// Taking a turn through its runs, and the browser's tools between them.
import { shownRecords } from '../../core/log/versions.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { isOpen } from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { asFields } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import { follow, outcomeOf, type Source } from './follow.ts'
import { savingProgress } from './progress.ts'
import type { Engine, Run } from './protocol.ts'
import { openResumed, unlessOfAnotherVersion } from './resume.ts'
import type { Saver } from './saver.ts'
import { openStream } from './stream.ts'
import type { BrowserTools } from './tools.ts'

/** What a task leaves behind once its caller can be answered. */
export interface Started {
  /** The work that goes on, such as reading the run that the task began. If it rejects, the turn fails. */
  readonly background?: () => Promise<void>
}

export interface Runner {
  /** Runs one task at a time. It resolves with the task, but the next task also waits for its `background`. */
  readonly enqueue: (task: () => Promise<Started>) => Promise<void>
  /** Begins a run. The `opening` records enter the log only once the server has taken it, so a refusal changes nothing. */
  readonly start: (opening: readonly unknown[], replaced?: Run['replaced']) => Promise<Started>
  /** Picks up the run that the server has in progress, if any. */
  readonly rejoin: () => Promise<Started>
  /** Executes the browser's calls that are due, and goes on with the run that takes their results. */
  readonly answerCalls: () => Promise<void>
  /** Fails the turn if it is still running. */
  readonly breakOff: (thrown?: unknown) => void
  /** Drops the last run's stream, which a server may keep open after its ending. */
  readonly dropStream: () => void
  readonly cancel: () => void
}

/** Few, since messages wait for the session to open. */
const REJOIN_ATTEMPTS = 3

export function createRunner<Message>(engine: Engine<Message>, tools: BrowserTools, saver: Saver): Runner {
  const { link, protocol, options } = engine
  const { save } = saver
  /** Stops the latest run, and the tools that follow it. */
  let stop = new AbortController()
  let queue: Promise<unknown> = Promise.resolve()
  /** The records that begin a run, while its request has no answer. */
  let unconfirmed: readonly unknown[] | undefined
  link.signal.addEventListener('abort', () => stop.abort())

  function enqueue(task: () => Promise<Started>): Promise<void> {
    const release = link.hold()
    const answered = queue.then(() => {
      link.signal.throwIfAborted()
      return task()
    })
    // A task's failure is for its caller.
    queue = answered.then(finish, () => {}).finally(release)
    return answered.then(() => {})
  }

  async function finish({ background }: Started): Promise<void> {
    if (!background) return
    await background().catch(breakOff)
    void save()
  }

  function dropStream(): void {
    stop.abort()
    stop = new AbortController()
  }

  function describeRun(opening: readonly unknown[], replaced: Run['replaced']): Run {
    const log = [...link.records(), ...opening]
    const records = shownRecords(log, protocol.dialect)
    const { state } = replaced ? buildTimeline(log, protocol.dialect) : link.timeline()
    const beginsTurn = localKindOf(asFields(opening.at(-1))) === 'prompt'
    return { sessionId: link.sessionId, runId: randomId(), records, log, beginsTurn, state, replaced }
  }

  async function post(run: Run, signal: AbortSignal): Promise<Source> {
    const { body: extra = {}, prepare = (body) => body, url } = options
    const fields = typeof extra === 'function' ? await extra(run.sessionId) : extra
    const batches = await openStream(engine, url, signal, await prepare(protocol.bodyOf(run, fields)))
    if (!batches) throw new TurnlineError('invalid_response', 'The server answered with no content.')
    return { kind: 'live', batches }
  }

  async function start(opening: readonly unknown[], replaced?: Run['replaced']): Promise<Started> {
    link.signal.throwIfAborted()
    dropStream()
    const { signal } = stop
    const run = describeRun(opening, replaced)
    unconfirmed = [...opening, localRecord('run', { runId: run.runId })]
    try {
      const source = await post(run, signal)
      signal.throwIfAborted()
      link.append(unconfirmed)
      tools.claimNewCalls()
      void save()
      const batches = options.save ? savingProgress(source.batches, link, saver) : source.batches
      return { background: () => readTurn({ ...source, batches }, signal) }
    } catch (error) {
      if (!signal.aborted) throw error
      return {}
    } finally {
      unconfirmed = undefined
    }
  }

  /** Goes on until the turn ends or waits for the user. */
  async function readTurn(source: Source, signal: AbortSignal): Promise<void> {
    function onLate(late: Source): void {
      const readLate = () => readTurn(late, signal)
      enqueue(async () => (signal.aborted ? {} : { background: readLate })).catch(() => {})
    }
    const progress = await follow(engine, source, { signal, hasBrowserCalls: tools.areDue, onLate })
    if (progress !== 'browser-calls') return breakOff()
    void save()
    await answerCalls()
  }

  async function answerCalls(): Promise<void> {
    await tools.execute(stop.signal)
    const isPaused = tools.pauseForApp()
    if (isPaused) return
    const { background } = await start([])
    await background?.()
  }

  function breakOff(thrown?: unknown): void {
    if (outcomeOf(link) !== 'running') return
    const { code, message } = toTurnlineError(thrown)
    const error = thrown === undefined || code === 'network' ? { code: 'stream_ended' } : { code, message }
    link.append([localRecord('broken', { error })])
  }

  return {
    enqueue,
    start,
    answerCalls,
    breakOff,
    dropStream,
    async rejoin() {
      const { signal } = stop
      const resumed = await openResumed(engine, signal, REJOIN_ATTEMPTS)
      if (!resumed) return {}
      const batches = unlessOfAnotherVersion(engine, resumed)
      return { background: () => readTurn({ kind: 'resumed', batches }, signal) }
    },
    cancel() {
      // The server may have the request, so this is a run that was stopped and not a message that failed.
      if (unconfirmed && !stop.signal.aborted) link.append(unconfirmed)
      if (!isOpen(outcomeOf(link))) return
      stop.abort()
      link.append([localRecord('cancel', {})])
      void save()
    },
  }
}
