import { aexTransport, createApi } from 'turnline/aex'
import type { LocalServer, WireRecord } from 'turnline/testing/server'
import { openBody } from '../support/openBody.ts'
import type { Backend, Truth } from './backend.ts'

/** The kit's own timers, many times faster. */
const QUICK = {
  retry: { baseDelayMs: 10, maxDelayMs: 100 },
  pingIntervalMs: 200,
  idleTimeoutMs: 700,
  quietRecheckMs: 1400,
  pollIntervalMs: 80,
  settleIntervalMs: 50,
}

export const clientOf = ({ url, apiKey }: LocalServer) => ({ baseUrl: url, apiKey, ...QUICK })

export const aex: Backend = {
  keepsPrompts: true,
  forgetsInRestart: false,
  // Its Stop on a pause is a denial, which has a step already.
  without: /paused turn/,
  open: async (server, settings) =>
    (await createApi(clientOf(server)).open(openBody(settings.generation))).id,
  transport: (server, { fetch, WebSocket }) => aexTransport({ ...clientOf(server), fetch, WebSocket }),
  idOf: (record) => ('specversion' in record && !(record.data as WireRecord).delta ? record.id : undefined),
  read,
}

interface Envelope {
  readonly type: string
  readonly data: {
    readonly turnSeq?: number
    readonly text?: string
    readonly id?: string
    readonly arguments?: unknown
    readonly content?: readonly { readonly text: string }[]
    readonly isError?: boolean
    readonly name?: string
    readonly outcome?: string
    readonly failureClass?: string
    readonly value?: { readonly reason?: string }
  }
}

/** Whether the next ending after an envelope is a pause. */
function isHeldAfter(envelopes: readonly Envelope[], index: number): boolean {
  const ending = envelopes.slice(index).find(({ type }) => /^CUSTOM$|_(FINISHED|ERROR)$/.test(type))?.data
  return ending?.outcome === 'interrupted' || ending?.name === 'aex.session.awaiting_approval'
}

function read({ journal, prompts, stoppedTurns }: Truth) {
  const envelopes = journal as readonly unknown[] as readonly Envelope[]
  const lines: string[] = []
  const outcomes: string[] = []
  const end = (outcome: string) => outcomes.splice(-1, 1, outcome.replace('_', '-'))
  for (const [index, { type, data }] of envelopes.entries()) {
    if (type.endsWith('_STARTED')) {
      if (data.turnSeq === outcomes.length) end('running')
      else lines.push(`user ${prompts[outcomes.push('running') - 1]}`)
    } else if (type === 'TEXT_MESSAGE_CONTENT') lines.push(`text ${data.text}`)
    else if (type === 'TOOL_CALL_START') {
      const result = envelopes.find((it) => it.type === 'TOOL_CALL_RESULT' && it.data.id === data.id)?.data
      const unanswered =
        isHeldAfter(envelopes, index) && !stoppedTurns.has(outcomes.length) ? 'denied' : 'interrupted'
      const status = result ? (result.isError ? 'failed' : 'succeeded') : unanswered
      lines.push(`tool ${data.id} ${JSON.stringify(data.arguments)} ${status} ${result?.content?.[0]?.text}`)
    } else if (type.endsWith('_ERROR'))
      end(data.failureClass === 'step_budget_exceeded' ? 'limit-reached' : 'failed')
    else if (type.endsWith('_FINISHED')) end(String(data.outcome))
    else if (type === 'CUSTOM') {
      const park = String(data.name).replace('aex.session.', '')
      if (park === 'idle') end(data.value?.reason === 'cancel_requested' ? 'cancelled' : 'succeeded')
      else if (park !== 'settled' && outcomes.at(-1) !== 'limit-reached') end(park)
    }
  }
  return { lines, outcomes }
}
