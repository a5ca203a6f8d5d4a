import type { Dialect } from '../../core/timeline/dialect.ts'
import { violation } from '../../core/timeline/events.ts'
import { localKindOf, readLocal } from '../../core/timeline/local.ts'
import { asCount, asFields, asList, asText } from '../../util/fields.ts'
import { addArguments, addResult, endArguments, startCall } from './calls.ts'
import { readContent } from './content.ts'
import { endRun } from './ending.ts'
import { expand } from './expand.ts'
import { keptPausesIn } from './interrupts/blocking.ts'
import { settleConfirmations } from './interrupts/confirmations.ts'
import { isAnnouncement } from './interrupts/pause.ts'
import { callsDeniedByStop, takeDenials } from './interrupts/stop.ts'
import { type AgUiEvent, isKnown } from './shapes.ts'
import { patchActivity, patchState, setActivity, setState } from './shared.ts'
import { amendItems, isAmendment } from './snapshot/amend.ts'
import { mergeSnapshot } from './snapshot/merge.ts'
import { readSnapshot, snapshotBefore } from './snapshot/read.ts'
import { type AgUiDialectState, beginTurn, createRun, createState, type Reader, type Run } from './state.ts'
import { endSubagent, parentOf, startSubagent } from './subagents.ts'
import { verify } from './verify.ts'

/** Reads AG-UI 1.0 events. */
export const agUi: Dialect<AgUiDialectState> = {
  name: 'ag-ui',
  recognizes: (record) => isKnown(record.type) && !('specversion' in record),
  before: snapshotBefore,
  start: createState,
  read: (record, emit, state, soFar) => expand(record, { emit, state, soFar }, readEvent),
  readLocal(record, emit, { confirmations, deniedByStop, unanswered }) {
    for (const toolCallId of takeDenials(deniedByStop, record))
      emit({ type: 'approval-answer', approved: false, toolCallId })
    readLocal(record, emit)
    for (const [toolCallId, output] of settleConfirmations(confirmations, record, (id) =>
      unanswered.get(id),
    )) {
      unanswered.delete(toolCallId)
      emit({ type: 'tool-result', toolCallId, output })
    }
  },
  note(record, state) {
    const kind = localKindOf(record)
    if (kind === 'result') state.unanswered.delete(String(record.toolCallId))
    if (kind !== 'prompt' && kind !== 'run') return
    state.run = undefined
    state.failed = false
    state.unreadable = undefined
    state.ownPrompts = true
    // The kit marks its turns with prompts, so no run of its own begins another.
    state.nextRunContinues = true
    state.lanes.clear()
    if (kind !== 'prompt') return
    state.promptId = asText(record.messageId)
    beginTurn(state)
  },
}

/** Only these begin a run that was never announced. */
const CONTENT = /^(TEXT|TOOL_CALL|REASONING|STEP|SUBAGENT)\w*_(START|STARTED|CONTENT|ARGS)$/

function readEvent(reader: Reader, event: AgUiEvent): void {
  const { emit, state } = reader
  const { type } = event
  if (type === 'RUN_STARTED') return startRun(reader, event)
  // A server may fail before it has started, or after it has finished.
  if (!state.run && !event.saved && (type !== 'RUN_ERROR' || state.failed)) {
    emit(violation(`${type} is outside a run.`))
    if (CONTENT.test(type)) enterRun(state)
  }
  const run = state.run ?? createRun()
  const brokenRule = verify(event, run)
  if (brokenRule) emit(violation(brokenRule))
  show(reader, event, run)
}

