// The parts of a RunAgentInput that take some working out.
import type { RecordObject } from '../../core/log/record.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { asFields, asList, asTime } from '../../util/fields.ts'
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
    if (message.role === 'activity' || message.trimmed) return
    if (message.role === 'tool') {
      const hasCall = open.delete(message.toolCallId)
      if (hasCall) sent.push(message)
      return
    }
    // A call in the turn that is going on may be the server's to answer in this run.
    if (index <= lastPrompt) for (const id of open) sent.push(toolMessage(id, NO_RESULT, true, index))
    open.clear()
    for (const { id } of message.toolCalls ?? []) open.add(id)
    sent.push(message.toolCalls ? { ...message, toolCalls: message.toolCalls.map(forModel) } : message)
  })
  return sent
}

/** The kit's own mark of a denial is for saved messages alone. */
function forModel({ denied: _, ...call }: Call): Call {
  const text = call.function.arguments
  const whole = parseJson(text) === undefined ? JSON.stringify(unlessTooDeep(parsePartial(text)) ?? {}) : text
  return { ...call, function: { ...call.function, arguments: whole } }
}

/** Stands in the log for an erased run that was the server's last. Its value is the ids of the interrupts that are open. */
const ERASED_RUN = 'turnline.erased-run'

/** Whether a record says which interrupts the server has open from then on. */
function setsInterrupts(record: unknown): boolean {
  const { type, name } = asFields(record)
  return type === 'RUN_FINISHED' || type === 'RUN_ERROR' || type === 'RUN_STARTED' || name === ERASED_RUN
}

function openInterruptsOf(record: RecordObject): RecordObject[] {
  return record.name === ERASED_RUN ? asList(record.value).map((id) => ({ id })) : interruptsOf(record)
}

export function markErasedRun(log: readonly unknown[], erased: readonly unknown[]): unknown[] {
  const last = log.findLast(setsInterrupts)
  if (!erased.includes(last)) return []
  const ids = openInterruptsOf(asFields(last)).map(({ id }) => id)
  return [{ type: 'CUSTOM', name: ERASED_RUN, value: ids, saved: true }]
}

/** The server needs an entry for each interrupt of its last run. One that nobody answered is cancelled. */
export function resumeOf(all: readonly unknown[]): object[] {
  const records = all.map(asFields)
  const start = records.findLastIndex(setsInterrupts)
  const since = records.slice(start + 1)
  const givenUp = since.some((record) => localKindOf(record) === 'prompt')
  const answers = new Map(
    since.filter((record) => localKindOf(record) === 'answer').map((answer) => [answer.toolCallId, answer]),
  )
  return openInterruptsOf(records[start] ?? {}).map((interrupt) => {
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
