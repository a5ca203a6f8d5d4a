// The parts of a RunAgentInput that take some working out.
import { localKindOf } from '../../core/timeline/local.ts'
import { asFields, asTime } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { unlessTooDeep } from '../../util/limits.ts'
import { parsePartial } from '../runs/toolInput.ts'
import { NO_RESULT } from './content.ts'
import { asksForData, interruptsOf } from './ending.ts'
import { type AgUiMessage, type Call, toolMessage } from './messageList.ts'

/** The history for a request. A model refuses one in which a call has no result, or a result no call. */
export function forRequest(messages: readonly AgUiMessage[]): AgUiMessage[] {
  const sent: AgUiMessage[] = []
  const open = new Set<unknown>()
  const lastPrompt = messages.findLastIndex(({ role }) => role === 'user')
  messages.forEach((message, index) => {
    if (message.role === 'activity') return
    if (message.role === 'tool') {
      const hasCall = open.delete(message.toolCallId)
      if (hasCall) sent.push(message)
      return
    }
    // A call in the turn that is going on may be the server's to answer in this run.
    if (index <= lastPrompt) for (const id of open) sent.push(toolMessage(id, NO_RESULT, true, index))
    open.clear()
    for (const { id } of message.toolCalls ?? []) open.add(id)
    sent.push(
      message.toolCalls ? { ...message, toolCalls: message.toolCalls.map(withValidArguments) } : message,
    )
  })
  return sent
}

function withValidArguments(call: Call): Call {
  const text = call.function.arguments
  const whole = parseJson(text) === undefined ? JSON.stringify(unlessTooDeep(parsePartial(text)) ?? {}) : text
  return { ...call, function: { ...call.function, arguments: whole } }
}

/** The server needs an entry for each interrupt of its last run. One that nobody answered is cancelled. */
export function resumeOf(all: readonly unknown[]): object[] {
  const records = all.map(asFields)
  const start = records.findLastIndex(
    ({ type }) => type === 'RUN_FINISHED' || type === 'RUN_ERROR' || type === 'RUN_STARTED',
  )
  const since = records.slice(start + 1)
  const givenUp = since.some((record) => localKindOf(record) === 'prompt')
  const answers = new Map(
    since.filter((record) => localKindOf(record) === 'answer').map((answer) => [answer.toolCallId, answer]),
  )
  return interruptsOf(records[start] ?? {}).map((interrupt) => {
    const { id: interruptId, toolCallId, expiresAt, responseSchema } = interrupt
    const answer = givenUp ? undefined : (answers.get(interruptId) ?? answers.get(toolCallId))
    const expired = (asTime(expiresAt) ?? Infinity) <= Date.now()
    if (!answer || expired || (asksForData(interrupt) && !('data' in answer)))
      return { interruptId, status: 'cancelled' }
    const {
      approved,
      reason,
      data = asFields(responseSchema).type === 'boolean' ? approved : { approved, reason },
    } = answer
    return { interruptId, status: 'resolved', payload: data }
  })
}
