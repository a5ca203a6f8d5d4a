// Leaves out of a log the chunks that a later one replaces. Each is replaced within its own stretch of chunks, with no
// local record or saved message between the two. A path of versions has all of such a stretch or none of it.
import type { RecordObject } from '../../core/log/record.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { asFields, asText, isObject, toText } from '../../util/fields.ts'
import { isTooDeep } from '../../util/limits.ts'
import { compactByTurn, isMarked, type TurnRecords } from '../runs/compactTurns.ts'
import { type Delta, joinDeltas } from '../runs/joinDeltas.ts'
import { isMessage } from './content.ts'
import { unknownFieldsOf } from './unknown.ts'

/** Takes the place of a chunk that is left out. */
const DROPPED = Symbol('dropped')
/** A chunk sets these on its call only if it has them. */
const OUTPUT_EXTRAS = ['providerExecuted', 'title', 'toolMetadata', 'providerMetadata']
/** The timeline takes no time from these, unless one is the first of its run. */
const UNTIMED = /^((start|finish)-step|(text|reasoning)-(start|end)|message-metadata)$/
const DELTAS = new Map<unknown, Delta>([
  ['text-delta', { field: 'delta' }],
  ['reasoning-delta', { field: 'delta', hasEndTime: true }],
])

interface Compaction {
  readonly log: unknown[]
  /** Once a run has ended, more chunks may begin another turn. After `finished`, a merged stream may take it up again. */
  phase: 'running' | 'finished' | 'stopped'
  /** The position at which the stretch began. Its first chunk may be what starts the run. */
  start: number
  /** The turn's calls that have their input and no result. */
  readonly openCalls: Set<unknown>
  /** The turn's calls that had a result while they were not open. Their input may come after it, and end them. */
  readonly strayResults: Set<unknown>
  /** The turn's calls that any chunk has named. */
  readonly namedCalls: Set<unknown>
  // The rest are positions in this stretch.
  /** The first chunk of each data part, which gives the part its place and time. */
  readonly dataParts: Map<string, number>
  /** The deltas of each input that is still arriving. */
  readonly inputs: Map<unknown, number[]>
  /** The start of each such input, if that was the first chunk to name its call. */
  readonly inputStarts: Map<unknown, number>
  /** Each call's latest preliminary output. */
  readonly previews: Map<unknown, number>
}

export function endsRun({ type }: RecordObject): boolean {
  return type === 'finish' || type === 'abort' || type === 'error' || type === 'done'
}

/** Fewer records, with the same timeline and messages on every path. */
export const compact: (records: readonly unknown[]) => unknown[] = /* @__PURE__ */ compactByTurn({
  compact: (turns) => turns.map((turn) => (isMarked(turn) ? turn : compactTurn(turn))),
  ends: endsRun,
})

function compactTurn(records: TurnRecords): TurnRecords {
  const compaction: Compaction = {
    log: [...records],
    phase: 'running',
    start: 0,
    openCalls: new Set(),
    strayResults: new Set(),
    namedCalls: new Set(),
    dataParts: new Map(),
    inputStarts: new Map(),
    inputs: new Map(),
    previews: new Map(),
  }
  for (const [position, record] of records.entries()) {
    const isChunk = isObject(record) && !localKindOf(record) && !isMessage(record)
    if (isChunk) readChunk(compaction, record, position)
    else endStretch(compaction, asFields(record), position)
  }
  const kept = compaction.log.filter((record) => record !== DROPPED)
  return joinDeltas(kept, ({ type, id }) => (typeof id === 'string' ? DELTAS.get(type) : undefined))
}

function endStretch(compaction: Compaction, record: RecordObject, position: number): void {
  const kind = localKindOf(record)
  compaction.start = position + 1
  compaction.dataParts.clear()
  setPhase(compaction, kind === 'run' || kind === 'prompt' ? 'running' : 'stopped')
  const turnGoesOn = kind === 'run' || kind === 'answer' || kind === 'resume'
  if (!turnGoesOn) compaction.openCalls.clear()
}

function setPhase(compaction: Compaction, phase: Compaction['phase']): void {
  compaction.phase = phase
  compaction.inputs.clear()
  compaction.inputStarts.clear()
  compaction.previews.clear()
}

/** A part that is taken back replaces nothing, and what follows under its name is another part. */
function forgetParts(compaction: Compaction): void {
  compaction.dataParts.clear()
  compaction.openCalls.clear()
  compaction.inputs.clear()
  compaction.inputStarts.clear()
  compaction.previews.clear()
}

function readChunk(compaction: Compaction, chunk: RecordObject, position: number): void {
  const type = toText(chunk.type)
  // In a bare capture, a new id begins another reply, with data parts of its own.
  if (chunk.messageId !== undefined) compaction.dataParts.clear()
  if (type === 'finish-step') compaction.inputStarts.clear()
  if (type === 'reset-step') forgetParts(compaction)
  trim(compaction, chunk, position)
  if (type.startsWith('data-')) readData(compaction, chunk, position)
  else if (type.startsWith('tool-')) readCall(compaction, chunk, position)
  else if (type === 'finish') setPhase(compaction, 'finished')
  else if (endsRun(chunk)) setPhase(compaction, 'stopped')
  else if (compaction.phase === 'finished' && (type === 'start' || type === 'start-step'))
    setPhase(compaction, 'running')
}

