import type { EventOf, TurnlineEvent } from '../events.ts'
import { isOpen, isPaused, type Turn } from '../timeline.ts'
import { deliverMessage, queueMessage, removePending, setPending } from './messages.ts'
import { applySnapshot } from './snapshot.ts'
import { appendItem, nextItemId, report, type State, stopStreaming, updateTurn } from './state.ts'
import { addDelta, addFinalText } from './text.ts'
import { addCall, addOrphanResult, amendCall, answerCall } from './tools.ts'
import { activeTurn, addPrompt, endRun, openTurn, resume, rewind, startRun } from './turns.ts'
import { spend } from './usage.ts'

export function reduce(state: State, event: TurnlineEvent): void {
  switch (event.type) {
    case 'delta':
      if (!isStale(state, event)) addDelta(state, activeTurn(state, event.turn), event)
      return
    case 'text':
      return addFinalText(state, activeTurn(state, event.turn), event)
    case 'text-end':
      return stopStreaming(state)
    case 'tool-call':
      return addCall(state, activeTurn(state), event)
    case 'tool-result':
      return addResult(state, event)
    case 'approval-request':
      return amendCall(state, event.toolCallId, () => ({
        approval: { id: event.approvalId, reason: event.reason },
      }))
    case 'approval-answer':
      return answerHold(state, event)
    case 'tool-suspended':
      return amendCall(state, event.toolCallId, () => ({ suspension: { payload: event.payload } }))
    case 'tool-resumed':
      return amendCall(state, event.toolCallId, () => ({ suspension: undefined }))
    case 'notice': {
      const turn = lastTurn(state)
      const id = nextItemId(state, turn, 'notice')
      appendItem(state, { id, kind: 'notice', turnId: turn.id, at: event.at, notice: event.notice })
      return
    }
    case 'run-start':
      return startRun(state, event)
    case 'run-end':
      return endRun(state, event)
    case 'resume':
      return void resume(state, lastTurn(state))
    case 'budget':
      return updateTurn(state, { budget: { ...state.turns.at(-1)?.budget, ...event.budget } })
    case 'prompt':
      return addPrompt(state, event)
    case 'message-queued':
      return queueMessage(state, event)
    case 'message-delivered':
      return deliverMessage(state, activeTurn(state), event)
    case 'pending':
      return setPending(state, event.message)
    case 'discard':
      return removePending(state, event.id)
    case 'usage':
      return spend(state, event)
    case 'cost-pending':
      state.costPending = event.pending
      return
    case 'session':
      return applySnapshot(state, event)
    case 'rewind':
      return rewind(state, event.turnId)
    case 'problem':
      return report(state, { code: event.code, message: event.message })
    default: {
      const kind = event.type === 'unknown' ? event.kind : event.type
      return report(state, { code: 'unknown-record', message: `Unknown kind of record: ${kind}` })
    }
  }
}

/** A provisional delta is worthless once its final text, or the end of its turn, has been seen. */
function isStale({ turns, current }: State, { provisional, messageId, turn }: EventOf<'delta'>): boolean {
  const last = turns[turns.length - 1]
  if (!provisional || !last) return false
  const open = isOpen(last.outcome)
  if (turn !== undefined && turn !== last.number) return turn < last.number
  if (turn !== undefined && !open) return true
  return messageId !== undefined && current.finalMessageIds.has(messageId)
}

function addResult(state: State, event: EventOf<'tool-result'>): void {
  const turn = lastTurn(state)
  if (isPaused(turn.outcome) && state.current.calls.has(event.toolCallId)) resume(state, turn)
  if (!answerCall(state, event)) addOrphanResult(state, turn, event)
}

function answerHold(state: State, { approved, toolCallId, reason }: EventOf<'approval-answer'>): void {
  const turn = state.turns.at(-1)
  if (toolCallId !== undefined) {
    amendCall(state, toolCallId, ({ approval, output }) => ({
      approval: { ...approval, approved },
      output: approved ? undefined : (reason ?? output),
    }))
  } else if (turn && isPaused(turn.outcome)) {
    if (approved) resume(state, turn)
    else endRun(state, { outcome: 'cancelled', tentative: true })
  }
}

/** For records that trail a turn and must not begin another. */
export function lastTurn(state: State): Turn {
  return state.turns.at(-1) ?? openTurn(state)
}
