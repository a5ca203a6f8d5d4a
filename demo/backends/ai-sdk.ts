// A route as one would write it for `useChat`.
import {
  convertToModelMessages,
  createUIMessageStream,
  createUIMessageStreamResponse,
  generateId,
  isStepCount,
  streamText,
  tool,
  toUIMessageStream,
  type ToolSet,
  UI_MESSAGE_STREAM_HEADERS,
  type UIMessage,
  type UIMessageStreamWriter,
  validateUIMessages,
} from 'ai'
import { type Context, Hono } from 'hono'
import { getCookie } from 'hono/cookie'
import { z } from 'zod'
import { messageOf } from '../../src/util/fields.ts'
import { browserTools } from '../browser-tools.ts'
import { mockModel } from './mock-model.ts'
import { type ModelSettings, realModel } from './real-model.ts'
import { createReplay } from './replay.ts'
import type { ScriptOptions } from './script.ts'

/** With no `execute`, the SDK leaves a call to the client. */
const clientTools = Object.fromEntries(
  Object.entries(browserTools).map(([name, { description }]) => [
    name,
    tool({ description, inputSchema: z.object({}) }),
  ]),
)

async function readBody(c: Context) {
  const { id, messages } = z.object({ id: z.string(), messages: z.unknown() }).parse(await c.req.json())
  const valid = await validateUIMessages({ messages })
  // The SDK would download a link from this machine.
  if (valid.some(({ parts }) => parts.some((part) => part.type === 'file' && !part.url.startsWith('data:'))))
    throw new Error('A file must be a data URL.')
  return { id, messages: valid }
}

export function aiSdkRoute({ model: settings, ...script }: ScriptOptions & { model?: ModelSettings }) {
  const real = settings && realModel(settings)
  /** The latest run of each chat. A real app would keep these in Redis. */
  const runs = new Map<string, ReturnType<typeof createReplay>>()
  const keyOf = (c: Context, id: string) => `${getCookie(c, 'visitor')} ${id}`

  function describe(error: unknown): string {
    const message = messageOf(error) ?? 'The model failed.'
    // Some providers quote the key that they refuse.
    return settings?.apiKey ? message.replaceAll(settings.apiKey, '…') : message
  }

  async function answer(c: Context) {
    const body = await readBody(c).catch(describe)
    if (typeof body === 'string') return c.json({ code: 'invalid_request', message: body }, 400)
    const { id, messages } = body
    const run = createReplay()
    runs.get(keyOf(c, id))?.abort()
    runs.set(keyOf(c, id), run)
    run.watch(c.req.raw.signal)

    let writer: UIMessageStreamWriter | undefined
    const {
      model,
      tools: ownTools,
      toolApproval,
      hasData,
    } = real ?? mockModel(messages, script, run.signal, (chunk) => writer?.write(chunk))
    const tools: ToolSet = { ...ownTools, ...clientTools }
    const result = streamText({
      model,
      tools,
      toolApproval,
      messages: await convertToModelMessages(messages),
      stopWhen: isStepCount(real ? 10 : 1000),
      abortSignal: run.signal,
      // The client is told, so the terminal need not be.
      onError() {},
    })
    const reply = toUIMessageStream<ToolSet, UIMessage>({
      stream: result.stream,
      tools,
      originalMessages: messages,
      generateMessageId: generateId,
      sendSources: true,
      onError: describe,
      messageMetadata: ({ part }) =>
        part.type === 'finish' ? { model: model.modelId, totalUsage: part.totalUsage } : undefined,
    })
    // `data-*` parts need a writer.
    const stream = hasData
      ? createUIMessageStream({ execute: (own) => (writer = own.writer).merge(reply) })
      : reply
    return createUIMessageStreamResponse({ stream, consumeSseStream: run.keep })
  }

  const app = new Hono().post('/', answer).get('/:id/stream', (c) => {
    const stream = runs.get(keyOf(c, c.req.param('id')))?.read(c.req.raw.signal)
    return stream ? new Response(stream, { headers: UI_MESSAGE_STREAM_HEADERS }) : c.body(null, 204)
  })
  return { app, close: () => runs.forEach((run) => run.abort()) }
}
