import type { Transport } from '../../core/session/transport.ts'
import type { RunOptions } from '../runs/options.ts'
import type { RunProtocol } from '../runs/protocol.ts'
import { withMessageId } from '../runs/loading.ts'
import { runTransport } from '../runs/transport.ts'
import { compact } from './compact/compact.ts'
import { agUi } from './dialect.ts'
import { endsRun } from './ending.ts'
import type { AgUiMessage } from './messageList.ts'
import { messagesOf } from './messages.ts'
import { forRequest, markErasedRun, resumeOf } from './request.ts'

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
  const protocol: RunProtocol<AgUiMessage> = {
    dialect: agUi,
    ends: endsRun,
    messagesOf,
    compact,
    afterErase: markErasedRun,
    recordsOf: ({ messages, state }, runStart) => [
      ...(state === undefined ? [] : [{ type: 'STATE_SNAPSHOT', snapshot: state, saved: true }]),
      { type: 'MESSAGES_SNAPSHOT', messages: messages.map(withMessageId), saved: true },
      runStart,
    ],
    bodyOf({ sessionId, runId, records, log, beginsTurn, state }, extra) {
      // A new turn cancels the interrupts that the server has open, whichever version they were in.
      const resume = resumeOf(beginsTurn ? log : records)
      return {
        threadId: sessionId,
        runId,
        protocolVersion: '1.0',
        state: state ?? {},
        tools,
        context: [],
        forwardedProps: {},
        ...extra,
        messages: forRequest(messagesOf(records)),
        ...(resume.length > 0 && { resume }),
      }
    },
  }
  return runTransport(protocol, options)
}
