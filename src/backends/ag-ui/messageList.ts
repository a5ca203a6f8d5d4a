// AG-UI's messages, and what is done to a whole list of them.
import type { RecordObject } from '../../core/log/record.ts'
import { asFields, asList, isObject, toText } from '../../util/fields.ts'
import { currentContent, readContent } from './content.ts'
import { pairUp } from './snapshot/match.ts'
import { sparedBy } from './snapshot/read.ts'
import { inheritSplits, type Split } from './splits.ts'

/** AG-UI's `Message`, as far as the kit needs to know it. */
export interface AgUiMessage {
  id: string
  role: string
  content?: unknown
  toolCalls?: Call[]
  /** The kit's own field: the agent has dropped this message from its context. It is shown and saved, and not sent. */
  trimmed?: boolean
  /** The kit's own field: where calls came in the middle of the text. It is saved, and not sent. */
  splits?: readonly Split[]
  /** The kit's own field, on the last message: what LangGraph has paused at. It is saved, and not sent. */
  pauses?: readonly RecordObject[]
  [field: string]: unknown
}

export interface Call {
  id: string
  type: 'function'
  function: { name: string; arguments: string }
  /** The kit's own field: the user denied the call. AG-UI's messages have no way to say so. */
  denied?: boolean
  [field: string]: unknown
}

export function toolMessage(
  toolCallId: unknown,
  content: unknown,
  isError: boolean,
  serial: number,
): AgUiMessage {
  return {
    id: `${toText(toolCallId)}-result-${serial}`,
    role: 'tool',
    toolCallId,
    content,
    ...(isError && { error: content }),
  }
}

/** Messages from a record, which the builder may then change. */
export function copyOf(list: unknown): AgUiMessage[] {
  return asList(list)
    .filter(isObject)
    .map((message) => {
      const copy: Record<string, unknown> = { ...message, id: toText(message.id), role: toText(message.role) }
      for (const field in copy) if (copy[field] === null) delete copy[field]
      delete copy.pauses
      const hasParts = copy.role !== 'activity' && Array.isArray(copy.content)
      if (hasParts) copy.content = currentContent(copy.content)
      if (!('toolCalls' in copy)) return copy as AgUiMessage
      const calls = asList(copy.toolCalls)
        .filter(isObject)
        .map((call) => ({ ...call, function: { name: '', arguments: '', ...asFields(call.function) } }))
      copy.toolCalls = calls.length ? calls : undefined
      return copy as AgUiMessage
    })
}

/** A snapshot's messages, with those that outlive it kept after the message that they followed. */
export function reconcile(
  messages: readonly AgUiMessage[],
  snapshot: RecordObject,
  isOpen: (message: AgUiMessage) => boolean,
): AgUiMessage[] {
  const incoming = copyOf(snapshot.messages)
  if (!messages.length || snapshot.saved) return incoming
  const pairs = new Map([
    ...pairsOf(incoming.filter(isDialogue), messages.filter(isDialogue)),
    ...pairsOf(incoming.filter(isAside), messages.filter(isAside)),
  ])
  for (const [message, known] of pairs) inheritSplits(message, known)
  const matched = new Set(pairs.values())
  const trimmedCount = countTrimmed(messages, matched)
  const spares = sparedBy(snapshot)
  const lastPrompt = messages.findLastIndex(({ role }) => role === 'user')
  // A server may send the history as it was before the prompt that it is answering.
  const isEarlier =
    incoming.some(({ role }) => role === 'user') &&
    !messages.slice(lastPrompt).some((message) => matched.has(message))
  const head: AgUiMessage[] = []
  const tail: AgUiMessage[] = []
  const followers = new Map<AgUiMessage | undefined, AgUiMessage[]>()
  let kept = head
  messages.forEach((message, index) => {
    if (index === lastPrompt && isEarlier) kept = tail
    if (matched.has(message)) {
      kept = []
      followers.set(message, kept)
    } else if (index === lastPrompt || isOpen(message)) {
      kept.push(message)
    } else if (index < trimmedCount && snapshot.shortened) {
      // The kit left these out when it saved the snapshot. The agent still has them.
      kept.push(message)
    } else if (index < trimmedCount && !isInstruction(message)) {
      kept.push({ ...message, trimmed: true })
    } else if (spares(message.role, message.activityType)) {
      kept.push(message)
    }
  })
  return [
    ...head,
    ...incoming.flatMap((message) => [message, ...(followers.get(pairs.get(message)) ?? [])]),
    ...tail,
  ]
}

