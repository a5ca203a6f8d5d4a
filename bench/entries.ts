// The entries that the other parts do not time, on a session of 500 turns and one of 5,000.
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { Timeline } from 'turnline'
import { aexTransport } from 'turnline/aex'
import { agUiTransport } from 'turnline/ag-ui'
import { aiSdkTransport } from 'turnline/ai-sdk'
import {
  createSessionStore,
  loadRecords,
  type RunOptions,
  type SessionStore,
  type Transport,
} from 'turnline/core'
import { toJsonLines, toMarkdown } from 'turnline/inspector'
import { createAexHandler } from 'turnline/server'
import { play, say, scenario, startLocalServer, tools, user } from 'turnline/testing/server'
import { createWriter } from './answers.ts'
import { median, printTable, round } from './report.ts'
import { aexLog, agUiLog, aiSdkLog } from './sessions.ts'

type Saved = { readonly messages?: readonly unknown[]; readonly records?: readonly unknown[] }
type Reply = () => Promise<Response>

const write = createWriter(23)
const SIZES = [500, 5000]
const figures = new Map<string, number[]>()

async function time(name: string, task: () => unknown, prepare?: () => unknown) {
  const times: number[] = []
  for (let run = 0; run < 5; run++) {
    await prepare?.()
    const start = performance.now()
    await task()
    times.push(performance.now() - start)
  }
  figures.set(name, [...(figures.get(name) ?? []), median(times)])
}

const until = (store: SessionStore, reached: () => unknown) =>
  new Promise<void>((resolve) => {
    const stop = store.subscribe(() => reached() && (stop(), resolve()))
  })

function sse(log: unknown[], last: string) {
  const turn = log.slice(0, log.findIndex((record) => (record as { type: string }).type === last) + 1)
  const body = turn.map((record) => `data: ${JSON.stringify(record)}\n\n`).join('')
  return async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } })
}

/** The store keeps objects, so the time that an app's own JSON and network would take is left out. */
async function timeRuns(
  name: string,
  stored: Saved,
  create: (options: RunOptions) => Transport,
  reply: Reply,
) {
  let onRequest = () => {}
  const transport = create({
    url: '/',
    load: () => stored,
    save: (conversation) => (stored = conversation),
    fetch() {
      onRequest()
      return reply()
    },
  })
  let store: SessionStore
  const open = () =>
    until((store = createSessionStore(transport, 'a')), () => store.getState().connection === 'live')
  let saved: Promise<void> | undefined
  function send() {
    const { length } = store.getState().timeline.turns
    const isDone = () => store.getState().timeline.turns[length]?.outcome === 'succeeded'
    saved = until(store, () => isDone() && !store.getState().unsaved)
    store.send('And now?')
    return saved
  }
  await time(`${name}: open a saved session`, open, () => store?.close())
  await time(`${name}: send, read a turn and save`, send)
  const untilRequest = () => new Promise<void>((resolve) => ((onRequest = resolve), void send()))
  await time(`${name}: of that, until the request leaves`, untilRequest, () => saved)
  await saved
  store!.close()
}

for (const size of SIZES) {
  const turns = Array.from({ length: size }, (_, index) => ({
    id: String(index),
    ask: write.sentence(),
    answer: write.paragraph(400),
    output: write.list(3),
  }))
  const input = { path: 'src/cart.ts' }

  const uiMessages = turns.flatMap(({ id, ask, answer, output }) => [
    { id: `u${id}`, role: 'user', parts: [{ type: 'text', text: ask }] },
    {
      id: `a${id}`,
      role: 'assistant',
      parts: [
        { type: 'tool-read', toolCallId: id, state: 'output-available', input, output },
        { type: 'text', text: answer },
      ],
    },
  ])
  await timeRuns('AI SDK', { messages: uiMessages }, aiSdkTransport, sse(aiSdkLog(1000), 'finish'))

  const agUiMessages = turns.flatMap(({ id, ask, answer, output }) => [
    { id: `u${id}`, role: 'user', content: ask },
    {
      id: `c${id}`,
      role: 'assistant',
      toolCalls: [{ id, type: 'function', function: { name: 'read', arguments: JSON.stringify(input) } }],
    },
    { id: `r${id}`, role: 'tool', toolCallId: id, content: output },
    { id: `a${id}`, role: 'assistant', content: answer },
  ])
  await timeRuns('AG-UI', { messages: agUiMessages }, agUiTransport, sse(agUiLog(1000), 'RUN_FINISHED'))

  const streamed = { records: aiSdkLog(size * 40) }
  await timeRuns(
    'AI SDK, from 40 raw records a turn',
    streamed,
    aiSdkTransport,
    sse(aiSdkLog(1000), 'finish'),
  )

  const server = await startLocalServer()
  const id = server.load(
    aexLog(size * 11, 0) as never,
    turns.map(({ ask }) => ask),
  )
  const handler = createAexHandler({
    apiKey: server.apiKey,
    baseUrl: server.url,
    identify: () => 'a',
    authorize: () => true,
  })
  const viaHandler = aexTransport({
    baseUrl: 'http://127.0.0.1/agent',
    fetch: (url, init) => handler(new Request(url, init)),
  })
  await time('aex: load a session through the handler', () => loadRecords(viaHandler, id))
  await server.close()

  const steps = turns.flatMap(({ ask, answer, output }) => [
    user(ask),
    tools({ name: 'read', input, output }),
    say(answer.slice(0, 100)),
  ])
  let story = scenario()
  await time('Make a scenario’s timeline', () => (story = scenario(steps)).timeline())
  const { clock, transport } = play(story, Infinity)
  const store = createSessionStore(transport, 'a')
  store.subscribe(() => {})
  await time('Step a playback back', () => {
    const last = store.getState().timeline
    clock.step(-1)
    return last === store.getState().timeline && until(store, () => true)
  })
  store.close()
  await time('Export JSON Lines', () => toJsonLines(story.records))
  await time('Export Markdown', () => toMarkdown(story.timeline()))
  await time('Render `<Timeline>` on a server', () =>
    renderToString(createElement(Timeline, { timeline: story.timeline() })),
  )
}

printTable(
  'Milliseconds',
  [...figures].map(([Task, [small = NaN, large = NaN]]) => ({
    Task,
    '500 turns': round(small),
    '5,000 turns': round(large),
  })),
)
