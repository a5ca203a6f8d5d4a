import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import type { Ending } from '../../core/timeline/events.ts'
import { asFields, asList, asText, isObject, needOneOf, needText, toText } from '../../util/fields.ts'
import { emitAside, emitCitations, saidIn } from './asides.ts'
import { CANCELLED, closedAs, CUT_OFF, isErrorOutput, isToolPart, toolNameOf } from './content.ts'
import { type Note, noteOf, withoutNote } from './note.ts'
import { countUsage, type ReadUsage } from './usage.ts'

/** Emits a whole `UIMessage`. `reply` is a number that no other message has. */
export function readMessage(message: RecordObject, emit: Emit, reply: number, readUsage: ReadUsage): void {
  const role = needOneOf(message, 'role', ['user', 'assistant', 'system'])
  if (!Array.isArray(message.parts)) throw new TypeError('"parts" should be a list.')
  const parts = asList(message.parts).filter(isObject)
  const note = noteOf(message)
  if (role === 'user') emit({ type: 'prompt', ...saidIn(parts), messageId: asText(message.id) })
  // A prompt has the note if its turn ended with no reply.
  if (role === 'assistant' || (role === 'user' && note)) {
    emit({ type: 'resume' })
    if (note && !message.continues) emit({ type: 'run-start', continues: true, at: note.startedAt })
    if (role === 'assistant') readParts(parts, emit, reply)
    emit({ type: 'run-end', ...(note ? notedEnding(note, parts) : guessEnding(parts)), at: note?.endedAt })
  }
  if (message.continues) return
  if (note?.spent) emit({ type: 'usage', ...note.spent })
  else countUsage(withoutNote(message).metadata, emit, { counted: {} }, readUsage)
}

function readParts(parts: readonly RecordObject[], emit: Emit, reply: number): void {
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
    emit({ type: 'text-end', part: name })
    return emitCitations(part, emit, reply)
  }
  if (!isToolPart(part)) return emitAside(part, emit, reply)
  const toolCallId = needText(part, 'toolCallId')
  const {
    id,
    approved = state === 'output-denied' ? false : undefined,
    reason,
    requestReason,
  } = asFields(part.approval)
  const input = part.input === undefined && state !== 'input-streaming' ? part.rawInput : part.input
  emit({ type: 'tool-call', toolCallId, name: toolNameOf(part), input })
  if (closedAs(part)) return
  if (state === 'input-streaming') emit({ type: 'tool-update', toolCallId, change: { inputStreaming: true } })
  if (id !== undefined)
    emit({ type: 'approval-request', toolCallId, approvalId: asText(id), reason: asText(requestReason) })
  if (typeof approved === 'boolean')
    emit({ type: 'approval-answer', toolCallId, approved, reason: asText(reason) })
  if (state === 'output-error')
    emit({ type: 'tool-result', toolCallId, output: toText(part.errorText), isError: true })
  if (state !== 'output-available') return
  const output = toText(part.output)
  emit(
    part.preliminary
      ? { type: 'tool-update', toolCallId, change: { output } }
      : { type: 'tool-result', toolCallId, output, isError: isErrorOutput(part.output) },
  )
}

/** A turn that was still open when it was saved has been cut off, unless it waits for an approval. */
function notedEnding({ outcome, error }: Note, parts: readonly RecordObject[]): Ending {
  if (outcome === 'open') return awaitsApproval(parts) ? { outcome: 'awaiting-approval' } : CUT_OFF
  // These two are the endings that a page finds for itself, and that the rest of the run may yet overrule.
  return { outcome, error, tentative: outcome === 'cancelled' || error?.code === CUT_OFF.error?.code }
}

function awaitsApproval(parts: readonly RecordObject[]): boolean {
  return parts.some(({ state }) => state === 'approval-requested')
}

/** For a message with no note. One that was cut off has a part of its last step left open. */
export function guessEnding(parts: readonly RecordObject[]): Ending {
  if (awaitsApproval(parts)) return { outcome: 'awaiting-approval' }
  if (parts.some((part) => closedAs(part) === CANCELLED)) return { outcome: 'cancelled', tentative: true }
  const isOpen = (part: RecordObject) =>
    part.preliminary ||
    closedAs(part) ||
    /streaming|input-available|approval-responded/.test(String(part.state))
  const lastStep = parts.slice(parts.findLastIndex(({ type }) => type === 'step-start') + 1)
  return lastStep.some(isOpen) ? CUT_OFF : { outcome: 'succeeded' }
}
