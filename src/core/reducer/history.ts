import { equal } from '../data.ts'
import type { EventOf, Told } from '../events.ts'
import { isOpen, type Item, type ToolItem, type Turn } from '../timeline.ts'
import { turnIdOf } from './messages.ts'
import { createCurrent, type ItemRef, type State } from './state.ts'

/** An item on its way to a new place. `item` still has the ids of the old one, if it had one. */
interface Entry {
  readonly item: Item
  readonly known: boolean
  readonly parent?: string
}

interface Group {
  turn?: Turn
  readonly entries: Entry[]
}

/**
 * Brings the timeline into line with the backend's account of the whole conversation. That account has no
 * outcomes, times or usage, and no order within a message, so these are kept from the items that it matches.
 */
export function retell(state: State, { items: told, keeps }: EventOf<'history'>): void {
  renumber(state, groupByTurn(state, combine(state, told, keeps)))
}

/** The told items in their order, each followed by those of the old ones that came after it and stay. */
function combine({ items, turns }: State, told: readonly Told[], keeps: (item: Item) => boolean): Entry[] {
  const matches = match(items, told)
  const matched = new Set(matches)
  const wholeText = new Map<string, string>()
  for (const item of items)
    if ('streaming' in item) wholeText.set(keyOf(item), (wholeText.get(keyOf(item)) ?? '') + item.text)
  // A message that a call has split stays split, as long as its words are the same.
  const unchanged = new Set(
    told.flatMap((entry) =>
      'text' in entry && wholeText.get(keyOf(entry)) === entry.text ? keyOf(entry) : [],
    ),
  )

  const lastTurnId = turns.at(-1)?.id
  const liveTurns = new Set([lastTurnId, ...matches.map((item) => item?.turnId)])
  const followers = new Map<Item | undefined, Entry[]>()
  const unsaid: Entry[] = []
  let followed = followers.set(undefined, []).get(undefined) ?? []
  for (const item of items) {
    if (matched.has(item)) followers.set(item, (followed = []))
    // A backend may tell the history as it was before the prompt that it is answering.
    else if (isPrompt(item) && item.turnId === lastTurnId) (followed = unsaid).push({ item, known: true })
    else if (liveTurns.has(item.turnId) && (unchanged.has(keyOf(item)) || keeps(item)))
      followed.push({ item, known: true })
  }

  const leading = followers.get(undefined) ?? []
  const entries = told.flatMap((entry, index): Entry[] => {
    const old = matches[index]
    const own = {
      item: old && unchanged.has(keyOf(old)) ? old : update(entry, old),
      known: Boolean(old),
      parent: entry.parent,
    }
    const before = old && old.turnId === leading[0]?.item.turnId && !isPrompt(old) ? leading.splice(0) : []
    return [...before, own, ...((old && followers.get(old)) ?? [])]
  })
  return [...entries, ...leading, ...unsaid]
}

/** The old item for each told one. A backend may give a prompt a new id, so the same words will do for those. */
function match(items: readonly Item[], told: readonly Told[]): (Item | undefined)[] {
  const claim = (candidates: readonly Item[], key: (item: Item | Told) => string) => {
    const queues = new Map<string, Item[]>()
    for (const item of candidates.toReversed())
      if (!queues.get(key(item))?.push(item)) queues.set(key(item), [item])
    return (entry: Told) => queues.get(key(entry))?.pop()
  }
  const matches = told.map(claim(items, keyOf))
  const matched = new Set(matches)
  const byWords = claim(
    items.filter((item) => item.kind === 'user' && !matched.has(item)),
    (item) => ('text' in item ? item.text : ''),
  )
  return told.map((entry, index) => matches[index] ?? (entry.kind === 'user' ? byWords(entry) : undefined))
}

function update(told: Told, old: Item | undefined): Item {
  const { parent: _, ...fields } = told
  const base = { id: '', turnId: '', ...old }
  if (fields.kind !== 'tool') {
    const streaming = fields.kind === 'user' || fields.kind === 'notice' || old ? {} : { streaming: false }
    return { ...base, ...streaming, ...fields } as Item
  }
  const { isError, ...call } = fields
  const last = old as ToolItem | undefined
  if (call.output === undefined) return { status: 'running', ...base, ...call, output: last?.output } as Item
  const failed = isError || last?.approval?.approved === false
  return { ...base, ...call, status: failed ? 'failed' : 'succeeded', suspension: undefined } as Item
}

