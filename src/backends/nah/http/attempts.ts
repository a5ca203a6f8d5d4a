// No frame carries a prompt or an id of ours. So if a send's response is lost, only time can say which turn it began.
import { LOCAL_PREFIX, type RecordObject } from '../../../core/log/record.ts'
import type { OutgoingMessage } from '../../../core/timeline/timeline.ts'
import { isObject } from '../../../util/fields.ts'
import type { Parts } from './parts.ts'
import type { Run } from './sequencer.ts'

export interface Attempts {
  /** Notes, through a reload and for other tabs, that a message is leaving now. */
  note(id: string): void
  /** Whether the log has a turn that this message began. If so, the message becomes that turn's prompt. */
  confirm(message: OutgoingMessage, wasStopped?: boolean): boolean
}

const ATTEMPT = `${LOCAL_PREFIX}attempt`
/** Room for a request's way to the server, and for the two clocks to differ. Beyond it, the user decides. */
const MAX_DISTANCE_MS = 3000

export function createAttempts({ link, sequencer, notes }: Parts): Attempts {
  /** The turns and pending messages that were last compared, so that a token costs no search of the log. */
  let compared: readonly unknown[] = []

  /** The last attempt before a run began, or if the server's clock is behind, the first one after. */
  function attemptBehind(run: Run, attempts: readonly RecordObject[]): RecordObject | undefined {
    const delayOf = ({ at }: RecordObject) => Number(run.first.at) - Number(at)
    const cameAfter = ({ afterRunId }: RecordObject) =>
      run.firstOrder > (sequencer.find(afterRunId)?.firstOrder ?? 0)
    const near = attempts.filter(
      (attempt) => cameAfter(attempt) && Math.abs(delayOf(attempt)) <= MAX_DISTANCE_MS,
    )
    return near.findLast((attempt) => delayOf(attempt) >= 0) ?? near[0]
  }

  /** The run that began the message's turn. If several could have, another tab has sent too, and none is chosen. */
  function findRun(id: string): Run | undefined {
    const records = link.records().filter(isObject)
    const attempts = link.pins
      .read()
      .filter(isObject)
      .filter(({ type }) => type === ATTEMPT)
    const prompted = new Set(records.filter(({ pendingId }) => pendingId).map(({ runId }) => runId))
    const runs = sequencer
      .runs()
      .filter((run) => run.first.resumed === false && !prompted.has(run.id))
      .filter((run) => attemptBehind(run, attempts)?.attemptOf === id)
    return runs.length === 1 ? runs[0] : undefined
  }

  function confirm({ id, text }: OutgoingMessage, wasStopped = false): boolean {
    const run = findRun(id)
    if (!run) return false
    notes.add('prompt', run.id, { text, pendingId: id })
    if (!wasStopped) notes.add('dropped', run.id, {})
    return true
  }

  link.beforeShow(() => {
    const { turns, pending } = link.timeline()
    const isOnlyTokens =
      turns.at(-1)?.outcome === 'running' && turns === compared[0] && pending === compared[1]
    if (isOnlyTokens) return
    compared = [turns, pending]
    for (const message of pending) {
      if (message.possiblyDelivered && message.phase !== 'sending')
        confirm(message, message.phase === 'undelivered')
    }
  })

  return {
    confirm,
    note(id) {
      const afterRunId = sequencer.runs().at(-1)?.id
      link.pins.add({ type: ATTEMPT, v: 1, attemptOf: id, afterRunId, at: Date.now() })
    },
  }
}
