import { once } from 'node:events'
import {
  startLocalServer,
  type LocalServer,
  type LocalServerOptions,
  type Step,
} from 'turnline/testing/server'
import { expect, onTestFinished } from 'vitest'
import { WebSocket } from 'ws'

/** The fields of envelopes, frames and replies that the tests read. */
export interface Json {
  [field: string]: unknown
  id: string
  type: string
  sequence: number
  data: Json
  session: Json
  events: Json[]
  messages: Json[]
  sessions: Json[]
  url: string
  wsUrl: string
  ticket: string
}

export const bash = { name: 'bash', input: { command: 'ls' }, output: 'a.ts' }

export function openBody(generation = 'park', submission: object = { outputMode: 'stream' }) {
  return {
    ...(generation !== 'run-terminal' && { provider: 'anthropic', secrets: { apiKeys: { anthropic: 'k' } } }),
    submission: {
      model: 'm',
      ...(generation === 'run-terminal'
        ? { assets: {}, builtinTools: 'default' }
        : { tools: [], agentsMd: [], files: [] }),
      mcpServers: [],
      ...submission,
    },
    retention: { idleTtl: '3m' },
  }
}

export async function serve(script: Step[], options?: LocalServerOptions): Promise<LocalServer> {
  const server = await startLocalServer({ instant: true, agent: () => script, ...options })
  onTestFinished(() => server.close())
  return server
}

/** A short name for an aex envelope. */
export function label(event: Readonly<Record<string, unknown>>): string {
  const { type, data } = event as Json
  if (type === 'TEXT_MESSAGE_CONTENT') return `${data.delta ? 'delta' : 'text'}:${String(data.text)}`
  return type === 'CUSTOM' ? String(data.name) : type
}

export async function connect(url: string | URL) {
  const socket = new WebSocket(url)
  const texts: string[] = []
  socket.on('message', (data: Buffer) => texts.push(data.toString()))
  await once(socket, 'open')
  const pongs = () => texts.filter((text) => text === 'aex:pong').length
  return {
    socket,
    texts,
    frames: () => texts.filter((text) => text.startsWith('{"')).map((text) => JSON.parse(text) as Json),
    replay: (from?: number) => socket.send(JSON.stringify({ action: 'replay', from })),
    /** A pong proves that everything sent before it has arrived. */
    async sync() {
      const expected = pongs() + 1
      socket.send('aex:ping')
      await expect.poll(pongs, { interval: 2 }).toBe(expected)
    },
  }
}

/** A server with one open aex session. */
export async function aexSession(script: Step[], options: LocalServerOptions = {}, submission?: object) {
  const server = await serve(script, options)
  async function call(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
    const response = await fetch(server.url + path, {
      method,
      headers: { authorization: `Bearer ${server.apiKey}`, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    })
    return { status: response.status, headers: response.headers, body: (await response.json()) as Json }
  }
  const { id } = (await call('POST', '/api/sessions', openBody(options.generation, submission))).body.session
  const path = `/api/sessions/${id}`
  const get = async (route = '') => (await call('GET', path + route)).body
  const post = (route: string, body?: unknown, headers?: Record<string, string>) =>
    call('POST', path + route, body, headers)
  async function socketUrl(from = 0) {
    const { wsUrl, ticket } = (await post('/events/ticket')).body
    return new URL(`${wsUrl}&ticket=${ticket}&from=${from}`)
  }
  return {
    server,
    id,
    path,
    call,
    get,
    post,
    socketUrl,
    send: (input: unknown = 'Hi') => post('/messages', { input }),
    record: async () => (await get()).session,
    labels: () => server.journal(id).map(label),
    subscribe: async (from = 0) => {
      const client = await connect(await socketUrl(from))
      client.replay()
      await client.sync()
      return client
    },
  }
}

export function postNah(server: LocalServer, body: object, signal?: AbortSignal): Promise<Response> {
  return fetch(`${server.url}/nah`, {
    method: 'POST',
    body: JSON.stringify({ sessionId: 's', ...body }),
    signal,
  })
}

export async function readFrames(response: Response | Promise<Response>): Promise<Json[]> {
  const text = await (await response).text()
  return [...text.matchAll(/^data: (.*)$/gm)].map(([, data = '']) => JSON.parse(data) as Json)
}

export const types = (events: readonly Readonly<Record<string, unknown>>[]) => events.map(({ type }) => type)