/** The known message for each incoming one that has one. */
function pairsOf(
  incoming: readonly AgUiMessage[],
  known: readonly AgUiMessage[],
): Map<AgUiMessage, AgUiMessage> {
  const pairs = new Map<AgUiMessage, AgUiMessage>()
  const firstReplies = new Map([...firstRepliesOf(incoming), ...firstRepliesOf(known)])
  pairUp(pairs, incoming, known, ({ role, id }) => `${role} ${id}`)
  // Prompts go first, to settle where the snapshot begins. The reply tells those with the same words apart.
  pairUp(pairs, incoming, known, (message) => {
    const reply = firstReplies.get(message)
    return reply && JSON.stringify([wordsOf(message), wordsOf(reply)])
  })
  pairUp(pairs, incoming, known, (message) => (message.role === 'user' ? wordsOf(message) : undefined))
  pairUp(pairs, incoming, known, callKeyOf)
  pairUp(pairs, incoming, known, (message) => `${message.role} ${wordsOf(message)}`)
  pairUp(pairs, incoming, known, (message) => firstReplies.get(message)?.id)
  return pairs
}

function wordsOf({ content }: AgUiMessage): string {
  return readContent(content).text.trim()
}

/** A server that renames messages leaves the ids of calls as they are. */
function callKeyOf({ role, toolCalls, toolCallId }: AgUiMessage): string | undefined {
  const id = toolCalls?.[0]?.id ?? toolCallId
  return id === undefined ? undefined : `${role} ${toText(id)}`
}

/** How many messages come before the point at which a snapshot begins, if a prompt is among them. */
function countTrimmed(messages: readonly AgUiMessage[], matched: ReadonlySet<AgUiMessage>): number {
  const firstTold = messages.findIndex((message) => isDialogue(message) && matched.has(message))
  const start = messages.slice(0, Math.max(0, firstTold))
  return start.some(({ role }) => role === 'user') ? start.length : 0
}

function isInstruction({ role }: AgUiMessage): boolean {
  return role === 'system' || role === 'developer'
}

/** An agent that trims its context may keep these, so they do not tell where its snapshot begins. */
function isAside(message: AgUiMessage): boolean {
  return isInstruction(message) || message.role === 'activity'
}

function isDialogue(message: AgUiMessage): boolean {
  return !isAside(message)
}

/** The first text after each prompt, whose id identifies that even if it has been reworded. */
function firstRepliesOf(messages: readonly AgUiMessage[]): Map<AgUiMessage, AgUiMessage> {
  const replies = new Map<AgUiMessage, AgUiMessage>()
  let user: AgUiMessage | undefined
  for (const message of messages) {
    if (message.role === 'user') user = message
    else if (message.role === 'assistant' && message.content && user && !replies.has(user))
      replies.set(user, message)
  }
  return replies
}

/** A model expects each result straight after the message with its call. */
export function withResultsBesideCalls(messages: readonly AgUiMessage[]): AgUiMessage[] {
  const groups: AgUiMessage[][] = []
  const waiting = new Map<unknown, AgUiMessage[]>()
  const early = new Map<unknown, AgUiMessage[]>()
  for (const message of messages) {
    const group = message.role === 'tool' ? waiting.get(message.toolCallId) : undefined
    if (group) {
      waiting.delete(message.toolCallId)
      group.push(message)
      continue
    }
    const own = [message]
    groups.push(own)
    if (message.role === 'tool') early.set(message.toolCallId, own)
    for (const { id } of message.toolCalls ?? []) {
      const result = early.get(id)?.pop()
      if (result) own.push(result)
      else waiting.set(id, own)
    }
  }
  return groups.flat()
}
