import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import type { Ending } from '../../core/timeline/events.ts'
import { asFields, asList, asText, isObject, needOneOf, needText, toText } from '../../util/fields.ts'
import { CANCELLED, CUT_OFF, emitAside, INTERRUPTED, isToolPart, toolNameOf } from './content.ts'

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

/** A replay of the run after an approval begins with these calls' results, which the message has already. */
export function approvedAndAnswered({ parts }: RecordObject): string[] {
  return asList(parts)
    .map(asFields)
    .filter(
      ({ approval, state, preliminary }) =>
        approval && !preliminary && /^output-(available|error)$/.test(String(state)),
    )
    .map(({ toolCallId }) => String(toolCallId))
}

function readPart(part: RecordObject, name: string, emit: Emit, reply: number): void {
  const { type, state } = part
  if (type === 'text' || type === 'reasoning') {
    emit({ type: 'delta', kind: type, part: name, text: needText(part, 'text') })
    return emit({ type: 'text-end', part: name })
  }
  if (!isToolPart(part)) return emitAside(part, emit, reply)
  const toolCallId = needText(part, 'toolCallId')
  const { id, approved = state === 'output-denied' ? false : undefined, reason } = asFields(part.approval)
  const input = part.input === undefined && state !== 'input-streaming' ? part.rawInput : part.input
  emit({ type: 'tool-call', toolCallId, name: toolNameOf(part), input })
  if (closedAs(part)) return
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

/** Why the kit closed this call, if it did. */
function closedAs({ errorText, approval }: RecordObject): string | undefined {
  return [CANCELLED, INTERRUPTED].find((words) => words === (errorText ?? asFields(approval).reason))
}

/** A message does not say how it ended, but one that was cut off has a part of its last step left open. */
function endingOf(parts: readonly RecordObject[]): Ending {
  if (parts.some(({ state }) => state === 'approval-requested')) return { outcome: 'awaiting-approval' }
  if (parts.some((part) => closedAs(part) === CANCELLED)) return { outcome: 'cancelled', tentative: true }
  const isOpen = (part: RecordObject) =>
    part.preliminary ||
    closedAs(part) ||
    /streaming|input-available|approval-responded/.test(String(part.state))
  const lastStep = parts.slice(parts.findLastIndex(({ type }) => type === 'step-start') + 1)
  return lastStep.some(isOpen) ? CUT_OFF : { outcome: 'succeeded' }
}
