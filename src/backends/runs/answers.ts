// Answering a turn that waits for an approval or for data. An answer is acted on once, whichever tab or device gives it.
import type { RecordObject } from '../../core/log/record.ts'
import { shownRecords } from '../../core/log/versions.ts'
import type { Answer } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isOpen, isUndecided, lastTurnCalls, type Timeline } from '../../core/timeline/timeline.ts'
import { isUnclear, toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { isOffline } from '../../net/online.ts'
import { randomId } from '../../util/id.ts'
import type { Copies } from './copies/copies.ts'
import { outcomeOf } from './follow.ts'
import type { Engine } from './protocol.ts'
import type { Runner } from './runner.ts'
import { type BrowserTools, resultRecord } from './tools.ts'
import type { Started, Writer } from './writer.ts'

interface Parts {
  readonly copies: Copies
  readonly writer: Writer
  readonly runner: Runner
  readonly tools: BrowserTools
}

/** Each failure to store an answer is followed by a look at what another device may have stored instead. */
const STORE_ATTEMPTS = 3

export function respond({ link, protocol }: Engine, parts: Parts, answer: Answer): Promise<void> {
  const { copies, writer, runner, tools } = parts
  // While the answer waits its turn, a new approval may come up, which the user has not seen.
  const seen = waitingIn(link.timeline())
  const seenTurnId = link.timeline().turns.at(-1)?.id
  const stopped = runner.nextStop()

  /** The last answer also resumes the turn, since one request takes them all. */
  function recordsOfAnswer(): RecordObject[] {
    const timeline = link.timeline()
    const waiting = timeline.turns.at(-1)?.id === seenTurnId ? waitingIn(timeline) : []
    const answered = waiting.filter((id) => seen.includes(id) && (answer.toolCallId ?? id) === id)
    if (!answered.length) throw new TurnlineError('stale_hold', 'This approval is no longer waiting.')
    const records = answered.map((id) => recordOfAnswer(timeline, id, answer))
    if (answered.length === waiting.length)
      records.push(localRecord(canResume(records) ? 'resume' : 'cancel', {}))
    return records.map((record) => ({ ...record, key: randomId() }))
  }

  function canResume(answers: readonly RecordObject[]): boolean {
    return protocol.canResume?.(shownRecords([...link.records(), ...answers], protocol.dialect)) ?? true
  }

  /** Once the answer is stored, no reload, tab or device offers the buttons again. */
  async function store(): Promise<RecordObject[]> {
    let isStoreUp = true
    for (let attempt = 0; ; attempt++) {
      // If another device has answered, that is what the user needs to hear.
      const records = recordsOfAnswer()
      if (attempt === STORE_ATTEMPTS || !isStoreUp)
        throw new TurnlineError('not_saved', 'The answer was not sent: the conversation could not be saved.')
      if (await copies.storeAhead(records)) return records
      isStoreUp = await writer.catchUpAgain()
    }
  }

  async function send(records: readonly RecordObject[]): Promise<Started> {
    const wasOffline = isOffline()
    try {
      return await runner.start(records)
    } catch (error) {
      const mayHaveArrived = isUnclear(toTurnlineError(error)) && !(wasOffline && isOffline())
      if (!mayHaveArrived) throw error
      // The server may have acted on the answer, so the buttons must not come back as if it had not.
      link.append(records)
      return { background: () => Promise.reject(error) }
    }
  }

  return writer.write(async () => {
    const records = await store()
    if (stopped.aborted) return {}
    const wantsData = outcomeOf(link) === 'suspended'
    const isLast = records.at(-1)?.type === 'turnline.resume'
    if (isLast && (wantsData || !tools.areDue())) return send(records)
    link.append(records)
    if (isLast) return { background: runner.answerCalls }
    if (wantsData) tools.pauseForApp()
    return {}
  })
}

/** It throws if the answer is of the wrong kind, so that no data is ever taken for a yes. */
function recordOfAnswer({ turns }: Timeline, toolCallId: string, answer: Answer): RecordObject {
  const turn = turns.at(-1)
  if (turn?.outcome === 'suspended') {
    if ('data' in answer) return resultRecord(toolCallId, answer.data)
    throw new TurnlineError('unsupported', 'This call waits for `data`, not for an approval.')
  }
  const isQuestion = turn?.questions?.some(({ id }) => id === toolCallId)
  if (!isQuestion && !('approved' in answer))
    throw new TurnlineError('unsupported', 'This call waits for an approval, not for `data`.')
  return localRecord('answer', { approved: true, ...answer, toolCallId, at: Date.now() })
}

/** The ids of the calls and questions that wait for an answer. */
function waitingIn(timeline: Timeline): string[] {
  const turn = timeline.turns.at(-1)
  if (!isOpen(turn?.outcome)) return []
  const calls = lastTurnCalls(timeline).filter(
    (call) => call.suspension || (call.approval && isUndecided(call)),
  )
  return [...calls.map(({ toolCallId }) => toolCallId), ...(turn?.questions ?? []).map(({ id }) => id)]
}
