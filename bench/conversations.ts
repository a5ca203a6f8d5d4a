// Whole conversations through the transports, from routes that use the SDKs' own encoders, and the size of what is saved.
import type { BaseEvent } from '@ag-ui/core'
import { EventEncoder } from '@ag-ui/encoder'
import { generateId, jsonSchema, simulateReadableStream, stepCountIs, streamText, tool } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { agUiTransport } from 'turnline/ag-ui'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { type Conversation, createSessionStore, type RunOptions, type Transport } from 'turnline/core'

/** One turn. The lengths are in characters. */
export interface Workload {
  readonly answer: number
  readonly reasoning?: number
  readonly calls?: number
  readonly output?: number
}

export const WORKLOADS = {
  'A 100-character answer': { answer: 100 },
  'A 400-character answer': { answer: 400 },
  'An 800-character answer': { answer: 800 },
  'A 1,500-character answer': { answer: 1500 },
  'Reasoning of 1,000, and an answer of 800': { answer: 800, reasoning: 1000 },
  'A call with an output of 300, and an answer of 800': { answer: 800, calls: 1, output: 300 },
  'Six calls with outputs of 500, and an answer of 400': { answer: 400, calls: 6, output: 500 },
  'Six calls with outputs of 20, and an answer of 100': { answer: 100, calls: 6, output: 20 },
} satisfies Record<string, Workload>

const PROMPT = 'What changed in the last release, and does it affect us?'
const INPUT = JSON.stringify({ pattern: 'release notes', path: 'docs' })
const SENTENCE = 'The build reads each module once and writes a manifest so that later runs can skip it. '

const textOf = (length = 0) => SENTENCE.repeat(Math.ceil(length / SENTENCE.length)).slice(0, length)
/** The number of pieces makes no difference to a save, so they are longer than tokens, which is quicker. */
const piecesOf = (text: string) => text.match(/.{1,40}/g) ?? []
const callId = () => `call_${generateId()}${generateId().slice(8)}`

type Stream = Awaited<ReturnType<MockLanguageModelV3['doStream']>>['stream']
type ModelPart = Stream extends ReadableStream<infer Part> ? Part : never

function modelStep({ answer, reasoning }: Workload, isLast: boolean): ModelPart[] {
  const usage = {
    inputTokens: { total: 1000, noCache: 200, cacheRead: 800, cacheWrite: undefined },
    outputTokens: { total: 200, text: 200, reasoning: undefined },
  }
  const streamed = (kind: 'text' | 'reasoning', length: number): ModelPart[] => [
    { type: `${kind}-start`, id: '0' },
    ...piecesOf(textOf(length)).map((delta) => ({ type: `${kind}-delta` as const, id: '0', delta })),
    { type: `${kind}-end`, id: '0' },
  ]
  if (isLast)
    return [
      ...(reasoning ? streamed('reasoning', reasoning) : []),
      ...streamed('text', answer),
      { type: 'finish', finishReason: { unified: 'stop', raw: 'stop' }, usage },
    ]
  const id = callId()
  return [
    { type: 'tool-input-start', id, toolName: 'search' },
    ...piecesOf(INPUT).map((delta) => ({ type: 'tool-input-delta' as const, id, delta })),
    { type: 'tool-input-end', id },
    { type: 'tool-call', toolCallId: id, toolName: 'search', input: INPUT },
    { type: 'finish', finishReason: { unified: 'tool-calls', raw: 'tool_calls' }, usage },
  ]
}

function aiSdkReply(workload: Workload): Response {
  let step = 0
  const model = new MockLanguageModelV3({
    async doStream() {
      const chunks = modelStep(workload, step === (workload.calls ?? 0))
      step++
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }) }
    },
  })
  const search = tool({ inputSchema: jsonSchema({ type: 'object' }), execute: () => textOf(workload.output) })
  const result = streamText({ model, prompt: PROMPT, tools: { search }, stopWhen: stepCountIs(10) })
  return result.toUIMessageStreamResponse({ originalMessages: [], generateMessageId: generateId })
}

type Message = { id: string } & Record<string, unknown>
interface RunInput {
  readonly threadId: string
  readonly runId: string
  readonly messages: Message[]
}

