import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asText } from '../../../util/fields.ts'
import type { Pause } from './pause.ts'

/**
 * The calls that a Stop at these pauses denies. LangGraph has to be told no before it reads another prompt, and the
 * result that its tool then gives must not show as a success.
 */
export function callsDeniedByStop(pauses: readonly Pause[]): string[] {
  return pauses.flatMap(
    ({ asker, interrupt }) => (asker === 'langgraph' && asText(interrupt.toolCallId)) || [],
  )
}

/**
 * Takes a local record, and gives those of the waiting calls that it denies. A pause from saved messages has no Stop,
 * so the next prompt does that. Once the pause is over, none waits.
 */
export function takeDenials(waiting: string[], record: RecordObject): string[] {
  const kind = localKindOf(record)
  if (kind === 'cancel' || kind === 'prompt') return waiting.splice(0)
  if (kind === 'resume' || kind === 'run') waiting.length = 0
  return []
}
