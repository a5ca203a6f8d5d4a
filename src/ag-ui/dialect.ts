import type { Dialect, Emit } from '../core/dialect.ts'
import { messageOf } from '../core/errors.ts'
import { violation } from '../core/events.ts'
import { factOf } from '../core/local.ts'
import { reduceParts } from '../core/reducer/parts.ts'
import { asCount, asFields, asList, asText, toText } from '../core/shape.ts'
import type { Notice } from '../core/timeline.ts'
import { growInput, type InputText, parsePartial } from '../core/toolInput.ts'
import { readArguments, readContent, readSnapshot, subagentPart } from './content.ts'
import { endRun, interruptsOf } from './ending.ts'
import { createShorthand, expand, type Shorthand } from './expand.ts'
import { applyPatch } from './patch.ts'
import { type AgUiEvent, isKnown } from './shapes.ts'
import { createOpen, leftOpen, type Open, verify } from './verify.ts'

export interface AgUiDialectState extends Shorthand {
  run?: Run
  /** The last prompt, so that the server's echo of it is not shown again. */
  promptId?: string
  /** The names of the turn's calls that have no result. */
  readonly unanswered: Map<string, string>
  /** Those of them that the last run was interrupted for, which the next may announce again. */
  interrupted: ReadonlySet<unknown>
  /** What each of the turn's sub-agents goes under. */
  readonly parents: Map<string, string>
}

interface Run {
  readonly open: Open
  readonly inputs: Map<string, InputText>
  /** Open messages that are not the agent's. Only the user's have text to keep. */
  readonly others: Map<string, { text?: string }>
  readonly subagents: Set<string>
  steps: number
}

/** Reads AG-UI 1.0 events. */
export const agUi: Dialect<AgUiDialectState> = {
  name: 'ag-ui',
  recognizes: (record) => isKnown(record.type) && !('specversion' in record),
  start: () => ({ ...createShorthand(), unanswered: new Map(), interrupted: new Set(), parents: new Map() }),
  reduce: reduceParts,
  note(record, state) {
    const fact = factOf(record)
    if (fact === 'result') state.unanswered.delete(String(record.toolCallId))
    if (fact !== 'prompt' && fact !== 'run') return
    state.run = undefined
    state.lanes.clear()
    if (fact === 'prompt') beginTurn(state, asText(record.messageId) ?? '')
  },
  read(record, emit, state) {
    expand(record, state, {
      event: (event) => readEvent(event, emit, state),
      violation: (message) => emit(violation(message)),
      unknown: (type) => emit({ type: 'unknown', kind: toText(type) }),
    })
  },
}

function beginTurn(state: AgUiDialectState, promptId: string): void {
  state.promptId = promptId
  state.interrupted = new Set()
  state.unanswered.clear()
  state.parents.clear()
}

