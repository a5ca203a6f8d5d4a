// Which of the timeline's items a backend's account of the conversation speaks of.
import type { Told } from '../events.ts'
import type { Item } from '../timeline.ts'

type Key<T> = (entry: T) => string | undefined

/**
 * Adds to `pairs` those told and known entries that have the same key and no partner yet. Where a key is
 * repeated, extra told ones count as older history, and extra known ones as too new to be told.
 */
export function pairUp<New, Old>(
  pairs: Map<New, Old>,
  told: readonly New[],
  known: readonly Old[],
  key: Key<New | Old>,
): void {
  // As when saved messages are loaded, or a snapshot only repeats what is known.
  if (pairs.size === Math.min(told.length, known.length)) return
  const taken = new Set(pairs.values())
  const waiting = groupBy(told, (entry) => (pairs.has(entry) ? undefined : key(entry)))
  if (!waiting.size) return
  for (const [name, olds] of groupBy(known, (entry) => (taken.has(entry) ? undefined : key(entry))))
    waiting
      .get(name)
      ?.slice(-olds.length)
      .forEach((entry, index) => pairs.set(entry, olds[index] as Old))
}

export function groupBy<T>(list: readonly T[], key: Key<T>): Map<string, T[]> {
  const groups = new Map<string, T[]>()
  for (const entry of list) {
    const name = key(entry)
    if (name !== undefined && !groups.get(name)?.push(entry)) groups.set(name, [entry])
  }
  return groups
}

/** The known item for each told one. Backends rename messages when they store them, and use call ids again. */
export function match(told: readonly Told[], known: readonly Item[]): Map<Told, Item> {
  const pairs = new Map<Told, Item>()
  const pairBy = (key: Key<Told | Item>) => pairUp(pairs, told, known, key)

  const firstReplies = new Map([...firstRepliesOf(told), ...firstRepliesOf(known)])
  pairBy((entry) => (entry.kind === 'user' ? entry.messageId : undefined))
  pairBy((entry) => (entry.kind === 'user' ? entry.text : undefined))
  pairBy((entry) => firstReplies.get(entry))

  // The rest is looked for under the same prompt first.
  const matched = new Set<Told | Item>(pairs.values())
  const scopes = new Map<Told | Item, string>()
  for (const list of [told, known]) {
    let scope = ''
    for (const entry of list) {
      const item = 'id' in entry ? entry : pairs.get(entry)
      if (item ? isPrompt(item) : entry.kind === 'user') scope = item && matched.has(item) ? item.id : ''
      scopes.set(entry, scope)
    }
  }
  pairBy((entry) => `${scopes.get(entry)} ${nameOf(entry)}`)
  pairBy((entry) => nameOf(entry) + (entry.kind === 'tool' ? JSON.stringify([entry.name, entry.input]) : ''))
  pairBy((entry) => ('text' in entry ? `${scopes.get(entry)} ${entry.kind} ${entry.text.trim()}` : undefined))
  return pairs
}

/** The id of the first text after each user's message, which identifies it even if it has been reworded. */
function firstRepliesOf(list: readonly (Told | Item)[]): Map<Told | Item, string | undefined> {
  const replies = new Map<Told | Item, string | undefined>()
  let user: Told | Item | undefined
  for (const entry of list) {
    if (entry.kind === 'user') user = entry
    else if (entry.kind === 'text' && user && !replies.has(user)) replies.set(user, entry.messageId)
  }
  return replies
}

export function nameOf(entry: Told | Item): string {
  return `${entry.kind} ${entry.kind === 'tool' ? entry.toolCallId : entry.messageId}`
}

export function isPrompt(item: Item): boolean {
  return item.kind === 'user' && !item.delivery
}
