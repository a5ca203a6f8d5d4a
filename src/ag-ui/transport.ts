import type { RecordObject } from '../core/dialect.ts'
import { buildTimeline } from '../core/fold.ts'
import { factOf } from '../core/local.ts'
import type { Protocol, RunOptions } from '../core/runs/options.ts'
import { runTransport } from '../core/runs/transport.ts'
import { asFields, asTime } from '../core/shape.ts'
import type { Transport } from '../core/transport.ts'
import { agUi } from './dialect.ts'
import { asksForData, interruptsOf } from './ending.ts'
import { type AgUiMessage, forRequest, messagesOf } from './messages.ts'

export type AgUiTransportOptions = RunOptions<AgUiMessage>

/** For an AG-UI agent's HTTP endpoint. The session id is the `threadId`. */
export function agUiTransport(options: AgUiTransportOptions): Transport {
  const tools = Object.entries(options.tools ?? {}).map(
    ([name, { description = '', parameters = { type: 'object', properties: {} } }]) => ({
      name,
      description,
      parameters,
    }),
  )
  const protocol: Protocol<AgUiMessage> = {
    dialect: agUi,
    ends: ({ type }) => type === 'RUN_FINISHED' || type === 'RUN_ERROR',
    messagesOf,
    recordsOf: ({ messages, state }, head) => [
      ...(state === undefined ? [] : [stateRecord(state)]),
      { type: 'MESSAGES_SNAPSHOT', messages, saved: true },
      head,
    ],
    bodyOf({ sessionId, runId, records, state = {}, replaced }, extra) {
      const resume = resumeOf(records)
      const undone = replaced && asFields(records.at(-2))
      return {
        threadId: sessionId,
        runId,
        protocolVersion: '1.0',
        state: undone?.saved ? undone.snapshot : state,
        tools,
        context: [],
        forwardedProps: {},
        ...extra,
        messages: forRequest(messagesOf(records)),
        ...(resume.length > 0 && { resume }),
      }
    },
    undo(records, messageId) {
      const index = records.findIndex(
        (record) => factOf(asFields(record)) === 'prompt' && asFields(record).messageId === messageId,
      )
      // Saved messages do not say what the state was at each of them.
      return index < 0 ? [] : [stateRecord(buildTimeline(records.slice(0, index), agUi).state ?? {})]
    },
  }
  return runTransport(protocol, options)
}

function stateRecord(snapshot: unknown): RecordObject {
  return { type: 'STATE_SNAPSHOT', snapshot, saved: true }
}

/** The server needs an entry for each interrupt of its last run. One that nobody answered is cancelled. */
function resumeOf(all: readonly unknown[]): object[] {
  const records = all.map(asFields)
  const start = records.findLastIndex(
    ({ type }) => type === 'RUN_FINISHED' || type === 'RUN_ERROR' || type === 'RUN_STARTED',
  )
  const since = records.slice(start + 1)
  const givenUp = since.some((record) => factOf(record) === 'prompt')
  const answers = new Map(
    since.filter((record) => factOf(record) === 'answer').map((answer) => [answer.toolCallId, answer]),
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
