import { inspect } from 'node:util'
import { type AexApiOptions, createAex } from 'turnline/aex'
import { expect, it, onTestFinished } from 'vitest'
import { quickRetry } from '../support/live.ts'
import { delta, envelope, finished, liveDelta, parked, said } from '../support/records.ts'
import { collect } from './support.ts'

const TICKET = 'secret-ticket'
const text = (sequence: number, fields = {}) => envelope(sequence, { ...said('x'), ...fields })
const park = (sequence: number) => envelope(sequence, parked())

/** A service played by hand, for orders of arrival that the local server never produces. */
function play(stored: unknown[], options: Partial<AexApiOptions> = {}) {
  const sockets: FakeSocket[] = []
  const reads: number[] = []

  class FakeSocket {
    readonly from: string | null
    readonly sent: string[] = []
    readonly #listeners = new Map<string, (event: { data: unknown }) => void>()

    constructor(url: string) {
      this.from = new URL(url).searchParams.get('from')
      queueMicrotask(() => {
        this.#listeners.get('open')?.({ data: undefined })
        sockets.push(this)
      })
    }

    addEventListener(type: string, listener: (event: { data: unknown }) => void) {
      this.#listeners.set(type, listener)
    }

    send(frame: string) {
      this.sent.push(frame)
    }

    close() {
      this.#listeners.get('close')?.({ data: undefined })
    }

    /** Each frame arrives in a task of its own. */
    async deliver(...frames: unknown[]) {
      for (const frame of frames) {
        this.#listeners.get('message')?.({ data: typeof frame === 'string' ? frame : JSON.stringify(frame) })
        await new Promise((resolve) => setTimeout(resolve, 2))
      }
    }
  }

  async function fetch(input: string | URL | Request) {
    const { pathname, searchParams } = new URL(new Request(input).url)
    if (pathname.endsWith('/ticket')) return Response.json({ wsUrl: 'ws://127.0.0.1/s', ticket: TICKET })
    const start = Number(searchParams.get('cursor'))
    reads.push(start)
    const nextCursor = start + 2 < stored.length ? start + 2 : null
    return Response.json({ events: stored.slice(start, start + 2), nextCursor })
  }

  const stop = new AbortController()
  onTestFinished(() => stop.abort())
  const settings = { baseUrl: 'http://127.0.0.1', fetch, WebSocket: FakeSocket, retry: quickRetry }
  const session = createAex({ ...settings, ...options }).session('s')
  const events = collect(session.events().streamEnvelopes({ signal: stop.signal }))
  return {
    reads,
    ids: async () => (await events).map(({ id }) => id.replace(/^s:/, '')).join(' '),
    socket: async (index = 0) => {
      await expect.poll(() => sockets.length).toBeGreaterThan(index)
      return sockets[index]!
    },
  }
}

it('loses nothing when a second live frame overtakes the replay too', async () => {
  const stored = [text(10), text(20), text(30)]
  const { socket, ids } = play(stored)
  const wire = await socket()
  await wire.deliver(text(30))
  stored.push(text(40))
  await wire.deliver(text(40), text(10), text(20), text(30), text(40), park(50))
  expect(await ids()).toBe('10 20 30 40 50')
})

it('does not resume past a frame that a lagging list never confirmed', async () => {
  const stored = [text(10)]
  const { socket, ids } = play(stored)
  const first = await socket()
  await first.deliver(text(30))
  first.close()
  const second = await socket(1)
  expect(second.from).toBe('11')
  stored.push(text(20), text(30))
  await second.deliver(text(20), text(30), park(40))
  expect(await ids()).toBe('10 20 30 40')
})

it('holds a stored event that follows a first delta until the list has caught up', async () => {
  const stored: unknown[] = []
  const { socket, ids } = play(stored)
  const wire = await socket()
  await Promise.all([
    wire.deliver(envelope(25, delta('a'))),
    Promise.resolve().then(() => wire.deliver(text(30))),
  ])
  stored.push(text(10), text(20), text(30), park(40))
  expect(await ids()).toBe('10 20 25 30 40')
})

it('never resumes from a delta, which may not be stored, and shows it once', async () => {
  const { socket, ids } = play([text(10)])
  const first = await socket()
  await first.deliver(text(10), envelope(11, delta('a')))
  first.close()
  const second = await socket(1)
  expect(second.from).toBe('11')
  await second.deliver(envelope(11, delta('a')), envelope(12, delta('b')), { ...park(20), prevSequence: 10 })
  expect(await ids()).toBe('10 11 12 20')
})

it('asks for a replay at a gap in the chain, and needs no list to close it', async () => {
  const { socket, ids } = play([])
  const wire = await socket()
  const last = { ...park(30), prevSequence: 20 }
  await wire.deliver(text(10, { prevSequence: -1 }), last)
  expect(wire.sent).toEqual(['{"action":"replay"}', '{"action":"replay","from":11}'])
  await wire.deliver(text(20, { prevSequence: 10 }), last)
  expect(await ids()).toBe('10 20 30')
})

it('puts live deltas after the events before them, once each, and none after their message', async () => {
  const { socket, ids } = play([text(10), text(20)])
  const [one, two, late] = [0, 1, 2].map((index) => liveDelta('r', index, 'a'))
  const whole = envelope(30, { ...said('aa', 'm'), runId: 'r', prevSequence: 20 })
  const end = envelope(40, { ...finished({ outcome: 'succeeded' }), runId: 'r', prevSequence: 30 })
  await (await socket()).deliver(one, one, text(10), two, text(20), whole, late, end)
  expect(await ids()).toBe('10 20 r:live:0 r:live:1 30 40')
})

it('passes on a malformed envelope that has a sequence, and ignores other noise', async () => {
  const broken = { id: 's:20', sequence: 20, data: null }
  const { socket, ids } = play([text(10)])
  await (await socket()).deliver('', '{', 'null', '[]', 'aex:pong', text(10), broken, park(30))
  expect(await ids()).toBe('10 20 30')
})

it('catches up from the last page that it read', async () => {
  const stored = [10, 20, 30, 40, 50].map((sequence) => text(sequence))
  const { socket, ids, reads } = play(stored)
  const first = await socket()
  await first.deliver(text(10))
  first.close()
  stored.push(park(60))
  await (await socket(1)).deliver(park(60))
  expect([await ids(), reads]).toEqual(['10 20 30 40 50 60', [0, 2, 4, 4]])
})

it('polls when a socket cannot be created, and keeps the ticket out of what it throws', async () => {
  const WebSocket = function (url: string) {
    throw new Error(`Blocked: ${url}`)
  } as never
  expect(await play([text(10), park(20)], { WebSocket }).ids()).toBe('10 20')
  const fetch = async (input: string | URL | Request) =>
    new Request(input).url.endsWith('/ticket')
      ? Response.json({ wsUrl: 'ws://127.0.0.1/s', ticket: TICKET })
      : Response.json({ error: 'content_deleted' }, { status: 410 })
  const error: unknown = await play([], { WebSocket, fetch })
    .ids()
    .catch((thrown: unknown) => thrown)
  expect(error).toMatchObject({ status: 410, code: 'content_deleted' })
  expect(inspect(error, { depth: 9 })).not.toContain(TICKET)
})
