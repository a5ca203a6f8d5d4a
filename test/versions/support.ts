// One agent behind each protocol that has versions, on a real socket, with storage that outlasts a tab.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { agUiTransport } from 'turnline/ag-ui'
import { aiSdkTransport } from 'turnline/ai-sdk'
import {
  type Conversation,
  createSessionStore,
  ndjson,
  plainProtocol,
  type RunOptions,
  runTransport,
  type Transport,
} from 'turnline/core'
import { acme } from '../own-backend/example.ts'
import { lines } from '../support/records.ts'

/** `refuse` is a 503. `fail` is a stream with an error and no text. `hang` and `partial` wait for a Stop. */
export type Behaviour = 'answer' | 'fail' | 'refuse' | 'hang' | 'partial'

type Message = Record<string, unknown>

export interface Wire {
  readonly name: string
  readonly transport: (options: RunOptions) => Transport
  readonly contentType: string
  readonly frame: (event: object) => string
  readonly start: (id: string) => object[]
  readonly say: (id: string, text: string) => object[]
  readonly finish: (id: string, inputTokens: number) => object[]
  readonly beforeFinish?: (messages: Message[], number: number) => object
  readonly fail: object[]
  /** A message as `user: text` or `text: text`, as `lines` shows an item. */
  readonly lineOf: (message: Message) => string
  readonly message: (role: 'user' | 'assistant', text: string) => Message
}

const sse = {
  contentType: 'text/event-stream',
  frame: (event: object) => `data: ${JSON.stringify(event)}\n\n`,
}
const line = (role: unknown, text: unknown) => `${role === 'user' ? 'user' : 'text'}: ${String(text)}`

export const aiSdkWire: Wire = {
  name: 'AI SDK',
  ...sse,
  transport: (options) => aiSdkTransport(options),
  start: (messageId) => [{ type: 'start', messageId }],
  say: (id, delta) => [
    { type: 'text-start', id },
    { type: 'text-delta', id, delta },
    { type: 'text-end', id },
  ],
  finish: (_, inputTokens) => [{ type: 'finish', messageMetadata: { usage: { inputTokens } } }],
  fail: [{ type: 'error', errorText: 'Overloaded' }],
  lineOf: ({ role, parts }) => line(role, (parts as Message[]).at(-1)?.text),
  message: (role, text) => ({ id: `id of ${text}`, role, parts: [{ type: 'text', text }] }),
}

export const agUiWire: Wire = {
  name: 'AG-UI',
  ...sse,
  transport: (options) => agUiTransport(options),
  start: (runId) => [{ type: 'RUN_STARTED', threadId: 's', runId }],
  say: (messageId, delta) => [
    { type: 'TEXT_MESSAGE_START', messageId },
    { type: 'TEXT_MESSAGE_CONTENT', messageId, delta },
    { type: 'TEXT_MESSAGE_END', messageId },
  ],
  finish: (runId, inputTokens) => [{ type: 'RUN_FINISHED', threadId: 's', runId, usage: [{ inputTokens }] }],
  fail: [{ type: 'RUN_ERROR', message: 'Overloaded' }],
  lineOf: ({ role, content }) => line(role, content),
  message: (role, content) => ({ id: `id of ${content}`, role, content }),
}

export const ownWire: Wire = {
  name: 'a backend of one’s own',
  contentType: 'application/x-ndjson',
  frame: (event) => `${JSON.stringify(event)}\n`,
  transport: (options) => runTransport({ ...plainProtocol(acme), framing: ndjson }, options),
  start: () => [],
  say: (_, text) => [{ acme: 'token', text }],
  finish: (_, tokens) => [{ acme: 'done', tokens }],
  fail: [{ acme: 'error', text: 'Overloaded' }],
  lineOf: ({ role, text }) => line(role, text),
  message: (role, text) => ({ id: `id of ${text}`, role, text }),
}

/** An AG-UI agent's snapshot of the conversation with this answer, in which each new message has an id of the server's. */
function renamingSnapshot(messages: Message[], number: number): object {
  const all = [...messages, { id: `run ${number}`, role: 'assistant', content: `answer ${number}` }]
  const renamed = all.map((message, index) =>
    String(message.id).startsWith('db ') ? message : { ...message, id: `db ${number}.${index}` },
  )
  return { type: 'MESSAGES_SNAPSHOT', messages: renamed }
}

export const renamingWire: Wire = { ...agUiWire, name: 'AG-UI, renaming', beforeFinish: renamingSnapshot }

export const WIRES = [aiSdkWire, agUiWire, ownWire]

