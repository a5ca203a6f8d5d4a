// Leaves out of a log the chunks that a later one replaces. Each is replaced within its own stretch of chunks, with no
// local record or saved message between the two. A path of versions has all of such a stretch or none of it.
import type { RecordObject } from '../../core/log/record.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { asFields, asText, isObject, toText } from '../../util/fields.ts'
import { isTooDeep } from '../../util/limits.ts'
import { joinDeltas } from '../runs/joinDeltas.ts'
import { isMessage } from './content.ts'

/** Takes the place of a chunk that is left out. */
const DROPPED = Symbol('dropped')
/** An output sets these on its call only if it has them. */
const OUTPUT_EXTRAS = ['providerExecuted', 'title', 'toolMetadata', 'providerMetadata']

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
  // The rest are positions in this stretch.
  /** The first chunk of each data part, which gives the part its place and time. */
  readonly dataParts: Map<string, number>
  /** The deltas of each input that is still arriving. */
  readonly inputs: Map<unknown, number[]>
  /** Each call's latest preliminary output. */
  readonly previews: Map<unknown, number>
}

/** Fewer records, with the same timeline and messages on every path. */
export function compact(records: readonly unknown[]): unknown[] {
  const compaction: Compaction = {
    log: [...records],
    phase: 'running',
    start: 0,
    openCalls: new Set(),
    strayResults: new Set(),
    dataParts: new Map(),
    inputs: new Map(),
    previews: new Map(),
  }
  for (const [position, record] of records.entries()) {
    const isChunk = isObject(record) && !localKindOf(record) && !isMessage(record)
    if (isChunk) readChunk(compaction, record, position)
    else endStretch(compaction, asFields(record), position)
  }
  return joinDeltas(compaction.log.filter((record) => record !== DROPPED))
}

function endStretch(compaction: Compaction, record: RecordObject, position: number): void {
  const kind = localKindOf(record)
  compaction.start = position + 1
  compaction.dataParts.clear()
  setPhase(compaction, kind === 'run' || kind === 'prompt' ? 'running' : 'stopped')
  const turnGoesOn = kind === 'run' || kind === 'answer' || kind === 'resume'
  if (kind === 'prompt') compaction.strayResults.clear()
  if (!turnGoesOn) compaction.openCalls.clear()
}

function setPhase(compaction: Compaction, phase: Compaction['phase']): void {
  compaction.phase = phase
  compaction.inputs.clear()
  compaction.previews.clear()
}

function readChunk(compaction: Compaction, chunk: RecordObject, position: number): void {
  const type = toText(chunk.type)
  // In a bare capture, a new id begins another reply, with data parts of its own.
  if (chunk.messageId !== undefined) compaction.dataParts.clear()
  if (type.startsWith('data-')) readData(compaction, chunk, position)
  else if (type.startsWith('tool-')) readCall(compaction, chunk, position)
  else if (type === 'finish') setPhase(compaction, 'finished')
  else if (type === 'abort' || type === 'error' || type === 'done') setPhase(compaction, 'stopped')
  else if (compaction.phase === 'finished' && (type === 'start' || type === 'start-step'))
    setPhase(compaction, 'running')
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
  const { log, inputs, previews, openCalls, strayResults } = compaction
  const { type, toolCallId: id } = chunk
  const deltas = inputs.get(id)
  const preview = previews.get(id)
  const wasOpen = openCalls.has(id)
  const isOutput = type === 'tool-output-available' || type === 'tool-output-error'
  const isPreview = isOutput && Boolean(chunk.preliminary)
  inputs.delete(id)
  previews.delete(id)
  if (!isPreview && type !== 'tool-approval-request') openCalls.delete(id)
  if (isOutput && !isPreview && !wasOpen) strayResults.add(id)
  if (compaction.phase !== 'running' || typeof id !== 'string' || saysMore(chunk)) return

  const isNamed = asText(chunk.toolName) !== undefined
  if (type === 'tool-input-start' && isNamed) inputs.set(id, [])
  if (type === 'tool-input-delta' && deltas && typeof chunk.inputTextDelta === 'string') {
    deltas.push(position)
    inputs.set(id, deltas)
  }
  if (type === 'tool-input-available' && isNamed && !isTooDeep(chunk.input)) {
    for (const delta of deltas ?? []) log[delta] = DROPPED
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

/** What an output had set on its call, and the next one leaves as it is. */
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

/** Any chunk can also speak of its message. */
function saysMore({ messageId, messageMetadata }: RecordObject): boolean {
  return messageId !== undefined || messageMetadata !== undefined
}
