// A LangGraph graph, and an AG-UI route in front of the server that runs it. In the browser: agUiTransport({ url: '/agent' }).
import { RunAgentInputSchema } from '@ag-ui/core/schemas'
import { EventEncoder } from '@ag-ui/encoder'
import { LangGraphAgent, type LangGraphAgentConfig } from '@ag-ui/langgraph'
import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { AIMessage, type BaseMessage } from '@langchain/core/messages'
import { tool, type ToolRunnableConfig } from '@langchain/core/tools'
import { v5 as uuidFrom } from '@langchain/core/utils/uuid'
import { END, interrupt, MessagesValue, Send, START, StateGraph, StateSchema } from '@langchain/langgraph'
import { ToolNode } from '@langchain/langgraph/prebuilt'
import { z } from 'zod'

/** Your own code, which the tools call. */
export interface Shop {
  findOrder(order: string): Promise<string>
  refund(order: string): Promise<string>
  ship(order: string, city: string): Promise<string>
}

/** Export the result from the file that `langgraph.json` names. */
export function createGraph(model: BaseChatModel, shop: Shop) {
  const schema = z.object({ order: z.string() })
  const findOrder = tool(({ order }) => shop.findOrder(order), {
    name: 'findOrder',
    description: 'Looks an order up',
    schema,
  })
  const refund = tool(
    async ({ order }, { toolCall }: ToolRunnableConfig) => {
      // Deny and Stop both make `interrupt` return false. With `toolCallId`, the buttons show on this call.
      if (interrupt({ question: 'Refund this order?', toolCallId: toolCall?.id })) return shop.refund(order)
      return 'The user did not approve the refund.'
    },
    { name: 'refund', description: 'Refunds an order', schema },
  )
  const ship = tool(
    async ({ order }) => {
      // The chat shows a form with these fields.
      const responseSchema = z.toJSONSchema(z.object({ city: z.string() }))
      const answer: { city: string } | false = interrupt({ question: 'Where should it go?', responseSchema })
      return answer ? shop.ship(order, answer.city) : 'The user did not say where.'
    },
    { name: 'ship', description: 'Ships an order, once the user has said where to', schema },
  )
  const tools = [findOrder, refund, ship]
  const withTools = model.bindTools?.(tools) ?? model
  return new StateGraph(new StateSchema({ messages: MessagesValue }))
    .addNode('model', async ({ messages }) => ({ messages: [await withTools.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toEachCall)
    .addEdge('tools', 'model')
    .compile()
}

/** A node starts over when it resumes. Each call gets a task of its own, or one that was approved could run twice. */
function toEachCall(state: { messages: BaseMessage[] }): Send[] | typeof END {
  const last = state.messages.at(-1)
  const calls = AIMessage.isInstance(last) ? (last.tool_calls ?? []) : []
  return calls.length ? calls.map((call) => new Send('tools', { ...state, lg_tool_call: call })) : END
}

/**
 * The bridge streams a tool's result under one id and stores it under another. After a Stop, the chat knows only the
 * first, and the bridge would add that result to the thread again. Providers refuse a call with two results.
 */
class Agent extends LangGraphAgent {
  override langGraphDefaultMergeState(
    ...[state, messages, input]: Parameters<LangGraphAgent['langGraphDefaultMergeState']>
  ) {
    const stored: typeof messages = state.messages ?? []
    const answered = new Set(
      stored.flatMap((message) => (message.type === 'tool' ? message.tool_call_id : [])),
    )
    const others = messages.filter(
      (message) => message.type !== 'tool' || !answered.has(message.tool_call_id),
    )
    return super.langGraphDefaultMergeState(state, others, input)
  }
}

/** Any UUID of your own will do. */
const THREADS = '6f1c2a0e-52b7-4c1d-9a43-0d8e7b5f3c21'

/** `config` has the server's `deploymentUrl` and the `graphId`. */
export function createRoute(config: LangGraphAgentConfig): (request: Request) => Promise<Response> {
  return async function POST(request) {
    const input = RunAgentInputSchema.parse(await request.json())
    // LangGraph takes only a UUID as a thread's id, and a session's id need not be one.
    const threadId = uuidFrom(input.threadId, THREADS)
    const agent = new Agent(config)
    const encoder = new EventEncoder()
    let subscription: { unsubscribe(): void } | undefined
    const events = new ReadableStream<string>({
      start(controller) {
        subscription = agent.run({ ...input, threadId }).subscribe({
          next: (event) => controller.enqueue(encoder.encodeSSE(event)),
          error: (error) => controller.error(error),
          complete: () => controller.close(),
        })
      },
      // Stop closes the request. The graph would run on at its server unless it is told.
      cancel() {
        subscription?.unsubscribe()
        agent.abortRun()
      },
    })
    return new Response(events.pipeThrough(new TextEncoderStream()), {
      headers: { 'content-type': 'text/event-stream' },
    })
  }
}
