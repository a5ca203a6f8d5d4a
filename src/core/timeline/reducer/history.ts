// Replacing the whole conversation, and pointing the reducer's bookkeeping at the new items.
import type { EventOf } from '../events.ts'
import { isPrompt, type Item, type TextItem, type ToolItem } from '../timeline.ts'
import { serialOf } from './items.ts'
import { createCurrentTurn, type ItemRef, type OpenCall, type State } from './state.ts'

export function replaceHistory(state: State, { turns, items }: EventOf<'history'>): void {
  const old = state.current
  const oldCalls = new Map(
    [...state.abandonedCalls.values(), ...old.openCalls.values()].map((call) => [call.id, call]),
  )
  const lastTurnId = turns.at(-1)?.id
  const goesOn = lastTurnId !== undefined && lastTurnId === state.turns.at(-1)?.id

  state.current = createCurrentTurn(goesOn ? old.position : state.position)
  if (goesOn) {
    const { runStarted, tentative, status, report } = old
    Object.assign(state.current, { runStarted, tentative, status, report })
    for (const [name, part] of old.parts) if (part.leadingSpace) state.current.parts.set(name, part)
  }

  state.turns.length = 0
  state.turnIndexes.clear()
  for (const turn of turns) {
    state.turnIndexes.set(turn.id, state.turns.length)
    state.turns.push(turn)
  }
  state.turnChanges++

  state.items.length = 0
  state.notices.clear()
  state.abandonedCalls.clear()
  for (const item of items) {
    const ref = { id: item.id, index: state.items.length }
    const isCurrent = item.turnId === lastTurnId
    state.items.push(item)
    if (isCurrent) countItem(state, item)
    if (item.kind === 'tool')
      indexCall(state, item, { position: state.position, ...oldCalls.get(item.id), ...ref }, isCurrent)
    else if (item.kind === 'notice' && item.messageId !== undefined) state.notices.set(item.messageId, ref)
    else if ('streaming' in item && isCurrent) indexText(state, item, ref)
  }
  withdrawDiagnostics(state)
}

/** Items that were dropped leave gaps in the numbering, so the next number is one past the highest. */
function countItem({ current: { itemCounts } }: State, item: Item): void {
  if (!isPrompt(item)) itemCounts[item.kind] = Math.max(itemCounts[item.kind], serialOf(item) + 1)
}

function indexCall(state: State, call: ToolItem, open: OpenCall, isCurrent: boolean): void {
  if (isCurrent) state.current.latestCalls.set(call.toolCallId, open)
  // A denied call's output is only the user's reason, so it still takes the backend's own result.
  const takesResult = call.output === undefined || (call.status === 'denied' && call.endedAt === undefined)
  const takesCall = open.resultOnly && !call.name
  if (!takesResult && !takesCall) return
  const calls = isCurrent ? state.current.openCalls : state.abandonedCalls
  calls.set(call.toolCallId, open)
}

function indexText({ current: { parts, openParts } }: State, item: TextItem, ref: ItemRef): void {
  const name = item.messageId
  if (name === undefined || parts.get(name)?.leadingSpace) return
  // Of two items with one name, the one that is streaming gets the next delta.
  if (item.streaming || !openParts.has(name)) parts.set(name, { item: ref })
  if (item.streaming) openParts.add(name)
}

/** A diagnostic about half a call goes once the call is gone or has both its halves. */
function withdrawDiagnostics({ diagnostics, items }: State): void {
  const halves = items.filter((item) => item.kind === 'tool' && (!item.name || item.output === undefined))
  const halfIds = new Set(halves.map(({ id }) => id))
  for (const diagnostic of diagnostics.splice(0)) {
    if (diagnostic.itemId === undefined || halfIds.has(diagnostic.itemId)) diagnostics.push(diagnostic)
  }
}
