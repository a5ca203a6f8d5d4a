// The kit against the SDK's own code, in each major version.
import { isToolUIPart, type ToolSet } from 'ai'
import { aiSdkTransport, type AiSdkTransportOptions } from 'turnline/ai-sdk'
import { localRecord } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { messagesOf } from '../../src/backends/ai-sdk/messages/build.ts'
import { toRequest } from '../../src/backends/ai-sdk/messages/request.ts'
import { undecidedCalls } from '../../src/core/timeline/timeline.ts'
import { openTab } from '../support/live.ts'
import { objectionsTo } from './accepted.ts'
import { generate } from './generate.ts'
import { generatedRoute, toolsOf } from './generatedRoute.ts'
import { chunkTypesOf, createChat, type Sdk, SDKS, typeOf } from './sdks.ts'
import { said, scripted } from './support.ts'

const PROMPTS = ['one', 'two', 'three']
const seedsUpTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1)
const isApproved = (toolCallId: string) => /[02468]$/.test(toolCallId)

async function bodiesOfSdk(sdk: Sdk, seed: number): Promise<unknown[]> {
  const { fetch, bodies } = generatedRoute(sdk, seed)
  const chat = createChat(sdk, { id: 'chat', transport: new sdk.ai.DefaultChatTransport({ fetch }) })

  /** Says whether there was anything to answer. */
  async function answerCalls(): Promise<boolean> {
    const calls = chat.lastMessage?.parts.filter(isToolUIPart) ?? []
    const waiting = calls.filter(({ state }) => state === 'approval-requested' || state === 'input-available')
    for (const { approval, toolCallId } of waiting) {
      if (approval) await chat.addToolApprovalResponse({ id: approval.id, approved: isApproved(toolCallId) })
      else await chat.addToolOutput({ tool: 'clock', toolCallId, output: { hour: 9 } })
    }
    return waiting.length > 0
  }

  for (const id of PROMPTS) {
    await chat.sendMessage({ id, parts: [{ type: 'text', text: id }] })
    while (await answerCalls()) await chat.sendMessage()
  }
  return bodies
}

async function converse(
  sdk: Sdk,
  seed: number,
  options: AiSdkTransportOptions = { sdkVersion: sdk.version },
) {
  const { fetch, bodies } = generatedRoute(sdk, seed)
  const tools = { clock: { execute: () => ({ hour: 9 }) } }
  const tab = openTab(aiSdkTransport({ fetch, tools, ...options }), 'chat')
  const isAtRest = () => !tab.chips().length && tab.outcomes().at(-1) !== 'running'
  const rest = () => expect.poll(isAtRest, { interval: 2 }).toBe(true)
  for (const id of PROMPTS) {
    tab.send(id, { key: id })
    await rest()
    while (tab.outcomes().at(-1) === 'awaiting-approval') {
      for (const { toolCallId } of undecidedCalls(tab.timeline()))
        await tab.respond({ toolCallId, approved: isApproved(toolCallId) })
      await rest()
    }
  }
  return { bodies, records: tab.records() as { type: string }[], timeline: tab.timeline() }
}

/** The request that would follow each prefix of a log: after a Stop, after a cut, and after a reload from `messages`.
 * With `sdkVersion` and without. */
async function expectAcceptedAtEveryPrefix(sdk: Sdk, log: readonly unknown[], name: string, tools?: ToolSet) {
  const next = localRecord('prompt', { text: 'Next' })
  const checked = new Set<string>()
  for (const version of [sdk.version, undefined])
    for (let length = 1; length <= log.length; length++) {
      const cut = log.slice(0, length)
      const stopped = [...cut, localRecord('cancel', {})]
      const reloaded = [cut, stopped].map((records) =>
        JSON.parse(JSON.stringify(messagesOf(records, version))),
      )
      for (const records of [cut, stopped, ...reloaded]) {
        const request = toRequest(messagesOf([...records, next], version), version)
        const key = JSON.stringify(request)
        if (checked.has(key)) continue
        checked.add(key)
        expect(
          await objectionsTo(sdk, request, tools),
          `${name}, ${length} records, sdkVersion ${version}`,
        ).toEqual([])
      }
    }
}

