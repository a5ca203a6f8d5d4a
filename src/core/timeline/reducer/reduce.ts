// The reducer. It takes the events of one path, in order, and knows of no backend.
import type { EventOf, TurnlineEvent } from '../events.ts'
import { isPaused } from '../timeline.ts'
import { replaceHistory } from './history.ts'
import { removeItem } from './items.ts'
import { addNotice } from './notices.ts'
import { DEFAULT_PART, endPart } from './parts.ts'
import { deliverMessage, queueMessage, removePending, setPending } from './pending.ts'
import { changeItem } from './refs.ts'
import { addDiagnostic, type State, updateTurn } from './state.ts'
import { addText, addWholeText } from './text.ts'
import { addCall, addResult, amendCall, requestApproval } from './tools.ts'
import {
  addPrompt,
  answer,
  endRun,
  lastTurn,
  openTurn,
  resumeTurn,
  runningTurn,
  setSessionStatus,
  startRun,
} from './turns.ts'
import { addSpending } from './usage.ts'

export function reduce(state: State, event: TurnlineEvent): void {
  switch (event.type) {
    case 'delta':
      return addText(state, runningTurn(state), event)
    case 'text':
      return addWholeText(state, event.late ? lastTurn(state) : runningTurn(state), event)
    case 'text-end':
      return endPart(state, event.part ?? DEFAULT_PART)

    case 'tool-call':
      return addCall(state, runningTurn(state), event)
    case 'tool-update':
      return changeItem(state, state.current.latestCalls.get(event.toolCallId), event.change)
    case 'tool-result':
      resumeForResult(state, event)
      return addResult(state, lastTurn(state), event)
    case 'approval-request':
      return requestApproval(state, event)
    case 'approval-answer':
      return answer(state, event)
    case 'tool-suspended':
      return amendCall(state, event.toolCallId, { suspension: { payload: event.payload } })
    case 'tool-resumed':
      return amendCall(state, event.toolCallId, { suspension: undefined })

    case 'prompt':
      return addPrompt(state, event)
    case 'turn-start':
      openTurn(state, { number: event.number })
      return
    case 'turn-update':
      return updateTurn(state, event.change, state.turnIndexes.get(event.turnId) ?? -1)
    case 'run-start':
      return startRun(state, event)
    case 'run-end':
      return endRun(state, event)
    case 'resume':
      return resumeTurn(state)
    case 'budget':
      return updateTurn(state, { budget: { ...state.turns.at(-1)?.budget, ...event.budget } })

    case 'notice':
      return addNotice(state, lastTurn(state), event)
    case 'notice-update':
      return changeItem(state, state.notices.get(event.part), { notice: event.notice })
    case 'remove':
      return removeItem(state, event.itemId)
    case 'history':
      return replaceHistory(state, event)
    case 'state':
      state.shared = event.value
      return

    case 'pending':
      return setPending(state, event.message)
    case 'discard':
      return removePending(state, event.id)
    case 'message-queued':
      return queueMessage(state, event)
    case 'message-delivered':
      return deliverMessage(state, runningTurn(state), event)

    case 'usage':
      return addSpending(state, event)
    case 'cost-pending':
      state.costPending = event.pending
      return
    case 'session':
      return setSessionStatus(state, event)
    case 'problem':
      return addDiagnostic(state, { code: event.code, message: event.message })
    case 'unknown':
      return reportUnknown(state, event.kind)
    default:
      // The types rule this out, but a dialect written in JavaScript can emit anything.
      return reportUnknown(state, (event as TurnlineEvent).type)
  }
}

function reportUnknown(state: State, kind: string): void {
  addDiagnostic(state, { code: 'unknown-record', message: `Unknown kind of record: ${kind}` })
}

/** The result of a call that the turn was paused for shows that the turn has gone on. */
function resumeForResult(state: State, { toolCallId }: EventOf<'tool-result'>): void {
  if (isPaused(state.turns.at(-1)?.outcome) && state.current.openCalls.has(toolCallId)) resumeTurn(state)
}

/** Takes an event of a version that is not shown. Only what concerns the whole session counts. */
export function reduceOtherVersion(state: State, event: TurnlineEvent): void {
  switch (event.type) {
    case 'usage':
      return addSpending(state, { ...event, otherVersion: true })
    case 'prompt':
      state.turnsOpened++
      return removePending(state, event.pendingId)
    case 'pending':
    case 'discard':
      return reduce(state, event)
    default:
      return
  }
}
