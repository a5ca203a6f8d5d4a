import type { Answer, Connection, SessionLink, Transport } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isOpen } from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { isObject, messageOf } from '../../util/fields.ts'
import { nah } from './dialect/dialect.ts'
import { endingOfError } from './dialect/endings.ts'

/** The part of nah's run object that the kit uses. */
export interface NahRun {
  readonly events: AsyncIterable<unknown>
  readonly result: Promise<unknown>
  steer(text: string): boolean
  followUp(text: string): boolean
  interrupt(): void
}

export interface NahRunTransportOptions {
  /** Starts a run for a prompt, usually with `runAgent`. The transport is the only reader of its events. */
  readonly start: (request: {
    readonly sessionId: string
    readonly prompt: string
    /** Aborts if the user takes the message back before the run has begun. */
    readonly signal: AbortSignal
  }) => NahRun | Promise<NahRun>
  /** Starts the run that goes on from a pause. Without it, a paused turn can only be cancelled. */
  readonly resume?: (request: {
    readonly sessionId: string
    readonly answer: Answer
  }) => NahRun | Promise<NahRun>
}

/** For an agent that runs in the same process as the page. */
export function nahRunTransport(options: NahRunTransportOptions): Transport {
  return { dialect: nah, connect: (link) => connect(link, options) }
}

function connect(link: SessionLink, { start, resume }: NahRunTransportOptions): Connection {
  const { sessionId } = link
  let active: NahRun | undefined
  link.signal.addEventListener('abort', () => active?.interrupt())
  link.setState('live')

  async function drain(run: NahRun): Promise<void> {
    active = run
    // A run cannot be replayed, so this log is the only copy of the conversation and is never let go.
    link.hold()
    const rejection = run.result.then(() => undefined, endingOfError)
    if (link.signal.aborted) run.interrupt()
    let ending
    try {
      for await (const event of run.events) link.append([storable(event)])
    } catch (error) {
      ending = endingOfError(error)
    }
    if (active !== run) return
    active = undefined
    if (link.timeline().turns.at(-1)?.outcome !== 'running') return
    const { outcome, error = { code: 'stream_ended' } } = ending ?? (await rejection) ?? {}
    link.append([outcome === 'cancelled' ? localRecord('cancel', {}) : localRecord('broken', { error })])
  }

  async function offer(taken: boolean | undefined): Promise<void> {
    if (!taken) throw new TurnlineError('session_busy', 'The run has ended.')
  }

  async function respond(answer: Answer): Promise<void> {
    const run = await resume?.({ sessionId, answer })
    if (run) void drain(run)
  }

  return {
    async send({ id, text }, signal = link.signal) {
      const run = await unlessStopped(() => start({ sessionId, prompt: text, signal }), signal)
      link.append([localRecord('prompt', { text, pendingId: id })])
      void drain(run)
    },
    steer: ({ text }) => offer(active?.steer(text)),
    followUp: ({ text }) => offer(active?.followUp(text)),
    async cancel() {
      const outcome = link.timeline().turns.at(-1)?.outcome
      if (outcome === 'running') active?.interrupt()
      else if (isOpen(outcome)) link.append([localRecord('cancel', {})])
    },
    respond: resume && respond,
  }
}

/** Rejects as soon as the signal aborts. A run that begins after that is interrupted. */
function unlessStopped(start: () => NahRun | Promise<NahRun>, signal: AbortSignal): Promise<NahRun> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    signal.addEventListener('abort', () => reject(signal.reason), { once: true })
    function onStart(run: NahRun): void {
      if (!signal.aborted) return resolve(run)
      run.result.catch(() => {})
      run.interrupt()
    }
    Promise.resolve(start()).then(onStart).catch(reject)
  })
}

/** `JSON.stringify` empties an `Error`, and a log must survive it. */
function storable(event: unknown): unknown {
  if (!isObject(event) || !(event.error instanceof Error)) return event
  return { ...event, error: { name: event.error.name, message: messageOf(event.error) } }
}