describe.for(SDKS)('AI SDK $version', (sdk) => {
  it('gets the requests of its own chat class, on streams with every type of chunk', async () => {
    const types = new Set<string>()
    for (const seed of seedsUpTo(10)) {
      const { bodies, records, timeline } = await converse(sdk, seed)
      expect(bodies, `seed ${seed}`).toEqual(await bodiesOfSdk(sdk, seed))
      expect(timeline.diagnostics, `seed ${seed}`).toEqual([])
      for (const record of records) types.add(typeOf(record))
    }
    const chunkTypes = [...types].filter((type) => type !== 'done' && !type.startsWith('turnline.'))
    expect(chunkTypes.sort()).toEqual(chunkTypesOf(sdk))
  })

  it('accepts each request when no version is set', async () => {
    for (const seed of seedsUpTo(10)) {
      const { bodies } = await converse(sdk, seed, {})
      expect(bodies, `seed ${seed}`).toHaveLength((await bodiesOfSdk(sdk, seed)).length)
      for (const { messages } of bodies as { messages: unknown }[])
        await sdk.ai.validateUIMessages({ messages, tools: toolsOf(sdk) as never })
    }
  })

  it.for([
    { type: 'progress', percent: 50 },
    { type: 'custom', percent: 50 },
  ])('accepts what is sent and saved after its route has made up the chunk $type', async (chunk) => {
    const { tab, last, saves } = scripted({}, 'messages')
    const live = await tab()
    await live.say('One')
    await last().reply(chunk, ...said('A'))
    expect(await objectionsTo(sdk, saves.at(-1)?.messages)).toEqual([])
    await live.say('Two')
    expect(await objectionsTo(sdk, last().messages)).toEqual([])
  })

  it("accepts the next request wherever its route's stream is stopped or cut", async () => {
    for (const seed of seedsUpTo(4)) {
      const { records } = await converse(sdk, seed)
      await expectAcceptedAtEveryPrefix(sdk, records, `seed ${seed}`, toolsOf(sdk))
    }
  })

  it('accepts the next request wherever any other stream is stopped or cut', async () => {
    for (const seed of seedsUpTo(25)) {
      const log = [localRecord('prompt', { text: 'Hi' }), ...generate(seed * 7919, sdk.version)]
      await expectAcceptedAtEveryPrefix(sdk, log, `seed ${seed}`)
    }
  })

  it.for(['a Stop', 'a drop'])('accepts what a live session sends after %s at any chunk', async (ending) => {
    const chunks = generate(7919, sdk.version)
    for (let length = 0; length < chunks.length; length++) {
      const { tab, last } = scripted({ sdkVersion: sdk.version })
      const live = await tab()
      await live.say('One')
      await last().write(...chunks.slice(0, length))
      await (ending === 'a Stop' ? live.stop() : last().drop())
      await live.say('Two')
      const { messages } = last()
      expect(messages.at(-1)?.parts).toEqual([{ type: 'text', text: 'Two' }])
      expect(await objectionsTo(sdk, messages), `${length} chunks`).toEqual([])
      live.close()
    }
  })

  it("fails a turn whose provider's stream stops in mid-text", async () => {
    const parts = [
      { type: 'text-start', id: '0' },
      { type: 'text-delta', id: '0', delta: 'Half' },
    ] as const
    const stream = sdk.ai.simulateReadableStream({ chunks: [...parts] })
    const model = new sdk.MockModel({ doStream: { stream } })
    const fetch = async () =>
      sdk.ai.streamText({ model, prompt: 'Hi', onError() {} }).toUIMessageStreamResponse()
    const tab = openTab(aiSdkTransport({ fetch }), 'chat')
    tab.send('Hi')
    await expect.poll(() => [tab.lines(), tab.outcomes()]).toEqual([['user: Hi', 'text: Half'], ['failed']])
  })
})
