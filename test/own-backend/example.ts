import {
  type Dialect,
  ndjson,
  type PlainMessage,
  plainProtocol,
  type RunOptions,
  runTransport,
} from 'turnline/core'

export const acme: Dialect = {
  name: 'acme',
  recognizes: (record) => 'acme' in record,
  start: () => undefined,
  read(record, emit) {
    const text = String(record.text)
    const toolCallId = String(record.id)
    switch (record.acme) {
      case 'token':
        return emit({ type: 'delta', text })
      case 'tool':
        return emit({ type: 'tool-call', toolCallId, name: String(record.name), input: record.input })
      case 'output':
        return emit({ type: 'tool-result', toolCallId, output: text })
      case 'ask':
        emit({ type: 'approval-request', toolCallId })
        return emit({ type: 'run-end', outcome: 'awaiting-approval' })
      case 'done':
        emit({ type: 'usage', models: [{ inputTokens: Number(record.tokens) }] })
        return emit({ type: 'run-end', outcome: 'succeeded' })
      case 'error':
        return emit({ type: 'run-end', outcome: 'failed', error: { message: text } })
      default:
        return emit({ type: 'unknown', kind: String(record.acme) })
    }
  },
}

export const acmeTransport = (options: RunOptions<PlainMessage>) =>
  runTransport({ ...plainProtocol(acme), framing: ndjson }, options)
