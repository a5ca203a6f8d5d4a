import { setTimeout as sleep } from 'node:timers/promises'
import type { CallbackManagerForLLMRun } from '@langchain/core/callbacks/manager'
import { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage, AIMessageChunk, type BaseMessage, ToolMessage } from '@langchain/core/messages'
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs'
import { END, interrupt, MessagesValue, START, StateGraph, StateSchema } from '@langchain/langgraph'
import { afterAll, describe, expect, it, vi } from 'vitest'
import { openChat } from './ag-ui/chat.ts'
import { startLangGraph } from './ag-ui/langGraphServer.ts'
import { createScript, createShop, type Heard, type Script } from './ag-ui/script.ts'
import { createGraph, createRoute } from './recipes/langgraph.ts'

vi.hoisted(() => {
  vi.stubEnv('LANGSMITH_TRACING', 'false')
  vi.stubEnv('LANGCHAIN_TRACING_V2', 'false')
  vi.stubEnv('LOG_LEVEL', 'error')
})

function toHeard(message: BaseMessage): Heard {
  const { text } = message
  if (ToolMessage.isInstance(message)) return { role: 'tool', text, callIds: [message.tool_call_id] }
  if (!AIMessage.isInstance(message)) return { role: 'user', text, callIds: [] }
  return { role: 'assistant', text, callIds: (message.tool_calls ?? []).map(({ id = '' }) => id) }
}

class ScriptedModel extends BaseChatModel {
  readonly script: Script

  constructor(script: Script) {
    super({})
    this.script = script
  }

  _llmType(): string {
    return 'scripted'
  }

  _generate(): Promise<ChatResult> {
    throw new Error('The bridge asks for a stream.')
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    { signal }: this['ParsedCallOptions'],
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    const { words, calls } = this.script.reply(messages.map(toHeard), signal)
    const id = crypto.randomUUID()
    async function chunkOf(text: string, fields: object = {}): Promise<ChatGenerationChunk> {
      const chunk = new ChatGenerationChunk({
        text,
        message: new AIMessageChunk({ id, content: text, ...fields }),
      })
      await run?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk })
      return chunk
    }
    for await (const word of words) yield chunkOf(word)
    for (const [index, call] of calls.entries()) {
      yield chunkOf('', { tool_call_chunks: [{ index, id: call.id, name: call.name, args: '' }] })
      yield chunkOf('', { tool_call_chunks: [{ index, args: JSON.stringify(call.args) }] })
    }
  }
}

type Shop = ReturnType<typeof createShop>

/** Two branches that pause at the same time, each with the usual test of what `interrupt` returns. */
function twoRefunds(_model: BaseChatModel, shop: Shop) {
  const refund = (order: string) => async () => {
    if (interrupt(`Refund ${order}?`)) await shop.refund(order)
    return {}
  }
  return new StateGraph(new StateSchema({ messages: MessagesValue }))
    .addNode('a', refund('A1'))
    .addNode('b', refund('B2'))
    .addEdge(START, 'a')
    .addEdge(START, 'b')
    .addEdge('a', END)
    .addEdge('b', END)
    .compile()
}

/** One node that pauses twice in a row, in the first turn. */
function asksTwice(model: BaseChatModel, shop: Shop) {
  return new StateGraph(new StateSchema({ messages: MessagesValue }))
    .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode('refunds', async ({ messages }) => {
      const orders = messages.length > 2 ? [] : ['A1', 'B2']
      for (const order of orders) if (interrupt(`Refund ${order}?`)) await shop.refund(order)
      return {}
    })
    .addEdge(START, 'model')
    .addEdge('model', 'refunds')
    .compile()
}

const server = await startLangGraph(createGraph(new ScriptedModel(createScript()), createShop()))
afterAll(() => server.close())

