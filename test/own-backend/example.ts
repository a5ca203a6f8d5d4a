import { type Dialect, localRecord, readSse, request, type Transport } from 'turnline/core'

export const acme: Dialect = {
  name: 'acme',
  recognizes: (record) => 'acme' in record,
  start: () => undefined,
  read({ acme: kind, text, id, name, input }, emit) {
    const toolCallId = String(id)
    if (kind === 'token') emit({ type: 'delta', text: String(text) })
    else if (kind === 'tool') emit({ type: 'tool-call', toolCallId, name: String(name), input })
    else if (kind === 'output') emit({ type: 'tool-result', toolCallId, output: String(text) })
    else if (kind === 'done') emit({ type: 'run-end', outcome: 'succeeded' })
    else emit({ type: 'unknown', kind: String(kind) })
  },
}

export const acmeTransport = (url: string): Transport => ({
  dialect: acme,
  connect(link) {
    let run = new AbortController()
    // This server has no history to load, so the log here is the only copy.
    link.hold()
    link.setState('live')

    async function follow(stream: AsyncIterable<unknown[]>, signal: AbortSignal) {
      try {
        for await (const records of stream) link.append(records)
      } catch {
        // However the stream stopped, a turn that is still running has failed.
      }
      if (!signal.aborted && link.timeline().turns.at(-1)?.outcome === 'running')
        link.append([localRecord('broken', { error: { code: 'stream_ended' } })])
    }

    return {
      async send({ id, text }) {
        run.abort()
        run = new AbortController()
        const signal = AbortSignal.any([run.signal, link.signal])
        const response = await request({}, url, { body: { sessionId: link.sessionId, text }, signal })
        const stream = readSse(response, { signal, silenceMs: 60_000 })
        link.append([localRecord('prompt', { text, pendingId: id })])
        void follow(stream, signal)
      },
      async cancel() {
        run.abort()
        link.append([localRecord('cancel', {})])
      },
    }
  },
})
