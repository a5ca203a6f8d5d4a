import type { Emit, RecordObject } from '../core/dialect.ts'
import { isObject } from '../core/errors.ts'
import type { Ending } from '../core/events.ts'
import { asFields, asList, asText, needOneOf, needText, toText } from '../core/shape.ts'
import { emitAside, isToolPart, toolNameOf } from './content.ts'

export const CUT_OFF: Ending = { outcome: 'failed', error: { code: 'stream_ended' }, tentative: true }

/** Emits a whole `UIMessage`. `reply` is a number that no other message has. */
export function readMessage(message: RecordObject, emit: Emit, reply: number): void {
  const role = needOneOf(message, 'role', ['user', 'assistant', 'system'])
  if (!Array.isArray(message.parts)) throw new TypeError('"parts" should be a list.')
  const parts = asList(message.parts).filter(isObject)
  if (role === 'user') {
    const text = parts.flatMap((part) => (part.type === 'text' && asText(part.text)) || []).join('\n\n')
    const files = parts
      .filter((part) => part.type === 'file')
      .map(({ filename, mediaType, url }) => ({
        name: asText(filename),
        mediaType: asText(mediaType),
        url: asText(url),
      }))
    emit({ type: 'prompt', text, files: files.length ? files : undefined, messageId: asText(message.id) })
  }
  if (role !== 'assistant') return
  emit({ type: 'resume' })
  parts.forEach((part, index) => {
    try {
      readPart(part, `${reply} ${index}`, emit, reply)
    } catch (error) {
      // One bad part must not cost the rest of the message, or its ending.
      emit({
        type: 'problem',
        code: 'malformed-record',
        message: `Malformed part. ${(error as Error).message}`,
      })
    }
  })
  emit({ type: 'run-end', ...endingOf(parts) })
}

function readPart(part: RecordObject, name: string, emit: Emit, reply: number): void {
  const { type, state } = part
  if (type === 'text' || type === 'reasoning') {
    emit({ type: 'delta', kind: type, part: name, text: needText(part, 'text') })
    return emit({ type: 'text-end', part: name })
  }
  if (!isToolPart(part)) return void emitAside(part, emit, reply)
  const toolCallId = needText(part, 'toolCallId')
  const { id, approved, reason } = asFields(part.approval)
  emit({ type: 'tool-call', toolCallId, name: toolNameOf(part), input: part.input ?? part.rawInput })
  if (state === 'input-streaming') emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
  if (id !== undefined) emit({ type: 'approval-request', toolCallId, approvalId: asText(id) })
  if (typeof approved === 'boolean')
    emit({ type: 'approval-answer', toolCallId, approved, reason: asText(reason) })
  if (state === 'output-error')
    emit({ type: 'tool-result', toolCallId, output: toText(part.errorText), isError: true })
  if (state !== 'output-available') return
  const output = toText(part.output)
  emit(
    part.preliminary
      ? { type: 'tool-update', toolCallId, change: { output } }
      : { type: 'tool-result', toolCallId, output },
  )
}

/** A message does not say how it ended, but one that was cut off has a part that was left open. */
function endingOf(parts: readonly RecordObject[]): Ending {
  if (parts.some(({ state }) => state === 'approval-requested')) return { outcome: 'awaiting-approval' }
  const isOpen = ({ state, preliminary }: RecordObject) =>
    preliminary || (typeof state === 'string' && /streaming|input-available|approval-responded/.test(state))
  return parts.some(isOpen) ? CUT_OFF : { outcome: 'succeeded' }
}
