import { isPaused } from '../../../core/timeline/timeline.ts'
import { toTurnlineError } from '../../../net/errors.ts'
import { sleep } from '../../../net/retry.ts'
import { randomId } from '../../../util/id.ts'
import { type AexEnding, readEnding } from '../ending.ts'
import type { AexAccepted, AexInput } from '../wire.ts'
import type { AexApi, Idempotent } from './api.ts'
import { type AexTurnResult, collectResult, type EndedTurn, type ResultOptions } from './result.ts'
import { eventsUntil, listEvents, type StreamEnd } from './streams.ts'
import type { AexEventView } from './view.ts'

export interface AexSendOptions extends Idempotent, ResultOptions {}

/** A turn in progress. Each iteration starts from its first event; leaving one early does not stop `done`. */
export interface AexTurn extends AsyncIterable<AexEventView> {
  done(): Promise<AexTurnResult>
}

const BUSY_WAIT_MS = 30_000
const BUSY_POLL_MS = 500

export function startTurn(api: AexApi, id: string, input: AexInput, options: AexSendOptions = {}): AexTurn {
  const { signal } = options
  const events: AexEventView[] = []
  const waitingReaders: (() => void)[] = []
  let hasEnded = false
  let result: Promise<AexTurnResult> | undefined

  function wakeReaders(): void {
    for (const wake of waitingReaders.splice(0)) wake()
  }

  async function sendAndFollow(): Promise<EndedTurn> {
    const accepted = await sendWhenFree(api, id, input, options)
    const from = accepted.eventCursor ?? findStart(await listEvents(api, id, { signal }), accepted)
    let ending: AexEnding = { outcome: 'failed' }

    function endsTurn(event: AexEventView): StreamEnd {
      const found = readEnding(event)
      if (!found || isOfAnotherTurn(event, found, accepted)) return 'no'
      ending = found
      return found.tentative ? 'unless-parked' : 'yes'
    }

    for await (const event of eventsUntil(api, id, { from, signal }, endsTurn)) {
      events.push(event)
      wakeReaders()
    }
    return { accepted, events, ending }
  }

  function markEnded(): void {
    hasEnded = true
    wakeReaders()
  }

  const endedTurn = sendAndFollow()
  endedTurn.then(markEnded, markEnded)

  return {
    done() {
      result ??= endedTurn.then((turn) => collectResult(api, id, turn, options))
      return result
    },
    async *[Symbol.asyncIterator]() {
      let next = 0
      while (!hasEnded || next < events.length) {
        const event = events[next]
        if (event) {
          next++
          yield event
        } else {
          await new Promise<void>((resolve) => waitingReaders.push(resolve))
        }
      }
      // If the turn could not be sent or followed, this throws the reason to the reader.
      await endedTurn
    },
  }
}

function isOfAnotherTurn(event: AexEventView, { turn }: AexEnding, { turnSeq, runId }: AexAccepted): boolean {
  const namesAnotherTurn = turn !== undefined && turnSeq !== undefined && turn !== turnSeq
  const namesAnotherRun = event.runId != null && event.runId !== runId
  return namesAnotherTurn || namesAnotherRun
}

/** Sends a message, and waits out a refusal as busy: a session still says "running" for a moment after it parks. */
async function sendWhenFree(
  api: AexApi,
  id: string,
  input: AexInput,
  options: Idempotent,
): Promise<AexAccepted> {
  const { idempotencyKey = randomId(), signal } = options
  const deadline = Date.now() + BUSY_WAIT_MS
  while (true) {
    try {
      return await api.send(id, input, { idempotencyKey, signal })
    } catch (error) {
      const { code, details } = toTurnlineError(error)
      const isRunning = code === 'session_busy' && details?.status === 'running'
      if (!isRunning || Date.now() >= deadline) throw error
    }
    // Sends count against the workspace's rate limit, so the wait polls the session record instead.
    do {
      await sleep(BUSY_POLL_MS, signal)
    } while (Date.now() < deadline && (await api.get(id, { signal })).status === 'running')
  }
}

/** The sequence at which a turn's events begin. aex may leave it out of its answer to a repeated send. */
function findStart(events: readonly AexEventView[], { runId, turnSeq }: AexAccepted): number {
  const first = events.find((event) =>
    runId ? event.runId === runId : event.isRunStarted() && event.data.turnSeq === turnSeq,
  )
  if (first) return first.sequence

  // The turn starts after the last ending of an earlier turn. An ending need not name its turn, so turns are
  // counted. Two endings with no work between them, such as an error and then a park, end the same turn.
  let start = 0
  let lastEndedTurn = 0
  let hasWorkedSince = true
  for (const event of events) {
    hasWorkedSince ||= event.isRunStarted() || event.isTextMessage() || event.isToolCallStart()
    const ending = readEnding(event)
    if (!ending) continue
    const turn = ending.turn ?? (hasWorkedSince ? lastEndedTurn + 1 : lastEndedTurn)
    if (turn >= (turnSeq ?? Infinity)) break
    start = event.sequence + 1
    if (ending.tentative || isPaused(ending.outcome)) continue
    lastEndedTurn = turn
    hasWorkedSince = false
  }
  return start
}
