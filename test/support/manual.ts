import { type Connection, localRecord, type SessionLink, type Transport } from 'turnline/core'
import { nah } from 'turnline/nah'

/** A transport that a test drives by hand. It speaks nah, whose events are the shortest to write. */
export function manualTransport(overrides: (link: SessionLink) => Partial<Connection> = () => ({})) {
  const links: SessionLink[] = []
  const calls: string[] = []
  const transport: Transport = {
    dialect: nah,
    connect(link) {
      links.push(link)
      link.setState('live')
      return {
        async send({ id, text }) {
          calls.push(`${link.sessionId} send ${text}`)
          link.append([localRecord('prompt', { text, pendingId: id }), start])
        },
        async cancel() {
          calls.push(`${link.sessionId} cancel`)
          link.append([finish('aborted')])
        },
        ...overrides(link),
      }
    },
  }
  const push = (sessionId: string, ...records: unknown[]) =>
    links.findLast((link) => link.sessionId === sessionId)!.append(records)
  return { transport, links, calls, push }
}

export const start = { type: 'run-start' }
export const prompt = (text: string) => localRecord('prompt', { text })
export const text = (text: string) => ({ type: 'text-delta', text })
export const finish = (reason = 'completed') => ({ type: 'finish', reason })
export const call = (toolCallId: string, toolName = 'bash', input: unknown = { command: 'ls' }) => ({
  type: 'tool-call',
  toolCallId,
  toolName,
  input,
})
export const result = (toolCallId: string, output = 'ok', isError = false) => ({
  type: 'tool-result',
  toolCallId,
  output,
  isError,
})
