import { bisect } from '../../../util/data.ts'
import type { EventOf } from '../events.ts'
import type { PendingMessage, Turn } from '../timeline.ts'
import { appendItem, nextItemId, type State } from './state.ts'

type Echo = EventOf<'message-queued' | 'message-delivered'>

export function setPending(state: State, message: PendingMessage): void {
  const index = state.pending.findIndex(({ id }) => id === message.id)
  state.pending = index < 0 ? [...state.pending, message] : state.pending.with(index, message)
}

export function removePending(state: State, id: string | undefined): void {
  if (id !== undefined) state.pending = state.pending.filter((message) => message.id !== id)
}

export function queueMessage(state: State, echo: Echo): void {
  const own = findEchoed(state, echo, isInFlight)
  // It takes the id that a replay would give it.
  const id = `queued-${++state.messagesQueued}`
  const message: PendingMessage = {
    id,
    text: own?.text ?? echo.text,
    delivery: echo.delivery,
    phase: 'queued',
    accepted: true,
  }
  state.pending = own
    ? state.pending.map((other) => (other === own ? message : other))
    : [...state.pending, message]
}

export function deliverMessage(state: State, turn: Turn, echo: Echo): void {
  const { text, delivery, at } = echo
  const own =
    findEchoed(state, echo, (message) => message.accepted && message.phase === 'queued') ??
    findEchoed(state, echo, isInFlight)
  removePending(state, own?.id)
  appendItem(state, {
    id: nextItemId(state, turn, 'user'),
    kind: 'user',
    turnId: turn.id,
    at,
    text,
    delivery,
  })
}

/** A backend's queue does not outlive its run. */
export function strandQueued(state: State): void {
  state.pending = state.pending.map((message) =>
    message.accepted && message.phase === 'queued' ? { ...message, phase: 'undelivered' } : message,
  )
}

/** Puts a prompt at the head of its turn, however late it comes. */
export function placePrompt(
  state: State,
  turn: Turn,
  { text, files, messageId, at, pendingId }: EventOf<'prompt'>,
): void {
  const { items } = state
  const id = `${turn.id}:prompt`
  const index = firstItemOf(state, turn.id)
  const placed = items[index]?.id === id
  removePending(state, pendingId)
  // The backend's copy is what a reload will show, so the sender's copy never replaces it.
  if (placed && pendingId !== undefined) return
  items.splice(index, placed ? 1 : 0, { id, kind: 'user', turnId: turn.id, at, text, files, messageId })
}

export function turnIdOf(ordinal: number): string {
  return `turn-${ordinal}`
}

/** Where a turn's items begin, or would. */
export function firstItemOf({ items }: State, turnId: string): number {
  return bisect(items.length, (index) => {
    const other = items[index]?.turnId ?? ''
    return other.length === turnId.length ? other >= turnId : other.length > turnId.length
  })
}

/** Echoes carry no id, so the oldest message with the same words is the one. */
function findEchoed(state: State, echo: Echo, fits: (message: PendingMessage) => unknown) {
  const text = echo.text.trim()
  return state.pending.find(
    (message) => fits(message) && message.delivery === echo.delivery && message.text.trim() === text,
  )
}

function isInFlight(message: PendingMessage): boolean | undefined {
  return message.phase === 'sending' || message.possiblyDelivered
}
