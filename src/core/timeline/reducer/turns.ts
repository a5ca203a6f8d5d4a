import { bisect } from '../../../util/data.ts'
import type { EventOf } from '../events.ts'
import { isOpen, isPaused, type Outcome, type Turn } from '../timeline.ts'
import { firstItemOf, placePrompt, strandQueued, turnIdOf } from './messages.ts'
import { createCurrent, report, type State, updateTurn } from './state.ts'
import { closeText } from './text.ts'
import { syncCalls } from './tools.ts'

export function startRun(state: State, { turn: number, fresh, model, at }: EventOf<'run-start'>): void {
  const last = state.turns.at(-1)
  if (last && number !== undefined && number < last.number) return
  const { started, tentative } = state.current
  const goesOn =
    number === undefined
      ? (last?.outcome === 'running' && !started) || (isPaused(last?.outcome) && !fresh)
      : number === last?.number && (isOpen(last.outcome) || tentative)
  const turn = last && goesOn ? resume(state, last) : openTurn(state, number)
  state.current.started = true
  updateTurn(state, { startedAt: turn.startedAt ?? at, model: model ?? turn.model })
}

export function endRun(state: State, event: Omit<EventOf<'run-end'>, 'type'>): void {
  const { outcome, error, at } = event
  const turn = turnToEnd(state, event.turn)
  if (!turn) return
  const { current } = state
  if (overrules(outcome, turn.outcome, current.tentative, event.tentative)) {
    current.tentative = event.tentative
    // An event has spoken, so there is nothing of the session record's left to take back.
    if (!event.tentative) current.unamended = undefined
    updateTurn(state, { error, endedAt: isOpen(outcome) ? undefined : at })
    setOutcome(state, outcome)
  } else if (turn.error && error) {
    // Two terminals for one failure may each hold part of the story.
    updateTurn(state, {
      outcome: turn.outcome === 'failed' ? outcome : turn.outcome,
      error: { code: turn.error.code ?? error.code, message: turn.error.message ?? error.message },
    })
  }
}

function overrules(next: Outcome, last: Outcome, lastIsHint?: boolean, nextIsHint?: boolean): boolean {
  if (last === 'running') return true
  if (nextIsHint) return isPaused(last) && next === 'cancelled'
  // An approval hold is a suspension whose reason is known.
  if (last === 'awaiting-approval') return next !== 'suspended'
  return last === 'suspended' || Boolean(lastIsHint) || (last === 'succeeded' && next === 'failed')
}

function turnToEnd(state: State, number: number | undefined): Turn | undefined {
  const last = state.turns.at(-1)
  if (!last) return openTurn(state, number)
  if (number === undefined || number === last.number) return last
  if (number < last.number) return undefined
  if (!state.current.guessed || !(isOpen(last.outcome) || state.current.tentative))
    return openTurn(state, number)
  // A log that begins in mid-session learns the turn's number only now.
  updateTurn(state, { number })
  state.current.guessed = false
  takeEarlyPrompt(state, last, number)
  return last
}

/** The turn that new content belongs to. Not every backend announces a turn before it speaks. */
export function activeTurn(state: State, number?: number): Turn {
  const last = state.turns[state.turns.length - 1]
  if (!last) return openTurn(state, number)
  // The stream was given up for lost, and has come back.
  if (last.outcome === 'failed' && state.current.tentative) return resume(state, last)
  if (!isOpen(last.outcome)) return number === last.number ? last : openTurn(state, number)
  if (number !== undefined && number > last.number && !state.current.guessed) return openTurn(state, number)
  return resume(state, last)
}

export function resume(state: State, turn: Turn): Turn {
  if (turn.outcome === 'running') return turn
  Object.assign(state.current, {
    started: false,
    tentative: false,
    status: undefined,
    report: undefined,
    unamended: undefined,
  })
  updateTurn(state, { endedAt: undefined, error: undefined })
  setOutcome(state, 'running')
  return turn
}

export function addPrompt(state: State, prompt: EventOf<'prompt'>): void {
  const { turns, items } = state
  const last = turns.at(-1)
  const number = prompt.turn
  if (number === undefined) {
    const awaitsPrompt = last?.outcome === 'running' && items.at(-1)?.turnId !== last.id
    return placePrompt(state, awaitsPrompt ? last : openTurn(state), prompt)
  }
  const turn = turnFrom(state, number)
  if (turn?.number === number) return placePrompt(state, turn, prompt)
  // The last turn's own ending may still be on its way, and must find that turn current.
  if (number === (last?.number ?? 0) + 1 && !isOpen(last?.outcome) && !state.current.tentative) {
    return placePrompt(state, openTurn(state, number), prompt)
  }
  const earlier = state.earlyPrompts.get(number)
  const copy = earlier && prompt.pendingId !== undefined ? earlier : prompt
  state.earlyPrompts.set(number, { ...copy, pendingId: prompt.pendingId ?? earlier?.pendingId })
}

/** The first turn with this number or a higher one. */
export function turnFrom({ turns }: State, number: number): Turn | undefined {
  return turns[bisect(turns.length, (index) => (turns[index]?.number ?? 0) >= number)]
}

/** Drops a turn and those after it. What they spent stays in the totals. */
export function rewind(state: State, turnId: string): void {
  const index = state.turns.findLastIndex((turn) => turn.id === turnId)
  if (index < 0) return
  strandQueued(state)
  state.turns.length = index
  state.items.length = firstItemOf(state, turnId)
  state.current = createCurrent(state.position)
  const last = state.turns.at(-1)
  // A trailing record can still add to the turn that is last again.
  for (const item of last ? state.items.slice(firstItemOf(state, last.id)) : [])
    state.current.counts[item.kind]++
}

export function openTurn(state: State, number?: number): Turn {
  const last = state.turns.at(-1)
  if (last) leaveTurn(state, last)
  const id = turnIdOf(++state.turnsOpened)
  const turn: Turn = { id, number: number ?? (last?.number ?? 0) + 1, outcome: 'running' }
  state.turns.push(turn)
  state.current = createCurrent(state.position)
  state.current.guessed = number === undefined
  takeEarlyPrompt(state, turn, turn.number)
  return turn
}

function leaveTurn(state: State, turn: Turn): void {
  const { current } = state
  if (turn.outcome === 'running') {
    const message = `Turn ${turn.number} has no ending.`
    report(state, { code: 'turn-without-ending', message }, current.position)
    setOutcome(state, 'cancelled')
  }
  // Nobody can answer its hold any more.
  if (turn.outcome === 'awaiting-approval') setOutcome(state, 'suspended')
  // A session record speaks only of the last turn, so a reload could not show what it added.
  if (current.unamended)
    updateTurn(state, { outcome: current.unamended.outcome, error: current.unamended.error })
  for (const [toolCallId, call] of current.calls) if (!call.orphan) state.abandonedCalls.set(toolCallId, call)
}

export function setOutcome(state: State, outcome: Outcome): void {
  updateTurn(state, { outcome })
  syncCalls(state, outcome)
  if (outcome === 'running') return
  closeText(state)
  strandQueued(state)
}

function takeEarlyPrompt(state: State, turn: Turn, number: number): void {
  const prompt = state.earlyPrompts.get(number)
  if (prompt && state.earlyPrompts.delete(number)) placePrompt(state, turn, prompt)
}
