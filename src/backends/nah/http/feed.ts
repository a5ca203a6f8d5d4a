// Decides when a tab reads from nah. It follows live on an open GET when it can, and looks now and then when it cannot.
import type { SessionLink } from '../../../core/session/transport.ts'
import { unlessAborted } from '../../../net/abort.ts'
import { toTurnlineError } from '../../../net/errors.ts'
import { backoff, isRetryable, LONGEST_TIMER_MS, type RetryOptions, sleep } from '../../../net/retry.ts'
import { createEmitter } from '../../../util/emitter.ts'
import type { Reader } from './reader.ts'
import { takeSlot } from './slots.ts'

export interface FeedOptions {
  readonly url: string
  /** The pauses between tries to resume a stream. */
  readonly retry?: RetryOptions
}

export interface Feed {
  /** Asks nah afresh, and resolves once the log has all that it has. It waits through failures that may pass. */
  catchUp(): Promise<void>
  /** Whether it has caught up, on a GET that is still open. */
  isFollowing(): boolean
  /** Gives up the GET until the function that it returns is called, since a run's own request brings its frames. */
  rest(): () => void
}

/** One stretch of reading. Aborting it ends the reading, or the pause that follows. */
interface Round {
  readonly controller: AbortController
  phase: 'catching-up' | 'caught-up' | 'pausing'
  hasSlot?: Promise<boolean>
}

/** Between the looks of a tab that has no open GET. */
const VISIBLE_PAUSE_MS = 1000
const HIDDEN_PAUSE_MS = 5000

export function startFeed(link: SessionLink, reader: Reader, options: FeedOptions): Feed {
  const { signal } = link
  const caughtUp = createEmitter<[]>()
  let round = newRound('catching-up')
  /** Someone has asked for news since the reading began, so no pause follows it. */
  let isWanted = false
  let rests = 0
  let failures = 0

  function wake(): void {
    isWanted = true
    if (round.phase !== 'catching-up') round.controller.abort()
  }

  function onCaughtUp(): void {
    if (round.phase === 'catching-up') isWanted = false
    round.phase = 'caught-up'
    failures = 0
    link.setState('live')
    caughtUp.emit()
    void leaveUnlessNeeded(round)
  }

  async function leaveUnlessNeeded(current: Round): Promise<void> {
    if (current.phase !== 'caught-up' || reader.isInDoubt()) return
    const ended = AbortSignal.any([signal, current.controller.signal])
    if (!rests && !isHidden()) {
      current.hasSlot ??= takeSlot(options.url, ended)
      if (await current.hasSlot) return
    }
    current.controller.abort()
  }

  /** Gives the pause that is to follow. */
  async function readOnce(): Promise<number> {
    const { controller } = round
    try {
      await reader.read({ signal: AbortSignal.any([signal, controller.signal]), onCaughtUp })
      onCaughtUp()
    } catch (error) {
      signal.throwIfAborted()
      if (!controller.signal.aborted) return await backOff(error)
    } finally {
      controller.abort()
    }
    if (rests) return LONGEST_TIMER_MS
    return isHidden() ? HIDDEN_PAUSE_MS : VISIBLE_PAUSE_MS
  }

  /** Sits out any `Retry-After`, which nothing may cut short, and gives the rest of the pause. */
  async function backOff(error: unknown): Promise<number> {
    if (!isRetryable(error)) throw error
    round.phase = 'catching-up'
    isWanted = false
    link.setState('reconnecting')
    const { retryAfterMs } = toTurnlineError(error)
    if (retryAfterMs) await sleep(retryAfterMs, signal)
    const pauseMs = backoff(failures, options.retry)
    failures++
    return pauseMs
  }

  async function follow(): Promise<never> {
    while (true) {
      const pauseMs = await readOnce()
      round = newRound('pausing')
      if (!isWanted) await sleep(pauseMs, AbortSignal.any([signal, round.controller.signal])).catch(() => {})
      signal.throwIfAborted()
      round = newRound('catching-up')
    }
  }

  async function catchUp(): Promise<void> {
    let stopListening = () => {}
    const done = new Promise<void>((resolve) => {
      stopListening = caughtUp.on(resolve)
    })
    wake()
    await unlessAborted(done, signal).finally(stopListening)
  }

  function rest(): () => void {
    rests++
    void leaveUnlessNeeded(round)
    return () => {
      rests--
      wake()
    }
  }

  function onVisibilityChange(): void {
    if (isHidden()) void leaveUnlessNeeded(round)
    else wake()
  }

  // A GET from before the network changed may be dead without a sign, so `online` replaces even an open one.
  globalThis.addEventListener?.('online', wake, { signal })
  globalThis.document?.addEventListener('visibilitychange', onVisibilityChange, { signal })
  follow().catch((error: unknown) => link.fail(error))
  return { catchUp, rest, isFollowing: () => round.phase === 'caught-up' }
}

function newRound(phase: Round['phase']): Round {
  return { controller: new AbortController(), phase }
}

function isHidden(): boolean {
  return globalThis.document?.hidden === true
}
