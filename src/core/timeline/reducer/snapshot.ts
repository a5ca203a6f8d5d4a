import type { EventOf } from '../events.ts'
import { isOpen, isPaused } from '../timeline.ts'
import { type State, updateTurn } from './state.ts'
import { endRun, setOutcome } from './turns.ts'

/** Takes from a session record what the events cannot tell. The record may be stale, so events win. */
export function applySnapshot(
  state: State,
  { status, turn: number, ending, report }: EventOf<'session'>,
): void {
  const { current } = state
  const turn = state.turns.at(-1)
  if (status === 'expired' || status === 'deleted') {
    current.status = status
    state.costPending = false
    if (isOpen(turn?.outcome)) endRun(state, { outcome: 'failed', error: { code: `session_${status}` } })
  }
  if (turn && (turn.outcome === 'running' || (number ?? turn.number) !== turn.number)) return
  current.status = status
  current.report = report ?? current.report
  if (!turn) return
  if (isPaused(turn.outcome)) {
    current.unamended ??= { ...turn, outcome: 'suspended' }
    if (status === 'idle' && ending?.outcome === 'cancelled')
      endRun(state, { outcome: 'cancelled', tentative: true })
    else if (status === 'awaiting-approval') setOutcome(state, status)
  } else if (turn.outcome === 'failed' && ending?.error) {
    current.unamended ??= turn
    const { code = ending.error.code, message = ending.error.message } = turn.error ?? {}
    updateTurn(state, { outcome: ending.outcome, error: { code, message } })
  }
}