function show(reader: Reader, event: AgUiEvent, run: Run): void {
  const { emit, state } = reader
  switch (event.type) {
    case 'TEXT_MESSAGE_CONTENT':
      return addText(reader, event, run)
    case 'REASONING_MESSAGE_CONTENT': {
      const part = event.messageId
      const parent = parentOf(reader, run.open['reasoning message'].get(part))
      const at = asCount(event.timestamp)
      return emit({ type: 'delta', kind: 'reasoning', part, text: event.delta as string, at, parent })
    }
    case 'TEXT_MESSAGE_START':
      return startMessage(reader, event, run)
    case 'TEXT_MESSAGE_END':
      return endMessage(reader, event, run)
    case 'REASONING_MESSAGE_END':
      return emit({ type: 'text-end', part: event.messageId })
    case 'TOOL_CALL_START':
      startCall(reader, event, run)
      return
    case 'TOOL_CALL_ARGS':
      return addArguments(reader, event, run)
    case 'TOOL_CALL_END':
      return endArguments(reader, event, run)
    case 'TOOL_CALL_RESULT':
      return addResult(reader, event)
    case 'STEP_STARTED':
      run.steps++
      return emit({ type: 'budget', budget: { steps: run.steps, stepName: asText(event.stepName) } })
    case 'STEP_FINISHED':
      return emit({ type: 'budget', budget: { stepName: undefined } })
    case 'STATE_SNAPSHOT':
      return setState(reader, event)
    case 'STATE_DELTA':
      return patchState(reader, event)
    case 'ACTIVITY_SNAPSHOT':
      return setActivity(reader, event)
    case 'ACTIVITY_DELTA':
      return patchActivity(reader, event)
    case 'MESSAGES_SNAPSHOT':
      if (isAmendment(event)) return emit(amendItems(reader.soFar, event))
      return emit(mergeSnapshot(reader.soFar, readSnapshot(event, state, run)))
    case 'SUBAGENT_STARTED':
      return startSubagent(reader, event)
    case 'SUBAGENT_FINISHED':
    case 'SUBAGENT_ERROR':
      return endSubagent(reader, event)
    case 'RUN_FINISHED':
    case 'RUN_ERROR':
      return endRun(reader, event, run)
    case 'CUSTOM': {
      if (isAnnouncement(event)) run.announcements.push(event)
      const kept = keptPausesIn(event)
      if (kept) state.deniedByStop = callsDeniedByStop(kept)
      return
    }
    default:
      // The rest is for the inspector, the app or the next request.
      return
  }
}

function startMessage({ state }: Reader, { role, messageId }: AgUiEvent, run: Run): void {
  const isEchoOfPrompt = messageId === state.promptId
  if (role === 'user') run.others.set(messageId, isEchoOfPrompt ? {} : { text: '' })
  if (role === 'system' || role === 'developer') run.others.set(messageId, {})
}

function addText(reader: Reader, event: AgUiEvent, run: Run): void {
  const part = event.messageId
  const text = event.delta as string
  const other = run.others.get(part)
  if (!other) {
    const parent = parentOf(reader, run.open.message.get(part))
    reader.emit({ type: 'delta', part, text, at: asCount(event.timestamp), parent })
  } else if (other.text !== undefined) {
    other.text += text
  }
}

function endMessage({ emit }: Reader, { messageId, timestamp }: AgUiEvent, run: Run): void {
  const other = run.others.get(messageId)
  if (!other) return emit({ type: 'text-end', part: messageId })
  run.others.delete(messageId)
  if (other.text)
    emit({ type: 'message-delivered', text: other.text, delivery: 'follow-up', at: asCount(timestamp) })
}

function startRun({ emit, state }: Reader, event: AgUiEvent): void {
  if (state.run) emit(violation('RUN_STARTED is inside a run.'))
  // In a log that the kit made, a run that was cut off is marked, so this start is only a repeat.
  if (state.run && (state.ownPrompts || state.run.id === event.runId)) return
  const at = asCount(event.timestamp)
  const { id, role, content } = asFields(asList(asFields(event.input).messages).at(-1))
  // In any other log, a run's input is the only trace of its prompt.
  if (role === 'user' && !state.ownPrompts && id !== state.promptId) {
    state.promptId = asText(id)
    state.nextRunContinues = false
    emit({ type: 'prompt', messageId: state.promptId, ...readContent(content), at })
  }
  state.unreadable = undefined
  verify(event, enterRun(state, event.runId))
  emit({ type: 'run-start', at })
}

function enterRun(state: AgUiDialectState, id?: unknown): Run {
  if (!state.nextRunContinues) beginTurn(state)
  state.nextRunContinues = false
  state.run = createRun(id)
  return state.run
}
