// Merging a snapshot into the timeline. A snapshot has no outcomes or usage, so the turns that it speaks of are kept.
import type { EventOf } from '../../../core/timeline/events.ts'
import { isOpen, isPrompt, type Item, type Turn } from '../../../core/timeline/timeline.ts'
import { type Changes, changesOf } from './changes.ts'
import type { Entry, Shown, Snapshot } from './entry.ts'
import { type Group, layOut } from './layOut.ts'
import { groupBy } from './match.ts'

export function mergeSnapshot(soFar: Shown, snapshot: Snapshot): EventOf<'history'> {
  const changes = changesOf(soFar.items, snapshot.items)
  return { type: 'history', ...layOut(groupIntoTurns(soFar, snapshot, changes), soFar) }
}

/** The turns that are left, and the new ones, each with its items. */
function groupIntoTurns({ items, turns }: Shown, snapshot: Snapshot, changes: Changes): Group[] {
  const { updated, before, trailing } = changes
  const itemsByTurn = groupBy(items, (item) => item.turnId)
  const snapshotHasPrompts = snapshot.items.some(({ kind }) => kind === 'user')
  const trimmed = new Set(snapshot.isComplete ? [] : trimmedItems(items, changes))
  const groups: Group[] = []

  /** Each prompt begins a new turn. What comes before the first joins the turn before. */
  function addAsTurns(entries: readonly Entry[]): void {
    for (const entry of entries) {
      const group = isPrompt(entry.item) ? undefined : groups.at(-1)
      if (group) group.entries.push(entry)
      else groups.push({ entries: [entry] })
    }
  }

  /** Adds the new items that belong ahead of a turn as turns of their own. Returns the turn's new prompt, if it gets one. */
  function takeLead(lead: Entry[], prompt: Item | undefined, firstMatched: Item | undefined): Entry[] {
    const lastPrompt = lead.findLastIndex(({ item }) => isPrompt(item))
    const leadsPrompt = lastPrompt >= 0 || (firstMatched ?? prompt) === prompt
    if (prompt && snapshotHasPrompts && leadsPrompt) {
      addAsTurns(lead.splice(0))
      return []
    }
    if (lastPrompt < 0) return []
    addAsTurns(lead.splice(0, lastPrompt))
    return lead.splice(0, 1)
  }

  function addTurn(turn: Turn, isLive: boolean): void {
    const olds = itemsByTurn.get(turn.id) ?? []
    const isOmitted = olds.length > 0 && !olds.some((item) => updated.has(item) || trimmed.has(item))
    if (isOmitted && !isLive) return
    const prompt = olds.find((item) => isPrompt(item) && (isLive || updated.has(item) || trimmed.has(item)))
    const firstMatched = olds.find((item) => before.has(item))
    const leadOfUnmatched = isLive ? trailing : []
    const lead = (firstMatched && before.get(firstMatched)) ?? leadOfUnmatched
    const entries = takeLead(lead, prompt, firstMatched)
    for (const item of olds) {
      for (const entry of before.get(item) ?? []) entries.push(withinTurn(entry))
      const entry = updated.get(item)
      const outlives = item === prompt || trimmed.has(item) || snapshot.spares(item)
      if (entry) entries.push(entry)
      else if (!updated.has(item) && outlives) entries.push({ item })
    }
    // Only the last turn can be open, so no turn may follow it.
    if (turn === turns.at(-1) && isOpen(turn.outcome)) {
      for (const entry of trailing.splice(0)) entries.push(withinTurn(entry))
    }
    groups.push({ turn, entries })
  }

  // A server may send the history as it was before the prompt that it is answering, so the last turn always stays.
  const liveTurn = snapshot.isComplete ? undefined : turns.at(-1)
  for (const turn of turns) addTurn(turn, turn === liveTurn)
  addAsTurns(trailing)
  return groups
}

/** The start of the conversation, if the snapshot begins later. The agent has trimmed its context, and the reader keeps it. */
function trimmedItems(items: readonly Item[], { updated }: Changes): readonly Item[] {
  const firstTold = items.findIndex((item) => item.kind !== 'notice' && updated.has(item))
  const start = items.slice(0, Math.max(0, firstTold))
  return start.some(({ kind }) => kind === 'user') ? start : []
}

function withinTurn(entry: Entry): Entry {
  return entry.item.kind === 'user' ? { item: { ...entry.item, delivery: 'follow-up' } } : entry
}
