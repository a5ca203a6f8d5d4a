// Taking a turn through its runs, and the browser's tools between them.
import { shownRecords } from '../../core/log/versions.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { isOpen } from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { asFields } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import type { Copies } from './copies/copies.ts'
import { offerToDropFiles } from './files.ts'
import { follow, outcomeOf, type Source } from './follow.ts'
import type { Engine, Run } from './protocol.ts'
import { openResumed, unlessOfAnotherVersion } from './resume.ts'
import { openStream } from './stream.ts'
import type { BrowserTools } from './tools.ts'
import type { Started, Writer } from './writer.ts'

interface StartOptions {
  readonly replaced?: Run['replaced']
  /** Calls the request off, for as long as the server has not answered. */
  readonly signal?: AbortSignal
}

export interface Runner {
  /** Begins a run. The `opening` records enter the log only once the server has taken it, so a refusal changes nothing. */
  readonly start: (opening: readonly unknown[], options?: StartOptions) => Promise<Started>
  /** Picks up the run that the server has in progress, if any. */
  readonly rejoin: () => Promise<Started>
  /** Executes the browser's calls that are due, and goes on with the run that takes their results. */
  readonly answerCalls: () => Promise<void>
  /** Drops the last run's stream, which a server may keep open after its ending. */
  readonly dropStream: () => void
  /** Stops the turn, if this page is the writer. */
  readonly cancel: () => void
  /** Aborts at the next `cancel`, for a command that may still be waiting its turn then. */
  readonly nextStop: () => AbortSignal
}

/** Few, since messages wait for the session to open. */
const REJOIN_ATTEMPTS = 3

export function createRunner(engine: Engine, tools: BrowserTools, copies: Copies, writer: Writer): Runner {
  const { link, protocol, options } = engine
  /** Stops the latest run, and the tools that follow it. */
  let stop = new AbortController()
  let nextStop = new AbortController()
  /** The records that begin a run, while its request has no answer. */
  let unconfirmed: readonly unknown[] | undefined
  link.signal.addEventListener('abort', () => stop.abort())
  // What the last run might still send would be taken for part of another turn.
  copies.onReplaced(dropStream)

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
    const body = await prepare(protocol.bodyOf(run, fields))
    const batches = await openStream(engine, url, signal, body).catch(explainSize)
    if (!batches) throw new TurnlineError('invalid_response', 'The server answered with no content.')
    return { kind: 'live', batches }
  }

  /** Each host words a 413 in its own way, and none says what to do about it. */
  function explainSize(error: unknown): never {
    if (toTurnlineError(error).status !== 413) throw error
    offerToDropFiles(engine)
    throw new TurnlineError('too_large', 'The request is larger than the server takes.', {
      status: 413,
      cause: error,
    })
  }

  async function start(opening: readonly unknown[], given: StartOptions = {}): Promise<Started> {
    link.signal.throwIfAborted()
    dropStream()
    const request = stop
    const { signal } = request
    // Stop calls the request off too. It must find the request still open, to log it as a turn that was stopped.
    const callOff = () => queueMicrotask(() => request.abort())
    const run = describeRun(opening, given.replaced)
    unconfirmed = [...opening, localRecord('run', { runId: run.runId })]
    given.signal?.addEventListener('abort', callOff)
    try {
      const source = await post(run, signal)
      signal.throwIfAborted()
      given.signal?.removeEventListener('abort', callOff)
      // Once the prompt is in the log, the outbox no longer keeps it.
      await copies.journalAhead(unconfirmed)
      signal.throwIfAborted()
      link.append(unconfirmed)
      tools.claimNewCalls()
      void copies.save()
      const isPrelude = protocol.isPrelude?.(run)
      return { background: () => readTurn(source, signal, isPrelude) }
    } catch (error) {
      given.signal?.throwIfAborted()
      if (!signal.aborted) throw error
      return {}
    } finally {
      unconfirmed = undefined
      given.signal?.removeEventListener('abort', callOff)
    }
  }

  /** Goes on until the turn ends or waits for the user. */
  async function readTurn(source: Source, signal: AbortSignal, isPrelude = false): Promise<void> {
    function onLate(late: Source): void {
      const readLate = async () => (signal.aborted ? {} : { background: () => readTurn(late, signal) })
      writer.write(readLate, { isLocal: true, signal }).catch(() => {})
    }
    const progress = await follow(engine, source, {
      signal,
      needsAnotherRun: () => isPrelude || tools.areDue(),
      onLate,
      appendSafely: copies.appendSafely,
    })
    if (progress !== 'continues') return writer.breakOff()
    void copies.save()
    await answerCalls()
  }

  async function answerCalls(): Promise<void> {
    await tools.execute(stop.signal)
    const isPaused = tools.pauseForApp()
    if (isPaused) return
    // The request with the results may take long, and a reload meanwhile must still have them.
    void copies.save()
    const { background } = await start([])
    await background?.()
  }

  return {
    start,
    answerCalls,
    dropStream,
    nextStop: () => nextStop.signal,
    async rejoin() {
      const { signal } = stop
      const resumed = await openResumed(engine, signal, REJOIN_ATTEMPTS)
      if (!resumed || signal.aborted) return {}
      const batches = unlessOfAnotherVersion(engine, resumed)
      return { background: () => readTurn({ kind: 'resumed', batches }, signal) }
    },
    cancel() {
      nextStop.abort()
      nextStop = new AbortController()
      if (!copies.isWriting()) return
      // The server may have the request, so this is a run that was stopped and not a message that failed.
      if (unconfirmed && !stop.signal.aborted) link.append(unconfirmed)
      if (!isOpen(outcomeOf(link))) return
      stop.abort()
      copies.appendHeldBack()
      link.append([localRecord('cancel', {})])
    },
  }
}
