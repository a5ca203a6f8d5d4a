// Which of the timeline's items a snapshot speaks of.
import { isPrompt, type Item, type TextItem } from '../../../core/timeline/timeline.ts'
import type { SnapshotItem } from './entry.ts'

type Key<T> = (entry: T) => string | undefined
type Either = SnapshotItem | Item
type Reply = Pick<TextItem, 'messageId' | 'text'>

/**
 * Adds to `pairs` those incoming and known entries that have the same key and no partner yet. Where a key is
 * repeated, extra incoming ones count as older history, and extra known ones as too new for the snapshot.
 * The exception is known ones ahead of the first pair, which the agent may have trimmed.
 */
export function pairUp<New, Old>(
  pairs: Map<New, Old>,
  incoming: readonly New[],
  known: readonly Old[],
  key: Key<New | Old>,
): void {
  // One side is used up, as when saved messages are loaded, or a snapshot only repeats what is known.
  if (pairs.size === Math.min(incoming.length, known.length)) return
  const taken = new Set(pairs.values())
  const unpaired = groupBy(incoming, (entry) => (pairs.has(entry) ? undefined : key(entry)))
  if (!unpaired.size) return
  const candidates = groupBy(known, (entry) => (taken.has(entry) ? undefined : key(entry)))
  const leading = aheadOfFirstPair(pairs, incoming, known)
  const countLeading = (list: readonly (New | Old)[]) => list.filter((entry) => leading.has(entry)).length
  for (const [name, namesakes] of candidates) {
    const waiting = unpaired.get(name) ?? []
    // A prompt such as "Go on" must not be taken for one with the same words in a turn that was trimmed.
    const trimmedCount = Math.max(0, countLeading(namesakes) - countLeading(waiting))
    const olds = namesakes.slice(trimmedCount)
    const news = olds.length ? waiting.slice(-olds.length) : []
    for (const [index, entry] of news.entries()) pairs.set(entry, olds[index] as Old)
  }
}

/** The entries of both lists that come before the first incoming one with a partner, or before that partner. */
function aheadOfFirstPair<New, Old>(
  pairs: ReadonlyMap<New, Old>,
  incoming: readonly New[],
  known: readonly Old[],
): Set<New | Old> {
  const first = incoming.findIndex((entry) => pairs.has(entry))
  if (first < 0) return new Set()
  const partner = known.indexOf(pairs.get(incoming[first] as New) as Old)
  return new Set([...incoming.slice(0, first), ...known.slice(0, partner)])
}

/** Entries whose key is `undefined` are left out. */
export function groupBy<T>(list: readonly T[], key: Key<T>): Map<string, T[]> {
  const groups = new Map<string, T[]>()
  for (const entry of list) {
    const name = key(entry)
    if (name === undefined) continue
    const group = groups.get(name)
    if (group) group.push(entry)
    else groups.set(name, [entry])
  }
  return groups
}

/** The known item for each incoming one. Servers rename messages when they store them, and use call ids again. */
export function match(incoming: readonly SnapshotItem[], known: readonly Item[]): Map<SnapshotItem, Item> {
  const pairs = new Map<SnapshotItem, Item>()
  const pairBy = (key: Key<Either>) => pairUp(pairs, incoming, known, key)

  const firstReplies = new Map([...firstRepliesOf(incoming), ...firstRepliesOf(known)])
  pairBy((entry) => (entry.kind === 'user' ? entry.messageId : undefined))
  // The reply tells prompts with the same words apart.
  pairBy((entry) => {
    const reply = firstReplies.get(entry)
    return reply && entry.kind === 'user' ? JSON.stringify([entry.text, reply.text.trim()]) : undefined
  })
  pairBy((entry) => (entry.kind === 'user' ? entry.text : undefined))
  pairBy((entry) => firstReplies.get(entry)?.messageId)

  // The rest is looked for under the same prompt first.
  const prompts = new Map([...promptsOf(incoming, pairs), ...promptsOf(known, pairs)])
  pairBy((entry) => `${prompts.get(entry)} ${nameOf(entry)}`)
  pairBy((entry) => nameOf(entry) + (entry.kind === 'tool' ? JSON.stringify([entry.name, entry.input]) : ''))
  pairBy((entry) =>
    'text' in entry ? `${prompts.get(entry)} ${entry.kind} ${entry.text.trim()}` : undefined,
  )
  return pairs
}

/** The item id of the prompt that each entry follows. It is empty if that prompt has no partner. */
function promptsOf(list: readonly Either[], pairs: ReadonlyMap<SnapshotItem, Item>): Map<Either, string> {
  const paired = new Set(pairs.values())
  const prompts = new Map<Either, string>()
  let promptId = ''
  for (const entry of list) {
    const item = 'id' in entry ? entry : pairs.get(entry)
    const beginsTurn = item ? isPrompt(item) : entry.kind === 'user'
    if (beginsTurn) promptId = item && paired.has(item) ? item.id : ''
    prompts.set(entry, promptId)
  }
  return prompts
}

/** The first text after each user's message, whose id identifies that even if it has been reworded. */
function firstRepliesOf(list: readonly Either[]): Map<Either, Reply> {
  const replies = new Map<Either, Reply>()
  let user: Either | undefined
  for (const entry of list) {
    if (entry.kind === 'user') user = entry
    else if (entry.kind === 'text' && user && !replies.has(user)) replies.set(user, entry)
  }
  return replies
}

export function nameOf(entry: Either): string {
  return `${entry.kind} ${entry.kind === 'tool' ? entry.toolCallId : entry.messageId}`
}
