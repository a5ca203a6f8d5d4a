// What a chunk of a stream and a part of a saved message have in common.
import type { RecordObject } from '../../core/log/record.ts'
import type { Ending } from '../../core/timeline/events.ts'
import { isDataUrl } from '../../util/dataUrl.ts'
import { asFields, asList, asText, toText } from '../../util/fields.ts'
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

/** Whether a part comes between two steps. */
export function isBoundary({ type }: RecordObject): boolean {
  return type === 'step-start' || type === 'steering-message'
}

export function isToolPart({ type }: RecordObject): boolean {
  return type === 'dynamic-tool' || toText(type).startsWith('tool-')
}

export function toolNameOf(part: RecordObject): string {
  return part.type === 'dynamic-tool'
    ? (asText(part.toolName) ?? '')
    : toText(part.type).slice('tool-'.length)
}

/** The user's answer to an approval begins a new run. The route's own does not. */
export function wasAnsweredByUser({ approval }: RecordObject): boolean {
  const { approved, isAutomatic } = asFields(approval)
  return approved !== undefined && !isAutomatic
}

/** Why the kit closed this call, if it did. */
export function closedAs({ errorText, approval }: RecordObject): string | undefined {
  return [CANCELLED, INTERRUPTED].find((words) => words === (errorText ?? asFields(approval).reason))
}

/** An MCP tool does not throw. It says in its output that it has failed, and the SDK passes that on as any other. */
export function isErrorOutput(output: unknown): boolean {
  const { isError, content } = asFields(output)
  return isError === true && Array.isArray(content)
}
