// What a chunk of a stream and a part of a saved message have in common.
import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import type { Ending } from '../../core/timeline/events.ts'
import type { Notice } from '../../core/timeline/timeline.ts'
import { isDataUrl } from '../../util/dataUrl.ts'
import { asFields, asList, asText, needText, toText } from '../../util/fields.ts'
import { REMOVED_FILE } from '../runs/files.ts'

export const CUT_OFF: Ending = { outcome: 'failed', error: { code: 'stream_ended' }, tentative: true }

/** What the model is told of a call that never got its result. When a saved message is read, these words mark such a call. */
export const INTERRUPTED = 'The call was interrupted.'
export const CANCELLED = 'The call was cancelled by the user.'

export function isMessage(record: RecordObject): boolean {
  return record.type === undefined && 'parts' in record
}

/** A saved message is a record of its own, so nothing of that record comes before it. */
export function messagesBefore(record: RecordObject, messageId: string): unknown[] | undefined {
  return isMessage(record) && record.id === messageId ? [] : undefined
}

export function messageWithoutFiles(record: RecordObject): RecordObject | undefined {
  if (!isMessage(record) || record.role !== 'user') return undefined
  const parts = asList(record.parts)
  const left = parts.filter((part) => asFields(part).type !== 'file' || !isDataUrl(asFields(part).url))
  if (left.length === parts.length) return undefined
  return { ...record, parts: left.length ? left : [{ type: 'text', text: REMOVED_FILE }] }
}

/** An aside is a source, a file or a `data-*` part. Each becomes a notice. */
export function isAside(type: string): boolean {
  return type === 'source-url' || type === 'source-document' || type === 'file' || type.startsWith('data-')
}

/** `reply` tells one message's parts from another's. A part that is no aside emits nothing. */
export function emitAside(part: RecordObject, emit: Emit, reply: number, at?: number): void {
  const type = needText(part, 'type')
  const notice = noticeOf(type, part)
  const name =
    notice?.type === 'data' && part.id !== undefined ? `${reply} ${type} ${needText(part, 'id')}` : undefined
  if (notice && !part.transient) emit({ type: 'notice', notice, part: name, at })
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
  return type === 'dynamic-tool' || toText(type).startsWith('tool-')
}

export function toolNameOf(part: RecordObject): string {
  return part.type === 'dynamic-tool'
    ? (asText(part.toolName) ?? '')
    : toText(part.type).slice('tool-'.length)
}
