import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect, Emit } from '../../core/timeline/dialect.ts'
import type { Notice } from '../../core/timeline/timeline.ts'
import { asCount, asFields, asText, asTime, isObject, messageOf, needText } from '../../util/fields.ts'
import { canonicalType, readEnding } from './ending.ts'
import { readProviderUsage } from './usage.ts'

export interface AexDialectState {
  /** Only the run-terminal generation names its runs. */
  runId?: string
  runEnded?: boolean
  liveSequence?: number
}

/** Reads aex envelopes of every generation. */
export const aex: Dialect<AexDialectState> = {
  name: 'aex',
  recognizes: (record) => typeof record.type === 'string' && 'specversion' in record,
  key: (record) => orderOf(record) ?? asText(record.id),
  order: orderOf,
  start: () => ({}),
  read(record, emit, state) {
    const { data } = record
    if (record.channel === 'log' || record.type === 'LOG') return
    const type = needText(record, 'type')
    if (!isObject(data)) throw new TypeError('"data" should be an object.')
    if (type === 'TEXT_MESSAGE_CONTENT') return readText(record, data, emit, state)
    const at = asTime(record.time)
    switch (canonicalType(type)) {
      case 'TOOL_CALL_START': {
        const [id, name] = [needText(data, 'id'), needText(data, 'name')]
        const input = data.arguments ?? data.input ?? data.args ?? data.params
        enterRun(record, emit, state)
        return emit({ type: 'tool-call', toolCallId: id, name, input, at })
      }
      case 'TOOL_CALL_RESULT': {
        const toolCallId = needText(data, 'id')
        const isError = data.isError === true
        enterRun(record, emit, state)
        return emit({ type: 'tool-result', toolCallId, output: contentText(data.content), isError, at })
      }
      case 'RUN_STARTED':
        return startRun(record, emit, state, data)
      case 'RUN_FINISHED':
      case 'RUN_ERROR':
        return endRun(record, data, emit, state)
      case 'CUSTOM':
        return readCustom(record, needText(data, 'name'), data.value, emit)
      default:
        return emit({ type: 'unknown', kind: type })
    }
  },
}

/** The client's view of a live delta has a sequence that is not its own. */
function orderOf(record: RecordObject): number | undefined {
  return record.liveSequence === undefined ? asCount(record.sequence) : undefined
}

function readText(record: RecordObject, data: RecordObject, emit: Emit, state: AexDialectState): void {
  const text = needText(data, 'text')
  const messageId = asText(data.messageId)
  const turn = asCount(data.turnSeq)
  if (data.delta !== true) {
    const truncated = data.truncated === true || undefined
    enterRun(record, emit, state)
    return emit({ type: 'text', text, messageId, turn, truncated, at: asTime(record.time) })
  }
  // A live delta has no place in the order, so it counts only inside its own run.
  if (state.runId !== undefined && (state.runEnded || record.runId !== state.runId)) return
  const live = asCount(record.liveSequence)
  const afterGap = live !== undefined && live > (state.liveSequence ?? live) + 1
  state.liveSequence = live
  emit({ type: 'delta', text, messageId, turn, provisional: true, afterGap })
}

function startRun(record: RecordObject, emit: Emit, state: AexDialectState, data?: RecordObject): void {
  Object.assign(state, { runId: asText(record.runId), runEnded: false, liveSequence: undefined })
  emit({
    type: 'run-start',
    turn: asCount(data?.turnSeq),
    model: asText(data?.model),
    at: asTime(record.time),
  })
  emit({ type: 'cost-pending', pending: true })
}

/** A new run id starts a run, even if its `RUN_STARTED` is not in the log. */
function enterRun(record: RecordObject, emit: Emit, state: AexDialectState): void {
  if (typeof record.runId !== 'string') return
  if (record.runId !== state.runId) startRun(record, emit, state)
  state.runEnded = false
}

function endRun(record: RecordObject, data: RecordObject, emit: Emit, state: AexDialectState): void {
  enterRun(record, emit, state)
  endTurn(record, emit)
  if (state.runId === undefined && data.providerUsage === undefined && data.costUsd === undefined) return
  state.runEnded = true
  emit({ type: 'usage', models: readProviderUsage(data.providerUsage), costUsd: asCount(data.costUsd) })
  emit({ type: 'cost-pending', pending: false })
}

function endTurn(record: RecordObject, emit: Emit): void {
  const ending = readEnding(record)
  if (!ending) return
  emit({ type: 'run-end', ...ending, at: asTime(record.time) })
  // In the park generations the cost comes later, on the session record.
  if (record.runId === undefined) emit({ type: 'cost-pending', pending: true })
}

function readCustom(record: RecordObject, name: string, value: unknown, emit: Emit): void {
  const fields = asFields(value)
  const notice = toNotice(name, value, fields)
  if (notice) return emit({ type: 'notice', notice, at: asTime(record.time) })
  if (name !== 'aex.usage') return endTurn(record, emit)
  // Where runs are named, their terminals carry the usage.
  if (record.runId !== undefined) return
  const entry = {
    inputTokens: fields.input_tokens,
    outputTokens: fields.output_tokens,
    cacheReadInputTokens: fields.cache_read_input_tokens,
    cacheCreationInputTokens: fields.cache_creation_input_tokens,
  }
  emit({ type: 'usage', models: readProviderUsage([entry]) })
}

function toNotice(name: string, value: unknown, fields: RecordObject): Notice | undefined {
  if (
    name === 'aex.skill_loaded' ||
    fields.kind === 'skill_loaded' ||
    fields.kind === 'skill_loaded_marker'
  ) {
    return { type: 'skill', name: asText(fields.name) ?? asText(fields.skillId) }
  }
  switch (name) {
    case 'aex.stream_error':
      return { type: 'error', message: messageOf(value) }
    case 'aex.file_uploaded':
      return { type: 'file', name: asText(fields.path) }
    case 'aex.result.decoded':
      return { type: 'result', value: 'value' in fields ? fields.value : value }
    case 'aex.result.refused':
      return { type: 'refusal', reason: asText(fields.reason), detail: asText(fields.detail) }
    default:
      return undefined
  }
}

/** A tool's `content` is any JSON. Text blocks are joined; anything else is shown as JSON. */
function contentText(content: unknown): string {
  if (typeof content === 'string') return content
  if (content === null || content === undefined) return ''
  const texts = Array.isArray(content) ? content.map(blockText) : []
  if (!texts.some((text) => text !== undefined)) return JSON.stringify(content, null, 2)
  return texts.map((text, index) => text ?? JSON.stringify(Reflect.get(content, index))).join('\n')
}

function blockText(block: unknown): string | undefined {
  const text = isObject(block) ? block.text : block
  return typeof text === 'string' ? text : undefined
}
