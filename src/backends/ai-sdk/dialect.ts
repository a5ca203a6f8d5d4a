import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect, Emit } from '../../core/timeline/dialect.ts'
import { type Ending, violation } from '../../core/timeline/events.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { asCount, asText, needText, toText } from '../../util/fields.ts'
import { type Calls, createCalls, readCallChunk } from './calls.ts'
import { CUT_OFF, emitAside, isAside, isMessage, messagesBefore } from './content.ts'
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
  run?: RunState
}

/** One response, which may be several streams merged. */
interface RunState {
  /** The names of the open parts, by the SDK's ids. */
  readonly text: Map<string, string>
  readonly reasoning: Map<string, string>
  readonly calls: Calls
  tally: Tally
  steps: number
  inStep?: boolean
  /** The last step ended with a part still open. */
  cutOff?: boolean
  error?: string
  ended?: boolean
}

const OWN_TYPES = /^(start|(start|finish)-step|(text|reasoning)-(start|end)|tool-(in|out)put-\w+)$/
/** After a `finish`, these mean that it was only that of one of several merged streams. */
const MORE_WORK = /^(start|start-step|(text|reasoning)-delta|tool-input-\w+)$/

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
      if (kind === 'run') state.marked = true
    },
    read(record, emit, state) {
      if (isMessage(record)) {
        state.reply = nextSerial(state)
        state.messageId = asText(record.id)
        state.run = undefined
        state.answered = approvedAndAnswered(record)
        readMessage(record, emit, state.reply)
        return countUsage(record.metadata, emit, { counted: {} }, readUsage)
      }
      const at = asCount(record.timestamp)
      const run = runOf(record, emit, state, at)
      readChunk(record, emit, state, run, at)
      countUsage(record.messageMetadata, emit, run.tally, readUsage)
    },
  }
}

/** Reads the AI SDK's UI message stream, and whole `UIMessage`s. */
export const aiSdk: Dialect<AiSdkDialectState> = /* @__PURE__ */ createDialect(readSdkUsage)

/** The run that a chunk belongs to, which it may begin or take up again. */
function runOf(chunk: RecordObject, emit: Emit, state: AiSdkDialectState, at?: number): RunState {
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
  }
  return state.run
}

function nextSerial(state: AiSdkDialectState): number {
  state.serial++
  return state.serial
}

function readChunk(
  chunk: RecordObject,
  emit: Emit,
  state: AiSdkDialectState,
  run: RunState,
  at?: number,
): void {
  const type = needText(chunk, 'type')
  switch (type) {
    case 'text-delta':
    case 'reasoning-delta': {
      const kind = type === 'text-delta' ? 'text' : 'reasoning'
      const id = needText(chunk, 'id')
      const text = needText(chunk, 'delta')
      let part = run[kind].get(id)
      if (part === undefined) {
        emit(violation(`The ${kind} part ${id} has no start.`))
        part = String(nextSerial(state))
        run[kind].set(id, part)
      }
      return emit({ type: 'delta', kind, part, text, at })
    }
    case 'text-start':
    case 'reasoning-start':
    case 'text-end':
    case 'reasoning-end': {
      const open = type.startsWith('text') ? run.text : run.reasoning
      const id = needText(chunk, 'id')
      const part = open.get(id)
      if (part !== undefined) emit({ type: 'text-end', part })
      if (type.endsWith('start')) open.set(id, String(nextSerial(state)))
      else if (part === undefined) emit(violation(`The part ${id} has no start.`))
      else open.delete(id)
      return
    }
    case 'start-step':
      run.inStep = true
      run.steps++
      return emit({ type: 'budget', budget: { steps: run.steps } })
    case 'finish-step':
      run.inStep = false
      run.cutOff = hasOpenParts(run)
      for (const part of [...run.text.values(), ...run.reasoning.values()]) emit({ type: 'text-end', part })
      run.text.clear()
      run.reasoning.clear()
      return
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
      if (type.startsWith('tool-')) return readCallChunk(chunk, emit, run.calls, at)
      if (isAside(type)) return emitAside(chunk, emit, state.reply, at)
      return emit({ type: 'unknown', kind: type })
  }
}

function hasOpenParts({ text, reasoning, calls }: RunState): boolean {
  return text.size + reasoning.size + calls.inputs.size > 0
}

function endingOf({ type, reason, finishReason = 'other' }: RecordObject, run: RunState): Ending {
  if (run.error !== undefined || finishReason === 'error')
    return { outcome: 'failed', error: { message: run.error } }
  if (type === 'abort') return { outcome: /timed? ?out/i.test(toText(reason)) ? 'timed-out' : 'cancelled' }
  // A stream need not send `finish`, so long as it has left nothing half done.
  if (type === 'done' && (run.inStep || hasOpenParts(run))) return CUT_OFF
  if (finishReason === 'content-filter') return { outcome: 'failed', error: { code: finishReason } }
  if (run.calls.awaitingApproval.size) return { outcome: 'awaiting-approval' }
  if (finishReason === 'length') return { outcome: 'limit-reached', error: { code: 'max-output' } }
  // This is how the SDK passes on a provider's stream that just stopped.
  return run.cutOff && finishReason === 'other' ? CUT_OFF : { outcome: 'succeeded' }
}
