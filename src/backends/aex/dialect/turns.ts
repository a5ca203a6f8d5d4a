// aex numbers its turns, though not on every event. These rules turn those numbers into where each turn begins.
import type { EventOf, TurnlineEvent } from '../../../core/timeline/events.ts'
import { isOpen, isPaused, lastTurnCalls, type Turn, turnNumbered } from '../../../core/timeline/timeline.ts'
import type { AexEnding } from '../ending.ts'
import { dropRepeatedPreviews } from './previews.ts'
import { createTurnNotes, lastTurnOf, type Reader } from './state.ts'

/** A denial starts a run only to cancel it. A run that lasted longer than this was at work, so it had been approved. */
const LONGEST_DENIAL_MS = 2000

/** Emits an event that may begin, pause or end a turn, and keeps the notes on the turn up to date. */
export function send(reader: Reader, event: TurnlineEvent): void {
  const { state } = reader
  if (showsApproval(event)) takeAsApproved(reader)
  reader.emit(event)
  const turn = lastTurnOf(reader)
  if (!turn) return
  if (turn.id !== state.turn.id)
    enterTurn(reader, turn, event.type === 'turn-start' && event.number !== undefined)
  if (isPaused(turn.outcome)) state.turn.unapprovedPause = {}
  if (turn.outcome === 'running') state.turn.ownEnding = undefined
  else dropRepeatedPreviews(reader, state.turn)
}

function showsApproval(event: TurnlineEvent): boolean {
  return event.type === 'approval-answer' ? event.approved : event.type === 'tool-result'
}

function takeAsApproved({ emit, state, soFar }: Reader): void {
  state.turn.unapprovedPause = undefined
  if (!state.turn.deniedByRecord) return
  state.turn.deniedByRecord = false
  for (const { toolCallId, status } of lastTurnCalls(soFar)) {
    if (status === 'denied') emit({ type: 'tool-update', toolCallId, change: { approval: undefined } })
  }
  emit({ type: 'resume' })
}

function enterTurn(reader: Reader, turn: Turn, isNumbered: boolean): void {
  const { emit, state } = reader
  const previous = state.turn
  state.turn = createTurnNotes(turn.id, !isNumbered)
  dropRepeatedPreviews(reader, previous)
  // The session record speaks only of the last turn, so a reload could no longer show what it added to this one.
  if (previous.id && previous.ownEnding)
    emit({ type: 'turn-update', turnId: previous.id, change: previous.ownEnding })
  placeEarlyPrompt(reader, turn.id, turn.number)
}

function placeEarlyPrompt({ emit, state }: Reader, turnId: string, number: number): void {
  const prompt = state.earlyPrompts.get(number)
  state.earlyPrompts.delete(number)
  if (prompt) emit({ ...prompt, turnId })
}

export function placePrompt(reader: Reader, prompt: EventOf<'prompt'>): void {
  const number = prompt.turn
  if (number === undefined) return send(reader, prompt)
  const { state, soFar } = reader
  const last = lastTurnOf(reader)
  // Until the last turn has its own ending, that ending may still be on its way, and must find the turn current.
  const lastHasEnded = !isOpen(last?.outcome) && !soFar.endedTentatively()
  if (number === (last?.number ?? 0) + 1 && lastHasEnded) send(reader, { type: 'turn-start', number })

  const turn = turnNumbered(soFar.turns, number)
  if (turn) return reader.emit({ ...prompt, turnId: turn.id })
  // aex's copy of the text is what a reload will show, and only the sender's copy has a `pendingId`.
  const earlier = state.earlyPrompts.get(number)
  const preferred = earlier && prompt.pendingId !== undefined ? earlier : prompt
  state.earlyPrompts.set(number, { ...preferred, pendingId: prompt.pendingId ?? earlier?.pendingId })
}

export function startRun(reader: Reader, start: EventOf<'run-start'>, number: number | undefined): void {
  if (number === undefined) return send(reader, start)
  const last = lastTurnOf(reader)
  if (last && number < last.number) return
  const goesOn = number === last?.number && (isOpen(last.outcome) || reader.soFar.endedTentatively())
  if (!goesOn) send(reader, { type: 'turn-start', number })
  send(reader, { ...start, continues: true })
  const notes = reader.state.turn
  if (notes.unapprovedPause) notes.unapprovedPause = { runStartedAt: start.at }
}

/** Makes the last turn the one that text with this number belongs to. It is then running, unless the text is late. */
export function enterTurnOfText(reader: Reader, number: number | undefined): void {
  const last = lastTurnOf(reader)
  const notes = reader.state.turn
  const streamIsBack = last?.outcome === 'failed' && reader.soFar.endedTentatively()
  if (last && (isOpen(last.outcome) || streamIsBack)) {
    const isLaterTurn = number !== undefined && number > last.number && !notes.numberIsGuessed
    if (isLaterTurn) send(reader, { type: 'turn-start', number })
    else if (last.outcome !== 'running') send(reader, { type: 'resume' })
  } else if (!last || number !== last.number) {
    send(reader, { type: 'turn-start', number })
  }
  notes.unapprovedPause = undefined
}

export function endRun(reader: Reader, { turn: number, ...ending }: AexEnding, at?: number): void {
  const { state, soFar } = reader
  const last = lastTurnOf(reader)
  if (number !== undefined && number !== last?.number) {
    if (last && number < last.number) return
    const mayBeLast = state.turn.numberIsGuessed && (isOpen(last?.outcome) || soFar.endedTentatively())
    if (last && mayBeLast) renumber(reader, last, number)
    else send(reader, { type: 'turn-start', number })
  }
  const outcomeBefore = lastTurnOf(reader)?.outcome
  const wasTentative = soFar.endedTentatively()
  if (ending.outcome === 'cancelled' && wasDenied(reader, at))
    send(reader, { type: 'approval-answer', approved: false })
  send(reader, { type: 'run-end', ...ending, at })
  // An event has now said how the turn ended, so nothing of the session record's is left to take back.
  const overruled = wasTentative || lastTurnOf(reader)?.outcome !== outcomeBefore
  if (overruled && !ending.tentative) state.turn.ownEnding = undefined
}

/** A log that begins in mid-session learns the turn's number only from its ending. */
function renumber(reader: Reader, turn: Turn, number: number): void {
  reader.emit({ type: 'turn-update', turnId: turn.id, change: { number } })
  reader.state.turn.numberIsGuessed = false
  placeEarlyPrompt(reader, turn.id, number)
}

/** aex has no event for a denial: it cancels the paused turn. */
function wasDenied({ state }: Reader, cancelledAt: number | undefined): boolean {
  const pause = state.turn.unapprovedPause
  if (!pause) return false
  if (pause.runStartedAt === undefined || cancelledAt === undefined) return true
  return cancelledAt - pause.runStartedAt <= LONGEST_DENIAL_MS
}