describe.for([false, true])('with emitInterruptOutcome: %s', { timeout: 60_000 }, (emitInterruptOutcome) => {
  async function start(prompt: string, build: (model: BaseChatModel, shop: Shop) => unknown = createGraph) {
    const shop = createShop()
    const script = createScript()
    server.serve(build(new ScriptedModel(script), shop))
    const chat = await openChat(createRoute({ ...server.config, emitInterruptOutcome }))
    chat.send(prompt)
    return { shop, script, chat }
  }

  it('streams text, and runs a tool once', async () => {
    const { chat, shop } = await start('findOrder A1')
    await chat.reach('succeeded')
    chat.send('thanks')
    await chat.reach('succeeded', 'succeeded')
    expect(chat.lines()).toEqual([
      'user: findOrder A1',
      'text: One moment.',
      'findOrder succeeded: A1 is packed',
      'text: That is settled.',
      'user: thanks',
      'text: You said thanks',
    ])
    expect(shop.findOrder.mock.calls).toEqual([['A1']])
  })

  it.for([true, false])(
    'shows the question, and heeds the answer after a reload (approved: %s)',
    async (approved) => {
      const { chat: first, shop } = await start('refund A1')
      await first.reach('awaiting-approval')
      const raw = { question: 'Refund this order?' }
      const approval = { reason: raw.question, interrupt: { metadata: { langgraph: { raw } } } }
      expect(first.calls()).toMatchObject([{ name: 'refund', input: { order: 'A1' }, approval }])
      expect(shop.refund).not.toHaveBeenCalled()

      const chat = await first.reload()
      await chat.respond({ approved })
      await chat.reach('succeeded')
      expect(chat.calls()).toMatchObject([{ status: approved ? 'succeeded' : 'denied' }])
      chat.send('thanks')
      await chat.reach('succeeded', 'succeeded')
      expect(chat.lines().at(-1)).toBe('text: You said thanks')
      expect(shop.refund.mock.calls).toEqual(approved ? [['A1']] : [])
    },
  )

  it.for([true, false])('asks for data (answered: %s)', async (isAnswered) => {
    const { chat, shop } = await start('ship A1')
    await chat.reach('awaiting-approval')
    expect(chat.questions()).toMatchObject([
      { message: 'Where should it go?', schema: { required: ['city'] } },
    ])
    const toolCallId = chat.questions()[0]!.id
    await chat.respond(isAnswered ? { toolCallId, data: { city: 'Oslo' } } : { toolCallId, approved: false })
    await chat.reach('succeeded')
    expect(shop.ship.mock.calls).toEqual(isAnswered ? [['A1', 'Oslo']] : [])
  })

  it('runs each of three calls once, or not at all', async () => {
    const { chat, shop } = await start('refund A1 B2 C3')
    await chat.reach('awaiting-approval')
    for (const [index, { toolCallId }] of chat.calls().entries())
      await chat.respond({ toolCallId, approved: index !== 1 })
    await chat.reach('succeeded')
    expect(chat.calls().map(({ status }) => status)).toEqual(['succeeded', 'denied', 'succeeded'])
    expect(shop.refund.mock.calls.flat().toSorted()).toEqual(['A1', 'C3'])
  })

  it('gives each of two pauses its own answer', async () => {
    const { chat, shop } = await start('both', twoRefunds)
    await chat.reach('awaiting-approval')
    for (const { id, message } of chat.questions())
      await chat.respond({ toolCallId: id, approved: message === 'Refund B2?' })
    await chat.reach('succeeded')
    expect(shop.refund.mock.calls).toEqual([['B2']])
  })

  it('gives the model the prompt that follows a Stop at a pause, and nothing in between', async () => {
    const { chat, shop, script } = await start('refund A1')
    await chat.reach('awaiting-approval')
    await chat.cancel()
    chat.send('never mind')
    await chat.reach('cancelled', 'succeeded')
    expect(chat.lines().slice(-2)).toEqual(['user: never mind', 'text: You said never mind'])
    expect(script.inputs.map((input) => input.at(-1)?.text)).toEqual(['refund A1', 'never mind'])
    expect(chat.calls()).toMatchObject([{ status: 'denied' }])
    expect(shop.refund).not.toHaveBeenCalled()
  })

  it('gives the model that prompt even if the bridge does not halt the graph', async () => {
    const shop = createShop()
    const script = createScript()
    server.serve(createGraph(new ScriptedModel(script), shop))
    const chat = await openChat(createRoute({ ...server.config, emitInterruptOutcome }), {
      prepare: (body) => ({ ...body, forwardedProps: {} }),
    })
    chat.send('refund A1')
    await chat.reach('awaiting-approval')
    await chat.cancel()
    chat.send('never mind')
    await chat.reach('cancelled', 'succeeded')
    expect(chat.lines().at(-1)).toBe('text: You said never mind')
    expect(shop.refund).not.toHaveBeenCalled()
  })

  it('gives the model the prompt that follows a reload from messages at a pause', async () => {
    const { chat: first, shop } = await start('refund A1')
    await first.reach('awaiting-approval')
    const chat = await first.reloadMessages()
    chat.send('hello')
    await chat.reach('succeeded', 'succeeded')
    expect(chat.lines().slice(-2)).toEqual(['user: hello', 'text: You said hello'])
    expect(chat.calls()).toMatchObject([{ status: 'denied' }])
    expect(shop.refund).not.toHaveBeenCalled()
  })

  it('does not offer the old approval under an edited prompt', async () => {
    const { chat, shop } = await start('refund A1')
    await chat.reach('awaiting-approval')
    await chat.cancel()
    chat.send('refund B2', { replaces: chat.timeline().items[0]?.messageId })
    await chat.reach('succeeded')
    expect(shop.refund).not.toHaveBeenCalled()
  })

  it('gives the model the prompt although the no leads to another pause', async () => {
    const { chat, shop, script } = await start('start', asksTwice)
    await chat.reach('awaiting-approval')
    await chat.cancel()
    chat.send('never mind')
    await chat.reach('cancelled', 'awaiting-approval')
    expect(chat.questions()).toMatchObject([{ message: 'Refund B2?' }])
    await chat.respond({ approved: false })
    await chat.reach('cancelled', 'succeeded')
    expect(script.inputs.map((input) => input.at(-1)?.text)).toEqual(['start', 'never mind'])
    expect(shop.refund).not.toHaveBeenCalled()
  })

  it('does not repeat an approved tool that was stopped while it ran', async () => {
    const { chat, shop } = await start('refund A1')
    await chat.reach('awaiting-approval')
    shop.refund.mockImplementationOnce(() => sleep(1500, 'A1 is refunded'))
    await chat.respond({ approved: true })
    await expect.poll(() => shop.refund, { timeout: 15_000 }).toHaveBeenCalled()
    await chat.cancel()
    chat.send('never mind')
    await chat.reach('cancelled', 'succeeded')
    expect(chat.lines().at(-1)).toBe('text: You said never mind')
    expect(shop.refund).toHaveBeenCalledOnce()
  })

  it('does not go on with the reply to an approved tool, once that is stopped', async () => {
    const { chat, script } = await start('refund A1')
    await chat.reach('awaiting-approval')
    const { reply } = script
    script.reply = (_input, signal) => reply([{ role: 'user', text: 'ramble', callIds: [] }], signal)
    await chat.respond({ approved: true })
    await chat.show('and on')
    await chat.cancel()
    script.reply = reply
    await expect.poll(() => script.rambling.isStopped).toBe(true)
    chat.send('enough')
    await chat.reach('cancelled', 'succeeded')
    expect(script.inputs.map((input) => input.at(-1)?.text)).toEqual(['refund A1', 'ramble', 'enough'])
  })

  it('takes a prompt from a page whose pause was answered elsewhere', async () => {
    const { chat: first, shop } = await start('refund A1')
    await first.reach('awaiting-approval')
    const chat = await first.openMessages()
    await chat.show('One moment.')
    await first.respond({ approved: true })
    await first.reach('succeeded')
    await first.hasSaved('That is settled.')
    chat.send('hello')
    await chat.show('You said hello')
    expect(chat.calls()).toMatchObject([{ status: 'succeeded' }])
    expect(shop.refund).toHaveBeenCalledOnce()
  })

  it.for([0, 30, 150, 400])('takes a prompt after a Stop %i ms into the run that says no', async (delay) => {
    const { chat, shop } = await start('refund A1')
    await chat.reach('awaiting-approval')
    await chat.cancel()
    chat.send('never mind')
    await expect.poll(() => chat.outcomes(), { interval: 2, timeout: 15_000 }).toHaveLength(2)
    await sleep(delay)
    await chat.cancel()
    chat.send('hello')
    await chat.show('You said hello')
    expect(shop.refund).not.toHaveBeenCalled()
  })

  it('stops the model in mid-text, and takes another prompt', async () => {
    const { chat, script } = await start('ramble')
    await chat.show('and on')
    await chat.cancel()
    await expect.poll(() => script.rambling.isStopped).toBe(true)
    chat.send('enough')
    await chat.reach('cancelled', 'succeeded')
    expect(chat.lines().at(-1)).toBe('text: You said enough')
  })
})