/** Leaves out a time that nothing shows, and the stream's close right after its `finish`. */
function trim({ log, start, phase }: Compaction, chunk: RecordObject, position: number): void {
  if (position === start) return
  const { type } = chunk
  if (type === 'done' && asFields(log[position - 1]).type === 'finish' && !saysMore(chunk)) {
    log[position] = DROPPED
  } else if (phase === 'running' && 'timestamp' in chunk && UNTIMED.test(toText(type))) {
    const { timestamp: _, ...untimed } = chunk
    log[position] = untimed
  }
}

function readData({ log, start, dataParts }: Compaction, chunk: RecordObject, position: number): void {
  const { type, id, data, transient } = chunk
  const isValid = id === undefined || typeof id === 'string'
  if (transient && isValid) {
    const { data: _, ...emptied } = chunk
    log[position] = position === start || saysMore(chunk) ? emptied : DROPPED
    return
  }
  if (id === undefined) return
  const key = `${toText(type)} ${toText(id)}`
  const first = dataParts.get(key)
  if (!isValid || saysMore(chunk) || isTooDeep(data)) dataParts.delete(key)
  else if (first === undefined) dataParts.set(key, position)
  else {
    log[first] = { ...asFields(log[first]), data }
    log[position] = DROPPED
  }
}

function readCall(compaction: Compaction, chunk: RecordObject, position: number): void {
  const { log, inputs, inputStarts, previews, openCalls, strayResults, namedCalls } = compaction
  const { type, toolCallId: id } = chunk
  const deltas = inputs.get(id)
  const inputStart = inputStarts.get(id)
  const preview = previews.get(id)
  const isNew = !namedCalls.has(id)
  const wasOpen = openCalls.has(id)
  const isOutput = type === 'tool-output-available' || type === 'tool-output-error'
  const isPreview = isOutput && Boolean(chunk.preliminary)
  namedCalls.add(id)
  inputs.delete(id)
  previews.delete(id)
  if (!isPreview && type !== 'tool-approval-request') openCalls.delete(id)
  if (isOutput && !isPreview && !wasOpen) strayResults.add(id)
  if (compaction.phase !== 'running' || typeof id !== 'string' || saysMore(chunk)) return

  const isNamed = asText(chunk.toolName) !== undefined
  if (type === 'tool-input-start' && isNamed) {
    inputs.set(id, [])
    if (isNew) inputStarts.set(id, position)
    else inputStarts.delete(id)
  }
  if (type === 'tool-input-delta' && deltas && typeof chunk.inputTextDelta === 'string') {
    deltas.push(position)
    inputs.set(id, deltas)
  }
  if (type === 'tool-input-available' && isNamed && !isTooDeep(chunk.input)) {
    for (const delta of deltas ?? []) log[delta] = DROPPED
    if (deltas && inputStart !== undefined) moveInputToStart(log, inputStart, position)
    if (!strayResults.has(id)) openCalls.add(id)
  }
  // The result of a call that is not open may go to another item than its preview did.
  const replacesPreview = preview !== undefined && (isPreview || (isOutput && wasOpen))
  if (replacesPreview) {
    log[position] = { ...chunk, ...extrasLeftBy(asFields(log[preview]), chunk) }
    log[preview] = DROPPED
  }
  // An output that comes ahead of its call's input is held back, and a later one does not inherit from it.
  const canBeReplaced = position !== compaction.start && (wasOpen || !hasExtras(chunk))
  if (isPreview && canBeReplaced) previews.set(id, position)
}

/** A whole input also begins its call, so it can take the place and time of the start. */
function moveInputToStart(log: unknown[], startPosition: number, position: number): void {
  const start = asFields(log[startPosition])
  const input = asFields(log[position])
  if (start.toolName !== input.toolName || start.dynamic !== input.dynamic) return
  log[startPosition] = { ...input, ...extrasLeftBy(start, input), timestamp: start.timestamp }
  log[position] = DROPPED
}

/** What a chunk had set on its call, and the next one leaves as it is. */
function extrasLeftBy(earlier: RecordObject, later: RecordObject): RecordObject {
  const left = OUTPUT_EXTRAS.filter((field) => sets(earlier, field) && !sets(later, field))
  return Object.fromEntries(left.map((field) => [field, earlier[field]]))
}

function hasExtras(output: RecordObject): boolean {
  return OUTPUT_EXTRAS.some((field) => sets(output, field))
}

function sets(output: RecordObject, field: string): boolean {
  return field === 'providerMetadata' ? Boolean(output[field]) : output[field] !== undefined
}

/** Any chunk can also speak of its message, or have fields that its part keeps. */
function saysMore(chunk: RecordObject): boolean {
  const { messageId, messageMetadata } = chunk
  return messageId !== undefined || messageMetadata !== undefined || unknownFieldsOf(chunk) !== undefined
}
