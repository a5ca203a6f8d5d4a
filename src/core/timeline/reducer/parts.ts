import { merge } from '../../../util/data.ts'
import type { EventOf, TurnlineEvent } from '../events.ts'
import type { Item, Notice } from '../timeline.ts'
import { retell } from './history.ts'
import { firstItemOf } from './messages.ts'
import { countsAfter } from './rebuild.ts'
import { lastTurn, reduce } from './reduce.ts'
import {
  type Current,
  indexOf,
  type ItemRef,
  nextItemId,
  type Part,
  type State,
  stopStreaming,
  updateTurn,
} from './state.ts'
import { activeTurn } from './turns.ts'

/** The reducer for backends that name their parts: these can interleave, nest, and be changed later. */
export function reduceParts(state: State, event: TurnlineEvent): void {
  const { current, items } = state
  const last = items[items.length - 1]
  apply(state, event)
  if (state.current !== current || state.turns[state.turns.length - 1]?.outcome !== 'running') {
    for (const part of current.openParts ?? []) closePart(state, current, part)
  } else if (event.type === 'tool-call' || event.type === 'tool-result') {
    // A new call ends the text before it, but a named part ends only when the backend says so.
    const wasOpen = last && 'streaming' in last && last.streaming && last.messageId !== undefined
    if (wasOpen) items[indexOf(state, { id: last.id, index: items.length - 2 })] = last
  }
}

function apply(state: State, event: TurnlineEvent): void {
  const { part } = event
  switch (event.type) {
    case 'delta':
      return part === undefined ? reduce(state, event) : addDelta(state, part, event)
    case 'text-end':
      return part === undefined ? reduce(state, event) : closePart(state, state.current, part)
    case 'tool-call':
    case 'tool-result':
      return placeCall(state, event)
    case 'tool-update':
      return changeItem(state, state.current.allCalls?.get(event.toolCallId), event.change)
    case 'notice':
      return putNotice(state, event, () => event.notice)
    case 'notice-update':
      return putNotice(state, event, event.update)
    case 'state':
      state.shared = event.update(state.shared)
      return
    case 'history':
      return retell(state, event)
    case 'rewind':
      reduce(state, event)
      // A history may have left gaps in the numbering of the turn that is last again.
      return void Object.assign(
        state.current.counts,
        countsAfter(state.items.slice(firstItemOf(state, state.turns.at(-1)?.id ?? ''))),
      )
    case 'run-end':
      reduce(state, event)
      if (event.questions ?? state.turns.at(-1)?.questions) updateTurn(state, { questions: event.questions })
      return
    case 'approval-answer': {
      const questions = state.turns.at(-1)?.questions?.filter(({ id }) => id !== event.toolCallId)
      if (questions) updateTurn(state, { questions: questions.length ? questions : undefined })
      return reduce(state, event)
    }
    default:
      return reduce(state, event)
  }
}

function addDelta(state: State, part: string, { kind = 'text', text, at, parent }: EventOf<'delta'>): void {
  const turn = activeTurn(state)
  const { items, current } = state
  const parts = (current.parts ??= new Map<string, Part>())
  const openParts = (current.openParts ??= new Set<string>())
  const known = parts.get(part)
  const index = known?.id === undefined ? -1 : indexOf(state, known as ItemRef)
  const item = items[index]
  // A part that was closed goes on in its item only if nothing has come after it.
  if (item?.kind === kind && (item.streaming || isLastOfItsKin(items, index))) {
    if (index !== known?.index) parts.set(part, { id: item.id, index })
    if (!item.streaming) openParts.add(part)
    // Spelled out, since this runs for every token and a spread is several times slower.
    items[index] = {
      id: item.id,
      kind,
      turnId: item.turnId,
      parentId: item.parentId,
      depth: item.depth,
      messageId: part,
      at: item.at,
      endedAt: kind === 'reasoning' ? at : undefined,
      text: item.text + text,
      streaming: true,
    }
    return
  }
  // Text and reasoning may share a name, and only one item is known by it.
  closePart(state, current, part)
  const whole = (known?.blank ?? '') + text
  if (!text.trim()) return void parts.set(part, { blank: whole })
  const id = nextItemId(state, turn, kind)
  parts.set(
    part,
    place(state, { id, kind, turnId: turn.id, messageId: part, at, text: whole, streaming: true }, parent),
  )
  openParts.add(part)
}

function isLastOfItsKin(items: readonly Item[], index: number): boolean {
  const next = items[index + 1]
  return !next || (next.depth ?? 0) < (items[index]?.depth ?? 0)
}

function closePart(state: State, { parts, openParts }: Current, part: string): void {
  if (openParts?.delete(part)) changeItem(state, parts?.get(part) as ItemRef, { streaming: false })
}

function placeCall(state: State, event: EventOf<'tool-call' | 'tool-result'>): void {
  const { items } = state
  const count = items.length
  reduce(state, event)
  const added = items.length > count && items.pop()
  if (!added) return
  const ref = place(state, added, event.parent)
  const { calls } = state.current
  const call = calls.get(event.toolCallId)
  if (call) calls.set(event.toolCallId, { ...call, ...ref })
  ;(state.current.allCalls ??= new Map()).set(event.toolCallId, ref)
}

function putNotice(
  state: State,
  { part, parent, at }: TurnlineEvent,
  update: (last?: Notice) => Notice | undefined,
): void {
  const known = part === undefined ? undefined : state.notices.get(part)
  const item = known && state.items[indexOf(state, known)]
  const notice = update(item?.kind === 'notice' ? item.notice : undefined)
  if (!notice) return
  const turn = lastTurn(state)
  // Only the app's own data lives on from turn to turn.
  if (item && (notice.type === 'data' || item.turnId === turn.id)) return changeItem(state, known, { notice })
  const id = nextItemId(state, turn, 'notice')
  const ref = place(state, { id, kind: 'notice', turnId: turn.id, messageId: part, at, notice }, parent)
  if (part !== undefined) state.notices.set(part, ref)
}

/** Puts an item last, or last among what is under its parent. */
function place(state: State, item: Item, parent: string | undefined): ItemRef {
  const { items, current, notices } = state
  if (items.at(-1)?.messageId === undefined) stopStreaming(state)
  const ref = parent === undefined ? undefined : (current.allCalls?.get(parent) ?? notices.get(parent))
  let index = ref ? indexOf(state, ref) : -1
  const owner = items[index]
  if (owner?.turnId !== item.turnId) return { id: item.id, index: items.push(item) - 1 }
  const depth = (owner.depth ?? 0) + 1
  // The usual case, which spares a walk over all its siblings.
  if (items.at(-1)?.parentId === owner.id) index = items.length - 1
  while ((items[++index]?.depth ?? 0) >= depth);
  items.splice(index, 0, merge(item, { parentId: owner.id, depth }))
  return { id: item.id, index }
}

function changeItem(state: State, ref: ItemRef | undefined, change: Partial<Item>): void {
  const index = ref ? indexOf(state, ref) : -1
  const item = state.items[index]
  if (item) state.items[index] = merge(item, change)
}
