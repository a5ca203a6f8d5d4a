import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect, Emit, TimelineSoFar } from '../../core/timeline/dialect.ts'
import { type Ending, violation } from '../../core/timeline/events.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { asCount, asText, needText, toText } from '../../util/fields.ts'
import { emitAside, emitCitations, isAside } from './asides.ts'
import {
  type Calls,
  createCalls,
  forgetCall,
  isSettled,
  readApprovalResponse,
  readCallChunk,
} from './calls.ts'
import { CUT_OFF, isMessage, messagesBefore } from './content.ts'
import { announcesCall, endsRecap, hasAnswer } from './recap.ts'
import { approvedAndAnswered, readMessage } from './saved.ts'
import { countUsage, readSdkUsage, type ReadUsage, type Tally } from './usage.ts'

export interface AiSdkDialectState {
  /** Counts messages and parts, since the SDK uses the same part ids over and over. */
  serial: number
  /** The serial of the reply that is being read. */
  reply: number
  messageId?: string
  /** The log marks where each run begins, as a transport's does and a bare capture does not. */
  marked?: boolean
  /** The calls of a saved message that the next run may answer again. */
  answered?: string[]
  mayRecap?: boolean
  run?: RunState
}

/** One response, which may be several streams merged. */
interface RunState {
  /** The open parts, by the SDK's ids. */
  readonly text: Map<string, OpenPart>
  readonly reasoning: Map<string, OpenPart>
  readonly calls: Calls
  tally: Tally
  steps: number
  inStep?: boolean
  stepStart: StepStart
  error?: string
  ended?: boolean
}

/** A part may outlast its step, since a step of one merged stream can end while another stream is in mid-text. */
interface OpenPart {
  readonly name: string
  /** The count of steps when it last had a chunk. */
  step: number
}

/** How things stood when the latest step began, or the run if it has had none. `reset-step` goes back to that. */
interface StepStart {
  readonly itemCount: number
  readonly serial: number
}

/** What a chunk is read with. */
interface Reading {
  readonly emit: Emit
  readonly state: AiSdkDialectState
  readonly soFar: TimelineSoFar
  readonly at: number | undefined
}

const OWN_TYPES = /^(start|(start|finish)-step|(text|reasoning)-(start|end)|tool-(in|out)put-\w+)$/
/** After a `finish`, these mean that it was only that of one of several merged streams. */
const MORE_WORK = /^(start|start-step|(text|reasoning)-delta|tool-input-\w+|steering-message)$/

export function createDialect(readUsage: ReadUsage): Dialect<AiSdkDialectState> {
  return {
    name: 'ai-sdk',
    recognizes: (record) =>
      OWN_TYPES.test(toText(record.type)) ||
      (record.type === 'text-delta' && 'delta' in record) ||
      isMessage(record),
    before: messagesBefore,
    start: () => ({ serial: 0, reply: 0 }),
    note(record, state) {
      const kind = localKindOf(record)
      if (kind === 'prompt') state.reply = nextSerial(state)
      if (kind === 'prompt' || kind === 'run') state.run = undefined
      if (kind === 'prompt') state.answered = undefined
      if (kind === 'prompt' || kind === 'answer') state.mayRecap = kind === 'answer'
      if (kind === 'run') state.marked = true
    },
    read(record, emit, state, soFar) {
      if (isMessage(record)) {
        state.reply = nextSerial(state)
        state.messageId = asText(record.id)
        state.run = undefined
        state.answered = approvedAndAnswered(record)
        state.mayRecap = hasAnswer(record)
        return readMessage(record, emit, state.reply, readUsage)
      }
      const reading = { emit, state, soFar, at: asCount(record.timestamp) }
      const run = runOf(record, reading)
      state.mayRecap &&= !endsRecap(record)
      const isRepeat = state.mayRecap && announcesCall(record) && isSettled(record.toolCallId, soFar)
      if (!isRepeat) readChunk(record, run, reading)
      countUsage(record.messageMetadata, emit, run.tally, readUsage)
    },
  }
}

/** Reads the AI SDK's UI message stream, and whole `UIMessage`s. */
export const aiSdk: Dialect<AiSdkDialectState> = /* @__PURE__ */ createDialect(readSdkUsage)

/** The run that a chunk belongs to, which it may begin or take up again. */
function runOf(chunk: RecordObject, reading: Reading): RunState {
  const { emit, state, at } = reading
  const { run } = state
  if (run && !(run.ended && MORE_WORK.test(String(chunk.type)))) return run
  const messageId = asText(chunk.messageId) ?? state.messageId
  // In a bare capture, only a new id tells the next reply from more of the last.
  const isNextReply = run && !state.marked && messageId !== state.messageId
  state.messageId = messageId
  if (isNextReply) state.reply = nextSerial(state)
  else emit({ type: 'resume' })
  if (run && !isNextReply) {
    run.ended = false
    // Each merged stream reports its own totals.
    if (chunk.type === 'start' || chunk.type === 'start-step') run.tally = { counted: {} }
    return run
  }
  emit({ type: 'run-start', fresh: true, at })
  state.run = {
    text: new Map(),
    reasoning: new Map(),
    calls: createCalls(state.answered),
    tally: { counted: {} },
    steps: 0,
    stepStart: startOfStep(reading),
  }
  return state.run
}

