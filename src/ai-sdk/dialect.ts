import { growth } from '../core/data.ts'
import type { Dialect, Emit, RecordObject } from '../core/dialect.ts'
import { isObject } from '../core/errors.ts'
import { type Ending, violation } from '../core/events.ts'
import { factOf } from '../core/local.ts'
import { reduceParts } from '../core/reducer/parts.ts'
import { asCount, asText, needText, toText } from '../core/shape.ts'
import { growInput, type InputText, parsePartial } from '../core/toolInput.ts'
import { emitAside, type ReadUsage, readSdkUsage } from './content.ts'
import { CUT_OFF, readMessage } from './saved.ts'

export type { ReadUsage }

export interface AiSdkDialectState {
  /** Counts messages and parts, since the SDK uses the same part ids over and over. */
  serial: number
  reply: number
  messageId?: string
  run?: RunState
}

interface RunState {
  /** The names of the open parts, by the SDK's ids. */
  readonly text: Map<string, string>
  readonly reasoning: Map<string, string>
  readonly inputs: Map<string, InputText & { readonly plain: boolean }>
  readonly approvals: Set<string>
  /** Calls whose input the SDK refused. */
  readonly rejected: Set<string>
  readonly counted: Partial<Record<string, number>>
  metadata?: RecordObject
  steps: number
  /** A step ended with text still open. */
  cutOff?: boolean
  error?: string
  ended?: boolean
}

const OWN_TYPES = /^(start|(start|finish)-step|(text|reasoning)-(start|end)|tool-(in|out)put-\w+)$/

export function createDialect(readUsage: ReadUsage): Dialect<AiSdkDialectState> {
  return {
    name: 'ai-sdk',
    recognizes: (record) =>
      OWN_TYPES.test(String(record.type)) ||
      (record.type === 'text-delta' && 'delta' in record) ||
      isMessage(record),
    start: () => ({ serial: 0, reply: 0 }),
    reduce: reduceParts,
    note(record, state) {
      const fact = factOf(record)
      if (fact === 'prompt') state.reply = ++state.serial
      if (fact === 'prompt' || fact === 'run') state.run = undefined
    },
    read(record, emit, state) {
      if (isMessage(record)) {
        state.reply = ++state.serial
        state.messageId = asText(record.id)
        state.run = undefined
        readMessage(record, emit, state.reply)
        return countUsage(record.metadata, emit, createRun(), readUsage)
      }
      const at = asCount(record.timestamp)
      if (!state.run || (record.type === 'start' && state.run.ended)) begin(record, emit, state, at)
      readChunk(record, emit, state, state.run as RunState, at)
      if (record.messageMetadata) countUsage(record.messageMetadata, emit, state.run as RunState, readUsage)
    },
  }
}

/** Reads the AI SDK's UI message stream, and whole `UIMessage`s. */
export const aiSdk: Dialect<AiSdkDialectState> = /* @__PURE__ */ createDialect(readSdkUsage)

export function isMessage(record: RecordObject): boolean {
  return record.type === undefined && 'parts' in record
}

function createRun(): RunState {
  return {
    text: new Map(),
    reasoning: new Map(),
    inputs: new Map(),
    approvals: new Set(),
    rejected: new Set(),
    counted: {},
    steps: 0,
  }
}

function begin({ messageId }: RecordObject, emit: Emit, state: AiSdkDialectState, at?: number): void {
  // In a log with no prompts, only a new id tells the next reply from more of the last.
  if (state.run && messageId !== undefined && messageId !== state.messageId) state.reply = ++state.serial
  else emit({ type: 'resume' })
  emit({ type: 'run-start', fresh: true, at })
  state.messageId = asText(messageId) ?? state.messageId
  state.run = createRun()
}

function readChunk(
  chunk: RecordObject,
  emit: Emit,
  state: AiSdkDialectState,
  run: RunState,
  at?: number,
): void {
  const { type } = chunk
  switch (type) {
    case 'text-delta':
    case 'reasoning-delta': {
      const kind = type === 'text-delta' ? 'text' : 'reasoning'
      const [id, text] = [needText(chunk, 'id'), needText(chunk, 'delta')]
      let part = run[kind].get(id)
      if (part === undefined) {
        emit(violation(`The ${kind} part ${id} has no start.`))
        run[kind].set(id, (part = String(++state.serial)))
      }
      if (run.ended) goOn(emit, run)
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
      if (type.endsWith('start')) open.set(id, String(++state.serial))
      else if (!open.delete(id)) emit(violation(`The part ${id} has no start.`))
      return
    }
    case 'start-step':
      if (run.ended) goOn(emit, run)
      return emit({ type: 'budget', budget: { steps: ++run.steps } })
    case 'finish-step':
      run.cutOff = run.text.size + run.reasoning.size + run.inputs.size > 0
      for (const part of [...run.text.values(), ...run.reasoning.values()]) emit({ type: 'text-end', part })
      run.text.clear()
      return run.reasoning.clear()
    case 'error':
      run.error = needText(chunk, 'errorText')
      // More may follow, but it cannot make the turn a success.
      return emit({ type: 'run-end', outcome: 'failed', tentative: true, error: { message: run.error }, at })
    case 'abort':
      return end(
        emit,
        run,
        { outcome: /timed? ?out/i.test(toText(chunk.reason)) ? 'timed-out' : 'cancelled' },
        at,
      )
    case 'finish':
      return end(emit, run, endingOf(run, asText(chunk.finishReason)), at)
    case 'done': {
      // A stream that is written by hand need not send `finish`. One from `streamText` has steps, and must.
      const whole = !run.steps && !run.text.size && !run.reasoning.size && !run.inputs.size
      if (!run.ended) end(emit, run, whole || run.error !== undefined ? endingOf(run) : CUT_OFF, at)
      return
    }
    case 'start':
    case 'message-metadata':
      return
    default:
      if (!readToolChunk(chunk, emit, run, at) && !emitAside(chunk, emit, state.reply, at))
        emit({ type: 'unknown', kind: needText(chunk, 'type') })
  }
}

