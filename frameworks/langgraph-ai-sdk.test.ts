import type { CallbackManagerForLLMRun } from '@langchain/core/callbacks/manager'
import { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage, AIMessageChunk, type BaseMessage, ToolMessage } from '@langchain/core/messages'
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs'
import { vi } from 'vitest'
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
