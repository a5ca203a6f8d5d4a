import { asCount, asText } from '../../util/fields.ts'
import type { AgUiEvent } from './shapes.ts'
import type { Reader } from './state.ts'

/** The name of the notice that heads a sub-agent which no call started. */
export function headingOf(subagentRunId: string): string {
  return `subagent ${subagentRunId}`
}

/** What a sub-agent's items go under. A sub-agent need not be announced, so this may add its heading. */
export function parentOf(
  { emit, state, soFar }: Reader,
  subagentRunId: string | undefined,
): string | undefined {
  if (!subagentRunId) return undefined
  if (!state.present.has(subagentRunId)) {
    const part = headingOf(subagentRunId)
    emit({ type: 'notice', part, notice: soFar.notice(part) ?? { type: 'subagent' } })
    state.parents.set(subagentRunId, part)
    state.present.add(subagentRunId)
  }
  return state.parents.get(subagentRunId)
}

export function startSubagent(reader: Reader, event: AgUiEvent): void {
  const { emit, state } = reader
  const id = event.subagentRunId ?? ''
  const call = asText(event.parentToolCallId)
  const isUnderCall = call !== undefined && state.unanswered.has(call)
  // A sub-agent that was suspended for an interrupt goes on under the call that it was under.
  if (!isUnderCall && state.present.has(id) && state.parents.get(id) !== headingOf(id)) return
  if (!isUnderCall) {
    const notice = {
      type: 'subagent',
      name: asText(event.name),
      description: asText(event.description),
    } as const
    const parent = parentOf(reader, asText(event.parentSubagentRunId))
    emit({ type: 'notice', part: headingOf(id), notice, at: asCount(event.timestamp), parent })
  }
  state.parents.set(id, isUnderCall ? call : headingOf(id))
  state.present.add(id)
}

export function endSubagent(reader: Reader, event: AgUiEvent): void {
  const { type, subagentRunId: id = '', result } = event
  const at = asCount(event.timestamp)
  const parent = parentOf(reader, id)
  if (type === 'SUBAGENT_ERROR') {
    reader.emit({ type: 'notice', notice: { type: 'error', message: asText(event.message) }, at, parent })
    return
  }
  // Under a call, the result will come again as that call's.
  if (result != null && parent === headingOf(id))
    reader.emit({ type: 'notice', notice: { type: 'result', value: result }, at, parent })
}
