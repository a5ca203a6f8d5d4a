import { aexTransport } from 'turnline/aex'
import { expect, it, onTestFinished, vi } from 'vitest'
import type { Cursor } from '../../src/aex/order.ts'
import { problemsOf, runChaos } from './run.ts'
import type { SessionOptions } from './session.ts'

const feed = vi.hoisted(() => ({ dedupes: true }))

// The cursor still moves, so a feed that lets everything through resumes where it should.
vi.mock(import('../../src/aex/order.ts'), async (original) => {
  const order = await original()
  function createCursor(from: number): Cursor {
    const cursor = order.createCursor(from)
    const { accept } = cursor
    return Object.assign(cursor, { accept: (envelope: unknown) => accept(envelope) || !feed.dedupes })
  }
  return { ...order, createCursor }
})

vi.setConfig({ testTimeout: 180_000 })

type Sabotage = NonNullable<SessionOptions['transport']>

/** The second layer: the log takes each of the dialect's keys once. */
const withoutKeys: Sabotage = (options) => {
  const transport = aexTransport(options)
  return { ...transport, dialect: { ...transport.dialect, key: undefined } }
}

/** Goes on from the newest event after a break. The list is how the feed would mend that, so it skips them too. */
const withoutResume: Sabotage = (options, journal) => {
  const skipped = new Set<unknown>()
  let sockets = 0
  class Socket extends options.WebSocket {
    constructor(url: string) {
      super(url)
      if (sockets++) for (const { id } of journal()) skipped.add(id)
    }

    override emit(type: string, ...values: unknown[]): boolean {
      const text = String(values[0])
      if (type !== 'message' || text === 'aex:pong') return super.emit(type, ...values)
      const { prevSequence: _, ...envelope } = JSON.parse(text)
      return skipped.has(envelope.id) || super.emit(type, Buffer.from(JSON.stringify(envelope)), false)
    }
  }
  const forgetful: typeof fetch = async (url, init) => {
    const response = await options.fetch(url, init)
    const body: { events?: { id: string }[] } = await response.json()
    return Response.json({ ...body, events: body.events?.filter(({ id }) => !skipped.has(id)) }, response)
  }
  return aexTransport({ ...options, WebSocket: Socket, fetch: forgetful })
}

/** Little patience will do: these look for a double or a hole, and slowness makes neither. */
async function problemsWith(transport: Sabotage): Promise<string[]> {
  return problemsOf(await runChaos({ sessions: 6, patience: 10, transport }))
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
