// The last step of a merge: new turns and items get their ids, and nested items their places.
import { serialOf } from '../../../core/timeline/reducer/items.ts'
import { isPrompt, type Item, type Outcome, type Turn } from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import type { Entry, Shown } from './entry.ts'

/** The items of one turn. A turn that only the snapshot knows has no `turn` yet. */
export interface Group {
  readonly turn?: Turn
  readonly entries: Entry[]
}

interface Branch {
  readonly item: Item
  readonly children: Branch[]
}

/** What did not change keeps its identity, and nothing that was there gets another id. */
export function layOut(groups: readonly Group[], old: Shown): { turns: Turn[]; items: Item[] } {
  const oldItems = new Map(old.items.map((item) => [item.id, item]))
  const turnIds = new Set(old.turns.map(({ id }) => id))
  const turns: Turn[] = []
  const items: Item[] = []
  for (const group of groups) {
    const number = turns.length + 1
    const known = group.turn ?? {
      id: claimTurnId(group, turnIds),
      number,
      outcome: outcomeOf(group, group === groups.at(-1)),
    }
    const turn = known.number === number ? known : { ...known, number }
    turns.push(turn)
    for (const item of flatten(nest(turn, group.entries))) {
      const oldItem = oldItems.get(item.id)
      items.push(oldItem && equal(item, oldItem) ? oldItem : item)
    }
  }
  return { turns, items }
}

/** A new turn is named after its first message, so that it has the same id on every path and after a reload. */
function claimTurnId({ entries }: Group, taken: Set<string>): string {
  const name = `message-${entries[0]?.item.messageId ?? ''}`
  let id = name
  // A server may give two messages one id.
  if (taken.has(id)) id = `${name}-${taken.size}`
  taken.add(id)
  return id
}

function outcomeOf({ entries }: Group, isLast: boolean): Outcome {
  const hasReply = entries.some(({ item }) => !isPrompt(item))
  if (hasReply) return 'succeeded'
  return isLast ? 'running' : 'cancelled'
}

function nest(turn: Turn, entries: readonly Entry[]): Branch[] {
  const nextSerials = { user: 0, text: 0, reasoning: 0, tool: 0, notice: 0 }
  for (const { item } of entries) {
    if (item.id && !isPrompt(item))
      nextSerials[item.kind] = Math.max(nextSerials[item.kind], serialOf(item) + 1)
  }

  function idOf(item: Item): string {
    if (item.id) return item.id
    if (isPrompt(item)) return `${turn.id}:prompt`
    const serial = nextSerials[item.kind]
    nextSerials[item.kind] = serial + 1
    return `${turn.id}:${item.kind}:${serial}`
  }

  const byId = new Map<string | undefined, Branch>()
  /** Calls by `toolCallId`, and sub-agent headings by `messageId`. */
  const byName = new Map<string | undefined, Branch>()
  const roots: Branch[] = []
  for (const { item, parent } of entries) {
    // An item that the stream has put at the top stays there.
    const staysAtTop = item.id !== '' && item.parentId === undefined
    const owner = staysAtTop ? undefined : (byId.get(item.parentId) ?? byName.get(parent))
    const branch: Branch = {
      item: settle({ ...item, id: idOf(item), turnId: turn.id }, turn, owner),
      children: [],
    }
    const siblings = owner?.children ?? roots
    siblings.push(branch)
    byId.set(branch.item.id, branch)
    if (item.kind === 'tool') byName.set(item.toolCallId, branch)
    if (item.kind === 'notice' && item.messageId) byName.set(item.messageId, branch)
  }
  return roots
}

/** Fits an item to its turn and its parent. */
function settle(item: Item, turn: Turn, owner: Branch | undefined): Item {
  const isCutShort = item.kind === 'tool' && item.status === 'running' && turn.outcome !== 'running'
  const settled: Item = isCutShort ? { ...item, status: 'interrupted' } : item
  if (owner) return { ...settled, parentId: owner.item.id, depth: (owner.item.depth ?? 0) + 1 }
  return item.parentId ? { ...settled, parentId: undefined, depth: undefined } : settled
}

/** Each item is followed by all that is under it. It uses no recursion, since sub-agents can nest without limit. */
function flatten(roots: readonly Branch[]): Item[] {
  const items: Item[] = []
  const stack = roots.toReversed()
  for (let branch = stack.pop(); branch; branch = stack.pop()) {
    items.push(branch.item)
    for (const child of branch.children.toReversed()) stack.push(child)
  }
  return items
}
