// Taking a turn through its runs, and the browser's tools between them.
import { localRecord } from '../../core/timeline/local.ts'
import { isOpen } from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { randomId } from '../../util/id.ts'
import { follow, openReplay, outcomeOf, type Source } from './follow.ts'
import type { Run, Session } from './options.ts'
import { openStream } from './stream.ts'
import type { BrowserTools } from './tools.ts'

/** The rest of a task, which goes on after the task's caller has had their answer. */
export type Rest = (() => Promise<void>) | undefined

export interface Runner {
  /** One thing at a time: a run, with the tools and further runs that it leads to. */
  readonly enqueue: (task: () => Promise<Rest>) => Promise<void>
  /** Begins a run. Its `notes` enter the log only once the server has taken it, so a refusal changes nothing. */
  readonly start: (notes: readonly unknown[], replaced?: Run['replaced']) => Promise<Rest>
  /** Picks up the run that the server has in progress, if any. */
  readonly rejoin: () => Promise<Rest>
  /** Executes the calls that are due, and goes on with the run that takes their results. */
  readonly answerCalls: () => Promise<void>
  /** Fails the turn if it is still running. */
  readonly breakOff: (thrown?: unknown) => void
  readonly cancel: () => void
}

export function createRunner<Message>(
  session: Session<Message>,
  tools: BrowserTools,
  save: () => void,
): Runner {
  const { link, protocol, options } = session
  /** Stops the latest run, and the tools that follow it. */
  let stop = new AbortController()
  let queue: Promise<unknown> = Promise.resolve()
  /** The records that begin a run, while its request has no answer. */
  let unconfirmed: readonly unknown[] | undefined
  link.signal.addEventListener('abort', () => stop.abort())

  function enqueue(task: () => Promise<Rest>): Promise<void> {
    const release = link.hold()
    const accepted = queue.then(() => (link.signal.throwIfAborted(), task()))
    const finish = (rest: Rest) => rest?.().catch(breakOff).then(save)
    queue = accepted.then(finish, () => {}).finally(release)
    return accepted.then(() => {})
  }

  async function post(run: Run, signal: AbortSignal): Promise<Source> {
    const { body: extra = {}, prepare = (body) => body, url } = options
    const fields = typeof extra === 'function' ? await extra(run.sessionId) : extra
    const batches = await openStream(options, url, signal, await prepare(protocol.bodyOf(run, fields)))
    if (!batches) throw new TurnlineError('invalid_response', 'The server answered with no content.')
    return { kind: 'live', batches }
  }

  async function start(notes: readonly unknown[], replaced?: Run['replaced']): Promise<Rest> {
    link.signal.throwIfAborted()
    // The last run's stream may still be open.
    stop.abort()
    const { signal } = (stop = new AbortController())
    const runId = randomId()
    const records = [...link.records(), ...notes]
    const run = { sessionId: link.sessionId, runId, records, state: link.timeline().state, replaced }
    unconfirmed = [...notes, localRecord('run', { runId })]
    try {
      const source = await post(run, signal)
      signal.throwIfAborted()
      link.append(unconfirmed)
      tools.claimNext()
      save()
      return () => carryOn(source, signal)
    } catch (error) {
      if (!signal.aborted) throw error
      return undefined
    } finally {
      unconfirmed = undefined
    }
  }

  /** Goes on until the turn ends or waits for the user. */
  async function carryOn(source: Source, signal: AbortSignal): Promise<void> {
    const onLate = (late: Source) =>
      void enqueue(async () => (signal.aborted ? undefined : () => carryOn(late, signal))).catch(() => {})
    if (!(await follow(session, source, { signal, goesOn: tools.areDue, onLate }))) return breakOff()
    save()
    await answerCalls()
  }

  async function answerCalls(): Promise<void> {
    await tools.run(stop.signal)
    if (tools.holdForApp()) return
    const rest = await start([])
    await rest?.()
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
    async rejoin() {
      const { signal } = stop
      // Few tries, since messages wait for this.
      const replay = await openReplay(session, signal, 3)
      return replay && (() => carryOn(replay, signal))
    },
    cancel() {
      // The server may have the request, so this is a run that was stopped and not a message that failed.
      if (unconfirmed && !stop.signal.aborted) link.append(unconfirmed)
      if (!isOpen(outcomeOf(link))) return
      stop.abort()
      link.append([localRecord('cancel', {})])
      save()
    },
  }
}
