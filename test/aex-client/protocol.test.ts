import { createAex } from 'turnline/aex'
import { createGate, say, wait } from 'turnline/testing/server'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { WebSocket } from 'ws'
import { custom, envelopes, errored, parked, said } from '../support/records.ts'
import { quickRetry } from '../support/live.ts'
import { collect, connect } from './support.ts'

const record = { id: 's', status: 'idle' }

function BlockedSocket(): never {
  throw new Error('Blocked')
}

/** A client whose every request is answered in the process. It gets a ticket but no socket, and so it polls. */
function answering(answer: (path: string) => Response) {
  const paths: string[] = []
  const aex = createAex({
    baseUrl: '',
    retry: quickRetry,
    WebSocket: BlockedSocket as never,
    async fetch(url) {
      const path = url as string
      if (path.endsWith('/ticket')) return Response.json({ wsUrl: 'ws://127.0.0.1/s', ticket: 'ticket' })
      paths.push(path)
      return answer(path)
    },
  })
  return { aex, session: aex.session('s'), paths }
}

describe('errors', () => {
  it.each([
    [{ error: 'forbidden', message: 'No', requestId: 'r' }, {}, 'forbidden'],
    [{ error: { message: 'No' } }, { 'x-request-id': 'r' }, 'http_403'],
    [{ ok: false, code: 'forbidden', message: 'No' }, { 'request-id': 'r' }, 'forbidden'],
  ])('reads %j', async (body, headers, code) => {
    const { aex } = answering(() => Response.json(body, { status: 403, headers }))
    await expect(aex.sessions.get('s')).rejects.toMatchObject({ code, message: 'No', requestId: 'r' })
  })

  it('retries the listed statuses and no others', async () => {
    const retried = []
    for (const status of [400, 401, 402, 403, 404, 408, 409, 410, 413, 429, 500, 501, 502, 503, 504, 529]) {
      const { aex, paths } = answering(() => new Response(null, { status }))
      await expect(aex.sessions.get('s')).rejects.toMatchObject({ status })
      if (paths.length > 1) retried.push(status)
    }
    expect(retried).toEqual([429, 500, 502, 503, 504, 529])
  })

  it('does not retry what the handler calls lasting', async () => {
    const { aex, paths } = answering(() => Response.json({ retryable: false }, { status: 503 }))
    await expect(aex.sessions.get('s')).rejects.toMatchObject({ status: 503 })
    expect(paths).toHaveLength(1)
  })

  it('takes an empty reply for a deletion, but not for a list', async () => {
    const { aex, session } = answering(() => new Response(null, { status: 204 }))
    await session.delete()
    for (const source of [aex.sessions, session.events(), session.messages(), session.outputs()])
      await expect(source.list()).rejects.toMatchObject({ code: 'invalid_response' })
  })

  it('retries the download of an archive', async () => {
    let tries = 0
    const { session } = answering((path) =>
      path === '/archive'
        ? new Response('{}', { status: tries++ ? 200 : 503 })
        : Response.json({ url: '/archive' }),
    )
    expect(await session.events().download()).toBe('{}')
  })
})

describe('waits longer than a timer can hold', () => {
  function useFakeTimers() {
    vi.useFakeTimers()
    const controller = new AbortController()
    onTestFinished(() => void (controller.abort(), vi.useRealTimers()))
    return controller.signal
  }

  it('obeys such a Retry-After', async () => {
    const signal = useFakeTimers()
    const headers = { 'retry-after': '3000000' }
    const { session, paths } = answering(() => new Response(null, { status: 429, headers }))
    collect(session.events().streamEnvelopes({ signal })).catch(() => {})
    await vi.advanceTimersByTimeAsync(5000)
    expect(paths).toHaveLength(1)
  })

  it('takes a timeout of Infinity for no limit', async () => {
    const signal = useFakeTimers()
    const statuses = ['running', 'idle']
    const slowly: typeof fetch = async (_, init) => {
      await new Promise((resolve) => setTimeout(resolve, 10))
      init?.signal?.throwIfAborted()
      return Response.json({ ...record, status: statuses.shift() })
    }
    const session = createAex({ baseUrl: '', fetch: slowly, requestTimeoutMs: Infinity }).session('s')
    const parked = session.wait({ timeoutMs: Infinity, signal }).catch((error: unknown) => error)
    await vi.advanceTimersByTimeAsync(20_000)
    expect(await parked).toMatchObject({ status: 'idle' })
  })
})

