import type { Answer, Connection, SessionLink, Transport } from '../../core/session/transport.ts'
import { orderAfter, orderBefore } from '../../core/log/record.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isPaused, undecidedCalls } from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { type HttpOptions, request, requestJson } from '../../net/http.ts'
import { backoff, isRetryable, type RetryOptions, sleep, withDeadline } from '../../net/retry.ts'
import { readSse } from '../../net/framing.ts'
import { asCount, isObject } from '../../util/fields.ts'
import { nah } from './dialect.ts'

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
  let posts = 0

  /** A connection can go silent before its headers, too. */
  function openStream(address: string, body?: object): Promise<Response> {
    return withDeadline(silenceMs, signal, (signal) => request(options, address, { body, headers, signal }))
  }

  /** Reads one turn's missed frames, or follows the run in progress. Says whether to ask again. */
  async function readAfterCursor(): Promise<boolean> {
    const after = cursor
    const query = new URLSearchParams({ sessionId, after: String(after) })
    const response = await openStream(`${url}${url.includes('?') ? '&' : '?'}${query}`)
    const live = () => link.setState('live')
    let caughtUp = setTimeout(live, 10 * CAUGHT_UP_MS)
    try {
      for await (const frames of readSse(response, { signal, silenceMs })) {
        if (cursor === after) {
          clearTimeout(caughtUp)
          caughtUp = setTimeout(live, CAUGHT_UP_MS)
        }
        link.append(frames)
        for (const frame of frames) cursor = Math.max(cursor, seqOf(frame) ?? 0)
      }
    } finally {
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
  function post(body: object, onStart: (order?: number) => void = () => {}): Promise<void> {
    return new Promise((resolve, reject) => {
      function started(order?: number): void {
        onStart(order)
        resolve()
      }
      const ended = () => reject(new TurnlineError('network', 'The stream ended before the run began.'))
      ownRun(body, started).then(ended, reject)
    })
  }

  async function ownRun(body: object, onStart: (order?: number) => void): Promise<void> {
    // Dropping this request would abort the run.
    const release = link.hold()
    let last: number | undefined
    posts++
    try {
      const response = await openStream(url, { sessionId, ...body })
      for await (const frames of readSse(response, { signal, silenceMs })) {
        const first = seqOf(frames[0])
        if (last === undefined) {
          answers.clear()
          onStart(first && orderBefore(first))
        }
        link.append(frames)
        cursor = frames.reduce(advance, cursor)
        last = seqOf(frames.at(-1)) ?? last ?? 0
      }
    } finally {
      posts--
      release()
      if (outcome() === 'running' && !replaying) link.setState('reconnecting')
      // The stream broke off, its response was lost, or another tab has had a turn.
      if (outcome() === 'running' || last === undefined || last > cursor) void catchUp()
    }
  }

  async function act(action: object): Promise<void> {
    await requestJson(options, url, { body: { ...action, sessionId }, signal })
  }

  async function respond(answer: Answer): Promise<void> {
    const seen = undecidedCalls(link.timeline()).map(({ id }) => id)
    const deadline = Date.now() + silenceMs
    // Another tab may have answered already, and nah would record a second answer as a failed turn.
    void catchUp()
    while (replaying && isPaused(outcome())) {
      if (Date.now() > deadline) throw new TurnlineError('network', 'The server took too long to answer.')
      await sleep(20, signal)
    }
    signal.throwIfAborted()
    if (!isPaused(outcome())) throw stale()
    if ('data' in answer) return post({ resumeData: { [answer.toolCallId]: answer.data } })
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
    await post({ approvals: Object.fromEntries(answers) }, note)
  }

  void catchUp()

  return {
    send: ({ id, text }) =>
      post({ input: text }, (order) =>
        link.remember(localRecord('prompt', { text, pendingId: id, order })),
      ).catch(asBusy),
    steer: ({ text }) => act({ action: 'steer', text }).catch(asBusy),
    async cancel() {
      // A paused turn has no run to abort.
      if (isPaused(outcome())) return link.remember(localRecord('cancel', { order: orderAfter(cursor) }))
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
