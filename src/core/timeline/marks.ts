// A mark links a record to what it did, so that the inspector can go from a record to its row and back.
import type { Observer } from './cursor.ts'
import type { TurnlineEvent } from './events.ts'
import type { State } from './reducer/state.ts'
import { DEFAULT_PART } from './reducer/parts.ts'
import { findOpenCall } from './reducer/tools.ts'

/** What one record did to the timeline. */
export interface Mark {
  /** The event that best says what the record is. */
  event?: TurnlineEvent['type']
  turnId?: string
  itemId?: string
  at?: number
  /** The step that it began. */
  step?: number
  failsTurn?: boolean
}

/** Events that go with another, and do not say what their record is. */
const INCIDENTAL = new Set<TurnlineEvent['type']>([
  'budget',
  'text-end',
  'remove',
  'cost-pending',
  'usage',
  'problem',
  'resume',
  'turn-start',
  'turn-update',
])

/** Adds a mark to `marks` for each record that is folded into `state`. */
export function createMarker(state: State, marks: Mark[]): Observer {
  let mark = createMark()
  return {
    onEvent(event, apply) {
      // A result closes its call, so the call is looked for beforehand as well.
      const openCallBefore = openCallOf(state, event)
      apply(event)
      mark.at ??= event.at
      if (event.type === 'budget') mark.step = event.budget.steps || undefined
      if (event.type === 'run-end') mark.failsTurn = event.error !== undefined
      // After whole text, deltas only put back what was streaming behind it.
      if (INCIDENTAL.has(event.type) || (event.type === 'delta' && mark.event === 'text')) return
      if (event.type === 'prompt') mark.turnId = event.turnId
      mark.event = event.type
      mark.itemId = itemOf(state, event) ?? openCallBefore ?? mark.itemId
    },
    afterRecord() {
      mark.turnId ??= state.turns.at(-1)?.id
      marks.push(mark)
      mark = createMark()
    },
  }
}

/** Each mark has the same fields from the start, which keeps a long list of them small and fast. */
function createMark(): Mark {
  return { event: undefined, turnId: undefined, itemId: undefined, at: undefined, step: undefined }
}

/** The id of the item that an event has just added or changed. */
function itemOf(state: State, event: TurnlineEvent): string | undefined {
  const { items, turns, current, notices } = state
  switch (event.type) {
    case 'prompt':
      return `${event.turnId ?? turns.at(-1)?.id}:prompt`
    case 'delta':
      return current.parts.get(event.part ?? DEFAULT_PART)?.item?.id
    case 'text':
      if (event.part !== undefined) return current.parts.get(event.part)?.item?.id
      return event.text.trim() ? items.at(-1)?.id : undefined
    case 'notice':
    case 'notice-update':
      return event.part === undefined ? items.at(-1)?.id : notices.get(event.part)?.id
    case 'message-delivered':
      return items.at(-1)?.id
    default:
      return openCallOf(state, event)
  }
}

function openCallOf(state: State, event: TurnlineEvent): string | undefined {
  const toolCallId = 'toolCallId' in event ? event.toolCallId : undefined
  return toolCallId === undefined ? undefined : findOpenCall(state, toolCallId)?.id
}
