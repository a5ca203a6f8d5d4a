// Answers to a paused turn. nah itself refuses one that comes too late, so each is sent at once.
import { orderBefore } from '../../../core/log/record.ts'
import type { Answer } from '../../../core/session/transport.ts'
import { localRecord } from '../../../core/timeline/local.ts'
import { isPaused, type ToolItem, undecidedCalls } from '../../../core/timeline/timeline.ts'
import { isUnclear, toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { refusesAnswer, STOP_REASON } from '../frames.ts'
import type { Parts } from './parts.ts'
import type { Run } from './sequencer.ts'

export interface AnswerOptions {
  /** The value sent for each approval id. Default: `{ approved, reason }`. */
  readonly encodeApproval?: (approval: { readonly approved: boolean; readonly reason?: string }) => unknown
}

export interface Answers {
  readonly respond: (answer: Answer) => Promise<void>
  /** Denies every call of the pause, even one that was approved here and still waits for the others' answers. */
  readonly denyAll: () => Promise<void>
}

export function createAnswers(parts: Parts, { encodeApproval = (it) => it }: AnswerOptions): Answers {
  const { link, sequencer, notes, ownRuns } = parts
  /** By approval id, the answers so far to each pause. One request resumes a run, so it waits for the last. */
  const collected = new WeakMap<Run, Map<string, unknown>>()
  /** The pause whose answer may have arrived, though its response was lost. */
  let unclear: Run | undefined

  /** A run that resumed just after such an answer is that answer's, and has lost its request. */
  function noteLostResponse(): void {
    const next = unclear?.next
    if (!next) return
    unclear = undefined
    if (next.first.resumed === true) notes.add('dropped', next.id, {})
  }

  function pausedRun(): Run {
    const run = sequencer.runs().at(-1)
    if (!run || !isPaused(link.timeline().turns.at(-1)?.outcome)) throw stale()
    return run
  }

  /** Gives the order of a local record that heads the resumed run. */
  async function resume(pause: Run, body: object): Promise<number | undefined> {
    const wasUnclear = unclear
    unclear = undefined
    const { first } = await ownRuns.start(body).catch((error: unknown) => {
      const failure = toTurnlineError(error)
      unclear = isUnclear(failure) ? pause : wasUnclear
      noteLostResponse()
      // An app's own guard may refuse a request while another tab's run is active.
      throw failure.status === 409 ? stale() : error
    })
    if (refusesAnswer(first)) {
      // No run has followed, so nah has forgotten the pause, as in a restart. No answer will ever be taken.
      if (!pause.next) notes.add('lapsed', pause.id, {})
      throw stale()
    }
    const run = sequencer.find(first.runId)
    return run && orderBefore(run.firstOrder)
  }

  async function respond(answer: Answer): Promise<void> {
    const pause = pausedRun()
    if ('data' in answer) {
      await resume(pause, { resumeData: { [answer.toolCallId]: answer.data } })
      return
    }
    const { approved, reason } = answer
    const undecided = undecidedCalls(link.timeline())
    const chosen = undecided.filter(({ toolCallId }) => (answer.toolCallId ?? toolCallId) === toolCallId)
    if (!chosen.length) throw stale()
    const answers = collected.get(pause) ?? new Map<string, unknown>()
    collected.set(pause, answers)
    for (const call of chosen) answers.set(approvalIdOf(call), encodeApproval({ approved, reason }))
    const isLast = chosen.length === undecided.length
    const order = isLast ? await resume(pause, { approvals: Object.fromEntries(answers) }) : undefined
    link.append(
      chosen.map(({ toolCallId }) => localRecord('answer', { toolCallId, approved, reason, order })),
    )
  }

  async function denyAll(): Promise<void> {
    const pause = pausedRun()
    const ids = [
      ...(collected.get(pause)?.keys() ?? []),
      ...undecidedCalls(link.timeline()).map(approvalIdOf),
    ]
    const denial = encodeApproval({ approved: false, reason: STOP_REASON })
    await ownRuns.start({ approvals: Object.fromEntries(ids.map((id) => [id, denial])) })
  }

  sequencer.onRunChange(noteLostResponse)
  return { respond, denyAll }
}

function approvalIdOf({ approval, toolCallId }: ToolItem): string {
  return approval?.id ?? toolCallId
}

function stale(): TurnlineError {
  return new TurnlineError('stale_hold', 'This approval is no longer waiting.')
}
