// Which saved messages get a note, and what it says.
import { isPrompt, type Timeline, type Turn } from '../../../core/timeline/timeline.ts'
import { isObject } from '../../../util/fields.ts'
import { type Note, withNote } from '../note.ts'
import { guessEnding } from '../saved.ts'
import type { MessageLike } from './message.ts'

/** Puts a note on the last message of each turn. `timeline` is that of the same path. */
export function withNotes<Message extends MessageLike>(
  messages: readonly Message[],
  { items, turns }: Timeline,
): Message[] {
  const turnsById = new Map(turns.map((turn) => [turn.id, turn]))
  const prompts = new Map(items.filter(isPrompt).map((prompt) => [prompt.messageId, prompt]))
  const noted = [...messages]
  let start = -1
  for (const [index, message] of messages.entries()) {
    if (message.role === 'user') start = index
    const next = messages[index + 1]
    if (start < 0 || (next && next.role !== 'user')) continue
    const prompt = prompts.get(messages[start]?.id)
    const turn = prompt && turnsById.get(prompt.turnId)
    if (!turn || !isWorthNoting(turn, message, prompt.at !== undefined)) continue
    // Where a turn has several replies, each one's metadata tells its own usage.
    noted[index] = withNote(message, factsOf(turn, index - start <= 1))
  }
  return noted
}

/** A turn that was loaded with no note gets none, since all that is known of it comes from its messages. */
function isWorthNoting(turn: Turn, last: MessageLike, wasSentHere: boolean): boolean {
  const outcome = outcomeOf(turn)
  const wasSeen = wasSentHere || turn.startedAt !== undefined
  if (last.role !== 'assistant') return last.role === 'user' && wasSeen && outcome !== 'open'
  return wasSeen || (outcome !== 'open' && outcome !== guessEnding(last.parts.filter(isObject)).outcome)
}

function factsOf(turn: Turn, hasUsage: boolean): Omit<Note, 'extent'> {
  const { error, startedAt, endedAt, usage, costUsd } = turn
  const models = usage?.models ?? []
  const spent = hasUsage && (models.length || costUsd !== undefined) ? { models, costUsd } : undefined
  return { outcome: outcomeOf(turn), error, startedAt, endedAt, spent }
}

function outcomeOf({ outcome }: Turn): Note['outcome'] {
  return outcome === 'running' || outcome === 'suspended' || outcome === 'awaiting-approval'
    ? 'open'
    : outcome
}
