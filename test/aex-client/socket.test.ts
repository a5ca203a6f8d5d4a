import { createGate, type LocalServer, say, tools, wait } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { collect, connect } from './support.ts'

const call = tools({ name: 'read', output: 'ok' })

const faults: Record<string, (server: LocalServer) => unknown> = {
  'a dropped socket': ({ faults }) => faults.drop(),
  'a half-open socket': ({ faults }) => faults.halfOpen(),
  'pongs without events': ({ faults }) => faults.pongsOnly(),
  duplicates: ({ faults }) => (faults.duplicates = true),
  'a live frame ahead of the replay': ({ faults }) => (faults.overtake(), faults.drop()),
  'a live frame ahead of the replay, then a drop': ({ faults }) => (
    faults.overtake({ drop: true }),
    faults.drop()
  ),
  'refused tickets': ({ faults }) => (
    faults.refuse({ status: 429, code: 'rate_limited', path: '/ticket', times: 3 }),
    faults.drop()
  ),
  'blocked sockets': ({ faults }) => ((faults.blockSockets = true), faults.drop()),
}

describe.each([
  { generation: 'park' },
  { generation: 'run-terminal', prevSequence: true },
  { generation: 'run-terminal', prevSequence: false },
] as const)('%j', (options) => {
  it.each(Object.keys(faults))('gives every event once and in order through %s', async (fault) => {
    const gate = createGate()
    const agent = () => [call, say('Good', gate, ' day'), call, call, wait(120), call]
    const timers = { pingIntervalMs: 40, idleTimeoutMs: 250, quietRecheckMs: 400, pollIntervalMs: 10 }
    const { server, session } = await connect({ ...options, agent }, timers)
    const turn = session.send('go')
    for await (const event of turn) if (event.isToolCallResult()) break
    await gate.reached
    faults[fault]!(server)
    gate.open()
    const events = await collect(turn)
    expect(events.filter((event) => !event.data.delta).map(({ id }) => id)).toEqual(
      server.journal(session.id).map(({ id }) => id),
    )
    expect(new Set(events.map(({ id }) => id)).size).toBe(events.length)
  })
})

it('takes a fresh ticket for each connect, and resumes from the cursor’s value', async () => {
  const gate = createGate()
  const { server, session } = await connect({ agent: () => [call, wait(gate)] })
  const turn = session.send('go')
  let last = 0
  for await (const event of turn) if ((last = event.sequence) && event.isToolCallResult()) break
  server.faults.drop()
  const handshakes = () => server.requests.filter(({ query }) => query.ticket)
  await expect.poll(() => handshakes().length).toBe(2)
  gate.open()
  await collect(turn)
  expect(handshakes()[1]?.query.from).toBe(String(last + 1))
  expect(server.requests.filter(({ path }) => path.endsWith('/ticket'))).toHaveLength(2)
})
