import { toUIMessageStream } from '@ai-sdk/langchain'
import type { CallbackManagerForLLMRun } from '@langchain/core/callbacks/manager'
import { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage, AIMessageChunk, type BaseMessage, ToolMessage } from '@langchain/core/messages'
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs'
import { interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph'
import { convertReadableStreamToArray } from 'ai/test'
import { expect, it, vi } from 'vitest'
import type { Entry, Script } from './ai-sdk/script.ts'
import { testFramework } from './ai-sdk/suite.ts'
import { createRoute } from './recipes/langgraph-ai-sdk.ts'

vi.hoisted(() => {
  for (const name of [
    'LANGSMITH_TRACING',
    'LANGSMITH_TRACING_V2',
    'LANGCHAIN_TRACING',
    'LANGCHAIN_TRACING_V2',
  ])
    vi.stubEnv(name, undefined)
})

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
    throw new Error('The graph should stream.')
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    { signal }: this['ParsedCallOptions'],
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    const id = crypto.randomUUID()
    let index = 0
    for await (const piece of this.script.answer(messages.flatMap(entriesOf), signal)) {
      const text = 'text' in piece ? piece.text : ''
      const calls =
        'text' in piece ? [] : [{ id: piece.id, name: piece.name, args: piece.json, index: index++ }]
      const message = new AIMessageChunk({ id, content: text, tool_call_chunks: calls })
      const chunk = new ChatGenerationChunk({ text, message })
      yield chunk
      await run?.handleLLMNewToken(text, undefined, undefined, undefined, undefined, { chunk })
    }
  }
}

function entriesOf(message: BaseMessage): Entry[] {
  const { text } = message
  if (ToolMessage.isInstance(message)) return [{ kind: 'result', id: message.tool_call_id, text }]
  if (!AIMessage.isInstance(message)) return [{ kind: 'user', text }]
  const calls = (message.tool_calls ?? []).map(({ id = '' }): Entry => ({ kind: 'call', id }))
  return text ? [{ kind: 'assistant', text }, ...calls] : calls
}

testFramework((script, bank) => createRoute(new ScriptedModel(script), bank))

it('is told nothing by the adapter of an interrupt with no `actionRequests`, so the graph stays paused', async () => {
  const act = vi.fn<() => void>()
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('ask', () => {
      if (interrupt('Go ahead?')) act()
      return {}
    })
    .addEdge(START, 'ask')
    .compile({ checkpointer: new MemorySaver() })
  const config = { configurable: { thread_id: 'chat' } }
  const events = await graph.stream({ messages: [] }, { ...config, streamMode: ['values', 'messages'] })
  const chunks = await convertReadableStreamToArray(toUIMessageStream(events))
  expect(chunks.map(({ type }) => type)).toEqual(['start', 'finish'])
  expect((await graph.getState(config)).next).toEqual(['ask'])
  expect(act).not.toHaveBeenCalled()
})
