import { merge } from '../../../util/data.ts'
import type { EventOf } from '../events.ts'
import { isOpen, type Outcome, type ToolItem, type ToolStatus, type Turn } from '../timeline.ts'
import { appendItem, indexOf, nextItemId, type OpenCall, report, type State } from './state.ts'

export function addCall(
  state: State,
  turn: Turn,
  { toolCallId, name, input, at }: EventOf<'tool-call'>,
): void {
  const { calls } = state.current
  const known = calls.get(toolCallId)
  const call = known && itemOf(state, known)
  if (known && call && call.approval?.approved !== false) {
    change(state, known, { name, input: input ?? call.input, at: call.at ?? at })
    if (known.orphan) forget(state, toolCallId, known)
    return
  }
  state.abandonedCalls.delete(toolCallId)
  const id = nextItemId(state, turn, 'tool')
  const ref = appendItem(state, {
    id,
    kind: 'tool',
    turnId: turn.id,
    at,
    toolCallId,
    name,
    input,
    status: 'running',
  })
  calls.set(toolCallId, { id, index: ref.index, position: state.position })
}

/** A call that is still open, in this turn or an earlier one. */
export function findCall(state: State, toolCallId: string): OpenCall | undefined {
  return state.current.calls.get(toolCallId) ?? state.abandonedCalls.get(toolCallId)
}

/** Returns false when no call waits for this result. */
export function answerCall(state: State, event: EventOf<'tool-result'>): boolean {
  const call = findCall(state, event.toolCallId)
  const item = call && !call.orphan && itemOf(state, call)
  if (!item) return false
  const status = event.isError || item.approval?.approved === false ? 'failed' : 'succeeded'
  change(state, call, { status, output: event.output, endedAt: event.at, suspension: undefined })
  forget(state, event.toolCallId, call)
  return true
}

export function addOrphanResult(state: State, turn: Turn, event: EventOf<'tool-result'>): void {
  const { toolCallId, output, name = '', at: endedAt } = event
  const id = nextItemId(state, turn, 'tool')
  const status = event.isError ? 'failed' : 'succeeded'
  const item = { id, turnId: turn.id, toolCallId, name, input: undefined, output, endedAt }
  const ref = appendItem(state, { ...item, kind: 'tool', status })
  state.current.calls.set(toolCallId, { ...ref, position: state.position, orphan: true, reported: true })
  report(state, {
    code: 'result-without-call',
    message: `The result of ${toolCallId} has no call.`,
    itemId: id,
  })
}

/** Changes a call that has no result yet. Its status follows from the change. */
export function amendCall(
  state: State,
  toolCallId: string,
  amend: (call: ToolItem) => Partial<ToolItem>,
): void {
  const call = state.current.calls.get(toolCallId)
  const item = call && !call.orphan && itemOf(state, call)
  if (!item) return
  const amended = { ...item, ...amend(item) }
  change(state, call, { ...amended, status: statusOf(amended, state.turns.at(-1)?.outcome, true) })
}

/** Brings the turn's unanswered calls into line with its outcome. */
export function syncCalls(state: State, outcome: Outcome): void {
  const { calls } = state.current
  if (!calls.size) return
  const holdNamesCalls = [...calls.values()].some((call) => itemOf(state, call)?.approval)
  for (const [toolCallId, call] of calls) {
    const item = !call.orphan && itemOf(state, call)
    if (!item) continue
    const status = statusOf(item, outcome, holdNamesCalls)
    if (status !== item.status) change(state, call, { status })
    const unanswered = status === 'interrupted' && !isOpen(outcome)
    if (unanswered && !call.reported) {
      const message = `The call ${toolCallId} to ${item.name} was never answered.`
      report(state, { code: 'unanswered-call', message, itemId: item.id }, call.position)
    }
    if (!unanswered) retract(state, call)
    calls.set(toolCallId, { ...call, reported: unanswered })
  }
}

function statusOf(call: ToolItem, outcome: Outcome | undefined, holdNamesCalls: boolean): ToolStatus {
  const { approval, suspension } = call
  if (approval?.approved === false) return 'failed'
  if (outcome === 'awaiting-approval' && (approval || !holdNamesCalls)) return 'awaiting-approval'
  if (outcome !== 'running' || suspension) return 'interrupted'
  return approval && !approval.approved ? 'awaiting-approval' : 'running'
}

function itemOf(state: State, call: OpenCall): ToolItem | undefined {
  const item = state.items[indexOf(state, call)]
  return item?.kind === 'tool' ? item : undefined
}

function change(state: State, call: OpenCall, fields: Partial<ToolItem>): void {
  const index = indexOf(state, call)
  const item = state.items[index]
  if (item?.kind === 'tool') state.items[index] = merge(item, fields)
}

function forget(state: State, toolCallId: string, call: OpenCall): void {
  if (!state.current.calls.delete(toolCallId)) state.abandonedCalls.delete(toolCallId)
  retract(state, call)
}

function retract({ diagnostics }: State, call: OpenCall): void {
  const index = call.reported ? diagnostics.findLastIndex(({ itemId }) => itemId === call.id) : -1
  if (index >= 0) diagnostics.splice(index, 1)
}