/** Says whether the chunk was about a call. */
function readToolChunk(chunk: RecordObject, emit: Emit, run: RunState, at?: number): boolean {
  const { type } = chunk
  if (
    !/^tool-(input-(start|delta|available|error)|output-(available|error|denied)|approval-request)$/.test(
      String(type),
    )
  )
    return false
  const toolCallId = needText(chunk, 'toolCallId')
  const streamed = run.inputs.get(toolCallId)
  const announce = (input?: unknown) => {
    const name = needText(chunk, 'toolName')
    if (run.ended) goOn(emit, run)
    if (!streamed) emit({ type: 'tool-call', toolCallId, name, input, at })
  }
  const fail = () =>
    emit({ type: 'tool-result', toolCallId, output: toText(chunk.errorText), isError: true, at })
  if (type === 'tool-input-delta') {
    const piece = needText(chunk, 'inputTextDelta')
    if (!streamed) emit(violation(`The input of ${toolCallId} has no start.`))
    else if (growInput(streamed, piece))
      emit({
        type: 'tool-update',
        toolCallId,
        change: { input: streamed.plain ? streamed.text : parsePartial(streamed.text) },
      })
  } else if (type === 'tool-input-start') {
    announce()
    run.inputs.set(toolCallId, { text: '', parsedLength: 0, plain: chunk.inputEncoding === 'text' })
    emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
  } else if (type === 'tool-input-available' || type === 'tool-input-error') {
    announce(chunk.input)
    if (run.inputs.delete(toolCallId))
      emit({ type: 'tool-update', toolCallId, change: { input: chunk.input, inputStreaming: undefined } })
    if (type === 'tool-input-error' && run.rejected.add(toolCallId)) fail()
  } else if (type === 'tool-approval-request') {
    emit({ type: 'approval-request', toolCallId, approvalId: needText(chunk, 'approvalId') })
    run.approvals.add(toolCallId)
  } else if (type === 'tool-output-denied') emit({ type: 'approval-answer', toolCallId, approved: false })
  else if (type === 'tool-output-error') {
    // The SDK reports a bad input a second time, as the call's error.
    if (!run.rejected.delete(toolCallId)) fail()
  } else if (chunk.preliminary)
    emit({ type: 'tool-update', toolCallId, change: { output: toText(chunk.output) } })
  else emit({ type: 'tool-result', toolCallId, output: toText(chunk.output), at })
  return true
}

/** Streams that are merged into one response each send a `finish`. */
function goOn(emit: Emit, run: RunState): void {
  run.ended = false
  emit({ type: 'resume' })
}

function end(emit: Emit, run: RunState, ending: Ending, at?: number): void {
  run.ended = true
  emit({ type: 'run-end', ...ending, at })
}

function endingOf(run: RunState, reason?: string): Ending {
  if (run.error !== undefined || reason === 'error')
    return { outcome: 'failed', error: { message: run.error } }
  if (reason === 'content-filter') return { outcome: 'failed', error: { code: reason } }
  if (run.approvals.size) return { outcome: 'awaiting-approval' }
  if (reason === 'length') return { outcome: 'limit-reached', error: { code: 'max-output' } }
  // This is how the SDK passes on a provider's stream that just stopped.
  return run.cutOff && (reason ?? 'other') === 'other' ? CUT_OFF : { outcome: 'succeeded' }
}

/** Metadata is merged as it comes, so its figures are running totals. */
function countUsage(metadata: unknown, emit: Emit, run: RunState, readUsage: ReadUsage): void {
  if (!isObject(metadata)) return
  const { provider, model, ...totals } = readUsage((run.metadata = { ...run.metadata, ...metadata })) ?? {}
  const { costUsd, ...tokens } = growth(totals, run.counted)
  const models = Object.keys(tokens).length ? [{ provider, model, ...tokens }] : []
  if (models.length || costUsd) emit({ type: 'usage', models, costUsd })
}
