// ADK asks for an approval by calling a tool that nobody has, and takes the answer as that call's result.
import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { lastTurnCalls } from '../../../core/timeline/timeline.ts'
import { asFields, asText } from '../../../util/fields.ts'
import type { Reader } from '../state.ts'

/** By the tool's name, the field of its result that holds the answer. */
const ANSWER_FIELDS = new Map<unknown, string>([
  ['adk_request_confirmation', 'confirmed'],
  ['confirm_changes', 'accepted'],
])

/** The results that the user's answers stand for, by `toolCallId`. They count only once the turn resumes. */
export type Confirmations = Map<string, string>

export function isConfirmation(toolName: unknown): boolean {
  return ANSWER_FIELDS.has(toolName)
}

/** The result that says yes or no to a call of this tool, if it is a confirmation. */
export function confirmationResult(toolName: unknown, approved: boolean): string | undefined {
  const field = ANSWER_FIELDS.get(toolName)
  return field && JSON.stringify({ [field]: approved })
}

/** Asks about each confirmation that has no result. Says whether there is one. */
export function askToConfirm({ emit, state, soFar }: Reader): boolean {
  const ids = [...state.unanswered]
    .filter(([, name]) => isConfirmation(name) && !state.appTools.includes(name))
    .map(([id]) => id)
  for (const toolCallId of ids) {
    const call = lastTurnCalls(soFar).findLast((item) => item.toolCallId === toolCallId)
    const { hint } = asFields(asFields(call?.input).toolConfirmation)
    emit({ type: 'approval-request', toolCallId, reason: asText(hint) })
  }
  return ids.length > 0
}

/** Takes a local record, and gives the results that are due with it. `nameOf` knows the calls that have none. */
export function settleConfirmations(
  held: Confirmations,
  record: RecordObject,
  nameOf: (toolCallId: string) => string | undefined,
): [toolCallId: string, output: string][] {
  const kind = localKindOf(record)
  if (kind === 'answer') {
    const toolCallId = asText(record.toolCallId) ?? ''
    const output = confirmationResult(nameOf(toolCallId), record.approved === true)
    if (output) held.set(toolCallId, output)
  }
  const due = kind === 'resume' ? [...held] : []
  if (kind === 'resume' || kind === 'prompt') held.clear()
  return due
}
