// Putting a whole new list of turns and items in the place of the old.
import { equal } from '../../../util/data.ts'
import type { Item, Turn } from '../timeline.ts'
import { isPrompt } from './match.ts'
import { turnIdOf } from './messages.ts'
import { createCurrent, type Current, type ItemRef, type Part, type State } from './state.ts'

/** An item on its way to a new place. It still has the ids of the old one, or empty ones if it is new. */
export interface Entry {
  readonly item: Item
  /** As an event's `parent`. */
  readonly parent?: string
}

export interface Group {
  readonly turn?: Turn
  readonly entries: Entry[]
}

/** An item keeps its id unless earlier turns have been put ahead of its own, since turn ids are in order. */
export function rebuild(state: State, groups: readonly Group[]): void {
  const { items, turns } = state
  const olds = new Map(items.map((item) => [item.id, item]))
  const goesOn = turns.length > 0 && groups.at(-1)?.turn === turns.at(-1)
  const moved = new Map<string, Item>()
  let ordinal = 0
  items.length = turns.length = 0
  for (const group of groups) {
    const unanswered = group === groups.at(-1) ? 'running' : 'cancelled'
    const outcome = group.entries.every(({ item }) => isPrompt(item)) ? unanswered : 'succeeded'
    ordinal = Math.max(ordinal + 1, group.turn ? serialOf(group.turn.id) : 0)
    const turn: Turn = { outcome, ...group.turn, id: turnIdOf(ordinal), number: turns.length + 1 }
    turns.push(group.turn && equal(turn, group.turn) ? group.turn : turn)
    for (const [oldId, item] of layOut(turn, group.entries)) {
      const old = olds.get(oldId)
      items.push(old && equal(item, old) ? old : item)
      if (old) moved.set(oldId, item)
    }
  }
  // A view learns from the last turn that any of them may have changed.
  const last = turns.pop()
  if (last) turns.push({ ...last })
  state.turnsOpened = Math.max(state.turnsOpened, ordinal)
  reindex(state, moved, goesOn)
  moveDiagnostics(state, moved)
}

interface Node {
  readonly oldId: string
  readonly item: Item
  readonly children: Node[]
}

/** A turn's items, each with the id that it had, and straight after its parent or its elder sibling's family. */
function layOut(turn: Turn, entries: readonly Entry[]): [oldId: string, item: Item][] {
  const counts = countsAfter(entries.map(({ item }) => item))
  const byOldId = new Map<string | undefined, Node>()
  const byName = new Map<string | undefined, Node>()
  const roots: Node[] = []
  for (const { item, parent } of entries) {
    const owner = byOldId.get(item.parentId) ?? (item.id && !item.parentId ? undefined : byName.get(parent))
    const suffix = isPrompt(item)
      ? 'prompt'
      : `${item.kind}:${item.id ? serialOf(item.id) : counts[item.kind]++}`
    const stopped = item.kind === 'tool' && item.status === 'running' && turn.outcome !== 'running'
    const placed = {
      ...item,
      id: `${turn.id}:${suffix}`,
      turnId: turn.id,
      ...((owner || item.parentId) && {
        parentId: owner?.item.id,
        depth: owner && (owner.item.depth ?? 0) + 1,
      }),
      ...(stopped && { status: 'interrupted' }),
    } as Item
    const node: Node = { oldId: item.id, item: placed, children: [] }
    ;(owner?.children ?? roots).push(node)
    if (item.id) byOldId.set(item.id, node)
    const name = item.kind === 'tool' ? item.toolCallId : item.kind === 'notice' && item.messageId
    if (name) byName.set(name, node)
  }
  const laid: [string, Item][] = []
  const stack = roots.reverse()
  for (let node; (node = stack.pop());) {
    laid.push([node.oldId, node.item])
    for (const child of node.children.reverse()) stack.push(child)
  }
  return laid
}

/** The next free number of each kind in a turn. Dropped items leave gaps, so to count them will not do. */
export function countsAfter(items: readonly Item[]): Current['counts'] {
  const { counts } = createCurrent(0)
  for (const item of items)
    if (item.id && !isPrompt(item)) counts[item.kind] = Math.max(counts[item.kind], serialOf(item.id) + 1)
  return counts
}

function serialOf(id: string): number {
  return Number(/\d+$/.exec(id)?.[0])
}

/** Points the reducer's bookkeeping at the items in their new places. */
function reindex(state: State, moved: ReadonlyMap<string, Item>, goesOn: boolean): void {
  const { items, turns, notices, abandonedCalls, current: old, position } = state
  const oldCalls = new Map(
    [...abandonedCalls.values(), ...old.calls.values()].map((call) => [moved.get(call.id)?.id, call]),
  )
  const turnId = turns.at(-1)?.id
  const blanks = [...((goesOn && old.parts) || [])].filter(([, part]) => part.blank)
  const current = Object.assign(goesOn ? old : createCurrent(position), {
    counts: countsAfter(items.filter((item) => item.turnId === turnId)),
    calls: new Map(),
    allCalls: new Map<string, ItemRef>(),
    parts: new Map<string, Part>(blanks),
    openParts: new Set<string>(),
  })
  state.current = current
  notices.clear()
  abandonedCalls.clear()
  items.forEach((item, index) => {
    const ref = { id: item.id, index }
    const isCurrent = item.turnId === turnId
    const { messageId } = item
    if (item.kind === 'tool') {
      const call = oldCalls.get(item.id)
      if (isCurrent) current.allCalls.set(item.toolCallId, ref)
      // A lone result still waits for its call, and a denied call for the backend's own result.
      const waits = item.output === undefined || (call && (!item.name || item.approval?.approved === false))
      if (waits)
        (isCurrent ? current.calls : abandonedCalls).set(item.toolCallId, { position, ...call, ...ref })
    } else if (messageId === undefined) return
    else if (item.kind === 'notice') notices.set(messageId, ref)
    else if (item.kind !== 'user' && isCurrent && !current.parts.get(messageId)?.blank) {
      // Of two with one name, the one that is open gets the next delta.
      if (item.streaming || !current.openParts.has(messageId)) current.parts.set(messageId, ref)
      if (item.streaming) current.openParts.add(messageId)
    }
  })
}

/** What was said of a call goes with it, and is taken back once the call has both its halves. */
function moveDiagnostics({ diagnostics }: State, moved: ReadonlyMap<string, Item>): void {
  for (const diagnostic of diagnostics.splice(0)) {
    const item = moved.get(diagnostic.itemId ?? '')
    if (diagnostic.itemId === undefined) diagnostics.push(diagnostic)
    else if (item?.kind === 'tool' && (!item.name || item.output === undefined))
      diagnostics.push(item.id === diagnostic.itemId ? diagnostic : { ...diagnostic, itemId: item.id })
  }
}
