// The JSON that the agent shares with the app, and changes by patch: its state, and its activities.
import type { Notice } from '../../core/timeline/timeline.ts'
import { asCount, messageOf } from '../../util/fields.ts'
import { withinLimits } from './extent.ts'
import { applyPatch } from './patch.ts'
import type { AgUiEvent } from './shapes.ts'
import type { Reader } from './state.ts'
import { parentOf } from './subagents.ts'

export function setState({ emit }: Reader, event: AgUiEvent): void {
  emit({ type: 'state', value: withinLimits(event.snapshot) })
}

export function patchState(reader: Reader, event: AgUiEvent): void {
  const state = reader.soFar.sharedState()
  const patched = tryPatch(reader, state === undefined ? {} : state, event.delta)
  if (patched) reader.emit({ type: 'state', value: patched.value })
}

export function setActivity(reader: Reader, event: AgUiEvent): void {
  const part = event.messageId
  const parent = parentOf(reader, event.subagentRunId)
  if (event.replace === false && reader.soFar.notice(part)) return
  const notice = activityOf(event, withinLimits(event.content))
  reader.emit({ type: 'notice', part, notice, parent, at: asCount(event.timestamp) })
}

export function patchActivity(reader: Reader, event: AgUiEvent): void {
  const part = event.messageId
  const activity = reader.soFar.notice(part)
  if (activity?.type !== 'data') return
  const patched = tryPatch(reader, activity.value, event.patch)
  if (patched) reader.emit({ type: 'notice-update', part, notice: activityOf(event, patched.value) })
}

function activityOf({ activityType }: AgUiEvent, value: unknown): Notice {
  return { type: 'data', name: String(activityType), value }
}

/** A patch that does not apply becomes a diagnostic, and gives nothing. */
function tryPatch({ emit }: Reader, document: unknown, patch: unknown): { value: unknown } | undefined {
  try {
    return { value: applyPatch(document, patch) }
  } catch (error) {
    const message = `A patch was not applied. ${messageOf(error) ?? ''}`
    emit({ type: 'problem', code: 'patch-failed', message })
    return undefined
  }
}
