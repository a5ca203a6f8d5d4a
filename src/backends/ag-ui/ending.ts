import type { RecordObject } from '../../core/log/record.ts'
import { type Ending, violation } from '../../core/timeline/events.ts'
import { asCount, asFields, asList, asText, isObject } from '../../util/fields.ts'
import { ask } from './interrupts/ask.ts'
import { askToConfirm } from './interrupts/confirmations.ts'
import { type Pause, pausesOf } from './interrupts/pause.ts'
import { callsDeniedByStop } from './interrupts/stop.ts'
import type { Reader, Run } from './state.ts'

export function endsRun({ type }: RecordObject): boolean {
  return type === 'RUN_FINISHED' || type === 'RUN_ERROR'
}

/** Reads a RUN_FINISHED or a RUN_ERROR. */
export function endRun(reader: Reader, event: RecordObject, run: Run): void {
  const { emit, state } = reader
  const at = asCount(event.timestamp)
  const pauses = pausesOf(run.announcements, event)
  state.run = undefined
  state.failed = event.type === 'RUN_ERROR'
  if (event.result != null) emit({ type: 'notice', notice: { type: 'result', value: event.result }, at })
  const ending = endingOf(reader, event, pauses)
  state.unreadable = undefined
  state.interrupted = new Set(pauses.map(({ interrupt }) => interrupt.toolCallId))
  state.deniedByStop = callsDeniedByStop(pauses)
  state.nextRunContinues = ending.outcome === 'awaiting-approval'
  emit({ type: 'run-end', ...ending, at })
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

function endingOf(reader: Reader, event: RecordObject, pauses: readonly Pause[]): Ending {
  if (event.type === 'RUN_ERROR') {
    // The protocol's own client reports an abort in this way.
    if (event.code === 'abort') return { outcome: 'cancelled' }
    return { outcome: 'failed', error: { code: asText(event.code), message: asText(event.message) } }
  }
  const type = event.outcome == null ? 'success' : asText(asFields(event.outcome).type)
  if (type === 'cancelled') return { outcome: 'cancelled' }
  if (!type || (type === 'interrupt' && !pauses.length)) {
    const cause = 'RUN_FINISHED has no valid "outcome".'
    reader.emit(violation(cause))
    return unreadable(cause)
  }
  // Nobody should approve a call, or trust a reply, of which a part is missing.
  if (reader.state.unreadable) return unreadable(reader.state.unreadable)
  if (pauses.length) {
    const questions = ask(reader, pauses, asCount(event.timestamp))
    return { outcome: 'awaiting-approval', questions: questions.length ? questions : undefined }
  }
  const needsConfirming = askToConfirm(reader)
  // An outcome of a later version of the protocol is a success, as it is for the protocol's own client.
  return { outcome: needsConfirming ? 'awaiting-approval' : 'succeeded' }
}

function unreadable(cause: string): Ending {
  const message = `The agent sent an event that cannot be read. ${cause}`
  return { outcome: 'failed', error: { code: 'unreadable_event', message } }
}