/** The nth request is answered with "answer n", and uses n tokens. `extra` adds events ahead of the ending. */
export async function startAgent(wire: Wire) {
  const agent = {
    next: 'answer' as Behaviour,
    extra: (_body: { messages: Message[] }): object[] => [],
    requests: [] as { messages: Message[]; [field: string]: unknown }[],
    stored: undefined as Partial<Conversation> | undefined,
    saveFails: false,
    keep: 'records' as 'records' | 'messages' | 'messages and revision',
    /** The store refuses a save whose revision is not the next. */
    checksRevision: false,
    /** The host's limit on a request or a save. */
    maxBytes: Infinity,
    retry: undefined as RunOptions['retry'],
    /** Sent in the place of a scripted behaviour. */
    events: undefined as object[] | undefined,
    lastRequest: () => agent.requests.at(-1)?.messages.map(wire.lineOf),
    storedLines: () => (agent.stored?.messages as Message[] | undefined)?.map(wire.lineOf),
    open,
    close: () => server.close().closeAllConnections(),
  }
  const server = createServer((request, response) => {
    void json(request).then((parsed) => {
      const body = parsed as { messages: Message[] }
      if (JSON.stringify(body).length > agent.maxBytes) return response.writeHead(413).end()
      const number = agent.requests.push(body)
      const id = `run ${number}`
      const { next } = agent
      if (next === 'refuse') return response.writeHead(503).end()
      const events = wire.start(id)
      if (next === 'answer' || next === 'partial') events.push(...wire.say(id, `answer ${number}`))
      if (next === 'answer' && wire.beforeFinish) events.push(wire.beforeFinish(body.messages, number))
      if (next === 'answer') events.push(...agent.extra(body), ...wire.finish(id, number))
      if (next === 'fail') events.push(...wire.fail)
      if (agent.events) events.splice(0, Infinity, ...agent.events)
      response.writeHead(200, { 'content-type': wire.contentType }).flushHeaders()
      response.write(events.map(wire.frame).join(''))
      return next === 'hang' || next === 'partial' ? response : response.end()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  async function open() {
    const device = { isCutOff: false }
    const transport = wire.transport({
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      retry: agent.retry,
      load() {
        const { messages, revision } = agent.stored ?? {}
        if (agent.keep === 'messages and revision') return messages && { messages, revision }
        return agent.keep === 'messages' ? messages : agent.stored
      },
      save(conversation) {
        if (agent.saveFails || device.isCutOff) throw new Error('The database is down.')
        const body = JSON.stringify(conversation)
        const isStale = agent.checksRevision && conversation.revision !== (agent.stored?.revision ?? 0) + 1
        if (isStale) return new Response(null, { status: 409 })
        if (body.length > agent.maxBytes) return new Response(null, { status: 413 })
        agent.stored = JSON.parse(body)
        return undefined
      },
    })
    const store = createSessionStore(transport, 's')
    store.subscribe(() => {})
    const timeline = () => store.getState().timeline
    const until = (isDone: () => boolean) =>
      new Promise<void>((resolve) => {
        const stop = store.subscribe(check)
        function check() {
          if (!isDone()) return
          stop()
          resolve()
        }
        check()
      })

    /** Waits until the message has failed or its turn is over, pressing Stop if the agent hangs. */
    async function settle(action: () => void, behaviour: Behaviour) {
      agent.next = behaviour
      action()
      await until(() => timeline().pending.every(({ phase }) => phase === 'failed'))
      if (behaviour === 'partial') await until(() => timeline().items.at(-1)?.kind === 'text')
      if (behaviour === 'hang' || behaviour === 'partial') await store.cancel()
      await until(() => timeline().turns.at(-1)?.outcome !== 'running')
    }

    const promptOf = (turn: number) => timeline().items.filter((item) => item.kind === 'user')[turn]!
    await until(() => store.getState().connection !== 'connecting')
    return {
      ...store,
      device,
      timeline,
      settle,
      lines: () => lines(timeline()),
      versions: () =>
        timeline().turns.map(({ versions }) => versions && `${versions.index + 1}/${versions.count}`),
      ask: (text: string, behaviour: Behaviour = 'answer') => settle(() => store.send(text), behaviour),
      /** Without a text, it is a regenerate. Turns count from 0. */
      replace(turn: number, text?: string, behaviour: Behaviour = 'answer') {
        const prompt = promptOf(turn)
        return settle(() => store.send(text ?? prompt.text, { replaces: prompt.messageId }), behaviour)
      },
      show: (turn: number, index: number) => store.showVersion(promptOf(turn).turnId, index),
      erase: (turn: number) => store.deleteVersion(promptOf(turn).turnId),
    }
  }

  return agent
}
