import { setTimeout as sleep } from 'node:timers/promises'
import { MockLanguageModelV4 } from 'ai/test'
import { expect, it, vi } from 'vitest'
import { openChat } from './ag-ui/chat.ts'
import { createScript, createShop, type Heard, type Script } from './ag-ui/script.ts'
import { createRoute } from './recipes/mastra.ts'

vi.hoisted(() => vi.stubEnv('MASTRA_TELEMETRY_DISABLED', '1'))

type CallOptions = Parameters<MockLanguageModelV4['doStream']>[0]
type Streamed = Awaited<ReturnType<MockLanguageModelV4['doStream']>>['stream']
type Part = Streamed extends ReadableStream<infer Each> ? Each : never

const usage = {
  inputTokens: { total: 10, noCache: 10, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 5, text: 5, reasoning: 0 },
}

function toHeard(message: CallOptions['prompt'][number]): Heard[] {
  if (message.role === 'system') return []
  const text = message.content.map((part) => (part.type === 'text' ? part.text : '')).join('')
  const callIds = message.content.flatMap((part) => ('toolCallId' in part ? part.toolCallId : []))
  return [{ role: message.role, text, callIds }]
}

async function* partsOf({ words, calls }: ReturnType<Script['reply']>): AsyncGenerator<Part> {
  yield { type: 'text-start', id: 'text' }
  for await (const delta of words) yield { type: 'text-delta', id: 'text', delta }
  yield { type: 'text-end', id: 'text' }
  for (const { id, name, args } of calls)
    yield { type: 'tool-call', toolCallId: id, toolName: name, input: JSON.stringify(args) }
  yield {
    type: 'finish',
    finishReason: { unified: calls.length ? 'tool-calls' : 'stop', raw: undefined },
    usage,
  }
}

async function start(prompt: string) {
  const shop = createShop()
  const script = createScript()
  const model = new MockLanguageModelV4({
    async doStream({ prompt, abortSignal }) {
      const parts = partsOf(script.reply(prompt.flatMap(toHeard), abortSignal))
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          const { done, value } = await parts.next()
          if (done) controller.close()
          else controller.enqueue(value)
        },
      })
      return { stream }
    },
  })
  const chat = await openChat(createRoute(model, shop))
  chat.send(prompt)
  return { shop, script, chat }
}

it('streams text, and sends the history with the next prompt', async () => {
  const { chat, script } = await start('hello')
  await chat.reach('succeeded')
  chat.send('again')
  await chat.reach('succeeded', 'succeeded')
  expect(chat.lines()).toEqual(['user: hello', 'text: You said hello', 'user: again', 'text: You said again'])
  expect(script.inputs[1]?.map(({ text }) => text)).toEqual(['hello', 'You said hello', 'again'])
  expect(chat.timeline().diagnostics).toEqual([])
})

it('runs a tool once', async () => {
  const { chat, shop } = await start('findOrder A1')
  await chat.reach('succeeded')
  expect(chat.calls()).toMatchObject([{ name: 'findOrder', input: { order: 'A1' }, status: 'succeeded' }])
  chat.send('thanks')
  await chat.reach('succeeded', 'succeeded')
  expect(shop.findOrder.mock.calls).toEqual([['A1']])
})

it('shows a tool that throws as failed', async () => {
  const { chat, shop } = await start('findOrder lost')
  await chat.reach('succeeded')
  expect(chat.calls()).toMatchObject([{ status: 'failed', output: expect.stringContaining('No such order') }])
  expect(shop.findOrder).toHaveBeenCalledOnce()
})

it.for([true, false])(
  'shows what needs approval, and heeds the answer after a reload (approved: %s)',
  async (approved) => {
    const { chat: first, shop } = await start('refund A1')
    await first.reach('awaiting-approval')
    const interrupt = { reason: 'mastra:tool_approval', metadata: { mastra: { toolName: 'refund' } } }
    expect(first.calls()).toMatchObject([{ name: 'refund', input: { order: 'A1' }, approval: { interrupt } }])
    expect(shop.refund).not.toHaveBeenCalled()

    const chat = await first.reload()
    await chat.respond({ approved })
    await chat.reach('succeeded')
    expect(chat.calls()).toMatchObject([
      { input: { order: 'A1' }, status: approved ? 'succeeded' : 'denied' },
    ])
    chat.send('thanks')
    await chat.reach('succeeded', 'succeeded')
    expect(chat.lines().at(-1)).toBe('text: You said thanks')
    expect(shop.refund.mock.calls).toEqual(approved ? [['A1']] : [])
  },
)

