import { type Dialect, localRecord, readSse, request, type Transport } from 'turnline/core'

export const ownTransport = (dialect: Dialect, url: string): Transport => ({
  dialect,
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
