import { aexTransport } from 'turnline/aex'
import { expect, it, onTestFinished, vi } from 'vitest'
import type { Cursor } from '../../src/backends/aex/client/order.ts'
import { aex, clientOf } from './aex.ts'
import type { Backend } from './backend.ts'
import { problemsOf, runChaos } from './run.ts'

const feed = vi.hoisted(() => ({ dedupes: true }))

// The cursor still moves, so a feed that lets everything through resumes where it should.
vi.mock(import('../../src/backends/aex/client/order.ts'), async (original) => {
  const order = await original()
  function createCursor(from: number): Cursor {
    const cursor = order.createCursor(from)
    const { accept } = cursor
    return Object.assign(cursor, { accept: (envelope: unknown) => accept(envelope) || !feed.dedupes })
  }
  return { ...order, createCursor }
})

vi.setConfig({ testTimeout: 180_000 })

type Sabotage = Backend['transport']

/** The second layer: the log takes each of the dialect's keys once. */
const withoutKeys: Sabotage = (...surroundings) => {
  const transport = aex.transport(...surroundings)
  return { ...transport, dialect: { ...transport.dialect, key: undefined } }
}

/** Goes on from the newest event after a break. The list is how the feed would mend that, so it skips them too. */
const withoutResume: Sabotage = (server, line, sessionId) => {
  const skipped = new Set<unknown>()
  let sockets = 0
  class Socket extends line.WebSocket {
    constructor(url: string) {
      super(url)
      if (sockets++) for (const { id } of server.journal(sessionId)) skipped.add(id)
    }

    override emit(type: string, ...values: unknown[]): boolean {
      const text = String(values[0])
      if (type !== 'message' || text === 'aex:pong') return super.emit(type, ...values)
      const { prevSequence: _, ...envelope } = JSON.parse(text)
      return skipped.has(envelope.id) || super.emit(type, Buffer.from(JSON.stringify(envelope)), false)
    }
  }
  const forgetful: typeof fetch = async (url, init) => {
    const response = await line.fetch(url, init)
    const body: { events?: { id: string }[] } = await response.json()
    return Response.json({ ...body, events: body.events?.filter(({ id }) => !skipped.has(id)) }, response)
  }
  return aexTransport({ ...clientOf(server), WebSocket: Socket, fetch: forgetful })
}

/** Little patience will do: these look for a double or a hole, and slowness makes neither. */
async function problemsWith(transport: Sabotage): Promise<string[]> {
  return problemsOf(await runChaos({ sessions: 6, patience: 10, backend: { ...aex, transport } }))
}

it('fails without deduplication', async () => {
  feed.dedupes = false
  onTestFinished(() => void (feed.dedupes = true))
  const problems = await problemsWith(withoutKeys)
  expect(problems).toContainEqual(expect.stringContaining('event doubled'))
  expect(problems).toContainEqual(expect.stringMatching(/(item|on screen) doubled/))
})

it('fails without resume', async () => {
  const problems = await problemsWith(withoutResume)
  expect(problems).toContainEqual(expect.stringContaining('event lost'))
})
