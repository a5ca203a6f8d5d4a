import type { Emit } from '../../core/timeline/dialect.ts'
import { asCount, asText } from '../../util/fields.ts'
import type { AgUiEvent } from './shapes.ts'
import type { AgUiDialectState } from './state.ts'

/** The part that heads a sub-agent which no call started. */
export function headingOf(subagentRunId: string): string {
  return `subagent ${subagentRunId}`
}

/** What an agent's items go under. A sub-agent need not be announced, so this may add its heading. */
export function parentOf(owner: string | undefined, emit: Emit, state: AgUiDialectState): string | undefined {
  if (!owner) return undefined
  if (!state.present.has(owner)) {
    const part = headingOf(owner)
    emit({ type: 'notice-update', part, update: (last) => last ?? { type: 'subagent' } })
    state.parents.set(owner, part)
    state.present.add(owner)
  }
  return state.parents.get(owner)
}

export function readSubagent(event: AgUiEvent, emit: Emit, state: AgUiDialectState): void {
  const { type, subagentRunId: id = '', result } = event
  const at = asCount(event.timestamp)
  if (type === 'SUBAGENT_STARTED') return start(event, emit, state, at)
  const parent = parentOf(id, emit, state)
  if (type === 'SUBAGENT_ERROR')
    emit({ type: 'notice', notice: { type: 'error', message: asText(event.message) }, at, parent })
  // Under a call, the result will come again as that call's.
  else if (result != null && parent === headingOf(id))
    emit({ type: 'notice', notice: { type: 'result', value: result }, at, parent })
}

function start(event: AgUiEvent, emit: Emit, state: AgUiDialectState, at?: number): void {
  const id = event.subagentRunId ?? ''
  const call = asText(event.parentToolCallId)
  const underCall = call !== undefined && state.unanswered.has(call)
  // One that was suspended for an interrupt goes on where it was.
  if (!underCall && state.present.has(id) && state.parents.get(id) !== headingOf(id)) return
  if (!underCall) {
    const notice = {
      type: 'subagent',
      name: asText(event.name),
      description: asText(event.description),
    } as const
    const parent = parentOf(asText(event.parentSubagentRunId), emit, state)
    emit({ type: 'notice', part: headingOf(id), notice, at, parent })
  }
  state.parents.set(id, underCall ? call : headingOf(id))
  state.present.add(id)
}
