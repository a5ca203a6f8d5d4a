import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { Timeline } from 'turnline'
import { type AgUiMessage, toAgUiMessages } from 'turnline/ag-ui'
import { readLog } from 'turnline/core'
import { expect, it } from 'vitest'
import { dataFolder, readData, withoutData } from '../support/data.ts'
import { askClient, codes, type Event, fold, gistOf, gistOfMessages } from './support.ts'

const list = (folder: string, ending: string) =>
  dataFolder ? readdirSync(join(dataFolder, folder)).filter((name) => name.endsWith(ending)) : []
const fixtures = list('agui-conformance', '.json')
const recordings = list('agui-baselines', '.jsonl')
const pairs = recordings
  .filter((name) => name.includes('turn-1'))
  .map((name) => [name, name.replace('-1', '-2')])

it('has the fixtures and the recordings', ({ skip }) => {
  skip(!dataFolder, withoutData)
  expect([fixtures.length, recordings.length, pairs.length]).toEqual([28, 20, 7])
})

interface Fixture {
  stream: Event[]
  expect: { outcome: string; messageCount?: number; messages?: AgUiMessage[]; state?: unknown }
}

const NOTED: Record<string, string[]> = {
  'state-delta-unappliable-warns-and-keeps.json': ['patch-failed'],
  'tool-call-triad-assembles.json': ['unanswered-call'],
  'unknown-event-dropped.json': ['unknown-record'],
}

it.for(fixtures)('conforms to %s', async (name) => {
  const { stream, expect: wanted }: Fixture = JSON.parse(readData(`agui-conformance/${name}`))
  const timeline = fold(stream)
  const messages = toAgUiMessages(stream)
  if (wanted.outcome !== 'completed') return expect(codes(timeline)).toContain('protocol-violation')
  const client = await askClient(stream)
  expect(codes(timeline)).toEqual(NOTED[name] ?? [])
  expect(timeline.turns.at(-1)?.error).toBeUndefined()
  expect(timeline.state).toEqual(wanted.state)
  expect(messages).toHaveLength(wanted.messageCount ?? 0)
  expect(messages).toMatchObject(wanted.messages ?? [])
  expect(messages).toEqual(client.messages)
  expect(gistOf(timeline)).toEqual(gistOfMessages(messages))
  expect(
    timeline.items.flatMap((item) =>
      item.kind === 'notice' && item.notice.type === 'data' ? [item.notice.value] : [],
    ),
  ).toEqual(messages.filter(({ role }) => role === 'activity').map(({ content }) => content))
})

it.for([...recordings.map((name) => [name]), ...pairs].map((names) => names.join(' ')))(
  'agrees with the client on %s, and renders it',
  async (names) => {
    const events = names
      .split(' ')
      .flatMap((name) => readLog(readData(`agui-baselines/${name}`)).records) as Event[]
    const timeline = fold(events)
    const client = await askClient(events)
    // The client adds the arguments of a call that is announced again to those that it had, which is not JSON.
    for (const { function: called } of client.messages.flatMap(({ toolCalls = [] }) => toolCalls))
      called.arguments = called.arguments.replace(/^.*\}(?=\{)/s, '')
    const wanted = gistOfMessages(client.messages)
    const gist = gistOf(timeline)
    // The client has no call to show for a result that comes alone.
    if (names === 'mixed-tools-turn-2.jsonl') wanted.calls.call_Id_2 = ['', undefined, '"Paris: 18C, rainy"']
    expect(client.error).toBeUndefined()
    expect(gist).toEqual(wanted)
    // This pair uses one id for two tools, which the client merges.
    const reused = Number(names.startsWith('human-in-loop-turn-1.jsonl '))
    expect(timeline.items.filter(({ kind }) => kind === 'tool')).toHaveLength(
      Object.keys(wanted.calls).length + reused,
    )
    expect(codes(timeline).filter((code) => !code.endsWith('-call'))).toEqual([])
    const html = renderToString(createElement(Timeline, { timeline }))
    expect(html).toContain('tl-')
    for (const text of Object.values(gist.texts)) expect(html).toContain(/[a-z]{3,}/i.exec(String(text))?.[0])
  },
)
