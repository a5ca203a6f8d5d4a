import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import { type Ending, violation } from '../../core/timeline/events.ts'
import { asCount, asFields, asList, asText, isObject } from '../../util/fields.ts'

export function endsRun({ type }: RecordObject): boolean {
  return type === 'RUN_FINISHED' || type === 'RUN_ERROR'
}

export function interruptsOf({ outcome }: RecordObject): RecordObject[] {
  const { type, interrupts } = asFields(outcome)
  return type === 'interrupt'
    ? asList(interrupts)
        .filter(isObject)
        .filter(({ id }) => asText(id))
    : []
}

/** Whether an interrupt wants more than a yes or a no. */
export function asksForData({ responseSchema }: RecordObject): boolean {
  if (!isObject(responseSchema)) return false
  const { type = 'object', properties, required } = responseSchema
  const fields = Object.keys(asFields(properties))
  if (type !== 'object') return type !== 'boolean'
  return fields.includes('approved')
    ? asList(required).some((field) => field !== 'approved')
    : fields.length > 0
}

/** Emits a RUN_FINISHED or a RUN_ERROR. An interrupt is about a call only if that is among the `unanswered`. */
export function endRun(
  event: RecordObject,
  emit: Emit,
  unanswered: ReadonlyMap<string, string>,
  at?: number,
): void {
  if (event.result != null) emit({ type: 'notice', notice: { type: 'result', value: event.result }, at })
  emit({ type: 'run-end', ...endingOf(event, emit, unanswered), at })
  const models = asList(event.usage)
    .filter(isObject)
    .map((usage) => ({
      provider: asText(usage.provider),
      model: asText(usage.model),
      inputTokens: asCount(usage.inputTokens),
      outputTokens: asCount(usage.outputTokens),
      cachedInputTokens: asCount(usage.cachedInputTokens),
      cacheWriteTokens: asCount(usage.cacheWriteInputTokens),
    }))
  if (models.length) emit({ type: 'usage', models })
}

function endingOf(event: RecordObject, emit: Emit, unanswered: ReadonlyMap<string, string>): Ending {
  if (event.type === 'RUN_ERROR') {
    // The protocol's own client reports an abort in this way.
    if (event.code === 'abort') return { outcome: 'cancelled' }
    return { outcome: 'failed', error: { code: asText(event.code), message: asText(event.message) } }
  }
  const type = event.outcome == null ? 'success' : asFields(event.outcome).type
  if (type === 'success') return { outcome: 'succeeded' }
  if (type === 'cancelled') return { outcome: 'cancelled' }
  const interrupts = interruptsOf(event)
  if (!interrupts.length) {
    emit(violation('RUN_FINISHED has no valid "outcome".'))
    return { outcome: 'failed', error: { code: 'unknown_outcome' } }
  }
  const asked = new Set<string>()
  const questions = interrupts.flatMap((interrupt) => {
    const id = String(interrupt.id)
    const message = asText(interrupt.message)
    const toolCallId = asText(interrupt.toolCallId) ?? ''
    if (asksForData(interrupt)) return { id, message, schema: interrupt.responseSchema }
    if (!unanswered.has(toolCallId) || asked.has(toolCallId)) return { id, message }
    asked.add(toolCallId)
    emit({ type: 'approval-request', toolCallId, approvalId: id, reason: message })
    return []
  })
  return { outcome: 'awaiting-approval', questions: questions.length ? questions : undefined }
}
