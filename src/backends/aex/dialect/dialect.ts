import type { RecordObject } from '../../../core/log/record.ts'
import type { Dialect } from '../../../core/timeline/dialect.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { isOpen } from '../../../core/timeline/timeline.ts'
import { asCount, asFields, asText, asTime, isObject, needText } from '../../../util/fields.ts'
import { canonicalType, readEnding } from '../ending.ts'
import { readProviderUsage } from '../usage.ts'
import { contentText, toNotice } from './content.ts'
import { readAexLocal } from './local.ts'
import { addStoredMessage, addToPreview, GAP } from './previews.ts'
import { type AexDialectState, createState, lastTurnOf, type Reader } from './state.ts'
import { endRun, enterTurnOfText, send, startRun } from './turns.ts'

/** Reads aex envelopes of every generation. */
export const aex: Dialect<AexDialectState> = {
  name: 'aex',
  recognizes: (record) => typeof record.type === 'string' && 'specversion' in record,
  key: (record) => orderOf(record) ?? asText(record.id),
  order: orderOf,
  start: createState,
  read: (record, emit, state, soFar) => readEnvelope({ emit, state, soFar }, record),
  readLocal: (record, emit, state, soFar) => readLocalRecord({ emit, state, soFar }, record),
}

/** The transport has two kinds of its own: a `preview` stands for deltas, and an `attempt` is only for itself to read. */
function readLocalRecord(reader: Reader, record: RecordObject): void {
  const kind: string | undefined = localKindOf(record)
  if (kind === 'preview') {
    const gaps = Array.isArray(record.gaps) ? record.gaps.map(Number) : undefined
    readDelta(reader, record, asFields(record.data), gaps)
  } else if (kind !== 'attempt') {
    readAexLocal(reader, record)
  }
}

/** A live delta has no place in the stored order. aex's client gives it the sequence of a neighbour. */
function orderOf(record: RecordObject): number | undefined {
  return record.liveSequence === undefined ? asCount(record.sequence) : undefined
}

function readEnvelope(reader: Reader, record: RecordObject): void {
  const { data } = record
  if (record.channel === 'log' || record.type === 'LOG') return
  // Deltas go first, since they are nearly every record.
  const isDelta = record.type === 'TEXT_MESSAGE_CONTENT' && isObject(data) && data.delta === true
  if (isDelta) return readDelta(reader, record, data)
  const type = needText(record, 'type')
  if (!isObject(data)) throw new TypeError('"data" should be an object.')
  if (type === 'TEXT_MESSAGE_CONTENT') return readStoredMessage(reader, record, data)
  const at = asTime(record.time)
  switch (canonicalType(type)) {
    case 'TOOL_CALL_START': {
      const toolCallId = needText(data, 'id')
      const name = needText(data, 'name')
      const input = data.arguments ?? data.input ?? data.args ?? data.params
      enterRun(reader, record)
      return send(reader, { type: 'tool-call', toolCallId, name, input, at })
    }
    case 'TOOL_CALL_RESULT': {
      const toolCallId = needText(data, 'id')
      const isError = data.isError === true
      enterRun(reader, record)
      return send(reader, { type: 'tool-result', toolCallId, output: contentText(data.content), isError, at })
    }
    case 'RUN_STARTED':
      return readRunStart(reader, record, data)
    case 'RUN_FINISHED':
    case 'RUN_ERROR':
      return readRunEnd(reader, record, data)
    case 'CUSTOM':
      return readCustom(reader, record, needText(data, 'name'), data.value)
    default:
      return reader.emit({ type: 'unknown', kind: type })
  }
}

function readStoredMessage(reader: Reader, record: RecordObject, data: RecordObject): void {
  const text = needText(data, 'text')
  const truncated = data.truncated === true || undefined
  enterRun(reader, record)
  enterTurnOfText(reader, asCount(data.turnSeq))
  const at = asTime(record.time)
  addStoredMessage(reader, { type: 'text', text, part: asText(data.messageId), truncated, late: true, at })
}

function readDelta(reader: Reader, record: RecordObject, data: RecordObject, gaps?: number[]): void {
  const { state } = reader
  const text = needText(data, 'text')
  const messageId = asText(data.messageId)
  const turnNumber = asCount(data.turnSeq)
  // A live delta has no place in the order, so it counts only inside its own run.
  if (state.runId !== undefined && (state.runEnded || record.runId !== state.runId)) return
  const live = asCount(record.liveSequence)
  const skipsNumbers = live !== undefined && live > (state.liveSequence ?? live) + 1
  state.liveSequence = live
  if (isStale(reader, messageId, turnNumber)) return
  enterTurnOfText(reader, turnNumber)
  // With no preview, the lost deltas may be those of a message that has been stored since.
  if (skipsNumbers && state.turn.previews.length) addToPreview(reader, GAP, messageId, [0])
  addToPreview(reader, text, messageId, gaps)
}

/** A delta is worthless once its stored message, or the end of its turn, has been seen. */
function isStale(reader: Reader, messageId: string | undefined, turnNumber: number | undefined): boolean {
  const last = lastTurnOf(reader)
  if (!last) return false
  if (turnNumber !== undefined && turnNumber !== last.number) return turnNumber < last.number
  if (turnNumber !== undefined && !isOpen(last.outcome)) return true
  const { storedMessageIds } = reader.state.turn
  return messageId !== undefined && storedMessageIds.size > 0 && storedMessageIds.has(messageId)
}

function readRunStart(reader: Reader, record: RecordObject, data: RecordObject): void {
  const { state } = reader
  state.runId = asText(record.runId)
  state.runEnded = false
  state.liveSequence = undefined
  startRun(
    reader,
    { type: 'run-start', model: asText(data.model), at: asTime(record.time) },
    asCount(data.turnSeq),
  )
  reader.emit({ type: 'cost-pending', pending: true })
}

/** A new run id starts a run, even if its `RUN_STARTED` is not in the log. */
function enterRun(reader: Reader, record: RecordObject): void {
  if (typeof record.runId !== 'string') return
  if (record.runId !== reader.state.runId) readRunStart(reader, record, {})
  reader.state.runEnded = false
}

function readRunEnd(reader: Reader, record: RecordObject, data: RecordObject): void {
  const { emit, state } = reader
  enterRun(reader, record)
  readEndingOf(reader, record)
  if (state.runId === undefined && data.providerUsage === undefined && data.costUsd === undefined) return
  state.runEnded = true
  emit({ type: 'usage', models: readProviderUsage(data.providerUsage), costUsd: asCount(data.costUsd) })
  emit({ type: 'cost-pending', pending: false })
}

function readEndingOf(reader: Reader, record: RecordObject): void {
  const ending = readEnding(record)
  if (!ending) return
  endRun(reader, ending, asTime(record.time))
  // In the park generations the cost comes later, on the session record.
  if (record.runId === undefined) reader.emit({ type: 'cost-pending', pending: true })
}

function readCustom(reader: Reader, record: RecordObject, name: string, value: unknown): void {
  const fields = asFields(value)
  const notice = toNotice(name, value, fields)
  if (notice) return send(reader, { type: 'notice', notice, at: asTime(record.time) })
  if (name !== 'aex.usage') return readEndingOf(reader, record)
  // Where runs are named, their terminals carry the usage.
  if (record.runId !== undefined) return
  const entry = {
    inputTokens: fields.input_tokens,
    outputTokens: fields.output_tokens,
    cacheReadInputTokens: fields.cache_read_input_tokens,
    cacheCreationInputTokens: fields.cache_creation_input_tokens,
  }
  reader.emit({ type: 'usage', models: readProviderUsage([entry]) })
}
