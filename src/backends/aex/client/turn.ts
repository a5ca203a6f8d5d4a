import type { Ending } from '../../../core/timeline/events.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import { type Failure, isPaused } from '../../../core/timeline/timeline.ts'
import { toTurnlineError } from '../../../net/errors.ts'
import { isTransient, sleep } from '../../../net/retry.ts'
import { asCount, asList, asTime, isObject } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import type { AexApi, Idempotent } from './api.ts'
import { aex } from '../dialect.ts'
import { readEnding, recordEnding } from '../ending.ts'
import { isDelta } from './order.ts'
import { awaitSettled } from './settle.ts'
import { eventsUntil, listEvents } from './streams.ts'
import type { AexEventView } from './view.ts'
import type { AexAccepted, AexInput, AexUsage } from '../wire.ts'

export interface AexSendOptions extends Idempotent {
  /** `park` returns as the turn ends, without waiting for its cost. Default `settle`. */
  readonly await?: 'settle' | 'park'
  /** How often and how long to wait for the cost. Defaults: 750 and 60,000. */
  readonly settleIntervalMs?: number
  readonly settleTimeoutMs?: number
}

export interface AssistantTextEntry {
  readonly text: string
}

export interface AexTurnResult {
  readonly sessionId: string
  /** The session's id, except in the run-terminal generation. */
  readonly runId: string
  readonly status: 'succeeded' | 'failed' | 'timed_out' | 'cancelled' | 'suspended' | 'awaiting_approval'
  /** The turn's messages, with a blank line between them. */
  readonly text: string
  readonly messages: readonly AssistantTextEntry[]
  readonly events: readonly AexEventView[]
  /** Absent, like `costUsd`, if it never settled. */
  readonly usage?: AexUsage
  readonly costUsd?: number
  readonly error?: Failure
}

/** A turn in progress. Each iteration starts from its first event; leaving one early does not stop `done`. */
export interface AexTurn extends AsyncIterable<AexEventView> {
  done(): Promise<AexTurnResult>
}

const STATUSES: Record<Ending['outcome'], AexTurnResult['status']> = {
  succeeded: 'succeeded',
  failed: 'failed',
  'limit-reached': 'failed',
  'timed-out': 'timed_out',
  cancelled: 'cancelled',
  suspended: 'suspended',
  'awaiting-approval': 'awaiting_approval',
}
const USAGE_FIELDS = [
  'inputTokens',
  'outputTokens',
  'cacheReadInputTokens',
  'cacheCreationInputTokens',
  'totalTokens',
]
const BUSY_WAIT_MS = 30_000

