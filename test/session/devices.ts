// Devices on fake time, for stores that behave in many different ways. What needs a real browser is in `test/e2e`.
import { type Conversation, createSessionStore, type RunOptions } from 'turnline/core'
import { onTestFinished, vi } from 'vitest'
import type { Database, Row } from '../../src/core/session/database.ts'
import { createPlace } from '../../src/core/session/place.ts'
import { chips, lines, outcomes } from '../support/records.ts'
import type { Wire } from '../versions/support.ts'

export type Message = Record<string, unknown>
export const pass = (ms = 200) => vi.advanceTimersByTimeAsync(ms)
export const copy = <T>(value: T): T => (value === undefined ? value : JSON.parse(JSON.stringify(value)))

/** A browser's database, in memory. */
export function memoryDatabase(): Database & { dump: () => string } {
  let rows: Row[] = []
  const under = (prefix: readonly unknown[], row: Row) =>
    prefix.every((part, index) => row.key[index] === part)
  return {
    owner: String(Math.random()),
    isLasting: true,
    read: async (prefix) => rows.filter((row) => under(prefix, row)),
    async write({ remove = [], put = [] }) {
      rows = rows.filter((row) => ![...remove, ...put.map(({ key }) => key)].some((key) => under(key, row)))
      rows.push(...copy(put))
    },
    dump: () => JSON.stringify(rows),
  }
}

/** An agent on fake time. The nth request gets "answer n.". */
export function startWorld(wire: Wire) {
  vi.useFakeTimers()
  onTestFinished(() => void (vi.useRealTimers(), vi.unstubAllGlobals()))
  const agent = {
    next: 'answer' as 'answer' | 'partial' | 'hang' | 'fail' | 'cut',
    events: undefined as object[] | undefined,
    requests: [] as { messages: Message[]; [field: string]: unknown }[],
    /** What a route that stores would store. */
    onFinish: (_messages: Message[]): unknown => undefined,
    more: (_events: object[]) => {},
    asked: () => agent.requests.at(-1)?.messages.map(wire.lineOf),
    open,
    fetch,
  }
  async function fetch(_url: unknown, init: RequestInit = {}) {
    const body = JSON.parse(init.body as string)
    const number = agent.requests.push(body)
    const id = `run${number}`
    const { next } = agent
    const text = `answer ${number}.`
    const events = wire.start(id)
    if (next !== 'hang' && next !== 'fail') events.push(...wire.say(id, text))
    if (next === 'answer' && wire.beforeFinish) events.push(wire.beforeFinish(body.messages, number))
    if (next === 'answer') events.push(...wire.finish(id, number))
    if (next === 'fail') events.push(...wire.fail)
    if (next === 'answer' || next === 'cut')
      agent.onFinish([
        ...body.messages,
        { ...wire.message('assistant', next === 'cut' ? `${text} The end.` : text), id },
      ])
    const stream = new ReadableStream({
      start(controller) {
        agent.more = (more) => controller.enqueue(new TextEncoder().encode(more.map(wire.frame).join('')))
        agent.more(agent.events ?? events)
        if (next === 'partial' || next === 'hang')
          init.signal?.addEventListener('abort', () => controller.error(init.signal?.reason))
        else controller.close()
      },
    })
    return new Response(stream, { headers: { 'content-type': wire.contentType } })
  }
  async function open(options: Partial<RunOptions>, database?: Database, initial?: readonly unknown[]) {
    const transport = wire.transport({
      url: '/chat',
      fetch,
      retry: { baseDelayMs: 5, maxDelayMs: 40 },
      ...options,
    })
    const store = createSessionStore(transport, 's', {
      place: { ...createPlace('', { storage: false }), database },
    })
    onTestFinished(store.signOut)
    if (initial) store.seed(initial)
    store.subscribe(() => {})
    await pass()
    const timeline = () => store.getState().timeline
    const prompts = () => timeline().items.filter((item) => item.kind === 'user')
    async function settle(action: () => void, next: typeof agent.next) {
      agent.next = next
      action()
      await pass()
      if (next === 'partial' || next === 'hang') await Promise.all([store.cancel(), pass()])
    }
    return {
      ...store,
      timeline,
      prompts,
      lines: () => lines(timeline()),
      chips: () => chips(timeline()),
      outcomes: () => outcomes(timeline()),
      versions: () =>
        timeline().turns.map(({ versions }) => (versions ? `${versions.index + 1}/${versions.count}` : '-')),
      ask: (text: string, next: typeof agent.next = 'answer') => settle(() => store.send(text), next),
      replace: (turn: number, text?: string, next: typeof agent.next = 'answer') =>
        settle(
          () => store.send(text ?? prompts()[turn]!.text, { replaces: prompts()[turn]!.messageId }),
          next,
        ),
      show: (turn: number, index: number) =>
        Promise.all([store.showVersion(prompts()[turn]!.turnId, index), pass()]),
      erase: (turn: number) => Promise.all([store.deleteVersion(prompts()[turn]!.turnId), pass()]),
    }
  }
  return agent
}

export function storeOf(read: (stored: Conversation<Message>) => unknown) {
  const db = {
    row: undefined as Conversation<Message> | undefined,
    saves: 0,
    loads: 0,
    load: () => (db.loads++, db.row && (copy(read(db.row)) as never)),
    save: (conversation: Conversation): unknown => void (db.saves++, (db.row = copy(conversation) as never)),
  }
  return db
}

const wait = (ms: number) => new Promise((done) => setTimeout(done, ms))

/** The store of docs/history.md: it keeps the whole body, and answers 404 for a chat that it lacks. */
export function docsStore({ checksRevision = true } = {}) {
  const db = {
    row: undefined as Conversation | undefined,
    isLoadDown: false,
    load: async () => {
      await wait(20)
      if (db.isLoadDown) throw Object.assign(new Error('Down'), { status: 503 })
      if (!db.row) throw Object.assign(new Error('Not found'), { status: 404 })
      return copy(db.row)
    },
    save: async (conversation: Conversation) => {
      await wait(20)
      if (checksRevision && conversation.revision !== (db.row?.revision ?? 0) + 1)
        return new Response(null, { status: 409 })
      db.row = copy(conversation)
      return undefined
    },
  }
  return db
}
