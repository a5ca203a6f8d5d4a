// A real `streamText` route of any version, whose mock model says what a seed makes it say.
import type { ToolSet, UIMessageChunk } from 'ai'
import type { MockLanguageModelV4 } from 'ai/test'
import { z } from 'zod'
import { createRandom } from './random.ts'
import type { Sdk } from './sdks.ts'

type Stream = Awaited<ReturnType<MockLanguageModelV4['doStream']>>['stream']
type ModelPart = Stream extends ReadableStream<infer Part> ? Part : never
type Random = ReturnType<typeof createRandom>

/** The route aborts the run once the text with this id has ended. */
const ABORTS = 'aborts'

/** `clock` is for the browser, and `search` is the provider's. On 7, the route itself allows `lookup` and forbids `erase`. */
export function toolsOf({ ai: { tool, dynamicTool }, version }: Sdk): ToolSet {
  const inputSchema = z.object({ n: z.number() })
  const plain = () => tool({ inputSchema, execute: () => ({ sky: ['blue'] }) })
  return {
    weather: plain(),
    plugin: dynamicTool({ inputSchema, execute: () => 'plugged' }),
    clock: tool({ inputSchema }),
    search: {
      type: version > 5 ? 'provider' : 'provider-defined',
      id: 'mock.search',
      name: 'search',
      args: {},
      inputSchema,
    } as never,
    broken: tool({ inputSchema, execute: (): Promise<string> => Promise.reject(new Error('No.')) }),
    progress: tool({
      inputSchema,
      async *execute() {
        yield 'half'
        yield 'all'
      },
    }),
    ...(version > 5 && { pay: tool({ inputSchema, needsApproval: true, execute: () => 'paid' }) }),
    ...(version > 6 && { lookup: plain(), erase: plain() }),
  }
}

/** One answer of the model, in the provider interface of that version. */
function generateStep(sdk: Sdk, { below, pick, some }: Random, nextId: () => string): object[] {
  const { version } = sdk
  const meta = () => pick({}, { providerMetadata: { mock: { signature: `s${below(99)}` } } })
  const link = () => ({
    type: 'source',
    sourceType: 'url',
    id: nextId(),
    url: `https://a.invalid/${below(99)}`,
  })
  const picture = { mediaType: 'image/png', data: version > 6 ? { type: 'data', data: 'AA==' } : 'AA==' }

  function text(kind: string, id = nextId()): object[] {
    const cites = version > 6 && kind === 'text' && !below(3)
    return [
      { type: `${kind}-start`, id },
      { type: `${kind}-delta`, id, delta: pick(' ', 'A') },
      { type: `${kind}-delta`, id, delta: 'word' },
      { type: `${kind}-end`, id, ...meta(), ...(cites && { citations: [{ source: link() }] }) },
    ]
  }

  function aside(): object[] {
    const id = nextId()
    const search = {
      toolCallId: id,
      toolName: 'search',
      providerExecuted: true,
    }
    return pick<object[]>(
      text('reasoning'),
      [link()],
      [{ type: 'source', sourceType: 'document', id, mediaType: 'text/plain', title: 'Doc' }],
      [{ type: 'file', ...picture }],
      [
        { type: 'tool-call', ...search, input: '{"n":1}' },
        { type: 'tool-result', ...search, result: { hits: 1 } },
      ],
      ...(version > 6
        ? [[{ type: 'custom', kind: 'mock.note', ...meta() }], [{ type: 'reasoning-file', ...picture }]]
        : []),
    )
  }

  function call(): object[] {
    const id = nextId()
    const toolName = pick(...Object.keys(toolsOf(sdk)).filter((name) => name !== 'search'))
    const input = toolName === 'weather' ? pick('{"n":1}', '{"n":"one"}') : '{"n":1}'
    const typing = [
      { type: 'tool-input-start', id, toolName },
      ...[input.slice(0, 4), input.slice(4)].map((delta) => ({ type: 'tool-input-delta', id, delta })),
      { type: 'tool-input-end', id },
    ]
    return [...pick([], typing), { type: 'tool-call', toolCallId: id, toolName, input, ...meta() }]
  }

  function finish(reason: string): object {
    if (version === 5)
      return {
        type: 'finish',
        finishReason: reason,
        usage: { inputTokens: 9, outputTokens: 1, totalTokens: 10 },
      }
    const usage = { inputTokens: { total: 9 }, outputTokens: { total: 1 } }
    return { type: 'finish', finishReason: { unified: reason, raw: reason }, usage }
  }

  const opening = some(2, aside).flat()
  if (below(2))
    return [...opening, ...pick([], text('text')), ...call(), ...some(2, call).flat(), finish('tool-calls')]
  const fate = below(6)
  if (fate === 0) return [...opening, ...text('text', ABORTS)]
  if (fate === 1)
    return [...opening, ...text('text'), { type: 'error', error: new Error('Down.') }, finish('error')]
  return [...opening, ...text('text'), finish('stop')]
}

