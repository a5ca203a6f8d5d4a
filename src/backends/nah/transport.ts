import type { Answer, Connection, SessionLink, Transport } from '../../core/session/transport.ts'
import { orderAfter, type RecordObject } from '../../core/log/record.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isPaused, type OutgoingMessage, undecidedCalls } from '../../core/timeline/timeline.ts'
import { isUnclear, toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { type HttpOptions, request, requestJson } from '../../net/http.ts'
import { isOffline } from '../../net/online.ts'
import { backoff, isRetryable, type RetryOptions, sleep, withDeadline } from '../../net/retry.ts'
import { readSse } from '../../net/framing.ts'
import { asCount, asFields, isObject } from '../../util/fields.ts'
import { createAttempts, droppedRecord, orderAhead } from './attempts.ts'
import { nah, refusesAnswer } from './dialect.ts'

export interface NahTransportOptions extends HttpOptions {
  /** nah's one endpoint. It may be relative in a browser. */
  readonly url: string
  /** The pauses between tries to resume a stream. */
  readonly retry?: RetryOptions
  /** How long a stream may be silent before it counts as dropped. Default 45,000: three keep-alives. */
  readonly silenceMs?: number
  /** The value sent for each approval id. Default: `{ approved, reason }`. */
  readonly encodeApproval?: (approval: { readonly approved: boolean; readonly reason?: string }) => unknown
}

const headers = { accept: 'text/event-stream' }
/** Nothing marks the end of the history, so a stream that stays open this long after its first frame is taken to be live. */
const CAUGHT_UP_MS = 250
/** How long a send whose response was lost looks for its turn, before it is shown as failed. */
const CONFIRM_MS = 1000

/** For nah's Server-Sent Events endpoint. */
export function nahTransport(options: NahTransportOptions): Transport {
  return { dialect: nah, connect: (link) => connect(link, options) }
}

function connect(link: SessionLink, options: NahTransportOptions): Connection {
  const { url, silenceMs = 45_000, encodeApproval = (approval) => approval } = options
  const { sessionId, signal } = link
  const outcome = () => link.timeline().turns.at(-1)?.outcome
  const answers = new Map<string, unknown>()
  /** Every frame up to this one has been seen. */
  let cursor = link.records().reduce(advance, 0)
  let replaying = false
  /** A read that began before the last call to `catchUp` may lack what that call was for. */
  let askedAgain = false
  /** The read in progress is past the history, and waits for new frames. */
  let following = false
  /** The last read failed, and waits for its next try. */
  let failing = false
  let posts = 0
  /** The first frame of this tab's run, while a drop of its request would end it against the user's will. */
  let runToGuard: RecordObject | undefined
  /** The last frame before an answer whose response was lost. */
  let lostAnswerAfter: number | undefined
  const attempts = createAttempts(link)

  /** A connection can go silent before its headers, too. */
  function openStream(address: string, signal: AbortSignal, body?: object): Promise<Response> {
    return withDeadline(silenceMs, signal, (signal) => request(options, address, { body, headers, signal }))
  }

  /** Reads one turn's missed frames, or follows the run in progress. Says whether to ask again. */
  async function readAfterCursor(): Promise<boolean> {
    const after = cursor
    const query = new URLSearchParams({ sessionId, after: String(after) })
    const response = await openStream(`${url}${url.includes('?') ? '&' : '?'}${query}`, signal)
    failing = false
    function live(): void {
      following = true
      link.setState('live')
    }
    let caughtUp = setTimeout(live, 10 * CAUGHT_UP_MS)
    try {
      for await (const frames of readSse(response, { signal, silenceMs })) {
        if (cursor === after) {
          clearTimeout(caughtUp)
          caughtUp = setTimeout(live, CAUGHT_UP_MS)
        }
        link.append(frames)
        noteLostAnswer(asFields(frames[0]))
        for (const frame of frames) cursor = Math.max(cursor, seqOf(frame) ?? 0)
      }
    } finally {
      following = false
      clearTimeout(caughtUp)
    }
    return cursor > after
  }

  async function catchUp(): Promise<void> {
    askedAgain = true
    if (replaying || signal.aborted) return
    replaying = true
    try {
      for (let failures = 0, more = true; more;) {
        try {
          askedAgain = false
          more = (await readAfterCursor()) || askedAgain
          failures = 0
        } catch (error) {
          if (!isRetryable(error)) throw error
          failing = true
          link.setState('reconnecting')
          await sleep(backoff(failures, options.retry, error), signal)
          failures++
        }
      }
      if (!posts && outcome() === 'running')
        link.append([localRecord('broken', { error: { code: 'stream_ended' } })])
      link.setState('live')
    } catch (error) {
      link.fail(error)
    } finally {
      replaying = false
    }
  }

  /** Resolves at the run's first frame, when `onStart` gets the place in the log just ahead of it. */
  function post(body: object, onStart: (order?: number) => void, stop?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      stop?.throwIfAborted()
      // Once the run has begun, only `cancel` stops it.
      const request = new AbortController()
      const abort = () => request.abort(stop?.reason)
      stop?.addEventListener('abort', abort)
      function started(frame: RecordObject): void {
        stop?.removeEventListener('abort', abort)
        if (refusesAnswer(frame)) return reject(stale())
        onStart(orderAhead(frame))
        resolve()
      }
      const ended = () => reject(new TurnlineError('network', 'The stream ended before the run began.'))
      ownRun(body, started, AbortSignal.any([signal, request.signal])).then(ended, reject)
    })
  }

  async function ownRun(
    body: object,
    onStart: (frame: RecordObject) => void,
    signal: AbortSignal,
  ): Promise<void> {
    // Dropping this request would abort the run.
    const release = link.hold()
    let last: number | undefined
    posts++
    try {
      const response = await openStream(url, signal, { sessionId, ...body })
      for await (const frames of readSse(response, { signal, silenceMs })) {
        if (last === undefined) {
          answers.clear()
          lostAnswerAfter = undefined
          runToGuard = asFields(frames[0])
          onStart(runToGuard)
        }
        link.append(frames)
        cursor = frames.reduce(advance, cursor)
        last = seqOf(frames.at(-1)) ?? last ?? 0
      }
    } finally {
      posts--
      release()
      noteDrop()
      if (outcome() === 'running' && !replaying) link.setState('reconnecting')
      // The stream broke off, its response was lost, or another tab has had a turn.
      if (outcome() === 'running' || last === undefined || last > cursor) void catchUp()
    }
  }

  function noteDrop(): void {
    if (runToGuard && outcome() === 'running') link.remember(droppedRecord(runToGuard))
    runToGuard = undefined
  }

  /** A run that resumed the turn just after an answer whose response was lost is that answer's, and has lost its request. */
  function noteLostAnswer(frame: RecordObject): void {
    const isNext = lostAnswerAfter !== undefined && frame.seq === lostAnswerAfter + 1
    if (isNext && frame.resumed === true) link.remember(droppedRecord(frame))
  }

  /** Waits until the log has all that nah has, or until `isEnough`. */
  async function waitForNews(ms: number, isEnough: () => boolean): Promise<void> {
    const deadline = Date.now() + ms
    void catchUp()
    while (replaying && !following && !isEnough()) {
      if (Date.now() > deadline) throw new TurnlineError('network', 'The server took too long to answer.')
      await sleep(20, signal)
      if (failing && isOffline()) throw new TurnlineError('network', 'The server could not be reached.')
    }
    signal.throwIfAborted()
  }

  async function send({ id, text }: OutgoingMessage, stop?: AbortSignal): Promise<void> {
    const notePrompt = (order?: number) =>
      link.remember(localRecord('prompt', { text, pendingId: id, order }))
    attempts.note(id, cursor, stop)
    try {
      await post({ input: text }, notePrompt, stop)
    } catch (error) {
      if (!isUnclear(toTurnlineError(error))) asBusy(error)
      await waitForNews(CONFIRM_MS, () => failing || attempts.hasBegun(id)).catch(() => {})
      if (!attempts.confirm({ id, text })) throw error
    }
  }

  async function postAnswer(body: object, onStart: (order?: number) => void = () => {}): Promise<void> {
    const after = cursor
    await post(body, onStart).catch((error: unknown) => {
      if (isUnclear(toTurnlineError(error))) lostAnswerAfter = after
      // Another tab's answer got in just ahead of this one, and its run is active.
      throw toTurnlineError(error).status === 409 ? stale() : error
    })
  }

  async function act(action: object): Promise<void> {
    await requestJson(options, url, { body: { ...action, sessionId }, signal })
  }

  async function respond(answer: Answer): Promise<void> {
    const seen = undecidedCalls(link.timeline()).map(({ id }) => id)
    // Another tab may have answered already, and nah would record a second answer as a failed turn.
    await waitForNews(silenceMs, () => !isPaused(outcome()))
    if (!isPaused(outcome())) throw stale()
    if ('data' in answer) return postAnswer({ resumeData: { [answer.toolCallId]: answer.data } })
    const { approved, reason } = answer
    const undecided = undecidedCalls(link.timeline())
    const chosen = undecided.filter(
      ({ id, toolCallId }) => seen.includes(id) && (answer.toolCallId ?? toolCallId) === toolCallId,
    )
    if (!chosen.length) throw stale()
    for (const call of chosen)
      answers.set(call.approval?.id ?? call.toolCallId, encodeApproval({ approved, reason }))
    const note = (order?: number) =>
      link.append(
        chosen.map(({ toolCallId }) => localRecord('answer', { toolCallId, approved, reason, order })),
      )
    // One request resumes the run, so it waits for the last answer.
    if (chosen.length < undecided.length) return note()
    await postAnswer({ approvals: Object.fromEntries(answers) }, note)
  }

  // A reload drops the request too, and may give it no time to fail.
  globalThis.addEventListener?.('pagehide', noteDrop, { signal })
  void catchUp()

  return {
    send,
    steer: ({ text }) => act({ action: 'steer', text }).catch(asBusy),
    async cancel() {
      // A paused turn has no run to abort.
      if (isPaused(outcome())) return link.remember(localRecord('cancel', { order: orderAfter(cursor) }))
      runToGuard = undefined
      await act({ action: 'abort' }).catch((error: unknown) => {
        if (toTurnlineError(error).status !== 409) throw error
      })
    },
    respond,
  }
}

function stale(): TurnlineError {
  return new TurnlineError('stale_hold', 'This approval is no longer waiting.')
}

function seqOf(frame: unknown): number | undefined {
  return isObject(frame) ? asCount(frame.seq) : undefined
}

/** Frames are numbered without gaps, so the cursor stops at one. */
function advance(cursor: number, frame: unknown): number {
  return seqOf(frame) === cursor + 1 ? cursor + 1 : cursor
}

function asBusy(error: unknown): never {
  const { status, message } = toTurnlineError(error)
  throw status === 409 ? new TurnlineError('session_busy', message, { status }) : error
}
