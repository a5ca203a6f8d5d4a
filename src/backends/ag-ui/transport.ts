import type { RecordObject } from '../../core/log/record.ts'
import type { Transport } from '../../core/session/transport.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { factOf } from '../../core/timeline/local.ts'
import { asFields, asText } from '../../util/fields.ts'
import type { Protocol, RunOptions } from '../runs/options.ts'
import { runTransport } from '../runs/transport.ts'
import { agUi } from './dialect.ts'
import type { AgUiMessage } from './messageList.ts'
import { messagesOf } from './messages.ts'
import { forRequest, resumeOf } from './request.ts'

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
      { type: 'MESSAGES_SNAPSHOT', messages: messages.map(withId), saved: true },
      head,
    ],
    bodyOf({ sessionId, runId, records, state, replaced }, extra) {
      const resume = resumeOf(records)
      return {
        threadId: sessionId,
        runId,
        protocolVersion: '1.0',
        // The timeline has yet to see what `undo` has added.
        state: (replaced ? buildTimeline(records, agUi).state : state) ?? {},
        tools,
        context: [],
        forwardedProps: {},
        ...extra,
        messages: forRequest(messagesOf(records)),
        ...(resume.length > 0 && { resume }),
      }
    },
    undo,
  }
  return runTransport(protocol, options)
}

/** A store may leave ids out, and a snapshot is void without them. */
function withId(message: unknown, index: number): RecordObject {
  const fields = asFields(message)
  return { ...fields, id: asText(fields.id) ?? `saved-${index}` }
}

function stateRecord(snapshot: unknown): RecordObject {
  return { type: 'STATE_SNAPSHOT', snapshot, saved: true }
}

/** The state as it was before a prompt. Saved messages do not say what it was at each of them. */
function undo(records: readonly unknown[], messageId: string): unknown[] {
  const prompts = records.map(asFields).filter((record) => factOf(record) === 'prompt')
  // A snapshot may have given the prompt another id since, but not another time.
  const at = buildTimeline(records, agUi).items.findLast((item) => item.messageId === messageId)?.at
  const prompt =
    prompts.find((record) => record.messageId === messageId) ??
    prompts.find((record) => at && record.at === at)
  if (!prompt) return []
  const { state = {} } = buildTimeline(records.slice(0, records.indexOf(prompt)), agUi)
  return [stateRecord(state)]
}
