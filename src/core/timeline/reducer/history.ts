import type { EventOf, Told } from '../events.ts'
import { isOpen, type Item, type TextItem, type ToolItem } from '../timeline.ts'
import { groupBy, isPrompt, match, nameOf } from './match.ts'
import { type Entry, type Group, rebuild } from './rebuild.ts'
import type { State } from './state.ts'

interface Changes {
  /** What each old item that is told becomes. */
  readonly updated: Map<Item, Entry | undefined>
  /** The new items that are told just before each old one. */
  readonly before: Map<Item, Entry[]>
  /** Those told after every old one. */
  readonly trailing: Entry[]
}

/**
 * Brings the timeline into line with the backend's account of the whole conversation. That account has no
 * outcomes, times or usage, and no order within a message, so the items that it matches keep these and their order.
 */
export function retell(state: State, event: EventOf<'history'>): void {
  rebuild(state, arrange(state, changesOf(state.items, event.items), event))
}

function changesOf(items: readonly Item[], told: readonly Told[]): Changes {
  // A message that calls have split is matched as a whole.
  const pieces = groupBy(items.filter(isText), (item) => item.messageId && nameOf(item))
  const wholes = items.flatMap((item) => {
    const all = pieces.get(nameOf(item))
    if (!all) return item
    return all[0] === item ? { ...item, text: all.map(({ text }) => text).join('') } : []
  })
  const matches = match(told, wholes)
  const changes: Changes = { updated: new Map(), before: new Map(), trailing: [] }
  for (const entry of told) {
    const { parent, ...fields } = entry
    const old = matches.get(entry)
    if (!old) {
      changes.trailing.push({ item: update(fields, undefined), parent })
      continue
    }
    const split = pieces.get(nameOf(old))
    const olds = split ?? [old]
    const news = split && 'text' in entry ? reword(split, entry) : [update(fields, old)]
    changes.before.set(olds[0] as Item, changes.trailing.splice(0))
    olds.forEach((item, index) => changes.updated.set(item, news[index] && { item: news[index], parent }))
  }
  return changes
}

/** A message stays split as long as it still begins with the same words. */
function reword(
  pieces: readonly TextItem[],
  { text, messageId }: Pick<TextItem, 'text' | 'messageId'>,
): Item[] {
  const shown = pieces.map((piece) => piece.text).join('')
  const same = text.trim() === shown.trim()
  const named = pieces.map((piece) => (piece.messageId === messageId ? piece : { ...piece, messageId }))
  const last = named.at(-1) as TextItem
  if (same) return named
  if (text.startsWith(shown)) return named.with(-1, { ...last, text: last.text + text.slice(shown.length) })
  return [{ ...(named[0] as TextItem), text, streaming: last.streaming }]
}

function update(told: Told, old: Item | undefined): Item {
  const base = { id: '', turnId: '', ...old }
  if (told.kind === 'notice') return { ...base, ...told } as Item
  if (told.kind === 'user')
    return { ...base, ...told, files: told.files ?? (old?.kind === 'user' ? old.files : undefined) }
  if (told.kind !== 'tool') return { streaming: false, ...base, ...told }
  const { isError, output, ...call } = told
  const last = old as ToolItem | undefined
  // The stream is ahead on a call that it is still spelling out, and a lone result has no name to give.
  const ahead = last && (!call.name || (last.inputStreaming && output === undefined))
  const item = { status: 'running', ...base, ...(!ahead && call) } as ToolItem
  if (output === undefined) return item
  const failed =
    isError || last?.approval?.approved === false || (last?.status === 'failed' && last.output === output)
  return { ...item, output, status: failed ? 'failed' : 'succeeded', suspension: undefined }
}

/** The turns that are left, and the new ones, each with its items. */
function arrange(
  { items, turns }: State,
  { updated, before, trailing }: Changes,
  { items: told, keeps }: EventOf<'history'>,
): Group[] {
  const byTurn = groupBy(items, (item) => item.turnId)
  const hasPrompts = told.some(({ kind }) => kind === 'user')
  const groups: Group[] = []
  const addTurns = (entries: readonly Entry[]) => {
    for (const entry of entries)
      if (isPrompt(entry.item) || !groups.at(-1)?.entries.push(entry)) groups.push({ entries: [entry] })
  }
  for (const turn of turns) {
    const isLast = turn === turns.at(-1)
    const olds = byTurn.get(turn.id) ?? []
    if (!isLast && olds.length && !olds.some((item) => updated.has(item))) continue
    // A backend may tell the history as it was before the prompt that it is answering.
    const prompt = olds.find((item) => isPrompt(item) && (isLast || updated.has(item)))
    const first = olds.find((item) => before.has(item))
    const lead = (first ? before.get(first) : isLast ? trailing : undefined) ?? []
    const entries: Entry[] = []
    const lastPrompt = lead.findLastIndex(({ item }) => isPrompt(item))
    if (prompt && hasPrompts && (lastPrompt >= 0 || (first ?? prompt) === prompt)) addTurns(lead.splice(0))
    else if (lastPrompt >= 0) {
      addTurns(lead.splice(0, lastPrompt))
      entries.push(...lead.splice(0, 1))
    }
    for (const item of olds) {
      for (const entry of before.get(item) ?? []) entries.push(withinTurn(entry))
      const entry = updated.has(item) ? updated.get(item) : (item === prompt || keeps(item)) && { item }
      if (entry) entries.push(entry)
    }
    // Only the last turn can be open, so none may follow it.
    if (isLast && isOpen(turn.outcome))
      for (const entry of trailing.splice(0)) entries.push(withinTurn(entry))
    groups.push({ turn, entries })
  }
  addTurns(trailing)
  return groups
}

function withinTurn(entry: Entry): Entry {
  return entry.item.kind === 'user' ? { item: { ...entry.item, delivery: 'follow-up' } } : entry
}

function isText(item: Item): item is TextItem {
  return 'streaming' in item
}