function nextSerial(state: AiSdkDialectState): number {
  state.serial++
  return state.serial
}

function startOfStep({ state, soFar }: Reading): StepStart {
  return { itemCount: soFar.items.length, serial: state.serial }
}

function readChunk(chunk: RecordObject, run: RunState, reading: Reading): void {
  const { emit, state, soFar, at } = reading
  const type = needText(chunk, 'type')
  switch (type) {
    case 'text-delta':
    case 'reasoning-delta': {
      const kind = type === 'text-delta' ? 'text' : 'reasoning'
      const id = needText(chunk, 'id')
      const text = needText(chunk, 'delta')
      let part = run[kind].get(id)
      if (!part) {
        emit(violation(`The ${kind} part ${id} has no start.`))
        part = { name: String(nextSerial(state)), step: run.steps }
        run[kind].set(id, part)
      }
      part.step = run.steps
      return emit({ type: 'delta', kind, part: part.name, text, at })
    }
    case 'text-start':
    case 'reasoning-start':
    case 'text-end':
    case 'reasoning-end': {
      const open = type.startsWith('text') ? run.text : run.reasoning
      const id = needText(chunk, 'id')
      const part = open.get(id)
      if (part) emit({ type: 'text-end', part: part.name })
      if (type.endsWith('start')) open.set(id, { name: String(nextSerial(state)), step: run.steps })
      else if (!part) emit(violation(`The part ${id} has no start.`))
      else {
        open.delete(id)
        emitCitations(chunk, emit, state.reply)
      }
      return
    }
    case 'start-step':
      run.inStep = true
      run.steps++
      run.stepStart = startOfStep(reading)
      return emit({ type: 'budget', budget: { steps: run.steps } })
    case 'finish-step':
      run.inStep = false
      return
    case 'reset-step':
      return resetStep(run, reading)
    case 'tool-approval-response':
      return readApprovalResponse(chunk, emit, run.calls, soFar, at)
    case 'error':
      run.error = toText(chunk.errorText)
      // More may follow, but it cannot make the turn a success.
      return emit({
        type: 'run-end',
        outcome: 'failed',
        tentative: !run.ended,
        error: { message: run.error },
        at,
      })
    case 'abort':
    case 'finish':
    case 'done':
      if (type !== 'done' || !run.ended) emit({ type: 'run-end', ...endingOf(chunk, run), at })
      run.ended = true
      return
    case 'start':
    case 'message-metadata':
      return
    default:
      if (type.startsWith('tool-')) return readCallChunk(chunk, emit, run.calls, soFar, at)
      if (isAside(type)) return emitAside(chunk, emit, state.reply, at)
      return emit({ type: 'unknown', kind: type })
  }
}

/** The step is tried again, so what its last try showed is taken back. */
function resetStep(run: RunState, { emit, soFar }: Reading): void {
  const { itemCount, serial } = run.stepStart
  for (const { name } of openPartsOf(run)) emit({ type: 'text-end', part: name })
  run.text.clear()
  run.reasoning.clear()
  run.calls.inputs.clear()
  for (const item of soFar.items.slice(itemCount).reverse()) {
    // An earlier step's text may have shown only now. An error notice is the kit's own, such as that of a failed save.
    const isEarlierText =
      (item.kind === 'text' || item.kind === 'reasoning') && Number(item.messageId) <= serial
    if (isEarlierText || (item.kind === 'notice' && item.notice.type === 'error')) continue
    if (item.kind === 'tool') forgetCall(run.calls, item.toolCallId)
    emit({ type: 'remove', itemId: item.id })
  }
}

function openPartsOf({ text, reasoning }: RunState): OpenPart[] {
  return [...text.values(), ...reasoning.values()]
}

/** A text that an earlier step left open says nothing of how the last one ended. */
function isInMidPart(run: RunState): boolean {
  return run.calls.inputs.size > 0 || openPartsOf(run).some(({ step }) => step === run.steps)
}

function endingOf({ type, reason, finishReason = 'other' }: RecordObject, run: RunState): Ending {
  if (run.error !== undefined || finishReason === 'error')
    return { outcome: 'failed', error: { message: run.error } }
  if (type === 'abort') return { outcome: /timed? ?out/i.test(toText(reason)) ? 'timed-out' : 'cancelled' }
  // A stream need not send `finish`, so long as it has left nothing half done.
  // Mastra leaves its step open when it pauses for an approval.
  const isPaused = run.calls.awaitingApproval.size > 0
  if (type === 'done' && ((run.inStep && !isPaused) || isInMidPart(run))) return CUT_OFF
  if (finishReason === 'interrupted') return CUT_OFF
  if (finishReason === 'content-filter') return { outcome: 'failed', error: { code: finishReason } }
  if (isPaused) return { outcome: 'awaiting-approval' }
  if (finishReason === 'length') return { outcome: 'limit-reached', error: { code: 'max-output' } }
  // When a provider's stream just stops, versions 5 and 6 end the step, and finish with no reason to speak of.
  const hasNoReason = finishReason === 'other' || finishReason === 'unknown'
  const hasEndedStep = run.inStep === false
  return hasNoReason && hasEndedStep && isInMidPart(run) ? CUT_OFF : { outcome: 'succeeded' }
}
