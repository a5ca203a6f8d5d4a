// What each chunk does to the reply. Where the SDK's reader would throw, this keeps what it can.
import type { RecordObject } from '../../../core/log/record.ts'
import { asFields, asList, asText, isObject, toText } from '../../../util/fields.ts'
import { announcesCall, endsRecap } from '../recap.ts'
import { unknownFieldsOf } from '../unknown.ts'
import { isSettled, readCallChunk } from './callParts.ts'
import { addPart, dataKey, type Draft, replyOf, resetStep, startStep } from './draft.ts'
import { mayBe, type Part, type SdkVersion } from './message.ts'

export function readChunk(draft: Draft, chunk: RecordObject): void {
  draft.mayRecap &&= !endsRecap(chunk)
  const isRepeat = draft.mayRecap && announcesCall(chunk) && isSettled(draft.ownCalls.get(chunk.toolCallId))
  if (!isRepeat) readContent(draft, chunk)
  if (chunk.messageMetadata == null) return
  const reply = replyOf(draft)
  reply.metadata = mergeDeep(reply.metadata, chunk.messageMetadata)
}

function readContent(draft: Draft, chunk: RecordObject): void {
  const { type } = chunk
  if (typeof type !== 'string') return
  switch (type) {
    case 'text-delta':
    case 'text-start':
    case 'text-end':
      return readText(draft, 'text', chunk)
    case 'reasoning-delta':
    case 'reasoning-start':
    case 'reasoning-end':
      return readText(draft, 'reasoning', chunk)
    case 'start-step':
      addPart(draft, { type: 'step-start', ...unknownFieldsOf(chunk) })
      return startStep(draft)
    case 'finish-step':
      return readStepEnd(draft, chunk)
    case 'reset-step':
      return resetStep(draft)
    case 'start': {
      const reply = replyOf(draft)
      reply.id = asText(chunk.messageId) ?? reply.id
      return
    }
    case 'finish':
    case 'abort':
    case 'error':
    case 'done':
    case 'message-metadata':
      return
    default:
      if (type.startsWith('tool-')) return readCallChunk(draft, chunk)
      return type.startsWith('data-') ? readData(draft, chunk) : readWholePart(draft, chunk)
  }
}

function readText(draft: Draft, kind: 'text' | 'reasoning', chunk: RecordObject): void {
  const { type, id, delta, providerMetadata, citations } = chunk
  const isStart = type === 'text-start' || type === 'reasoning-start'
  const isEnd = type === 'text-end' || type === 'reasoning-end'
  let part = isStart ? undefined : draft[kind].get(id)
  if (!part) {
    if (isEnd) return
    part = addPart(draft, { type: kind, ...(kind === 'reasoning' && { id }), text: '', state: 'streaming' })
    draft[kind].set(id, part)
  }
  if (typeof delta === 'string') part.text = toText(part.text) + delta
  if (providerMetadata) part.providerMetadata = providerMetadata
  if (citations) part.citations = citations
  Object.assign(part, unknownFieldsOf(chunk))
  if (!isEnd) return
  part.state = 'done'
  draft[kind].delete(id)
}

/** A tool may work on past its step. The steps record what the model was told meanwhile, and when the result came. */
function readStepEnd(draft: Draft, chunk: RecordObject): void {
  const parts = draft.messages.at(-1)?.parts ?? []
  for (const result of asList(chunk.runningToolResults)) {
    const call = draft.ownCalls.get(asFields(result).toolCallId)
    const step = call && parts.slice(0, parts.indexOf(call)).findLast(isStepStart)
    if (step) step.runningToolResults = [...asList(step.runningToolResults), result]
  }
  const step = parts.findLast(isStepStart)
  if (!step) return
  if (chunk.lateToolCallIds)
    step.lateToolCallIds = [...asList(step.lateToolCallIds), ...asList(chunk.lateToolCallIds)]
  Object.assign(step, unknownFieldsOf(chunk))
}

function isStepStart({ type }: Part): boolean {
  return type === 'step-start'
}

function readData(draft: Draft, chunk: RecordObject): void {
  if (chunk.transient) return
  const known = chunk.id === undefined ? undefined : draft.dataParts.get(dataKey(chunk))
  const isInReply = draft.messages.at(-1)?.role === 'assistant'
  if (known && isInReply) Object.assign(known, { data: chunk.data }, unknownFieldsOf(chunk))
  else addPart(draft, partOf(chunk))
}

/** A bare type has nothing to send back. */
function readWholePart(draft: Draft, chunk: RecordObject): void {
  const part = partOf(chunk)
  if (part.transient || Object.keys(part).length === 1 || !isPartIn(draft.version, part)) return
  if (part.type === 'file' && draft.version === 5) delete part.providerMetadata
  addPart(draft, part)
}

/** A route may make up a type of chunk. As a part, that would have the SDK's validator refuse every later request. */
function isPartIn(version: SdkVersion | undefined, { type, kind }: Part): boolean {
  if (version === 'newer' || type === 'file' || type === 'source-url' || type === 'source-document')
    return true
  if (!mayBe(7, version)) return false
  return (
    type === 'reasoning-file' ||
    type === 'steering-message' ||
    (type === 'custom' && typeof kind === 'string')
  )
}

function partOf({ timestamp: _, messageMetadata: _metadata, ...part }: RecordObject): Part {
  return part
}

function mergeDeep(base: unknown, more: unknown): unknown {
  if (!isObject(base) || !isObject(more)) return more
  const merged = Object.entries(more).map(([key, value]) => [key, mergeDeep(base[key], value)])
  return { ...base, ...Object.fromEntries(merged) }
}
