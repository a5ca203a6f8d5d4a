import type { Transport } from '../../core/session/transport.ts'
import { asFields } from '../../util/fields.ts'
import type { RunOptions } from '../runs/options.ts'
import type { RunProtocol } from '../runs/protocol.ts'
import { withMessageId } from '../runs/savedRun.ts'
import { runTransport } from '../runs/transport.ts'
import { compact } from './compact/compact.ts'
import { eventWithoutFiles } from './content.ts'
import { agUi } from './dialect.ts'
import { endsRun } from './ending.ts'
import { keepPauses } from './interrupts/blocking.ts'
import { isConfirmation } from './interrupts/confirmations.ts'
import { canResume, markErasedRun, resumptionOf } from './interrupts/resume.ts'
import type { AgUiMessage } from './messageList.ts'
import { messagesOf } from './messages.ts'
import { forRequest } from './request.ts'
import { createState } from './state.ts'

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
  const appTools = tools.map(({ name }) => name).filter(isConfirmation)
  const protocol: RunProtocol<AgUiMessage> = {
    dialect: appTools.length ? { ...agUi, start: () => createState(appTools) } : agUi,
    ends: endsRun,
    endsCall: ({ type }) => type === 'TOOL_CALL_RESULT' || type === 'MESSAGES_SNAPSHOT',
    messagesOf,
    compact,
    withoutFiles: eventWithoutFiles,
    afterErase: markErasedRun,
    canResume,
    isPrelude: (run) => resumptionOf(run).isPrelude === true,
    recordsOf({ messages, state, from }, runStart) {
      const shared = state === undefined ? [] : [{ type: 'STATE_SNAPSHOT', snapshot: state, saved: true }]
      const snapshot = { type: 'MESSAGES_SNAPSHOT', messages: messages.map(withMessageId) }
      const pauses = keepPauses(asFields(messages.at(-1)).pauses)
      if (!from) return [...shared, { ...snapshot, saved: true }, runStart, ...pauses]
      if (messages.length === from) return [...shared, runStart, ...pauses]
      // The turn is open, and only a run can end it.
      const run = { threadId: '', runId: runStart.runId }
      const reply = { ...snapshot, shortened: true }
      return [
        runStart,
        { type: 'RUN_STARTED', ...run },
        ...shared,
        reply,
        { type: 'RUN_FINISHED', ...run },
        ...pauses,
      ]
    },
    bodyOf(run, extra) {
      const { sessionId, runId, records, state } = run
      const { resume, forwardedProps } = resumptionOf(run)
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
        ...(resume && { resume }),
        ...(forwardedProps && {
          forwardedProps: { ...asFields(asFields(extra).forwardedProps), ...forwardedProps },
        }),
      }
    },
  }
  return runTransport(protocol, options)
}