function readEvent(event: AgUiEvent, emit: Emit, state: AgUiDialectState): void {
  const { type } = event
  const at = asCount(event.timestamp)
  if (type === 'RUN_STARTED') return startRun(event, emit, state, at)
  if (!state.run && !event.saved) {
    emit(violation(`${type} is outside a run.`))
    // Only content begins a turn that was never announced.
    if (/^(TEXT|TOOL_CALL_(START|ARGS)|REASONING|STEP|SUBAGENT)/.test(type)) state.run = createRun()
  }
  const run = state.run ?? createRun()
  const wasOpen = type !== 'TOOL_CALL_START' || run.open.call.has(event.toolCallId)
  const broken = verify(event, run.open) ?? (type === 'RUN_FINISHED' ? leftOpen(run.open) : undefined)
  if (broken) emit(violation(broken))
  const { messageId: part, toolCallId } = event
  const parent = (owner = event.subagentRunId) => (owner ? parentOf(owner, emit, state, at) : undefined)

  switch (type) {
    case 'TEXT_MESSAGE_CONTENT': {
      const text = event.delta as string
      const other = run.others.size ? run.others.get(part) : undefined
      if (!other) emit({ type: 'delta', part, text, at, parent: parent(run.open.message.get(part)) })
      else if (other.text !== undefined) other.text += text
      return
    }
    case 'REASONING_MESSAGE_CONTENT': {
      const owner = run.open['reasoning message'].get(part)
      return emit({
        type: 'delta',
        kind: 'reasoning',
        part,
        text: event.delta as string,
        at,
        parent: parent(owner),
      })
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
      return wasOpen ? undefined : startCall(event, emit, state, run, parent(), at)
    case 'TOOL_CALL_ARGS': {
      if (!run.inputs.has(toolCallId)) startCall(event, emit, state, run, parent(), at)
      const input = run.inputs.get(toolCallId) as InputText
      if (growInput(input, event.delta as string))
        emit({ type: 'tool-update', toolCallId, change: { input: parsePartial(input.text) } })
      return
    }
    case 'TOOL_CALL_END': {
      const text = run.inputs.get(toolCallId)?.text
      if (text === undefined || !run.inputs.delete(toolCallId)) return
      // A call that is announced again need not repeat its arguments.
      const input = text || !state.interrupted.has(toolCallId) ? { input: readArguments(text) } : {}
      return emit({ type: 'tool-update', toolCallId, change: { ...input, inputStreaming: undefined } })
    }
    case 'TOOL_CALL_RESULT': {
      const { text: output, files = [] } = readContent(event.content)
      state.unanswered.delete(toolCallId)
      emit({ type: 'tool-result', toolCallId, output, at, parent: parent() })
      for (const file of files)
        emit({ type: 'notice', notice: { type: 'file', ...file }, at, parent: toolCallId })
      return
    }
    case 'STEP_STARTED':
      return emit({ type: 'budget', budget: { steps: ++run.steps, stepName: asText(event.stepName) } })
    case 'STEP_FINISHED':
      return emit({ type: 'budget', budget: { stepName: undefined } })
    case 'STATE_SNAPSHOT':
      return emit({ type: 'state', update: () => event.snapshot })
    case 'STATE_DELTA':
      return patching(emit, () =>
        emit({ type: 'state', update: (last = {}) => applyPatch(last, event.delta) }),
      )
    case 'ACTIVITY_SNAPSHOT': {
      const notice = activity(event, event.content)
      return emit({
        type: 'notice-update',
        part,
        update: (last) => (last && event.replace === false ? undefined : notice),
        at,
        parent: parent(),
      })
    }
    case 'ACTIVITY_DELTA': {
      const update = (last?: Notice) =>
        last?.type === 'data' ? activity(event, applyPatch(last.value, event.patch)) : undefined
      return patching(emit, () => emit({ type: 'notice-update', part, update }))
    }
    case 'MESSAGES_SNAPSHOT':
      return emit(readSnapshot(event, (id) => state.parents.get(id)))
    case 'SUBAGENT_STARTED':
      return startSubagent(event, emit, state, run, at)
    case 'SUBAGENT_FINISHED':
      // Under a call, the result will come again as that call's.
      if (event.result == null || parent() !== subagentPart(event.subagentRunId ?? '')) return
      return emit({ type: 'notice', notice: { type: 'result', value: event.result }, at, parent: parent() })
    case 'SUBAGENT_ERROR':
      return emit({
        type: 'notice',
        notice: { type: 'error', message: asText(event.message) },
        at,
        parent: parent(),
      })
    case 'RUN_FINISHED':
    case 'RUN_ERROR':
      state.run = undefined
      state.interrupted = new Set(interruptsOf(event).map((interrupt) => interrupt.toolCallId))
      return endRun(event, emit, state.unanswered, at)
    default:
      // The rest is for the inspector, the app or the next request.
      return
  }
}

function createRun(): Run {
  return { open: createOpen(), inputs: new Map(), others: new Map(), subagents: new Set(), steps: 0 }
}

function startRun(event: AgUiEvent, emit: Emit, state: AgUiDialectState, at?: number): void {
  if (state.run) return emit(violation('RUN_STARTED is inside a run.'))
  state.run = createRun()
  const { id, role, content } = asFields(asList(asFields(event.input).messages).at(-1))
  // A log that was not made by the kit has no other trace of its prompts.
  if (role === 'user' && state.promptId === undefined)
    emit({ type: 'prompt', messageId: asText(id), ...readContent(content), at })
  emit({ type: 'run-start', at })
}

function startCall(
  event: AgUiEvent,
  emit: Emit,
  state: AgUiDialectState,
  run: Run,
  parent?: string,
  at?: number,
): void {
  const { toolCallId } = event
  const name = asText(event.toolCallName) ?? state.unanswered.get(toolCallId) ?? ''
  // Text, tool, text are three items, even under one message id.
  for (const [part, owner] of run.open.message)
    if (owner === (event.subagentRunId ?? '')) emit({ type: 'text-end', part })
  if (!state.interrupted.has(toolCallId) || state.unanswered.get(toolCallId) !== name)
    emit({ type: 'tool-call', toolCallId, name, input: undefined, at, parent })
  emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
  state.unanswered.set(toolCallId, name)
  run.inputs.set(toolCallId, { text: '', parsedLength: 0 })
}

function startSubagent(event: AgUiEvent, emit: Emit, state: AgUiDialectState, run: Run, at?: number): void {
  const id = event.subagentRunId ?? ''
  const [above, call] = [asText(event.parentSubagentRunId), asText(event.parentToolCallId)]
  if (run.subagents.has(id)) emit(violation(`The sub-agent ${id} has run already.`))
  if (above && !run.subagents.has(above)) emit(violation(`The sub-agent ${above} has not started.`))
  run.subagents.add(id)
  if (call && state.unanswered.has(call)) return void state.parents.set(id, call)
  const notice = {
    type: 'subagent',
    name: asText(event.name),
    description: asText(event.description),
  } as const
  emit({
    type: 'notice',
    part: subagentPart(id),
    notice,
    at,
    parent: above && parentOf(above, emit, state, at),
  })
  state.parents.set(id, subagentPart(id))
}

/** A sub-agent need not be announced. */
function parentOf(subagentRunId: string, emit: Emit, { parents }: AgUiDialectState, at?: number): string {
  const known = parents.get(subagentRunId)
  if (known !== undefined) return known
  const part = subagentPart(subagentRunId)
  emit({ type: 'notice-update', part, update: (last) => last ?? { type: 'subagent' }, at })
  parents.set(subagentRunId, part)
  return part
}

function activity({ activityType }: AgUiEvent, value: unknown): Notice {
  return { type: 'data', name: String(activityType), value }
}

function patching(emit: Emit, apply: () => void): void {
  try {
    apply()
  } catch (error) {
    emit({
      type: 'problem',
      code: 'patch-failed',
      message: `A patch was not applied. ${messageOf(error) ?? ''}`,
    })
  }
}
