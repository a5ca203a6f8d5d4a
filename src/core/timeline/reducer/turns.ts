// When a turn begins, pauses, goes on and ends.
import type { EventOf } from '../events.ts'
import { isOpen, isPaused, type Outcome, type Turn, turnNumbered } from '../timeline.ts'
import { startOfTurn } from './items.ts'
import { endAllParts } from './parts.ts'
import { removePending, returnQueuedMessages } from './pending.ts'
import { addDiagnostic, createCurrentTurn, type State, updateTurn } from './state.ts'
import { answerApproval, denyWaitingCalls, endWaits, syncOpenCalls } from './tools.ts'

export function openTurn(state: State, { id, number }: Partial<Pick<Turn, 'id' | 'number'>> = {}): Turn {
  const last = state.turns.at(-1)
  if (last) leaveTurn(state, last)
  state.turnsOpened++
  const turn: Turn = {
    id: id ?? `turn-${state.turnsOpened}`,
    number: number ?? (last?.number ?? 0) + 1,
    outcome: 'running',
  }
  state.turnIndexes.set(turn.id, state.turns.length)
  state.turns.push(turn)
  state.turnChanges++
  state.current = createCurrentTurn(state.position)
  return turn
}

function leaveTurn(state: State, turn: Turn): void {
  const { current } = state
  if (turn.outcome === 'running') {
    const message = `Turn ${turn.number} has no ending.`
    addDiagnostic(state, { code: 'turn-without-ending', message }, current.position)
    setOutcome(state, 'cancelled')
  }
  // Only the last turn's approvals can be answered.
  if (turn.outcome === 'awaiting-approval') setOutcome(state, 'suspended')
  for (const [toolCallId, call] of current.openCalls) {
    if (!call.resultOnly) state.abandonedCalls.set(toolCallId, call)
  }
}

/** The turn that new work belongs to, which is then running. Not every backend announces a turn before it speaks. */
export function runningTurn(state: State): Turn {
  const last = state.turns[state.turns.length - 1]
  if (last?.outcome === 'running') return last
  const streamIsBack = last?.outcome === 'failed' && state.current.tentative
  if (!last || !(isPaused(last.outcome) || streamIsBack)) return openTurn(state)
  resumeTurn(state)
  return last
}

/** For what may trail a turn that has ended, and must not begin another. */
export function lastTurn(state: State): Turn {
  return state.turns.at(-1) ?? openTurn(state)
}

export function resumeTurn(state: State): void {
  if (lastTurn(state).outcome === 'running') return
  const { current } = state
  current.runStarted = false
  current.tentative = false
  current.status = undefined
  current.report = undefined
  setOutcome(state, 'running', { endedAt: undefined, error: undefined })
}

export function addPrompt(state: State, prompt: EventOf<'prompt'>): void {
  const { text, files, messageId, at, pendingId } = prompt
  const turnId = turnOfPrompt(state, prompt)
  const id = `${turnId}:prompt`
  const index = startOfTurn(state, turnId)
  const hasPrompt = state.items[index]?.id === id
  removePending(state, pendingId)
  // A reload will show the backend's copy of a prompt, so the sender's copy never replaces it.
  if (hasPrompt && pendingId !== undefined) return
  state.items.splice(index, hasPrompt ? 1 : 0, { id, kind: 'user', turnId, at, text, files, messageId })
}

function turnOfPrompt(state: State, { turnId, turn: number }: EventOf<'prompt'>): string {
  if (turnId !== undefined) return state.turnIndexes.has(turnId) ? turnId : openTurn(state, { id: turnId }).id
  const numbered = number === undefined ? undefined : turnNumbered(state.turns, number)
  if (numbered) return numbered.id
  const last = state.turns.at(-1)
  const runCameFirst = last?.outcome === 'running' && state.items.at(-1)?.turnId !== last.id
  return runCameFirst ? last.id : openTurn(state, { number }).id
}

export function startRun(state: State, { fresh, continues, model, at }: EventOf<'run-start'>): void {
  const outcome = state.turns.at(-1)?.outcome
  const awaitsRun = outcome === 'running' && !state.current.runStarted
  if (continues || awaitsRun || (isPaused(outcome) && !fresh)) resumeTurn(state)
  else openTurn(state)
  const turn = lastTurn(state)
  state.current.runStarted = true
  updateTurn(state, { startedAt: turn.startedAt ?? at, model: model ?? turn.model })
  endWaits(state, at)
}

export function endRun(state: State, ending: Omit<EventOf<'run-end'>, 'type'>): void {
  const { outcome, error, questions, at } = ending
  const turn = lastTurn(state)
  if (overrules(ending, { outcome: turn.outcome, tentative: state.current.tentative })) {
    state.current.tentative = ending.tentative
    setOutcome(state, outcome, { error, endedAt: isOpen(outcome) ? undefined : at })
    if (questions ?? turn.questions) updateTurn(state, { questions })
  } else if (turn.error && error) {
    // Two endings for one failure may each hold part of the story.
    updateTurn(state, {
      outcome: turn.outcome === 'failed' ? outcome : turn.outcome,
      error: { code: turn.error.code ?? error.code, message: turn.error.message ?? error.message },
    })
  }
}

interface Standing {
  readonly outcome: Outcome
  readonly tentative?: boolean
}

/** A backend may end one run several times. This says whether a later ending replaces how the turn stands. */
function overrules(next: Standing, last: Standing): boolean {
  if (last.outcome === 'running') return true
  if (next.tentative) return isPaused(last.outcome) && next.outcome === 'cancelled'
  // `awaiting-approval` is `suspended` with a known reason, so it is not replaced by that.
  if (last.outcome === 'awaiting-approval') return next.outcome !== 'suspended'
  if (last.outcome === 'suspended' || last.tentative) return true
  return last.outcome === 'succeeded' && next.outcome === 'failed'
}

export function answer(state: State, event: EventOf<'approval-answer'>): void {
  const { toolCallId, approved } = event
  const turn = state.turns.at(-1)
  if (toolCallId !== undefined) {
    const questions = turn?.questions?.filter(({ id }) => id !== toolCallId)
    if (questions) updateTurn(state, { questions: questions.length ? questions : undefined })
    return answerApproval(state, toolCallId, event)
  }
  if (!approved) denyWaitingCalls(state, event)
  if (!isPaused(turn?.outcome)) return
  if (approved) resumeTurn(state)
  else endRun(state, { outcome: 'cancelled', tentative: true })
}

export function setSessionStatus(state: State, { status, report }: EventOf<'session'>): void {
  const outcome = state.turns.at(-1)?.outcome
  const isGone = status === 'expired' || status === 'deleted'
  // The backend may have been asked before the run began.
  if (outcome === 'running' && !isGone) return
  state.current.status = status
  state.current.report = report ?? state.current.report
  if (!isGone) return
  state.costPending = false
  if (isOpen(outcome)) endRun(state, { outcome: 'failed', error: { code: `session_${status}` } })
}

function setOutcome(state: State, outcome: Outcome, change?: Pick<Turn, 'error' | 'endedAt'>): void {
  updateTurn(state, { outcome, ...change })
  syncOpenCalls(state, outcome)
  if (outcome === 'running') return
  endAllParts(state)
  returnQueuedMessages(state)
}
