import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import * as ai from 'ai'
import {
  convertToModelMessages,
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  stepCountIs,
  streamText,
  tool,
  type ToolSet,
  validateUIMessages,
} from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import { aiSdkTransport, type AiSdkTransportOptions } from 'turnline/ai-sdk'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { z } from 'zod'
import { openTab } from '../support/live.ts'
import { createChat } from './sdks.ts'

type Stream = Awaited<ReturnType<MockLanguageModelV4['doStream']>>['stream']
type ModelPart = Stream extends ReadableStream<infer Part> ? Part : never
/** `hang` leaves the provider's stream open. */
type Step = (ModelPart | 'hang')[]

const usage = {
  inputTokens: { total: 1000, noCache: 200, cacheRead: 800, cacheWrite: undefined },
  outputTokens: { total: 5, text: 5, reasoning: undefined },
}
const end = (unified: 'stop' | 'tool-calls'): ModelPart => ({
  type: 'finish',
  finishReason: { unified, raw: unified },
  usage,
})
const half = (delta: string): Step => [
  { type: 'text-start', id: '0' },
  { type: 'text-delta', id: '0', delta },
]
const says = (text: string): Step => [...half(text), { type: 'text-end', id: '0' }, end('stop')]
const call = (toolName: string, toolCallId = toolName, input = '{"n":1}'): ModelPart => ({
  type: 'tool-call',
  toolCallId,
  toolName,
  input,
})
const calls = (...parts: ModelPart[]): Step => [...parts, end('tool-calls')]

