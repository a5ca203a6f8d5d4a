// How runs make turns: a run begins one, resumes one, or overlaps the one before.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Emit, TimelineSoFar } from '../../../core/timeline/dialect.ts'
import type { Ending } from '../../../core/timeline/events.ts'
import { isPaused, lastTurnCalls } from '../../../core/timeline/timeline.ts'
import { asText, asTime } from '../../../util/fields.ts'
import { CUT_OFF, endingOf } from './endings.ts'
import type { NahDialectState } from './state.ts'
import { dropOthersSteers } from './steers.ts'

export function startRun(
  record: RecordObject,
  emit: Emit,
  state: NahDialectState,
  soFar: TimelineSoFar,
): void {
  if (record.type === 'run-start' && state.run.announced) {
    state.run.announced = false
    return
  }
  const fresh = record.resumed === false
  // A turn that was stopped only in this browser can still be resumed from another.
  const continues = record.resumed === true && !state.followsCut
  if (fresh) leaveTurn(emit, state, soFar)
  state.run = { id: asText(record.runId), announced: record.type === 'turn-start', totals: {}, requested: {} }
  emit({ type: 'run-start', fresh, continues, at: asTime(record.at) })
  state.run.turnId = soFar.turns.at(-1)?.id
  for (const { turnId } of state.unfinished)
    emit({ type: 'turn-update', turnId, change: { outcome: 'running', error: undefined } })
}

/** Makes way for a new turn. nah takes a prompt in place of an answer, and even while a run is active. */
export function leaveTurn(emit: Emit, state: NahDialectState, soFar: TimelineSoFar): void {
  const { run } = state
  const turn = soFar.turns.at(-1)
  endPause({ outcome: 'cancelled' }, emit, state, soFar)
  if (run.id === undefined || turn?.outcome !== 'running' || turn.id !== run.turnId) return
  // The reducer runs one turn at a time, so this one ends here, and is marked as running once the next has begun.
  emit({ type: 'run-end', ...CUT_OFF })
  state.unfinished.push({ turnId: turn.id, overlaps: run.overlaps })
}

export function endPause(ending: Ending, emit: Emit, state: NahDialectState, soFar: TimelineSoFar): void {
  takeBackUnconfirmed(emit, state, soFar)
  if (isPaused(soFar.turns.at(-1)?.outcome)) emit({ type: 'run-end', ...ending })
}

/** Reads a `finish` or an `error`. */
export function endRun(record: RecordObject, emit: Emit, state: NahDialectState, soFar: TimelineSoFar): void {
  takeBackUnconfirmed(emit, state, soFar)
  emit({ type: 'run-end', ...endingOf(record, state), at: asTime(record.at) })
  dropOthersSteers(emit, state.steers)
  // A run that was silent for the whole of a later one may be dead, and must not spin for ever. Its next frame undoes this.
  for (const { turnId, overlaps } of state.unfinished) {
    if (!overlaps) emit({ type: 'turn-update', turnId, change: CUT_OFF })
  }
  state.unfinished = []
}

/**
 * A request that carries answers can be cut off before nah records them. No other tab and no reload will then know of
 * them, so when the run ends, or a new turn begins, an answer that nah has not confirmed is taken back.
 */
function takeBackUnconfirmed(emit: Emit, { unconfirmed }: NahDialectState, soFar: TimelineSoFar): void {
  if (!unconfirmed.size) return
  for (const { toolCallId, approval } of lastTurnCalls(soFar)) {
    if (!unconfirmed.has(toolCallId)) continue
    emit({ type: 'approval-request', toolCallId, approvalId: approval?.id, reason: approval?.reason })
  }
  unconfirmed.clear()
}
