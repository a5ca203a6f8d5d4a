// The history for a request, in a form that a model's provider accepts wherever a run was stopped or cut.
import { isObject, toText } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { unlessTooDeep } from '../../util/limits.ts'
import { parsePartial } from '../runs/toolInput.ts'
import { NO_RESULT } from './content.ts'
import { confirmationResult } from './interrupts/confirmations.ts'
import { type AgUiMessage, type Call, toolMessage } from './messageList.ts'

/** A provider refuses a call with no result, a result with no call, an empty reply, and reasoning that leads to nothing. */
export function forRequest(messages: readonly AgUiMessage[]): AgUiMessage[] {
  const sent: AgUiMessage[] = []
  const open = new Map<unknown, Call>()
  const lastPrompt = messages.findLastIndex(({ role }) => role === 'user')
  messages.forEach((message, index) => {
    if (message.role === 'activity' || message.trimmed || isEmpty(message)) return
    if (message.role === 'tool') {
      const hasCall = open.delete(message.toolCallId)
      if (hasCall) sent.push(messageForModel(message))
      return
    }
    // A call in the turn that is going on may be the server's to answer in this run.
    if (index <= lastPrompt) for (const call of open.values()) sent.push(missingResult(call, index))
    open.clear()
    if (message.role === 'user') while (sent.at(-1)?.role === 'reasoning') sent.pop()
    for (const call of message.toolCalls ?? []) open.set(call.id, call)
    sent.push(messageForModel(message))
  })
  return sent
}

function isBlank(content: unknown): boolean {
  return content === undefined || (typeof content === 'string' && !content.trim())
}

function isEmpty({ role, content, toolCalls, encryptedValue }: AgUiMessage): boolean {
  if (role === 'reasoning') return isBlank(content) && !encryptedValue
  return role === 'assistant' && isBlank(content) && !toolCalls
}

/** A confirmation gets a plain no, since its agent might read other words as an answer. */
function missingResult({ id, function: { name } }: Call, serial: number): AgUiMessage {
  const refusal = confirmationResult(name, false)
  return toolMessage(id, refusal ?? NO_RESULT, !refusal, serial)
}

/** The kit's own fields are for saved messages alone. */
function messageForModel({ splits: _, pauses: __, ...message }: AgUiMessage): AgUiMessage {
  if (!message.toolCalls) return message
  const content = isBlank(message.content) ? undefined : message.content
  return { ...message, content, toolCalls: message.toolCalls.map(callForModel) }
}

function callForModel({ denied: _, ...call }: Call): Call {
  return {
    ...call,
    function: { ...call.function, arguments: wholeArguments(toText(call.function.arguments)) },
  }
}

/** A provider takes only an object. */
function wholeArguments(text: string): string {
  if (isObject(parseJson(text))) return text
  const partial = unlessTooDeep(parsePartial(text))
  return JSON.stringify(isObject(partial) ? partial : {})
}
