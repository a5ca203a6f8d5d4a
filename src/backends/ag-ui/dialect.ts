import type { Dialect, Emit } from '../../core/timeline/dialect.ts'
import { type TurnlineEvent, violation } from '../../core/timeline/events.ts'
import { factOf } from '../../core/timeline/local.ts'
import { reduceParts } from '../../core/timeline/reducer/parts.ts'
import type { Notice } from '../../core/timeline/timeline.ts'
import { asCount, asFields, asList, asText, messageOf } from '../../util/fields.ts'
import { addArguments, addResult, endArguments, startCall } from './calls.ts'
import { readContent } from './content.ts'
import { endRun, interruptsOf } from './ending.ts'
import { expand } from './expand.ts'
import { withinLimits } from './extent.ts'
import { applyPatch } from './patch.ts'
import { type AgUiEvent, isKnown } from './shapes.ts'
import { readSnapshot } from './snapshot.ts'
import { type AgUiDialectState, beginTurn, createRun, createState, type Run } from './state.ts'
import { parentOf, readSubagent } from './subagents.ts'
import { verify } from './verify.ts'

/** Reads AG-UI 1.0 events. */
export const agUi: Dialect<AgUiDialectState> = {
  name: 'ag-ui',
  recognizes: (record) => isKnown(record.type) && !('specversion' in record),
  start: createState,
  reduce: reduceParts,
  note(record, state) {
    const fact = factOf(record)
    if (fact === 'result') state.unanswered.delete(String(record.toolCallId))
    if (fact !== 'prompt' && fact !== 'run') return
    // The kit knows where its turns begin, so no run of its own begins another.
    Object.assign(state, { run: undefined, failed: false, goesOn: true, ownPrompts: true })
    state.lanes.clear()
    if (fact !== 'prompt') return
    state.promptId = asText(record.messageId)
    beginTurn(state)
  },
  read: (record, emit, state) => expand(record, state, readEvent, emit),
}

/** Only these begin a run that was never announced. */
const CONTENT = /^(TEXT|TOOL_CALL|REASONING|STEP|SUBAGENT)\w*_(START|STARTED|CONTENT|ARGS)$/

function readEvent(event: AgUiEvent, emit: Emit, state: AgUiDialectState): void {
  const { type } = event
  if (type === 'RUN_STARTED') return startRun(event, emit, state)
  // A server may fail before it has started, or after it has finished.
  if (!state.run && !event.saved && (type !== 'RUN_ERROR' || state.failed)) {
    emit(violation(`${type} is outside a run.`))
    if (CONTENT.test(type)) enterRun(state)
  }
  const run = state.run ?? createRun()
  const broken = verify(event, run)
  if (broken) emit(violation(broken))
  show(event, emit, state, run)
}

function show(event: AgUiEvent, emit: Emit, state: AgUiDialectState, run: Run): void {
  const { messageId: part } = event
  const at = asCount(event.timestamp)
  switch (event.type) {
    case 'TEXT_MESSAGE_CONTENT': {
      const text = event.delta as string
      const other = run.others.get(part)
      if (!other)
        emit({ type: 'delta', part, text, at, parent: parentOf(run.open.message.get(part), emit, state) })
      else if (other.text !== undefined) other.text += text
      return
    }
    case 'REASONING_MESSAGE_CONTENT': {
      const parent = parentOf(run.open['reasoning message'].get(part), emit, state)
      return emit({ type: 'delta', kind: 'reasoning', part, text: event.delta as string, at, parent })
    }
    case 'TEXT_MESSAGE_START':
      if (event.role === 'user') run.others.set(part, { text: part === state.promptId ? undefined : '' })
      if (event.role === 'system' || event.role === 'developer') run.others.set(part, {})
      return
    case 'TEXT_MESSAGE_END': {
      const text = run.others.get(part)?.text
      if (text) emit({ type: 'message-delivered', text, delivery: 'follow-up', at })
      return run.others.delete(part) ? undefined : emit({ type: 'text-end', part })
    }
    case 'REASONING_MESSAGE_END':
      return emit({ type: 'text-end', part })
    case 'TOOL_CALL_START':
      return void startCall(event, emit, state, run)
    case 'TOOL_CALL_ARGS':
      return addArguments(event, emit, state, run)
    case 'TOOL_CALL_END':
      return endArguments(event, emit, run)
    case 'TOOL_CALL_RESULT':
      return addResult(event, emit, state)
    case 'STEP_STARTED':
      return emit({ type: 'budget', budget: { steps: ++run.steps, stepName: asText(event.stepName) } })
    case 'STEP_FINISHED':
      return emit({ type: 'budget', budget: { stepName: undefined } })
    case 'STATE_SNAPSHOT':
      return emit({ type: 'state', update: () => withinLimits(event.snapshot) })
    case 'STATE_DELTA':
      return emitPatch(emit, { type: 'state', update: (last = {}) => applyPatch(last, event.delta) })
    case 'ACTIVITY_SNAPSHOT': {
      const update = (last?: Notice) =>
        last && event.replace === false ? undefined : activity(event, withinLimits(event.content))
      return emit({
        type: 'notice-update',
        part,
        update,
        at,
        parent: parentOf(event.subagentRunId, emit, state),
      })
    }
    case 'ACTIVITY_DELTA': {
      const update = (last?: Notice) =>
        last?.type === 'data' ? activity(event, applyPatch(last.value, event.patch)) : undefined
      return emitPatch(emit, { type: 'notice-update', part, update })
    }
    case 'MESSAGES_SNAPSHOT':
      return emit(readSnapshot(event, state, run))
    case 'SUBAGENT_STARTED':
    case 'SUBAGENT_FINISHED':
    case 'SUBAGENT_ERROR':
      return readSubagent(event, emit, state)
    case 'RUN_FINISHED':
    case 'RUN_ERROR':
      state.run = undefined
      state.failed = event.type === 'RUN_ERROR'
      state.interrupted = new Set(interruptsOf(event).map(({ toolCallId }) => toolCallId))
      state.goesOn = state.interrupted.size > 0
      return endRun(event, emit, state.unanswered, at)
    default:
      // The rest is for the inspector, the app or the next request.
      return
  }
}

function startRun(event: AgUiEvent, emit: Emit, state: AgUiDialectState): void {
  if (state.run) emit(violation('RUN_STARTED is inside a run.'))
  // Only in another's log can this mean that the last run was cut off: the kit would have noted that.
  if (state.run && (state.ownPrompts || state.run.id === event.runId)) return
  const at = asCount(event.timestamp)
  const { id, role, content } = asFields(asList(asFields(event.input).messages).at(-1))
  // Such a log has no other trace of its prompts.
  if (role === 'user' && !state.ownPrompts && id !== state.promptId) {
    state.promptId = asText(id)
    state.goesOn = false
    emit({ type: 'prompt', messageId: state.promptId, ...readContent(content), at })
  }
  verify(event, enterRun(state, event.runId))
  emit({ type: 'run-start', at })
}

function enterRun(state: AgUiDialectState, id?: unknown): Run {
  if (!state.goesOn) beginTurn(state)
  state.goesOn = false
  return (state.run = createRun(id))
}

function activity({ activityType }: AgUiEvent, value: unknown): Notice {
  return { type: 'data', name: String(activityType), value }
}

function emitPatch(emit: Emit, event: TurnlineEvent): void {
  try {
    emit(event)
  } catch (error) {
    emit({
      type: 'problem',
      code: 'patch-failed',
      message: `A patch was not applied. ${messageOf(error) ?? ''}`,
    })
  }
}
