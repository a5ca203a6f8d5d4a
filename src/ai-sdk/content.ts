// What a chunk of a stream and a part of a saved message have in common.
import type { Emit, RecordObject } from '../core/dialect.ts'
import { isObject } from '../core/errors.ts'
import { asCount, asFields, asText, needText } from '../core/shape.ts'
import type { ModelUsage, Notice } from '../core/timeline.ts'

/** Finds a response's running totals in its message's metadata. */
export type ReadUsage = (metadata: RecordObject) => (ModelUsage & { readonly costUsd?: number }) | undefined

export const readSdkUsage: ReadUsage = (metadata) => {
  const usage = [metadata.totalUsage, metadata.usage].find(isObject) ?? metadata
  const details = asFields(usage.inputTokenDetails)
  return {
    model: asText(metadata.model ?? metadata.modelId),
    inputTokens: asCount(usage.inputTokens),
    outputTokens: asCount(usage.outputTokens),
    cachedInputTokens: asCount(details.cacheReadTokens ?? usage.cachedInputTokens),
    cacheWriteTokens: asCount(details.cacheWriteTokens),
  }
}

/** Emits a source, a file or a `data-*` part. Says whether it was one. `reply` tells one message's parts from another's. */
export function emitAside(part: RecordObject, emit: Emit, reply: number, at?: number): boolean {
  const type = needText(part, 'type')
  const notice = noticeOf(type, part)
  const name =
    notice?.type === 'data' && part.id !== undefined ? `${reply} ${type} ${needText(part, 'id')}` : undefined
  if (notice && !part.transient) emit({ type: 'notice', notice, part: name, at })
  return Boolean(notice)
}

function noticeOf(type: string, part: RecordObject): Notice | undefined {
  if (type === 'source-url') return { type: 'source', url: needText(part, 'url'), title: asText(part.title) }
  if (type === 'source-document')
    return { type: 'source', title: asText(part.title) ?? asText(part.filename) }
  if (type === 'file')
    return {
      type: 'file',
      name: asText(part.filename),
      mediaType: asText(part.mediaType),
      url: needText(part, 'url'),
    }
  return type.startsWith('data-')
    ? { type: 'data', name: type.slice('data-'.length), value: part.data }
    : undefined
}

export function isToolPart({ type }: RecordObject): boolean {
  return type === 'dynamic-tool' || String(type).startsWith('tool-')
}

export function toolNameOf(part: RecordObject): string {
  return part.type === 'dynamic-tool'
    ? (asText(part.toolName) ?? '')
    : String(part.type).slice('tool-'.length)
}