it('asks about two calls one after the other', async () => {
  const { chat, shop } = await start('refund A1 B2')
  await chat.reach('awaiting-approval')
  await chat.respond({ approved: false })
  await expect
    .poll(() => chat.calls().at(-1))
    .toMatchObject({ input: { order: 'B2' }, status: 'awaiting-approval' })
  await chat.respond({ approved: true })
  await chat.reach('succeeded')
  expect(chat.calls().map(({ status }) => status)).toEqual(['denied', 'succeeded'])
  expect(shop.refund.mock.calls).toEqual([['B2']])
})

it('shows the question of a suspended tool, and gives it the answer', async () => {
  const { chat, shop } = await start('ship A1')
  await chat.reach('awaiting-approval')
  expect(chat.questions()).toMatchObject([{ message: 'Where should it go?', schema: { required: ['city'] } }])
  expect(chat.calls()).toMatchObject([{ name: 'ship', input: { order: 'A1' } }])
  await chat.respond({ toolCallId: chat.questions()[0]!.id, data: { city: 'Oslo' } })
  await chat.reach('succeeded')
  expect(chat.calls()).toMatchObject([{ status: 'succeeded' }])
  expect(shop.ship.mock.calls).toEqual([['A1', 'Oslo']])
})

it('does not go on with a suspended tool whose question is declined', async () => {
  const { chat, shop } = await start('ship A1')
  await chat.reach('awaiting-approval')
  await chat.respond({ approved: false })
  await chat.reach('succeeded')
  chat.send('never mind')
  await chat.reach('succeeded', 'succeeded')
  expect(chat.lines().at(-1)).toBe('text: You said never mind')
  expect(shop.ship).not.toHaveBeenCalled()
})

it.for(['refund', 'ship'] as const)('gives the model the prompt that follows a Stop at %s', async (name) => {
  const { chat, shop } = await start(`${name} A1`)
  await chat.reach('awaiting-approval')
  await chat.cancel()
  chat.send('never mind')
  await chat.reach('cancelled', 'succeeded')
  expect(chat.lines().at(-1)).toBe('text: You said never mind')
  expect(shop[name]).not.toHaveBeenCalled()
})

it('gives the model the prompt that follows a reload from messages at a pause', async () => {
  const { chat: first, shop } = await start('refund A1')
  await first.reach('awaiting-approval')
  const chat = await first.reloadMessages()
  chat.send('hello')
  await chat.show('You said hello')
  expect(shop.refund).not.toHaveBeenCalled()
})

it('approves the call of an edited prompt, and not the one before it', async () => {
  const { chat, shop } = await start('refund A1')
  await chat.reach('awaiting-approval')
  await chat.cancel()
  chat.send('refund B2', { replaces: chat.timeline().items[0]?.messageId })
  await chat.reach('awaiting-approval')
  await chat.respond({ approved: true })
  await chat.reach('succeeded')
  expect(shop.refund.mock.calls).toEqual([['B2']])
})

it('does not repeat an approved tool that was stopped while it ran', async () => {
  const { chat, shop } = await start('refund A1')
  await chat.reach('awaiting-approval')
  shop.refund.mockImplementationOnce(() => sleep(1500, 'A1 is refunded'))
  void chat.respond({ approved: true })
  await expect.poll(() => shop.refund).toHaveBeenCalled()
  await chat.cancel()
  chat.send('never mind')
  await chat.show('You said never mind')
  expect(shop.refund).toHaveBeenCalledOnce()
})

it('refuses the approval of a second page, once the first has denied', async () => {
  const { chat, shop } = await start('refund A1')
  await chat.reach('awaiting-approval')
  const second = await chat.reload()
  await chat.respond({ approved: false })
  await expect(second.respond({ approved: true })).rejects.toMatchObject({ code: 'stale_hold' })
  await chat.reach('succeeded')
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
