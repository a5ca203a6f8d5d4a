// The user's messages that the agent does not have yet.
import type { EventOf } from '../events.ts'
import type { PendingMessage, Turn } from '../timeline.ts'
import { addItem, nextItemId } from './items.ts'
import type { State } from './state.ts'

/** The backend's word on a message that was sent during a turn. It repeats the text, and has no id. */
type Echo = EventOf<'message-queued' | 'message-delivered'>

export function setPending(state: State, message: PendingMessage): void {
  const index = state.pending.findIndex(({ id }) => id === message.id)
  state.pending = index < 0 ? [...state.pending, message] : state.pending.with(index, message)
}

export function removePending(state: State, id: string | undefined): void {
  if (id !== undefined) state.pending = state.pending.filter((message) => message.id !== id)
}

export function queueMessage(state: State, echo: Echo): void {
  const sent = findEchoed(state, echo, mayBeAtBackend)
  state.messagesQueued++
  const queued: PendingMessage = {
    // The sender's tab takes the id that every other tab gives the message.
    id: echo.id ?? `queued-${state.messagesQueued}`,
    text: sent?.text ?? echo.text,
    delivery: echo.delivery,
    phase: 'queued',
    accepted: true,
  }
  if (sent) state.pending = state.pending.map((message) => (message === sent ? queued : message))
  else state.pending = [...state.pending, queued]
}

export function deliverMessage(state: State, turn: Turn, echo: Echo): void {
  const { text, files, delivery, at } = echo
  const sent = findEchoed(state, echo, isInBackendQueue) ?? findEchoed(state, echo, mayBeAtBackend)
  removePending(state, sent?.id)
  const id = nextItemId(state, turn, 'user')
  addItem(state, { id, kind: 'user', turnId: turn.id, at, text, files, delivery })
}

/** A backend's queue does not outlive its run, so what is left in it goes back to the user. */
export function returnQueuedMessages(state: State): void {
  if (!state.pending.some(isInBackendQueue)) return
  state.pending = state.pending.map((message) =>
    isInBackendQueue(message) ? { ...message, phase: 'undelivered' } : message,
  )
}

/** An echo has no id, so it stands for the oldest message with the same words. */
function findEchoed(
  { pending }: State,
  echo: Echo,
  isCandidate: (message: PendingMessage) => boolean,
): PendingMessage | undefined {
  const text = echo.text.trim()
  return pending.find(
    (message) => isCandidate(message) && message.delivery === echo.delivery && message.text.trim() === text,
  )
}

function isInBackendQueue({ accepted = false, phase }: PendingMessage): boolean {
  return accepted && phase === 'queued'
}

function mayBeAtBackend({ phase, possiblyDelivered = false }: PendingMessage): boolean {
  return phase === 'sending' || possiblyDelivered
}
