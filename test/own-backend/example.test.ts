import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import {
  type Conversation,
  type Dialect,
  namedSse,
  type PlainMessage,
  plainProtocol,
  runTransport,
} from 'turnline/core'
import { describe, expect, it, onTestFinished } from 'vitest'
import { openTab } from '../support/live.ts'
import { ownTransport } from './connection.ts'
import { acme, acmeTransport } from './example.ts'

interface Body {
  readonly text: string
  readonly messages: PlainMessage[]
}

async function serve(contentType: string, reply: (body: Body, response: ServerResponse) => unknown) {
  const bodies: Body[] = []
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      bodies.push(body as Body)
      reply(body as Body, response.writeHead(200, { 'content-type': contentType }))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, bodies }
}

/** Answers each request with the next list of events, one JSON value to a line. */
const serveLines = (...runs: object[][]) =>
  serve('application/x-ndjson', (_, response) =>
    response.end(
      runs
        .shift()
        ?.map((event) => JSON.stringify(event))
        .join('\r\n'),
    ),
  )

const token = (text: string) => ({ acme: 'token', text })
const call = (id: string, name: string) => ({ acme: 'tool', id, name, input: { n: 1 } })
const done = { acme: 'done', tokens: 1 }

it.each(['example', 'connection'])('has the same %s as the manual', (name) => {
  expect(readFileSync('docs/own-backend.md', 'utf8')).toContain(
    readFileSync(`test/own-backend/${name}.ts`, 'utf8'),
  )
})

describe('on the run engine', () => {
  it.each([true, false])(
    'asks for an approval, through a reload from messages, and sends %s',
    async (approved) => {
      const result = approved ? [{ acme: 'output', id: 'c', text: 'paid' }] : []
      const { url, bodies } = await serveLines(
        [token('May I?'), call('c', 'pay'), { acme: 'ask', id: 'c' }],
        [...result, token('Done'), done],
      )
      let saved: Conversation<PlainMessage> | undefined
      const transport = acmeTransport({ url, load: () => saved?.messages, save: (next) => (saved = next) })
      openTab(transport, 'a').send('Pay')
      await expect.poll(() => saved?.messages.at(-1)).toMatchObject({ status: 'awaiting-approval' })

      const tab = openTab(transport, 'a')
      await expect.poll(tab.lines).toEqual(['user: Pay', 'text: May I?', 'pay awaiting-approval'])
      await expect(tab.respond({ toolCallId: 'c', data: false })).rejects.toMatchObject({
        code: 'unsupported',
      })
      await tab.respond({ approved })
      await expect.poll(tab.outcomes).toEqual(['succeeded'])
      expect(bodies[1]?.messages.at(-1)).toEqual({
        role: 'tool',
        toolCallId: 'c',
        name: 'pay',
        input: { n: 1 },
        status: approved ? 'running' : 'denied',
        approved,
      })
      expect(tab.lines().slice(2)).toEqual([approved ? 'pay succeeded: paid' : 'pay denied', 'text: Done'])
    },
  )

  it('runs a tool in the browser, and sends its result', async () => {
    const { url, bodies } = await serveLines([call('c', 'locate'), done], [token('Rain'), done])
    const tab = openTab(acmeTransport({ url, tools: { locate: { execute: () => 'Oslo' } } }), 'a')
    tab.send('Weather?')
    await expect.poll(tab.lines).toEqual(['user: Weather?', 'locate succeeded: Oslo', 'text: Rain'])
    expect([tab.outcomes(), bodies[1]?.messages.at(-1)]).toMatchObject([['succeeded'], { output: 'Oslo' }])
  })

  it('reads lines and characters that the network has split, and fails a turn that just stops', async () => {
    const { url } = await serve('application/jsonl', async (_, response) => {
      for (const byte of Buffer.from(`${JSON.stringify(token('Grüße'))}\n\n{"acme":`))
        await new Promise((resolve) => response.write(Buffer.of(byte), resolve))
      response.end()
    })
    const tab = openTab(acmeTransport({ url }), 'a')
    tab.send('Hi')
    await expect.poll(tab.outcomes).toEqual(['failed'])
    expect(tab.lines()).toEqual(['user: Hi', 'text: Grüße'])
  })

  it('refuses a web page in the place of a stream', async () => {
    const { url } = await serve('text/html', (_, response) => response.end('<h1>Sign in</h1>'))
    const tab = openTab(acmeTransport({ url }), 'a')
    tab.send('Hi')
    await expect.poll(() => tab.getState().sendError?.code).toBe('invalid_response')
  })

  it('names the saved message that it cannot read', async () => {
    const tab = openTab(acmeTransport({ url: '/unused', load: () => [{ role: 'user', content: 'Hi' }] }), 'a')
    await expect.poll(() => tab.getState().error?.message).toContain('"messages.0.text" is missing')
  })

  it('reads named events', async () => {
    const dialect: Dialect = {
      ...acme,
      read: ({ event, data }, emit) =>
        emit(
          event === 'end' ? { type: 'run-end', outcome: 'succeeded' } : { type: 'delta', text: String(data) },
        ),
    }
    const { url } = await serve('text/event-stream', (_, response) =>
      response.end('event: word\ndata: Price:\n\ndata:  1.50\n\nevent: end\ndata: {}\n\n'),
    )
    const tab = openTab(runTransport({ ...plainProtocol(dialect), framing: namedSse }, { url }), 'a')
    tab.send('Hi')
    await expect.poll(tab.outcomes).toEqual(['succeeded'])
    expect(tab.lines()).toEqual(['user: Hi', 'text: Price: 1.50'])
  })
})

it('streams a turn over a connection of its own, and ends one that breaks off or is stopped', async () => {
  const { url } = await serve('text/event-stream', ({ text }, response) => {
    const events: object[] = [token('Look'), token('ing'), call(text, 'ls')]
    if (text === 'whole') events.push({ acme: 'output', id: text, text: 'a.ts' }, done)
    for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`)
    if (text !== 'slow') response.end()
  })
  const tab = openTab(ownTransport(acme, url), 'a')
  tab.send('whole')
  tab.send('cut')
  await expect.poll(tab.outcomes).toEqual(['succeeded', 'failed'])
  tab.send('slow')
  await expect.poll(() => tab.lines().at(-1)).toBe('ls running')
  await tab.cancel()
  await expect.poll(tab.outcomes).toEqual(['succeeded', 'failed', 'cancelled'])
  expect(tab.lines().slice(0, 6)).toEqual([
    'user: whole',
    'text: Looking',
    'ls succeeded: a.ts',
    'user: cut',
    'text: Looking',
    'ls interrupted',
  ])
})

it('needs nothing that names a backend in core, the hooks or the components', () => {
  const files = ['core', 'react', 'components', 'markdown'].flatMap((folder) =>
    readdirSync(`src/${folder}`, { recursive: true, encoding: 'utf8' }).flatMap((name) =>
      name.includes('.') ? `src/${folder}/${name}` : [],
    ),
  )
  expect(
    files.filter((file) => /\b(aex|nah|ag.?ui|ai.?sdk|vercel)\b/i.test(readFileSync(file, 'utf8'))),
  ).toEqual([])
  expect(files.length).toBeGreaterThan(80)
})
