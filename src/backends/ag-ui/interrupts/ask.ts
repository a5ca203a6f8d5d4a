// How a pause shows: as an approval on its call, or as a question.
import type { Question } from '../../../core/timeline/timeline.ts'
import { asFields, asText, isObject } from '../../../util/fields.ts'
import type { Reader } from '../state.ts'
import { parentOf } from '../subagents.ts'
import { type Pause, shapeOfAnswer } from './pause.ts'

/** Where agents commonly put the words of a question. */
const WORDING = ['message', 'question', 'prompt']
/** These say how to answer, and tell the user nothing. */
const PLUMBING = /^(toolCallId|tool_call_id|responseSchema|response_schema|expiresAt|expires_at)$/

/** Asks for the approvals, and gives the questions. */
export function ask(reader: Reader, pauses: readonly Pause[], at: number | undefined): Question[] {
  const questions: Question[] = []
  const asked = new Set<string>()
  for (const pause of pauses) {
    showUnstreamedCall(reader, pause, at)
    const question = toQuestion(pause)
    const { id, message, interrupt } = question
    const toolCallId = asText(pause.interrupt.toolCallId) ?? ''
    const isAboutCall = reader.state.unanswered.has(toolCallId) && !asked.has(toolCallId)
    if (isAboutCall && question.schema === undefined && !question.acceptsText) {
      asked.add(toolCallId)
      reader.emit({ type: 'approval-request', toolCallId, approvalId: id, reason: message, interrupt })
    } else {
      questions.push(question)
    }
  }
  return questions
}

/** Mastra holds a call back until it has run, so the interrupt is all that says what would run. */
function showUnstreamedCall(reader: Reader, { interrupt }: Pause, at: number | undefined): void {
  const { toolName, args: input } = asFields(asFields(interrupt.metadata).mastra)
  const toolCallId = asText(interrupt.toolCallId)
  const name = asText(toolName)
  if (!toolCallId || !name || reader.state.unanswered.has(toolCallId)) return
  const parent = parentOf(reader, asText(interrupt.subagentRunId))
  reader.emit({ type: 'tool-call', toolCallId, name, input, at, parent })
  reader.state.unanswered.set(toolCallId, name)
}

function toQuestion(pause: Pause): Question {
  const { id, interrupt, value } = pause
  const wordings = [interrupt.message, value, ...WORDING.map((field) => asFields(value)[field])]
  const message = wordings.map(asText).find(Boolean)
  return {
    id,
    message,
    schema: shapeOfAnswer(pause) === 'data' ? interrupt.responseSchema : undefined,
    acceptsText: acceptsText(pause) || undefined,
    details: detailsOf(pause, message),
    interrupt,
  }
}

/** A framework hands any answer to the agent's own code, and with no schema there is no telling what that wants. */
function acceptsText(pause: Pause): boolean {
  if (pause.asker === 'standard' || shapeOfAnswer(pause)) return false
  // Mastra names the call even when it is the tool that asks. For the others, to name a call is to ask about it.
  return pause.asker === 'mastra' ? pause.value !== undefined : !pause.interrupt.toolCallId
}

function detailsOf({ interrupt, value }: Pause, message: string | undefined): unknown {
  // With no words, the rest of the interrupt is all that the user has to go by.
  const given = value ?? (message ? undefined : { reason: interrupt.reason, ...asFields(interrupt.metadata) })
  if (!isObject(given)) return given === message ? undefined : given
  const isShown = (field: string) => WORDING.includes(field) && given[field] === message
  const rest = Object.entries(given).filter(
    ([field, detail]) => detail !== undefined && !isShown(field) && !PLUMBING.test(field),
  )
  return rest.length ? Object.fromEntries(rest) : undefined
}