export function startTurn(api: AexApi, id: string, input: AexInput, options: AexSendOptions = {}): AexTurn {
  const { signal } = options
  const events: AexEventView[] = []
  const waiting: (() => void)[] = []
  const wake = () => waiting.splice(0).forEach((resolve) => resolve())
  let ended = false
  let result: Promise<AexTurnResult> | undefined

  const streamed = (async () => {
    const accepted = await sendWhenFree(api, id, input, options)
    const from = accepted.eventCursor ?? findStart(await listEvents(api, id, { signal }), accepted)
    let ending: Ending = { outcome: 'failed' }
    const ends = (event: AexEventView) => {
      const own = readEnding(event)
      const foreign =
        (own?.turn ?? accepted.turnSeq) !== (accepted.turnSeq ?? own?.turn) ||
        (event.runId ?? accepted.runId) !== accepted.runId
      if (!own || foreign) return false
      ending = own
      return own.tentative ? 'soon' : 'now'
    }
    for await (const event of eventsUntil(api, id, { from, signal }, ends)) {
      events.push(event)
      wake()
    }
    return { accepted, ending }
  })()
  const finish = () => {
    ended = true
    wake()
  }
  streamed.then(finish, finish)

  async function collect(): Promise<AexTurnResult> {
    let { accepted, ending } = await streamed
    const terminal = events.findLast(readEnding)
    let figures = { costUsd: terminal?.data.costUsd, providerUsage: terminal?.data.providerUsage }
    const settles = options.await !== 'park' && terminal?.runId === undefined
    const unclear = ending.tentative || ending.outcome === 'suspended'
    if (settles || unclear) {
      const { record, settled } = await awaitSettled(api, id, {
        turnSeq: accepted.turnSeq,
        parkedAt: asTime(terminal?.time),
        before: accepted.session,
        intervalMs: options.settleIntervalMs,
        timeoutMs: settles ? options.settleTimeoutMs : 0,
        signal,
      }).catch((error: unknown) => {
        // An outage now costs the figures, not the finished turn. An unclear ending does need the record.
        if (!isTransient(error) || unclear) throw error
        return { record: accepted.session, settled: false }
      })
      const told = settled ? recordEnding(record) : undefined
      if (record.status === 'awaiting_approval' && unclear) {
        ending = { outcome: 'awaiting-approval' }
      } else if (told && ending.tentative) {
        ending = told
      } else if (told?.error && !ending.error?.message && ending.outcome !== 'cancelled') {
        ending = { ...told, error: { ...told.error, code: ending.error?.code ?? told.error.code } }
      } else if (ending.error) {
        ending = { ...ending, error: { ...ending.error, code: ending.error.code ?? told?.error?.code } }
      }
      if (settles && settled)
        figures = { costUsd: record.costUsd, providerUsage: record.costTelemetry?.providerUsage }
    }
    const messages = assistantMessages(events)
    return {
      sessionId: id,
      runId: accepted.runId ?? id,
      status: STATUSES[ending.outcome],
      text: messages.map(({ text }) => text).join('\n\n'),
      messages,
      events,
      usage: sumUsage(figures.providerUsage),
      costUsd: asCount(figures.costUsd),
      error: ending.error,
    }
  }

  return {
    done: () => (result ??= collect()),
    async *[Symbol.asyncIterator]() {
      for (let next = 0; !ended || next < events.length;) {
        const event = events[next]
        if (event) yield (next++, event)
        else await new Promise<void>((resolve) => waiting.push(resolve))
      }
      await streamed
    },
  }
}

/** A session still says "running" for a moment after it parks. */
async function sendWhenFree(
  api: AexApi,
  id: string,
  input: AexInput,
  options: Idempotent,
): Promise<AexAccepted> {
  const { idempotencyKey = randomId(), signal } = options
  for (const deadline = Date.now() + BUSY_WAIT_MS; ;) {
    try {
      return await api.send(id, input, { idempotencyKey, signal })
    } catch (error) {
      const { code, details } = toTurnlineError(error)
      if (code !== 'session_busy' || details?.status !== 'running' || Date.now() >= deadline) throw error
    }
    // Sends count against the workspace's rate limit, so it is the record that gets polled.
    do await sleep(500, signal)
    while (Date.now() < deadline && (await api.get(id, { signal })).status === 'running')
  }
}

/** A repeated send may be answered without its cursor. */
function findStart(events: readonly AexEventView[], { runId, turnSeq }: AexAccepted): number {
  const first = events.find((event) =>
    runId ? event.runId === runId : event.isRunStarted() && event.data.turnSeq === turnSeq,
  )
  if (first) return first.sequence
  // An ending need not name its turn, so turns are counted. One turn can end twice in a row.
  let [start, ended, worked] = [0, 0, true]
  for (const event of events) {
    const ending = readEnding(event)
    worked ||= event.isRunStarted() || event.isTextMessage() || event.isToolCallStart()
    if (!ending) continue
    const turn = ending.turn ?? (worked ? ended + 1 : ended)
    if (turn >= (turnSeq ?? Infinity)) break
    start = event.sequence + 1
    if (!ending.tentative && !isPaused(ending.outcome)) [ended, worked] = [turn, false]
  }
  return start
}

export function assistantMessages(events: readonly AexEventView[]): AssistantTextEntry[] {
  const { items } = buildTimeline(
    events.filter((event) => !isDelta(event)),
    aex,
  )
  return items.flatMap((item) => (item.kind === 'text' ? { text: item.text } : []))
}

/** A field that no entry has stays absent. */
function sumUsage(providerUsage: unknown): AexUsage | undefined {
  const entries = asList(providerUsage).filter(isObject)
  const sums = USAGE_FIELDS.flatMap((field) => {
    const counts = entries.flatMap((entry) => asCount(entry[field]) ?? [])
    return counts.length ? [[field, counts.reduce((sum, count) => sum + count)]] : []
  })
  return sums.length ? Object.fromEntries(sums) : undefined
}
