// The script as a language model of the AI SDK, which both Mastra and the OpenAI Agents SDK can take.
import { MockLanguageModelV4 } from 'ai/test'
import type { Entry, Script } from './script.ts'

type Options = Parameters<MockLanguageModelV4['doStream']>[0]
type Stream = Awaited<ReturnType<MockLanguageModelV4['doStream']>>['stream']
type Part = Stream extends ReadableStream<infer Each> ? Each : never

const usage = {
  inputTokens: { total: 9, noCache: 9, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
}

export function mockModel(script: Script): MockLanguageModelV4 {
  async function* partsOf({ prompt, abortSignal }: Options): AsyncGenerator<Part> {
    let hasText = false
    for await (const piece of script.answer(prompt.flatMap(entriesOf), abortSignal)) {
      if ('text' in piece) {
        if (!hasText) yield { type: 'text-start', id: 'text' }
        hasText = true
        yield { type: 'text-delta', id: 'text', delta: piece.text }
      } else yield { type: 'tool-call', toolCallId: piece.id, toolName: piece.name, input: piece.json }
    }
    if (hasText) yield { type: 'text-end', id: 'text' }
    const reason = hasText ? 'stop' : 'tool-calls'
    yield { type: 'finish', finishReason: { unified: reason, raw: reason }, usage }
  }

  async function doStream(options: Options) {
    const parts = partsOf(options)
    const stream = new ReadableStream<Part>({
      async pull(controller) {
        const next = await parts.next()
        if (next.done) controller.close()
        else controller.enqueue(next.value)
      },
    })
    return { stream }
  }

  return new MockLanguageModelV4({ doStream })
}

function entriesOf(message: Options['prompt'][number]): Entry[] {
  if (message.role === 'system') return []
  return message.content.flatMap((part): Entry[] => {
    if (part.type === 'text')
      return [{ kind: message.role === 'user' ? 'user' : 'assistant', text: part.text }]
    if (part.type === 'tool-call') return [{ kind: 'call', id: part.toolCallId }]
    return part.type === 'tool-result'
      ? [{ kind: 'result', id: part.toolCallId, text: JSON.stringify(part.output) }]
      : []
  })
}