/** Two routes with one seed give the same answers to the same requests. */
export function generatedRoute(sdk: Sdk, seed: number) {
  const { ai, version, MockModel } = sdk
  const tools = toolsOf(sdk)
  const bodies: unknown[] = []
  let steps = 0
  let ids = 0
  const nextId = () => `id-${++ids}`

  /** `streamText` makes neither data parts nor `reset-step`. An app's writer and a durable runner do. */
  function chunksAfter(chunk: UIMessageChunk, { below, pick }: Random): UIMessageChunk[] {
    if (chunk.type !== 'start-step') return []
    const data: UIMessageChunk = {
      type: 'data-plan',
      data: below(99),
      ...pick({}, { id: 'p' }, { transient: true }),
    }
    const firstTry: UIMessageChunk[] = [
      { type: 'text-start', id: 'try' },
      { type: 'text-delta', id: 'try', delta: 'Wrong' },
      { type: 'tool-input-available', toolCallId: 'try', toolName: 'clock', input: { n: 0 } },
      { type: 'reset-step' },
    ]
    return pick([], [data], version > 6 ? firstTry : [])
  }

  async function answer(_url: unknown, init?: RequestInit): Promise<Response> {
    const body = JSON.parse(init?.body as string)
    bodies.push(structuredClone(body))
    const request = bodies.length
    const random = createRandom(seed * 104729 + request * 7919)
    const stop = new AbortController()
    const steering = version > 6 ? ai.experimental_createSteering() : undefined
    let approvals = 0
    let hasFailed = false
    const model = new MockModel({
      async doStream() {
        const own = createRandom(seed * 7919 + ++steps * 104729)
        const parts = generateStep(sdk, own, nextId) as ModelPart[]
        const last = parts.at(-1)
        const goesOn = last?.type === 'finish' && parts.at(-2)?.type !== 'error'
        if (goesOn && !own.below(6)) void steering?.steer('Shorter', { id: nextId() })
        const stream = new ReadableStream<ModelPart>({
          start(controller) {
            for (const part of parts) controller.enqueue(part)
            if (last?.type === 'finish') controller.close()
            else stop.signal.addEventListener('abort', () => controller.error(stop.signal.reason))
          },
        })
        return { stream }
      },
    })
    const messages = await ai.validateUIMessages({ messages: body.messages, tools: tools as never })
    const stream = ai
      .streamText({
        model,
        tools,
        messages: await ai.convertToModelMessages(messages, { tools }),
        stopWhen: ai.stepCountIs(3),
        abortSignal: stop.signal,
        onError() {},
        _internal: { generateId: () => `approval-${request}-${++approvals}` },
        ...(version > 6 && {
          experimental_steering: steering,
          toolApproval: { lookup: 'approved', erase: 'denied' },
        }),
      })
      .toUIMessageStream({
        originalMessages: messages,
        generateMessageId: () => `reply-${request}`,
        sendSources: true,
        messageMetadata({ part }) {
          if (part.type === 'error') hasFailed = true
          // The SDK's chat class stops reading at an error, and the kit reads on.
          const isTold = !hasFailed && ['start', 'finish-step', 'finish'].includes(part.type)
          return isTold ? { seen: { [part.type]: request } } : undefined
        },
      })
    const withExtras = new TransformStream<UIMessageChunk, UIMessageChunk>({
      transform(chunk, controller) {
        for (const each of [chunk, ...chunksAfter(chunk, random)]) controller.enqueue(each)
        if (chunk.type === 'text-end' && chunk.id === ABORTS) stop.abort()
      },
    })
    return ai.createUIMessageStreamResponse({ stream: stream.pipeThrough(withExtras) })
  }

  return { fetch: answer, bodies }
}
