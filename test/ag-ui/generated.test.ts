import { agUi, toAgUiMessages } from 'turnline/ag-ui'
import { createFold, type Timeline } from 'turnline/core'
import { expect, it } from 'vitest'
import {
  askClient,
  call,
  close,
  codes,
  type Event,
  finished,
  fold,
  gistOf,
  gistOfMessages,
  open,
  piece,
  prompt,
  result,
  retire,
  setState,
  snapshot,
  spawn,
  started,
  think,
} from './support.ts'

/** A piece of work, as the events that it has yet to send. What it yields in a list stays together. */
type Task = Generator<Event | Event[]>

/** A valid session, in which tasks of several agents take turns at random. */
function generate(seed: number): Event[] {
  const below = (limit: number) => (seed = (seed * 48271 + 11) % 2147483647) % limit
  let serial = 0
  const word = () => `${['', ' ', '\n'][below(3)]}w${++serial}`

  function* task(subagentRunId?: string, depth = 0): Task {
    const id = `id${++serial}`
    const tag = subagentRunId ? { subagentRunId } : {}
    const kind = below(depth < 3 ? 9 : 7)
    if (kind < 2) {
      yield open(id, tag)
      for (let left = below(4); left--;) yield piece(id, word(), below(2) ? tag : {})
      if (kind) yield* calling(`${id}c`, tag, { parentMessageId: id })
      yield piece(id, word())
      yield close(id, tag)
    } else if (kind === 2) for (const event of think(id, word())) yield { ...event, ...tag }
    else if (kind === 3)
      yield [{ messageId: id, delta: word() }, { delta: word() }].map((fields) => ({
        type: 'TEXT_MESSAGE_CHUNK',
        ...fields,
        ...tag,
      }))
    else if (kind === 4) {
      yield [{ toolCallId: id, toolCallName: 'read', delta: '{"a"' }, { delta: ':1}' }].map((fields) => ({
        type: 'TOOL_CALL_CHUNK',
        ...fields,
        ...tag,
      }))
      yield result(id, word(), tag)
    } else if (kind === 5) {
      const activity = { messageId: id, activityType: 'search', ...tag }
      yield { type: 'ACTIVITY_SNAPSHOT', content: { found: [] }, ...activity }
      yield { type: 'ACTIVITY_DELTA', patch: [{ op: 'add', path: '/found/-', value: word() }], ...activity }
    } else if (kind === 6)
      yield { type: 'STATE_DELTA', delta: [{ op: 'add', path: `/${id}`, value: word() }], ...tag }
    else {
      if (kind === 7) yield* call(id, 'delegate', '{}', tag)
      yield spawn(`${id}s`, {
        parentSubagentRunId: subagentRunId,
        parentToolCallId: kind === 7 ? id : undefined,
      })
      for (let left = 1 + below(3); left--;) yield* task(`${id}s`, depth + 1)
      yield retire(`${id}s`)
      if (kind === 7) yield result(id, word(), tag)
    }
  }

  function* calling(id: string, tag: object, more: object): Task {
    const [start, args, end] = call(id, 'find', '', { ...tag, ...more })
    yield* [start, { ...args, delta: '{"q":"' }, { ...args, delta: `${id}"}` }, end]
    if (below(4)) yield result(id, word(), { ...tag })
  }

  const records: Event[] = []
  for (let turn = 0; turn < 3; turn++) {
    records.push(prompt(`p${turn}`, below(2) ? 'ok' : word()), started(), setState({ turn }))
    const tasks = Array.from({ length: 1 + below(4) }, () => task())
    while (tasks.length) {
      const index = below(tasks.length)
      const next = tasks[index]!.next()
      if (next.done) tasks.splice(index, 1)
      else records.push(...[next.value].flat())
      if (!below(25)) records.push(snapshot(...toAgUiMessages(records)))
    }
    records.push(finished())
  }
  return records
}