it('takes socket timers of Infinity for never', async () => {
  const sent: unknown[] = []
  class Watched extends WebSocket {
    override send(text: string) {
      sent.push(text)
      super.send(text)
    }
  }
  const never = {
    openTimeoutMs: Infinity,
    pingIntervalMs: Infinity,
    idleTimeoutMs: Infinity,
    quietRecheckMs: Infinity,
  }
  const gate = createGate()
  const { session } = await connect(
    { agent: () => [wait(gate), wait(50), say('Done')] },
    { ...never, WebSocket: Watched },
  )
  const turn = collect(session.send('Go'))
  await expect.poll(() => sent.length).toBeGreaterThan(0)
  gate.open()
  await turn
  expect(sent).not.toContain('aex:ping')
})

it('polls the record while the session is busy, since sends are rate-limited', async () => {
  const gate = createGate()
  const { server, session } = await connect({
    agent: (prompt) => [prompt === 'one' ? wait(gate) : say('Two')],
  })
  session.send('one')
  await gate.reached
  const start = server.requests.length
  const calls = () =>
    server.requests
      .slice(start)
      .flatMap(({ method, path }) =>
        path.endsWith('/messages') || path.endsWith(`/api/sessions/${session.id}`) ? method : [],
      )
  const second = session.send('two', { await: 'park' })
  await expect.poll(() => calls().slice(0, 3)).toEqual(['POST', 'GET', 'GET'])
  gate.open()
  expect((await second.done()).text).toBe('Two')
})

it('does not end a resumed stream at the settle barrier of the turn before', async () => {
  const { server, aex } = await connect()
  const id = server.load(envelopes(parked(), custom('aex.session.settled'), said('Two'), parked()))
  const events = await collect(aex.session(id).events().streamEnvelopes({ from: 1025 }))
  expect(events.map((event) => event.sequence)).toEqual([2048, 3072, 4096])
})

it('ends a settle-consistent stream at a run’s terminal while a later run goes on', async () => {
  const gate = createGate()
  const agent = (prompt: string) => [prompt === 'one' ? say('One') : wait(gate)]
  const { session } = await connect({ generation: 'run-terminal', agent })
  await session.send('one').done()
  const second = session.send('two')
  await gate.reached
  const signal = AbortSignal.timeout(4000)
  const events = await collect(session.events().streamEnvelopes({ settleConsistent: true, signal }))
  expect(events.at(-1)?.data.outcome).toBe('succeeded')
  gate.open()
  await second.done()
})

it.each([
  [1, 'One'],
  [2, 'Two'],
  [3, 'Three'],
])('finds turn %i with no cursor, where no event names its turn', async (turnSeq, text) => {
  const events = envelopes(
    said('One'),
    errored(),
    parked('failed'),
    said('Two'),
    parked(),
    said('Three'),
    parked(),
  )
  const { session } = answering((path) =>
    Response.json(path.endsWith('/events') ? { events } : { session: record, turn: { turnSeq } }),
  )
  const turn = session.send('again', { await: 'park', signal: AbortSignal.timeout(2000) })
  expect((await turn.done()).text).toBe(text)
})

it('completes a failed park’s detail with the record’s failure class', async () => {
  const events = envelopes(parked('failed', { reason: 'Key refused' }))
  const failed = {
    ...record,
    status: 'failed',
    lastTurnOutcome: 'failed',
    failureClass: 'provider-permanent',
  }
  const { session } = answering((path) =>
    Response.json(path.endsWith('/events') ? { events } : { session: failed, eventCursor: 0 }),
  )
  expect((await session.send('hi').done()).error).toEqual({
    code: 'provider-permanent',
    message: 'Key refused',
  })
})