async function route(steps: Step[], options: AiSdkTransportOptions = {}) {
  const model = new MockLanguageModelV4({
    async doStream() {
      const step = steps.shift() ?? says('Fine')
      const stream = new ReadableStream<ModelPart>({
        start(controller) {
          for (const part of step) if (part !== 'hang') controller.enqueue(part)
          if (!step.includes('hang')) controller.close()
        },
      })
      return { stream }
    },
  })
  const inputSchema = z.object({ n: z.number() })
  const pay = vi.fn<() => string>(() => 'paid')
  const tools: ToolSet = {
    weather: tool({ inputSchema, execute: () => ({ sky: ['blue'] }) }),
    broken: tool({
      inputSchema,
      execute: (): string => {
        throw new Error('No.')
      },
    }),
    slow: tool({ inputSchema, execute: () => new Promise<string>(() => {}) }),
    pay: tool({ inputSchema, needsApproval: true, execute: pay }),
    clock: tool({ inputSchema }),
    camera: tool({ inputSchema, needsApproval: true }),
  }
  const bodies: Record<string, unknown>[] = []
  const headers: IncomingHttpHeaders[] = []
  const refusals: number[] = []
  let replies = 0
  async function answer(request: IncomingMessage, response: ServerResponse) {
    const body = (await json(request)) as Record<string, unknown>
    bodies.push(body)
    headers.push(request.headers)
    if (refusals.length) return void response.writeHead(refusals.shift() ?? 0).end('{"error":"Not now."}')
    try {
      const messages = await validateUIMessages({ messages: body.messages, tools: tools as never })
      void streamText({
        model,
        tools,
        messages: await convertToModelMessages(messages, { tools }),
        stopWhen: stepCountIs(5),
        experimental_toolApprovalSecret: 'a secret for this test',
        onError() {},
      }).pipeUIMessageStreamToResponse(response, {
        originalMessages: messages,
        generateMessageId: () => `reply-${++replies}`,
        onError: (error) => (error as Error).message ?? String(error),
        messageMetadata: ({ part }) =>
          part.type === 'finish' ? { totalUsage: part.totalUsage, model: 'mock' } : undefined,
      })
    } catch (error) {
      response.writeHead(400).end(JSON.stringify({ message: String(error) }))
    }
  }
  const server = createServer((request, response) => void answer(request, response))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/chat`
  const tab = openTab(aiSdkTransport({ url, ...options }), 'chat')
  const until = (...outcomes: string[]) =>
    expect
      .poll(() => [tab.timeline().turns.map(({ outcome }) => outcome), tab.chips()], { timeout: 3000 })
      .toEqual([outcomes, []])
  /** What the model was last given. */
  const parts = () => model.doStreamCalls.at(-1)?.prompt.flatMap(({ content }): unknown[] => [content].flat())
  return { url, server, tab, until, parts, bodies, headers, refusals, pay }
}

it('posts what `useChat` posts: submit, continuation, second turn, regenerate and edit', async () => {
  const script = () => [
    calls(call('weather')),
    calls(call('pay')),
    says('Paid'),
    says('A'),
    says('B'),
    says('C'),
  ]
  const theirs = await route(script())
  const transport = new DefaultChatTransport({ api: theirs.url })
  const chat = createChat(
    { ai },
    {
      id: 'chat',
      transport,
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
    },
  )
  await chat.sendMessage({ id: 'one', parts: [{ type: 'text', text: 'One' }] })
  const [id = ''] =
    chat.lastMessage?.parts.flatMap((part) => ('approval' in part && part.approval?.id) || []) ?? []
  await chat.addToolApprovalResponse({ id, approved: true })
  await expect.poll(() => [theirs.bodies.length, chat.status]).toEqual([2, 'ready'])
  await chat.sendMessage({ id: 'two', parts: [{ type: 'text', text: 'Two' }] })
  await chat.regenerate()
  await chat.sendMessage({ text: 'Edited', messageId: 'two' })

  const { tab, until, bodies } = await route(script())
  tab.send('One', { key: 'one' })
  await until('awaiting-approval')
  await tab.respond({ approved: true })
  tab.send('Two', { key: 'two' })
  await until('succeeded', 'succeeded')
  for (const text of ['Two', 'Edited']) {
    tab.send(text, { replaces: 'two' })
    await until('succeeded', 'succeeded')
  }
  // An approval's id is random, and its signature follows from that.
  const comparable = (list: unknown) =>
    JSON.parse(JSON.stringify(list, (key, value) => (key === 'approval' ? Object.keys(value).sort() : value)))
  expect(comparable(bodies)).toEqual(comparable(theirs.bodies))
  expect(JSON.stringify(bodies[1])).toContain('"signature"')
  expect(tab.lines().slice(2)).toEqual(['pay succeeded: paid', 'text: Paid', 'user: Edited', 'text: C'])
  expect(tab.timeline().usage).toMatchObject({
    inputTokens: 6000,
    cachedInputTokens: 4800,
    outputTokens: 30,
    models: [{ model: 'mock' }],
  })
})

it('gives the model its signatures, structured outputs and errors again', async () => {
  const signed = { mock: { signature: 'abc' } }
  const { tab, until, parts } = await route([
    calls(
      { type: 'reasoning-start', id: '0' },
      { type: 'reasoning-delta', id: '0', delta: 'Hm' },
      { type: 'reasoning-delta', id: '0', delta: '', providerMetadata: signed },
      { type: 'reasoning-end', id: '0' },
      call('weather'),
      call('broken'),
      call('weather', 'bad', '{"n":'),
      call('nothing'),
    ),
  ])
  tab.send('One')
  tab.send('Two')
  await until('succeeded', 'succeeded')
  expect(parts()).toContainEqual({ type: 'reasoning', text: 'Hm', providerOptions: signed })
  expect(parts()).toContainEqual(
    expect.objectContaining({ output: { type: 'json', value: { sky: ['blue'] } } }),
  )
  expect(parts()).toContainEqual(expect.objectContaining({ output: { type: 'error-text', value: 'No.' } }))
  expect(
    tab
      .lines()
      .slice(2, 6)
      .map((line) => line.split(':')[0]),
  ).toEqual(['weather succeeded', 'broken failed', 'weather failed', 'nothing failed'])
  expect(tab.timeline().diagnostics).toEqual([])
})

it('sends two answers in one request, and runs only the approved call', async () => {
  const { tab, until, bodies, pay, parts } = await route([calls(call('pay', 'a'), call('pay', 'b'))])
  tab.send('One')
  await until('awaiting-approval')
  await tab.respond({ toolCallId: 'b', approved: false, reason: 'Too much' })
  expect([bodies.length, tab.outcomes()]).toEqual([1, ['awaiting-approval']])
  await tab.respond({ toolCallId: 'a', approved: true })
  await until('succeeded')
  expect(JSON.stringify(parts())).toContain('Too much')
  tab.send('Two')
  await until('succeeded', 'succeeded')
  expect(tab.lines().slice(1, 4)).toEqual(['pay succeeded: paid', 'pay denied: Too much', 'text: Fine'])
  expect([pay.mock.calls.length, tab.timeline().diagnostics]).toEqual([1, []])
})

it('takes the results of browser tools, alone or beside approvals', async () => {
  const tools = { clock: { execute: () => ({ hour: 9 }) }, camera: { execute: () => 'photo' } }
  const { tab, until, parts } = await route(
    [calls(call('clock')), calls(call('clock', 'again'), call('camera'), call('pay'))],
    { tools },
  )
  tab.send('One')
  await until('awaiting-approval')
  await tab.respond({ approved: true })
  await until('succeeded')
  expect(parts()).toContainEqual(expect.objectContaining({ output: { type: 'json', value: { hour: 9 } } }))
  expect(tab.lines().slice(2)).toEqual([
    'clock succeeded: {"hour":9}',
    'camera succeeded: photo',
    'pay succeeded: paid',
    'text: Fine',
  ])
})

describe('a new prompt works after', () => {
  const typing: Step = [
    { type: 'tool-input-start', id: 't', toolName: 'weather' },
    { type: 'tool-input-delta', id: 't', delta: '{"n' },
  ]
  const open: Step = [...half('Half'), call('slow'), call('pay'), ...typing, 'hang']
  it.each<[string, Step, string, 'cancel' | 'drop' | undefined, string]>([
    ['a cancel with calls open', open, 'weather running', 'cancel', 'cancelled'],
    ['a drop with calls open', open, 'weather running', 'drop', 'failed'],
    ['a cancel with an approval waiting', calls(call('pay')), 'pay awaiting-approval', 'cancel', 'cancelled'],
    [
      'a failure with calls open',
      [call('clock'), call('pay'), { type: 'error', error: new Error('Down.') }],
      'pay interrupted',
      undefined,
      'failed',
    ],
    ["a provider's stream that just stops", half('Half'), 'text: Half', undefined, 'failed'],
    ["a provider's stream with nothing in it", [], 'user: One', undefined, 'failed'],
    ['a call that nobody runs', calls(call('clock')), 'clock interrupted', undefined, 'succeeded'],
  ])('%s', async (_, step, shown, act, outcome) => {
    const { tab, until, server, pay } = await route([step])
    tab.send('One')
    await expect.poll(tab.lines, { timeout: 3000 }).toContain(shown)
    if (act === 'cancel') await tab.cancel()
    if (act === 'drop') server.closeAllConnections()
    await until(outcome)
    tab.send('Two')
    await until(outcome, 'succeeded')
    expect([tab.lines().at(-1), pay.mock.calls]).toEqual(['text: Fine', []])
  })
})

it('takes an attachment to the model, with no text too', async () => {
  const { tab, until, parts } = await route([])
  const files = [{ name: 'a.png', mediaType: 'image/png', url: 'data:image/png;base64,AAAA' }]
  tab.send('', { files })
  await until('succeeded')
  expect(parts()).toMatchObject([
    { type: 'file', filename: 'a.png', mediaType: 'image/png', data: { type: 'data', data: 'AAAA' } },
  ])
  expect(tab.timeline().items[0]).toMatchObject({ files })
})

it('heeds `headers`, `credentials`, `body`, `prepare`, `readUsage` and `onRecord`', async () => {
  let token = 0
  const types = new Set<unknown>()
  const spy = vi.fn<typeof fetch>(fetch)
  const { tab, until, bodies, headers } = await route([], {
    fetch: spy,
    credentials: 'include',
    headers: async () => ({ authorization: `Bearer ${++token}` }),
    body: async (sessionId) => ({ room: sessionId }),
    prepare: (body) => ({ ...body, messages: body.messages.slice(-1) }),
    readUsage: ({ model }) => ({ model: String(model), outputTokens: 2, costUsd: 0.25 }),
    onRecord: ({ type }) => types.add(type),
  })
  tab.send('One')
  tab.send('Two')
  await until('succeeded', 'succeeded')
  expect(headers.map(({ authorization }) => authorization)).toEqual(['Bearer 1', 'Bearer 2'])
  expect(spy.mock.lastCall?.[1]?.credentials).toBe('include')
  expect(bodies[1]).toMatchObject({ room: 'chat', id: 'chat', messages: [{ parts: [{ text: 'Two' }] }] })
  expect(tab.timeline()).toMatchObject({ usage: { outputTokens: 4 }, cost: { usd: 0.5 } })
  expect(types).toContain('start-step')
})

it.each([
  ['a prompt', 'Two', undefined, ['user: One', 'text: Old', 'user: Two', 'text: Fine']],
  ['a regenerate', 'One', 'one', ['user: One', 'text: Fine']],
  ['an edit', 'Two', 'one', ['user: Two', 'text: Fine']],
])('loses nothing when %s is refused', async (_, text, replaces, after) => {
  const { tab, until, refusals } = await route([says('Old')])
  tab.send('One', { key: 'one' })
  await until('succeeded')
  refusals.push(429)
  tab.send(text, { key: 'two', replaces })
  await expect.poll(tab.chips).toEqual([`${text} failed`])
  expect([tab.lines(), tab.getState().sendError?.message]).toEqual([['user: One', 'text: Old'], 'Not now.'])
  tab.retry('two')
  await expect.poll(tab.lines).toEqual(after)
})

it('leaves an approval waiting when its answer is refused', async () => {
  const { tab, until, refusals, pay } = await route([calls(call('pay'))])
  tab.send('One')
  await until('awaiting-approval')
  refusals.push(401)
  await expect(tab.respond({ approved: true })).rejects.toMatchObject({ status: 401 })
  await tab.respond({ approved: true })
  await until('succeeded')
  expect(pay).toHaveBeenCalledOnce()
})