function groupByTurn({ turns }: State, entries: readonly Entry[]): Group[] {
  const unclaimed = new Map(turns.map((turn) => [turn.id, turn]))
  const last = turns.at(-1)
  const groups: Group[] = []
  for (const entry of entries) {
    if (!groups.length || isPrompt(entry.item)) groups.push({ entries: [] })
    const group = groups.at(-1) as Group
    group.entries.push(entry)
    group.turn = unclaimed.get(entry.item.turnId) ?? group.turn
    unclaimed.delete(entry.item.turnId)
  }
  if (!last || !isOpen(last.outcome)) return groups
  // Only the last turn can be open.
  for (const group of groups) if (group.turn === last) group.turn = undefined
  const final = groups.at(-1)
  if (final && !final.turn) final.turn = last
  else groups.push({ turn: last, entries: [] })
  return groups
}

/** Gives out ids as a stream would have, and points the reducer's bookkeeping at them. */
function renumber(state: State, groups: readonly Group[]): void {
  const { items, turns, current, notices, abandonedCalls, diagnostics } = state
  const oldLast = turns.at(-1)
  const moved = new Map<string, ItemRef>()
  const byParentKey = new Map<string, Item>()
  let ordinal = 0
  let counts = createCurrent(0).counts
  items.length = turns.length = 0
  notices.clear()

  for (const group of groups) {
    const { entries } = group
    const isLast = group === groups.at(-1)
    const unanswered = isLast ? 'running' : 'cancelled'
    const outcome = entries.every(({ item }) => isPrompt(item)) ? unanswered : 'succeeded'
    ordinal = Math.max(ordinal + 1, Number(group.turn?.id.replace(/\D+/, '') ?? 0))
    const turn: Turn = { outcome, ...group.turn, id: turnIdOf(ordinal), number: turns.length + 1 }
    // The last turn is always a new object, which is how a view learns that any of them may have changed.
    turns.push(!isLast && group.turn && equal(turn, group.turn) ? group.turn : turn)
    counts = createCurrent(0).counts
    for (const { item, known, parent } of entries) {
      const id = isPrompt(item) ? `${turn.id}:prompt` : `${turn.id}:${item.kind}:${counts[item.kind]++}`
      const claimed = known
        ? items[moved.get(item.parentId ?? '')?.index ?? -1]
        : byParentKey.get(parent ?? '')
      const owner = claimed?.turnId === turn.id ? claimed : undefined
      const place = { id, turnId: turn.id, parentId: owner?.id, depth: owner && (owner.depth ?? 0) + 1 }
      const stopped = item.kind === 'tool' && item.status === 'running' && turn.outcome !== 'running'
      const next = { ...item, ...place, ...(stopped && { status: 'interrupted' }) } as Item
      const ref = { id, index: items.push(equal(next, item) ? item : next) - 1 }
      if (known) moved.set(item.id, ref)
      if (next.kind === 'notice' && next.messageId !== undefined) notices.set(next.messageId, ref)
      if (next.kind === 'tool' || next.kind === 'notice')
        byParentKey.set(next.kind === 'tool' ? next.toolCallId : (next.messageId ?? id), next)
    }
  }

  state.turnsOpened = Math.max(state.turnsOpened, ordinal)
  const calls = new Map(
    [...abandonedCalls, ...current.calls].flatMap(([, call]) =>
      moved.has(call.id) ? [[moved.get(call.id)?.id, call] as const] : [],
    ),
  )
  const goesOn = oldLast && groups.at(-1)?.turn === oldLast
  const next = Object.assign(goesOn ? current : (state.current = createCurrent(state.position)), {
    counts,
    calls: new Map(),
    allCalls: new Map(),
    parts: new Map(),
    openParts: new Set(),
  })
  abandonedCalls.clear()
  items.forEach((item, index) => {
    const ref = { id: item.id, index }
    const isCurrent = item.turnId === turns.at(-1)?.id
    if ('streaming' in item && item.messageId !== undefined && isCurrent) next.parts.set(item.messageId, ref)
    if ('streaming' in item && item.streaming) {
      if (isCurrent && item.messageId !== undefined) next.openParts.add(item.messageId)
      else items[index] = { ...item, streaming: false }
    }
    if (item.kind !== 'tool') return
    if (isCurrent) next.allCalls.set(item.toolCallId, ref)
    if (item.status === 'succeeded' || item.status === 'failed') return
    const call = { position: state.position, ...calls.get(item.id), ...ref }
    ;(isCurrent ? next.calls : abandonedCalls).set(item.toolCallId, call)
  })
  diagnostics.forEach((diagnostic, index) => {
    const itemId = diagnostic.itemId && moved.get(diagnostic.itemId)?.id
    if (itemId !== diagnostic.itemId) diagnostics[index] = { ...diagnostic, itemId }
  })
}

function keyOf(item: Item | Told): string {
  return `${item.kind} ${item.kind === 'tool' ? item.toolCallId : item.messageId}`
}

function isPrompt(item: Item): boolean {
  return item.kind === 'user' && !item.delivery
}
