// A Mastra agent as an AG-UI route. In the browser: agUiTransport({ url: '/agent' }).
import { RunAgentInputSchema } from '@ag-ui/core/schemas'
import { EventEncoder } from '@ag-ui/encoder'
import { MastraAgent } from '@ag-ui/mastra'
import { Agent, type AgentConfig } from '@mastra/core/agent'
import { Mastra } from '@mastra/core/mastra'
import { InMemoryStore } from '@mastra/core/storage'
import { createTool } from '@mastra/core/tools'
import { z } from 'zod'

/** Your own code, which the tools call. */
export interface Shop {
  findOrder(order: string): Promise<string>
  refund(order: string): Promise<string>
  ship(order: string, city: string): Promise<string>
}

export function createRoute(
  model: AgentConfig['model'],
  shop: Shop,
): (request: Request) => Promise<Response> {
  const inputSchema = z.object({ order: z.string() })
  const findOrder = createTool({
    id: 'findOrder',
    description: 'Looks an order up',
    inputSchema,
    execute: ({ order }) => shop.findOrder(order),
  })
  const refund = createTool({
    id: 'refund',
    description: 'Refunds an order',
    inputSchema,
    requireApproval: true,
    execute: ({ order }) => shop.refund(order),
  })
  const ship = createTool({
    id: 'ship',
    description: 'Ships an order, once the user has said where to',
    inputSchema,
    suspendSchema: z.object({ question: z.string() }),
    // The chat shows a form with these fields.
    resumeSchema: z.object({ city: z.string() }),
    async execute({ order }, { agent }) {
      if (!agent?.resumeData) return agent?.suspend({ question: 'Where should it go?' })
      return shop.ship(order, agent.resumeData.city)
    },
  })
  const support = new Agent({
    id: 'support',
    name: 'Support',
    instructions: 'You help customers with their orders.',
    model,
    tools: { findOrder, refund, ship },
  })
  // A paused run waits in this storage. Use a database if it must outlast the process.
  const mastra = new Mastra({ agents: { support }, storage: new InMemoryStore() })

  return async function POST(request) {
    const input = RunAgentInputSchema.parse(await request.json())
    const agent = new MastraAgent({ agent: mastra.getAgent('support'), resourceId: input.threadId })
    const encoder = new EventEncoder()
    let subscription: { unsubscribe(): void } | undefined
    const events = new ReadableStream<string>({
      start(controller) {
        subscription = agent.run(input).subscribe({
          next: (event) => controller.enqueue(encoder.encodeSSE(event)),
          error: (error) => controller.error(error),
          complete: () => controller.close(),
        })
      },
      // Stop closes the request, and this ends the model's work.
      cancel: () => subscription?.unsubscribe(),
    })
    return new Response(events.pipeThrough(new TextEncoderStream()), {
      headers: { 'content-type': 'text/event-stream' },
    })
  }
}