/** The events of a turn, and the messages that they make. */
function agUiWork({ answer, reasoning, calls = 0, output }: Workload): {
  events: object[]
  added: Message[]
} {
  const events: object[] = []
  const added: Message[] = []

  function addText(kind: string, messageId: string, role: string, content: string): void {
    events.push({ type: `${kind}_MESSAGE_START`, messageId, role })
    for (const delta of piecesOf(content)) events.push({ type: `${kind}_MESSAGE_CONTENT`, messageId, delta })
    events.push({ type: `${kind}_MESSAGE_END`, messageId })
    added.push({ id: messageId, role, content })
  }

  for (let index = 0; index < calls; index++) {
    const [toolCallId, parentMessageId, messageId] = [callId(), crypto.randomUUID(), crypto.randomUUID()]
    const content = textOf(output)
    events.push(
      { type: 'TOOL_CALL_START', toolCallId, toolCallName: 'search', parentMessageId },
      ...piecesOf(INPUT).map((delta) => ({ type: 'TOOL_CALL_ARGS', toolCallId, delta })),
      { type: 'TOOL_CALL_END', toolCallId },
      { type: 'TOOL_CALL_RESULT', messageId, toolCallId, content, role: 'tool' },
    )
    const call = { id: toolCallId, type: 'function', function: { name: 'search', arguments: INPUT } }
    added.push({ id: parentMessageId, role: 'assistant', toolCalls: [call] })
    added.push({ id: messageId, role: 'tool', toolCallId, content })
  }
  if (reasoning) {
    const messageId = crypto.randomUUID()
    events.push({ type: 'REASONING_START', messageId })
    addText('REASONING', messageId, 'reasoning', textOf(reasoning))
    events.push({ type: 'REASONING_END', messageId })
  }
  addText('TEXT', crypto.randomUUID(), 'assistant', textOf(answer))
  return { events, added }
}

/** The agent echoes its input, and ends each run with a snapshot of all messages. */
function agUiReply(workload: Workload, input: RunInput, renames: boolean): Response {
  const { threadId, runId, messages } = input
  const { events, added } = agUiWork(workload)
  const stored = [...messages.slice(-1), ...added].map((message) =>
    renames ? { ...message, id: crypto.randomUUID() } : message,
  )
  const all = [
    { type: 'RUN_STARTED', threadId, runId, input },
    ...events,
    { type: 'MESSAGES_SNAPSHOT', messages: [...messages.slice(0, -1), ...stored] },
    { type: 'RUN_FINISHED', threadId, runId },
  ]
  const encoder = new EventEncoder()
  const body = all.map((event) => encoder.encodeSSE(event as BaseEvent)).join('')
  return new Response(body, { headers: { 'content-type': encoder.getContentType() } })
}

type Backend = (workload: Workload, options: Pick<RunOptions, 'save'>) => Transport

function agUiBackend(renames: boolean): Backend {
  return (workload, options) =>
    agUiTransport({
      ...options,
      url: 'http://127.0.0.1/unused',
      fetch: async (_, init) => agUiReply(workload, JSON.parse(init?.body as string), renames),
    })
}

export const BACKENDS = {
  'AI SDK': (workload, options) => aiSdkTransport({ ...options, fetch: async () => aiSdkReply(workload) }),
  'AG-UI': agUiBackend(false),
  'AG-UI, renaming': agUiBackend(true),
} satisfies Record<string, Backend>

interface SaveSize {
  readonly whole: number
  readonly messages: number
}

/** The size of the save after each turn, over that of its `messages`. */
export async function saveRatios(backend: Backend, workload: Workload, turns: number): Promise<number[]> {
  const sizes = await saveSizes(backend, workload, turns)
  return sizes.map(({ whole, messages }) => whole / messages)
}

/** Holds a conversation. Gives the length of the save's JSON after each turn. */
export async function saveSizes(backend: Backend, workload: Workload, turns: number): Promise<SaveSize[]> {
  let onSave = (_: Conversation) => {}
  const store = createSessionStore(backend(workload, { save: (saved) => onSave(saved) }), crypto.randomUUID())
  store.subscribe(() => {})
  const sizes: SaveSize[] = []
  for (let turn = 1; turn <= turns; turn++) {
    const saved = await new Promise<Conversation>((resolve) => {
      onSave = (conversation) => {
        if (conversation.records.filter(isEnding).length === turn) resolve(conversation)
      }
      store.send(PROMPT)
    })
    sizes.push({ whole: JSON.stringify(saved).length, messages: JSON.stringify(saved.messages).length })
  }
  store.close()
  return sizes
}

function isEnding(record: unknown): boolean {
  const { type } = record as { type: string }
  return type === 'finish' || type === 'RUN_FINISHED'
}
