import { expect, it } from 'vitest'
import { connect } from './support.ts'

const quick = { settleIntervalMs: 10, settleTimeoutMs: 60 }

it('gives a finished turn without its cost when the record cannot be read', async () => {
  const { session, server } = await connect()
  server.faults.refuse({ status: 503, code: 'db_resuming', method: 'GET', path: session.id, times: 100 })
  const result = await session.send('hi', quick).done()
  expect(result).toMatchObject({ status: 'succeeded', text: 'Re: hi', costUsd: undefined })
})

it.each([
  ['the turn before', { turnSeq: 0 }],
  ['the turn after', { turnSeq: 2 }],
  ['a time before the park', { turnSeq: 1, settledAt: '2001-01-01T00:00:00Z' }],
])('does not take a cost stamped for %s', async (_, stamp) => {
  const stale = { session: { id: 's', status: 'idle', costUsd: 9, ...stamp } }
  const { session } = await connect(
    {},
    {
      fetch: async (url, init) =>
        /sessions\/[^/]+$/.test(new Request(url).url) ? Response.json(stale) : fetch(url, init),
    },
  )
  expect(await session.send('hi', quick).done()).toMatchObject({ status: 'succeeded', costUsd: undefined })
})
