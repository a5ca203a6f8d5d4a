// No frame carries a prompt or an id of ours. So if a send's response is lost, only time can say which turn it began.
import { LOCAL_PREFIX, orderBefore, type RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import type { OutgoingMessage } from '../../core/timeline/timeline.ts'
import { asCount, isObject } from '../../util/fields.ts'

export interface Attempts {
  /** Notes, through a reload, that a message is leaving after the frame `afterSeq`. */
  note(id: string, afterSeq: number, stop?: AbortSignal): void
  /** Whether the log has a turn that this message began. */
  hasBegun(id: string): boolean
  /** The same. If it has, the message leaves the outbox and becomes that turn's prompt. */
  confirm(message: OutgoingMessage): boolean
}

const ATTEMPT = `${LOCAL_PREFIX}attempt`
/** Room for a request's way to the server, and for the two clocks to differ. Beyond it, the user decides. */
const MAX_DISTANCE_MS = 3000

export function createAttempts(link: SessionLink): Attempts {
  const stops = new Map<string, AbortSignal | undefined>()
  /** The turns and pending messages that were last compared, so that a token costs no search of the log. */
  let compared: readonly unknown[] = []

  /** The frame that began the message's turn. If several could have, another tab has sent too, and none is chosen. */
  function findStart(id: string): RecordObject | undefined {
    const records = link.records().filter(isObject)
    const attempts = records.filter(({ type }) => type === ATTEMPT)
    const prompted = new Set(records.map((record) => record.pendingId !== undefined && record.order))
    const starts = records.filter(
      (frame) =>
        frame.type === 'turn-start' &&
        frame.resumed === false &&
        !prompted.has(orderAhead(frame)) &&
        attemptBehind(frame, attempts)?.attemptOf === id,
    )
    return starts.length === 1 ? starts[0] : undefined
  }

  function confirm({ id, text }: OutgoingMessage): boolean {
    const start = findStart(id)
    if (!start) return false
    link.remember(localRecord('prompt', { text, pendingId: id, order: orderAhead(start) }))
    if (!stops.get(id)?.aborted) link.remember(droppedRecord(start))
    // The prompt can sort ahead of the message's last pending record.
    link.append([localRecord('discard', { id })])
    return true
  }

  link.beforeShow(() => {
    const { turns, pending } = link.timeline()
    const isOnlyTokens =
      turns.at(-1)?.outcome === 'running' && turns === compared[0] && pending === compared[1]
    if (isOnlyTokens) return
    compared = [turns, pending]
    for (const message of pending) {
      if (message.possiblyDelivered && message.phase !== 'sending') confirm(message)
    }
  })

  return {
    confirm,
    hasBegun: (id) => findStart(id) !== undefined,
    note(id, afterSeq, stop) {
      stops.set(id, stop)
      link.remember({ type: ATTEMPT, v: 1, attemptOf: id, afterSeq, at: Date.now() })
    },
  }
}

/** The last attempt before a turn began, or if the server's clock is behind, the first one after. */
function attemptBehind(start: RecordObject, attempts: readonly RecordObject[]): RecordObject | undefined {
  const delayOf = ({ at }: RecordObject) => Number(start.at) - Number(at)
  const near = attempts.filter(
    (attempt) =>
      Number(attempt.afterSeq) < Number(start.seq) && Math.abs(delayOf(attempt)) <= MAX_DISTANCE_MS,
  )
  return near.findLast((attempt) => delayOf(attempt) >= 0) ?? near[0]
}

/** Says that the request of the run which began with this frame has dropped. */
export function droppedRecord(start: RecordObject): RecordObject {
  return { type: `${LOCAL_PREFIX}dropped`, v: 1, runId: start.runId, order: orderAhead(start) }
}

/** The order of a local record that heads this frame. */
export function orderAhead(frame: RecordObject): number | undefined {
  const seq = asCount(frame.seq)
  return seq && orderBefore(seq)
}
