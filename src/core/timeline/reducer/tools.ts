// Tool calls. A call and its result join by `toolCallId`, and either half may come first, or never.
import type { EventOf } from '../events.ts'
import { isOpen, isPaused, type Outcome, type ToolItem, type ToolStatus, type Turn } from '../timeline.ts'
import { addItem, nextItemId } from './items.ts'
import { changeItem, itemAt } from './refs.ts'
import { addDiagnostic, type OpenCall, type State } from './state.ts'

export function addCall(state: State, turn: Turn, event: EventOf<'tool-call'>): void {
  const { toolCallId, name, input, at } = event
  const open = state.current.openCalls.get(toolCallId)
  const known = toolAt(state, open)
  // An open call may be announced again. After a denial, the same id is the model's next try.
  if (open && known && known.status !== 'denied') {
    changeItem(state, open, { name, input: input ?? known.input, at: known.at ?? at })
    if (open.resultOnly) closeCall(state, toolCallId, open)
    return
  }
  state.abandonedCalls.delete(toolCallId)
  const id = nextItemId(state, turn, 'tool')
  const call: ToolItem = { id, kind: 'tool', turnId: turn.id, at, toolCallId, name, input, status: 'running' }
  const { index } = addItem(state, call, event.parent)
  trackCall(state, toolCallId, { id, index, position: state.position })
}

export function addResult(state: State, turn: Turn, event: EventOf<'tool-result'>): void {
  const open = findOpenCall(state, event.toolCallId)
  const call = waitingCallAt(state, open)
  if (!open || !call) return addResultWithoutCall(state, turn, event)
  // Backends tell the model of a denial with an error result, which does not make it a failure.
  const status = call.status === 'denied' ? 'denied' : statusOfResult(event)
  changeItem(state, open, { status, output: event.output, endedAt: event.at, suspension: undefined })
  closeCall(state, event.toolCallId, open)
}

function addResultWithoutCall(state: State, turn: Turn, event: EventOf<'tool-result'>): void {
  const { toolCallId, output, name = '', at: endedAt } = event
  const id = nextItemId(state, turn, 'tool')
  const status = statusOfResult(event)
  const call = { id, turnId: turn.id, toolCallId, name, input: undefined, output, endedAt, status }
  const { index } = addItem(state, { ...call, kind: 'tool' }, event.parent)
  trackCall(state, toolCallId, { id, index, position: state.position, resultOnly: true, reported: true })
  const message = `The result of ${toolCallId} has no call.`
  addDiagnostic(state, { code: 'result-without-call', message, itemId: id })
}

function statusOfResult({ isError }: EventOf<'tool-result'>): ToolStatus {
  return isError ? 'failed' : 'succeeded'
}

export function requestApproval(state: State, event: EventOf<'approval-request'>): void {
  const approval = { id: event.approvalId, reason: event.reason, interrupt: event.interrupt }
  const call = toolAt(state, state.current.openCalls.get(event.toolCallId))
  amendCall(state, event.toolCallId, { approval, wait: call?.wait ?? {}, output: undefined })
}

export function answerApproval(state: State, toolCallId: string, answer: EventOf<'approval-answer'>): void {
  const call = waitingCallAt(state, state.current.openCalls.get(toolCallId))
  if (!call) return
  const approval = { ...call.approval, approved: answer.approved }
  if (answer.approved)
    amendCall(state, toolCallId, { approval, output: undefined, wait: { endedAt: answer.at } })
  else amendCall(state, toolCallId, { approval, output: answer.reason ?? call.output })
}

/** Denies each call that has had to wait and has no answer of its own. */
export function denyWaitingCalls(state: State, denial: EventOf<'approval-answer'>): void {
  for (const [toolCallId, open] of state.current.openCalls) {
    const call = waitingCallAt(state, open)
    if (call?.wait && call.approval?.approved === undefined) answerApproval(state, toolCallId, denial)
  }
}

/** A run has begun, so the calls that waited for it are at work from now. */
export function endWaits(state: State, at: number | undefined): void {
  if (at === undefined) return
  for (const open of state.current.openCalls.values()) {
    const call = waitingCallAt(state, open)
    if (call?.wait) changeItem(state, open, { wait: { endedAt: at } })
  }
}

/** Changes a call that has no result yet. Its status follows from the change. */
export function amendCall(state: State, toolCallId: string, change: Partial<ToolItem>): void {
  const open = state.current.openCalls.get(toolCallId)
  const call = waitingCallAt(state, open)
  if (!call) return
  const status = statusOfOpenCall({ ...call, ...change }, state.turns.at(-1)?.outcome, true)
  changeItem(state, open, { ...change, status })
}

/** Brings the turn's open calls into line with its new outcome. */
export function syncOpenCalls(state: State, outcome: Outcome): void {
  const { openCalls } = state.current
  if (!openCalls.size) return
  const approvalsNameCalls = [...openCalls.values()].some((open) => toolAt(state, open)?.approval)
  for (const [toolCallId, open] of openCalls) {
    const call = waitingCallAt(state, open)
    if (!call) continue
    const status = statusOfOpenCall(call, outcome, approvalsNameCalls)
    if (isPaused(outcome)) changeItem(state, open, { status, wait: {} })
    else if (status !== call.status) changeItem(state, open, { status })

    const neverAnswered = status === 'interrupted' && !isOpen(outcome)
    if (!neverAnswered) withdrawDiagnostic(state, open)
    else if (!open.reported) {
      const message = `The call ${toolCallId} to ${call.name} was never answered.`
      addDiagnostic(state, { code: 'unanswered-call', message, itemId: call.id }, open.position)
    }
    openCalls.set(toolCallId, { ...open, reported: neverAnswered })
  }
}

/** Where a backend's approvals name no call, a turn that awaits approval does so for all its open calls. */
function statusOfOpenCall(
  call: ToolItem,
  outcome: Outcome | undefined,
  approvalsNameCalls: boolean,
): ToolStatus {
  const { approval, suspension } = call
  if (approval?.approved === false) return 'denied'
  if (outcome === 'awaiting-approval' && (approval || !approvalsNameCalls)) return 'awaiting-approval'
  if (outcome !== 'running' || suspension) return 'interrupted'
  return approval && !approval.approved ? 'awaiting-approval' : 'running'
}

/** A call that lacks its other half, in this turn or an earlier one. */
export function findOpenCall(state: State, toolCallId: string): OpenCall | undefined {
  return state.current.openCalls.get(toolCallId) ?? state.abandonedCalls.get(toolCallId)
}

function toolAt(state: State, open: OpenCall | undefined): ToolItem | undefined {
  const item = itemAt(state, open)
  return item?.kind === 'tool' ? item : undefined
}

/** The item of a call that waits for its result. */
function waitingCallAt(state: State, open: OpenCall | undefined): ToolItem | undefined {
  return open?.resultOnly ? undefined : toolAt(state, open)
}

function trackCall({ current }: State, toolCallId: string, open: OpenCall): void {
  current.openCalls.set(toolCallId, open)
  current.latestCalls.set(toolCallId, open)
}

function closeCall(state: State, toolCallId: string, open: OpenCall): void {
  const wasInThisTurn = state.current.openCalls.delete(toolCallId)
  if (!wasInThisTurn) state.abandonedCalls.delete(toolCallId)
  withdrawDiagnostic(state, open)
}

function withdrawDiagnostic({ diagnostics }: State, open: OpenCall): void {
  if (!open.reported) return
  const index = diagnostics.findLastIndex(({ itemId }) => itemId === open.id)
  if (index >= 0) diagnostics.splice(index, 1)
}
