import { agUi, toAgUiMessages } from 'turnline/ag-ui'
import { createFold, type Timeline } from 'turnline/core'
import { expect, it } from 'vitest'
import { generate } from './generate.ts'
import { askClient, codes, finished, fold, gistOf, gistOfMessages, snapshot, started } from './support.ts'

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
  // The first prompt stays, or the snapshot would be one of a trimmed context.
  const fewer = messages.filter((_, index) => index === 0 || (index + seed) % 3)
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
