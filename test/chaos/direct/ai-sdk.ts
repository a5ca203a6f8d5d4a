// A route for `useChat`. The SDK's own `streamText` decides which calls to execute.
import {
  convertToModelMessages,
  generateId,
  type ModelMessage,
  stepCountIs,
  streamText,
  tool,
  type UIMessage,
} from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { z } from 'zod'
import type { Position, Round, Route } from './agent.ts'

type Stream = Awaited<ReturnType<MockLanguageModelV3['doStream']>>['stream']
type Part = Stream extends ReadableStream<infer Each> ? Each : never

const inputSchema = z.object({})
const usage = {
  inputTokens: { total: 10, noCache: 10, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 3, text: 3, reasoning: 0 },
}

function positionOf(history: readonly ModelMessage[]): Position {
  const turn = history.slice(history.findLastIndex(({ role }) => role === 'user'))
  const parts = turn.flatMap(({ content }) => (typeof content === 'string' ? [] : [...content]))
  return {
    prompt: parts.find((part) => part.type === 'text')?.text ?? '',
    lastCallId: parts.findLast((part) => part.type === 'tool-call')?.toolCallId,
  }
}

async function* partsOf({ words, calls }: Round): AsyncGenerator<Part> {
  const id = generateId()
  yield { type: 'text-start', id }
  for await (const delta of words) yield { type: 'text-delta', id, delta }
  yield { type: 'text-end', id }
  for (const call of calls) yield { type: 'tool-call', toolCallId: call.id, toolName: call.name, input: '{}' }
  const unified = calls.length ? 'tool-calls' : 'stop'
  yield { type: 'finish', finishReason: { unified, raw: unified }, usage }
}

function streamOf(parts: AsyncIterator<Part>): Stream {
  return new ReadableStream({
    async pull(controller) {
      const next = await parts.next()
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
  })
}

export const aiSdkRoute: Route = async (body, agent, abortSignal) => {
  const { messages: originalMessages } = body as { messages: UIMessage[] }
  const messages = await convertToModelMessages(originalMessages)
  agent.begin(positionOf(messages))
  const execute = (_: unknown, { toolCallId }: { toolCallId: string }) => agent.execute(toolCallId)
  const result = streamText({
    model: new MockLanguageModelV3({
      doStream: async ({ prompt }) => ({ stream: streamOf(partsOf(agent.next(positionOf(prompt)))) }),
    }),
    tools: {
      lookup: tool({ inputSchema, execute }),
      deploy: tool({ inputSchema, execute, needsApproval: true }),
      locate: tool({ inputSchema }),
    },
    messages,
    stopWhen: stepCountIs(10),
    abortSignal,
    onError: ({ error }) => agent.fail(error),
  })
  return result.toUIMessageStreamResponse({ originalMessages, generateMessageId: generateId })
}
