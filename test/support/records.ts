import type { Timeline } from 'turnline/core'

const EPOCH = Date.parse('2027-01-01T09:00:00Z')

/** Gives aex payloads their envelopes, with sparse sequences and a second between them. */
export function envelopes(...payloads: Payload[]) {
  return payloads.map((payload, index) => envelope((index + 1) * 1024, payload))
}

export function envelope(sequence: number, payload: Payload) {
  const time = new Date(EPOCH + (sequence / 1024) * 1000).toISOString()
  return {
    specversion: '1.0',
    id: `s:${sequence}`,
    subject: 's',
    source: 'agent',
    time,
    sequence,
    ...payload,
  }
}

/** A run-terminal delta, which has no sequence. */
export function liveDelta(runId: string, liveSequence: number, text: string, messageId = 'm') {
  const id = `s:${runId}:live:${liveSequence}`
  return { specversion: '1.0', id, runId, replayable: false, liveSequence, ...delta(text, messageId) }
}

export type Payload = { type: string; data: unknown; [field: string]: unknown }

export const started = (turnSeq?: number) => ({ type: 'RUN_STARTED', data: { turnSeq } })
export const said = (text: string, messageId?: string) => ({
  type: 'TEXT_MESSAGE_CONTENT',
  data: { text, messageId },
})
export const delta = (text: string, messageId?: string) => ({
  type: 'TEXT_MESSAGE_CONTENT',
  data: { text, messageId, delta: true },
})
export const called = (id: string, name = 'bash', input: unknown = { command: 'ls' }) => ({
  type: 'TOOL_CALL_START',
  data: { id, name, arguments: input },
})
export const returned = (id: string, content: unknown = 'ok', isError = false) => ({
  type: 'TOOL_CALL_RESULT',
  data: { id, content, isError },
})
export const custom = (name: string, value: unknown = {}) => ({ type: 'CUSTOM', data: { name, value } })
export const parked = (name = 'idle', value = {}) => custom(`aex.session.${name}`, value)
export const finished = (data = {}) => ({ type: 'RUN_FINISHED', data })
export const errored = (data = {}) => ({ type: 'RUN_ERROR', data })
export const inRun = (runId: string, ...payloads: Payload[]) =>
  payloads.map((payload) => ({ ...payload, runId }))

/** One line per item, for comparing whole conversations. */
export function lines({ items }: Pick<Timeline, 'items'>) {
  return items.map((item) => {
    if (item.kind === 'tool')
      return `${item.name} ${item.status}${item.output === undefined ? '' : `: ${item.output}`}`
    if (item.kind === 'notice') return `notice ${item.notice.type}`
    return `${item.kind}: ${item.text}${'streaming' in item && item.streaming ? '▍' : ''}`
  })
}

export const outcomes = ({ turns }: Timeline) => turns.map((turn) => turn.outcome)
export const chips = ({ pending }: Timeline) => pending.map(({ text, phase }) => `${text} ${phase}`)
