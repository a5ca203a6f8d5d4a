// A LangGraph graph behind a route for `aiSdkTransport`, through Vercel's @ai-sdk/langchain.
import { toBaseMessages, toUIMessageStream } from '@ai-sdk/langchain'
import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage } from '@langchain/core/messages'
import { tool, type ToolRuntime } from '@langchain/core/tools'
import {
  Command,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  Send,
  START,
  StateGraph,
} from '@langchain/langgraph'
import { ToolNode } from '@langchain/langgraph/prebuilt'
import { createUIMessageStream, createUIMessageStreamResponse, isToolUIPart, validateUIMessages } from 'ai'
import { z } from 'zod'

interface Bank {
  balance(): Promise<number>
  pay(amount: number): Promise<string>
}

export function createRoute(model: BaseChatModel, bank: Bank): (request: Request) => Promise<Response> {
  const tools = [
    tool(async () => String(await bank.balance()), {
      name: 'balance',
      description: 'Gives the balance.',
      schema: z.object({}),
    }),
    tool(
      async (args, { toolCallId }: ToolRuntime) => {
        // The adapter asks for an approval only if the interrupt has `actionRequests`. It shows no other interrupt.
        if (interrupt({ actionRequests: [{ id: toolCallId, name: 'pay', args }] }))
          return bank.pay(args.amount)
        return 'The user denied this payment.'
      },
      { name: 'pay', description: 'Pays an amount.', schema: z.object({ amount: z.number() }) },
    ),
  ]
  const modelWithTools = model.bindTools?.(tools) ?? model
  // It holds the turns that wait for an answer. In production, use one that is backed by a database.
  const checkpointer = new MemorySaver()
  const graph = new StateGraph(MessagesAnnotation)
    .addNode('agent', async ({ messages }) => ({ messages: [await modelWithTools.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'agent')
    // A node runs again from its start after an interrupt. With a task for each call, no other call runs twice.
    .addConditionalEdges('agent', ({ messages }) => {
      const { tool_calls: calls = [] } = messages.at(-1) as AIMessage
      return calls.map((call) => new Send('tools', { messages: [new AIMessage({ tool_calls: [call] })] }))
    })
    .addEdge('tools', 'agent')
    .compile({ checkpointer })

  return async (request) => {
    const body = await request.json()
    const messages = await validateUIMessages({ messages: body.messages })
    // Check here that the chat is this user's.
    const threadId = String(body.id)
    const config = { configurable: { thread_id: threadId } }

    /** The request has the whole conversation, edits included, so a new prompt starts the thread afresh. */
    async function begin() {
      await checkpointer.deleteThread(threadId)
      // The adapter brings a copy of `ai`, whose types may be a little older than the app's.
      return { messages: await toBaseMessages(messages as Parameters<typeof toBaseMessages>[0]) }
    }

    /** Each interrupt gets a plain boolean. An object such as `{ approved: false }` would pass `if (interrupt(…))`. */
    async function resume() {
      const calls = messages.at(-1)?.parts.filter(isToolUIPart) ?? []
      const isApproved = (id: string) =>
        calls.findLast((call) => call.toolCallId === id)?.approval?.approved === true
      const { tasks } = await graph.getState(config)
      const interrupts = tasks.flatMap((task) => task.interrupts)
      // The answers go by id, since several interrupts may be waiting.
      const answers = interrupts.map(({ id, value }) => [id, isApproved(value.actionRequests[0].id)])
      return new Command<unknown, never, never>({ resume: Object.fromEntries(answers) })
    }

    const input = messages.at(-1)?.role === 'user' ? await begin() : await resume()
    const events = await graph.stream(input, {
      ...config,
      streamMode: ['values', 'messages'],
      signal: request.signal,
    })
    const stream = createUIMessageStream({
      originalMessages: messages,
      execute: ({ writer }) => writer.merge(toUIMessageStream(events)),
    })
    return createUIMessageStreamResponse({ stream })
  }
}
