// Compaction as an app meets it: a log is loaded, a message is sent, and `save` gets the log back.
import {
  buildTimeline,
  type Conversation,
  createSessionStore,
  type Dialect,
  localRecord,
  type Timeline,
} from 'turnline/core'
import { expect } from 'vitest'
import type { Wire } from './support.ts'

export type Fields = Record<string, unknown>

/** `TURNLINE_SEEDS=1000` runs that many. The usual ones reach rare cases, such as a result ahead of its call. */
export const SEEDS = process.env.TURNLINE_SEEDS
  ? Array.from({ length: Number(process.env.TURNLINE_SEEDS) }, (_, index) => index + 1)
  : [1, 2, 3, 4, 23, 45, 55, 153, 922]

export const plain = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value))
export const sizeOf = (value: unknown) => JSON.stringify(value).length

export function randomBelow(seed: number): (limit: number) => number {
  let state = seed * 7919
  return (limit) => {
    state = (state * 48271) % 2147483647
    return Math.floor((state / 2147483647) * limit)
  }
}

/** Sends a message after these records. Gives the request, and what was saved of them. */
export async function sendAfter(wire: Wire, records: readonly unknown[], replaces?: string) {
  const saved = Promise.withResolvers<Conversation>()
  const request = Promise.withResolvers<Fields>()
  const isNext = (record: unknown) => (record as Fields).text === 'Next'
  const transport = wire.transport({
    url: 'http://127.0.0.1/unused',
    load: () => ({ records: plain([...records]) }),
    save(conversation) {
      if (conversation.records.some(isNext)) saved.resolve(plain(conversation))
    },
    async fetch(_url, init) {
      request.resolve(JSON.parse(init?.body as string))
      const events = [...wire.start('next'), ...wire.finish('next', 1)]
      return new Response(events.map(wire.frame).join(''), { headers: { 'content-type': wire.contentType } })
    },
  })
  const store = createSessionStore(transport, 's')
  const stop = store.subscribe(() => {})
  store.send('Next', { replaces })
  const [conversation, body] = await Promise.all([saved.promise, request.promise])
  stop()
  return {
    conversation,
    records: conversation.records.slice(0, conversation.records.findIndex(isNext)),
    // The new run and its prompt have random ids.
    request: { ...body, runId: undefined, messages: (body.messages as Fields[]).slice(0, -1) },
  }
}

function withoutPositions(timeline: Timeline): unknown {
  return plain({ ...timeline, diagnostics: timeline.diagnostics.map(({ code, message }) => [code, message]) })
}

/** Checks every path of a log against its compacted form, and gives that form. */
export async function expectExact(
  wire: Wire,
  dialect: Dialect,
  toMessages: (records: readonly unknown[]) => unknown[],
  log: readonly unknown[],
): Promise<readonly unknown[]> {
  const first = await sendAfter(wire, log)
  const second = await sendAfter(wire, first.records)
  expect(second.records).toEqual(first.records)
  expect(second.request).toEqual(first.request)
  expectSamePaths({ dialect, toMessages }, first.records, log)
  return first.records
}

interface Format {
  readonly dialect: Dialect
  readonly toMessages: (records: readonly unknown[]) => unknown[]
}

function expectSamePaths(
  { dialect, toMessages }: Format,
  saved: readonly unknown[],
  log: readonly unknown[],
): void {
  const turnIds = log.flatMap((record) => ((record as Fields).turnId as string | undefined) ?? [])
  for (const leafId of [null, ...turnIds]) {
    const show = localRecord('show', { leafId })
    const [whole, compacted] = [log, saved].map((records) => ({
      timeline: withoutPositions(buildTimeline([...records, show], dialect)),
      messages: plain(toMessages([...records, show])),
    }))
    expect(compacted, `the path to ${leafId}`).toEqual(whole)
  }
}

const isPrompt = (record: unknown) => (record as Fields).type === 'turnline.prompt'
const isLocal = (record: unknown) => String((record as Fields).type).startsWith('turnline.')

/** Compacts a log at random points as it grows, as a page that saves, reloads, and merges or erases versions would. */
export function expectExactAsItGrows(
  format: Format,
  compact: (records: readonly unknown[]) => unknown[],
  given: readonly unknown[],
  seed: number,
): void {
  const below = randomBelow(seed)
  const log = plain([...given])
  const untouched = JSON.stringify(log)
  const turnStarts = log.flatMap((record, index) => (isPrompt(record) ? index : []))
  const ends = [...turnStarts, below(log.length), below(log.length), below(log.length), log.length]
  for (const end of ends.sort((a, b) => a - b)) {
    const prefix = log.slice(0, end)
    const saved = plain(compact(prefix))
    expect(saved, 'what was remembered').toEqual(plain(compact(plain(prefix))))
    expect(saved.filter(isLocal)).toEqual(prefix.filter(isLocal))
    expectSamePaths(format, saved, prefix)
    const unmarked = saved.map((record) => ({ ...(record as Fields), compact: undefined }))
    expectSamePaths(format, compact(unmarked), prefix)
    if (turnStarts.includes(end)) expectSamePaths(format, compact([...saved, ...log.slice(end)]), log)
  }
  expect(JSON.stringify(log)).toBe(untouched)

  // Turns move between copies in their compact form, so each must hold beside any others that keep its ancestors.
  const [raw, compacted] = [log, compact(log)].map((records) => reshuffle(records, randomBelow(seed))) as [
    unknown[],
    unknown[],
  ]
  expectSamePaths(format, compacted, raw)
  expect(plain(compact(raw))).toEqual(plain(compact(plain(raw))))
}

/** Erases some turns with all that followed them, and puts the rest in another order, parents first. */
function reshuffle(records: readonly unknown[], below: (limit: number) => number): unknown[] {
  const turns: Fields[][] = [[]]
  for (const record of records) {
    if (isPrompt(record)) turns.push([])
    turns.at(-1)?.push(record as Fields)
  }
  const [root = [], ...rest] = turns
  const childrenOf = (id: unknown) => rest.filter(([prompt]) => prompt?.parentTurnId === id && below(5))
  const log = [...root]
  const ready = childrenOf(null)
  while (ready.length) {
    const [turn = []] = ready.splice(below(ready.length), 1)
    log.push(...turn)
    ready.push(...childrenOf(turn[0]?.turnId))
  }
  return log
}

/** Loses or repeats a few events, as a faulty server might. */
export function damage<Event>(events: readonly Event[], below: (limit: number) => number): Event[] {
  return events.flatMap((event) => {
    const fate = below(30)
    if (fate === 0) return []
    return fate === 1 ? [event, events[below(events.length)] as Event] : [event]
  })
}

export function beginTurn(turn: number, parentTurnId: string | null, more?: Fields): Fields[] {
  const ids = { messageId: `p${turn}`, turnId: `t${turn}`, pendingId: `p${turn}`, parentTurnId }
  return [
    localRecord('prompt', {
      text: `Question ${turn}: what changed in the last release?`,
      ...ids,
      at: 1e12,
      ...more,
    }),
    localRecord('run', { runId: `r${turn}` }),
  ]
}

/** The tokens of a text of about this many characters. */
export function tokens(length: number): string[] {
  return Array.from({ length: length / 5 }, (_, index) => ` w${String(index % 1000).padStart(3, '0')}`)
}

export function stamped(events: readonly object[]): Fields[] {
  return events.map((event, index) => ({ ...event, timestamp: 1e12 + index }))
}
