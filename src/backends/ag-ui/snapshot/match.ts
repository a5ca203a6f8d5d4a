// Which of the timeline's items a snapshot speaks of.
import { isPrompt, type Item } from '../../../core/timeline/timeline.ts'
import type { SnapshotItem } from './entry.ts'

type Key<T> = (entry: T) => string | undefined
type Either = SnapshotItem | Item

/**
 * Adds to `pairs` those incoming and known entries that have the same key and no partner yet. Where a key is
 * repeated, extra incoming ones count as older history, and extra known ones as too new for the snapshot.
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
  for (const [name, olds] of candidates) {
    const news = unpaired.get(name)?.slice(-olds.length) ?? []
    for (const [index, entry] of news.entries()) pairs.set(entry, olds[index] as Old)
  }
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
  pairBy((entry) => (entry.kind === 'user' ? entry.text : undefined))
  pairBy((entry) => firstReplies.get(entry))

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

/** The id of the first text after each user's message, which identifies it even if it has been reworded. */
function firstRepliesOf(list: readonly Either[]): Map<Either, string | undefined> {
  const replies = new Map<Either, string | undefined>()
  let user: Either | undefined
  for (const entry of list) {
    if (entry.kind === 'user') user = entry
    else if (entry.kind === 'text' && user && !replies.has(user)) replies.set(user, entry.messageId)
  }
  return replies
}

export function nameOf(entry: Either): string {
  return `${entry.kind} ${entry.kind === 'tool' ? entry.toolCallId : entry.messageId}`
}