function expectSound({ items }: Timeline): void {
  expect(new Set(items.map(({ id }) => id)).size).toBe(items.length)
  // No generated call shares its id.
  const calls = items.flatMap((item) => (item.kind === 'tool' ? item.toolCallId : []))
  expect(new Set(calls).size).toBe(calls.length)
  const path: string[] = []
  const misplaced = items.filter(({ id, parentId, depth = 0 }) => {
    path.length = depth
    return path[path.push(id) - 2] !== parentId
  })
  expect(misplaced).toEqual([])
  expect(
    items.filter((item) =>
      item.kind === 'tool'
        ? item.status === 'running' || item.inputStreaming
        : 'streaming' in item && item.streaming,
    ),
  ).toEqual([])
}

const seeds = Array.from({ length: 50 }, (_, index) => index + 1)

it.for(seeds)('agrees with the client on session %i, in any batch size', async (seed) => {
  const records = generate(seed)
  const timeline = fold(records)
  const client = await askClient(records.filter(({ type }) => !type.startsWith('turnline.')))
  expect(client.error).toBeUndefined()
  expect(gistOf(timeline)).toEqual(gistOfMessages(client.messages))
  expect(gistOfMessages(toAgUiMessages(records))).toEqual(gistOfMessages(client.messages))
  expect(timeline.state).toEqual(client.state)
  expect(codes(timeline).filter((code) => code !== 'unanswered-call')).toEqual([])
  expectSound(timeline)

  for (const size of [1, 7]) {
    const live = createFold(agUi)
    for (let index = 0; index < records.length; index += size) {
      const before = new Map(live.timeline().items.map((item) => [item.id, item]))
      live.add(records.slice(index, index + size))
      if (size > 1) continue
      const remade = live
        .timeline()
        .items.filter((item) => before.get(item.id) !== item && sameJson(before.get(item.id), item))
      expect(remade, records[index]?.type).toEqual([])
    }
    expect(live.timeline()).toEqual(timeline)
  }
})

it.for(seeds)('is not disturbed by snapshots of session %i', (seed) => {
  const records = generate(seed)
  const messages = toAgUiMessages(records)
  const live = createFold(agUi)
  live.add(records.slice(0, -1))
  // A snapshot closes chunk streams.
  live.add([snapshot(...messages)])
  const { items } = live.timeline()
  live.add([snapshot(...structuredClone(messages))])
  expect(live.timeline().items).toBe(items)

  const ending = (...told: unknown[]) => fold(records.slice(0, -1), snapshot(...told), finished())
  const shape = ({ items }: Timeline) =>
    items.map((item) => ({ ...item, messageId: undefined, firstMessageId: undefined }))
  const plain = fold(records.filter(({ type }) => type !== 'MESSAGES_SNAPSHOT'))
  expect(shape(ending(...messages))).toEqual(shape(plain))

  const renamed = messages.map((message) =>
    message.role === 'activity' ? message : { ...message, id: `db-${message.id}` },
  )
  expect(shape(ending(...renamed))).toEqual(shape(plain))

  const older = [
    { id: 'o1', role: 'user', content: 'ok' },
    { id: 'o2', role: 'assistant', content: 'Long ago' },
    ...renamed,
  ]
  const fewer = messages.filter((_, index) => (index + seed) % 3)
  expect(ending(...older).turns).toHaveLength(4)
  expect(gistOf(ending(...older))).toEqual(gistOfMessages(older))
  expect(gistOf(ending(...fewer)).texts).toEqual(gistOfMessages(fewer).texts)
  for (const told of [older, fewer]) expectSound(ending(...told))
  expect(gistOf(fold(started(), snapshot(...messages), finished()))).toEqual(gistOf(plain))
})

function sameJson(a: object | undefined, b: object): boolean {
  const spell = (item: object) =>
    JSON.stringify(
      Object.entries(item)
        .filter(([, value]) => value !== undefined)
        .sort(([x], [y]) => x.localeCompare(y)),
    )
  return a !== undefined && spell(a) === spell(b)
}
