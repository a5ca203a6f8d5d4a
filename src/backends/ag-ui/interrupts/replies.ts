// What to tell each asker, so that a no is never taken for a yes.
import type { RecordObject } from '../../../core/log/record.ts'
import { asText } from '../../../util/fields.ts'
import { type Pause, shapeOfAnswer } from './pause.ts'

/** AG-UI's `ResumeEntry`. */
export interface Entry {
  readonly interruptId: string
  readonly status: 'resolved' | 'cancelled'
  readonly payload?: unknown
}

/** An `answer` is the user's local record. Without one, the pause is given up. */
type Answers = (pause: Pause) => RecordObject | undefined

/** LangGraph takes an object for a map of answers only if each key has the form of its ids. */
const LANGGRAPH_ID = /^[\da-f]{32}$/

/** The `resume` for these pauses, or nothing if a no is among the answers and cannot be said. */
export function entriesFor(pauses: readonly Pause[], answerTo: Answers): Entry[] | undefined {
  const entries = pauses.flatMap((pause) => entryFor(pause, answerTo(pause)) ?? [])
  if (entries.length < pauses.length) return undefined
  const [first, second] = entries
  if (!first || !second || !pauses.some(({ asker }) => asker === 'langgraph')) return entries
  // The bridge would wrap several entries in one object, which every `interrupt()` would return and take for a yes.
  if (entries.every(({ interruptId }) => LANGGRAPH_ID.test(interruptId)))
    return [{ ...first, payload: Object.fromEntries(entries.map((one) => [one.interruptId, one.payload])) }]
  return pauses.every((pause) => isConsent(pause, answerTo(pause))) ? entries : undefined
}

function isConsent(pause: Pause, answer: RecordObject | undefined): boolean {
  return answer?.approved === true && ('data' in answer || shapeOfAnswer(pause) !== 'data')
}

function entryFor(pause: Pause, answer: RecordObject | undefined): Entry | undefined {
  const shape = shapeOfAnswer(pause)
  const resolved = (payload: unknown): Entry => ({ interruptId: pause.id, status: 'resolved', payload })
  const verdict = (approved: boolean) =>
    resolved(shape === 'boolean' ? approved : { approved, reason: answer?.reason })
  if (answer && isConsent(pause, answer)) return 'data' in answer ? resolved(answer.data) : verdict(true)

  const hasSchemaForNo = shape === 'boolean' || shape === 'approved'
  if (answer && hasSchemaForNo) return verdict(false)
  const cancelled: Entry = { interruptId: pause.id, status: 'cancelled' }
  switch (pause.asker) {
    case 'langgraph':
      // `interrupt()` returns an object for a cancelled entry, and `if (interrupt(…))` takes any object for a yes.
      return hasSchemaForNo ? verdict(false) : resolved(false)
    case 'mastra':
      // A suspended tool would go on with any payload.
      return cancelled
    case 'unspecified':
      // CrewAI goes on from a cancelled entry with its default outcome, which may be "approved".
      return undefined
    case 'standard':
      return answer && !shape && asksForApproval(pause) ? verdict(false) : cancelled
  }
}

/** An interrupt that says that it wants an approval reads `approved`. Any other might take a payload for a yes. */
function asksForApproval({ interrupt }: Pause): boolean {
  return Boolean(interrupt.toolCallId) || /tool_call|approv|confirm/i.test(asText(interrupt.reason) ?? '')
}
