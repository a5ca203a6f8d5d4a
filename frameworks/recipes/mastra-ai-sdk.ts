// A Mastra agent behind a route for `aiSdkTransport`, through Mastra's own @mastra/ai-sdk.
import { handleChatStream } from '@mastra/ai-sdk'
import { Agent } from '@mastra/core/agent'
import type { MastraModelConfig } from '@mastra/core/llm'
import { Mastra } from '@mastra/core/mastra'
import { InMemoryStore } from '@mastra/core/storage'
import { createTool } from '@mastra/core/tools'
import { createUIMessageStreamResponse } from 'ai'
import { z } from 'zod'

interface Bank {
  balance(): Promise<number>
  pay(amount: number): Promise<string>
}

export function createRoute(model: MastraModelConfig, bank: Bank): (request: Request) => Promise<Response> {
  const teller = new Agent({
    id: 'teller',
    name: 'Teller',
    instructions: 'Help with the account.',
    model,
    tools: {
      balance: createTool({
        id: 'balance',
        description: 'Gives the balance.',
        inputSchema: z.object({}),
        execute: () => bank.balance(),
      }),
      pay: createTool({
        id: 'pay',
        description: 'Pays an amount.',
        inputSchema: z.object({ amount: z.number() }),
        requireApproval: true,
        execute: ({ amount }) => bank.pay(amount),
      }),
    },
  })
  // The storage holds the runs that wait for an answer. In production, use one that is backed by a database.
  const mastra = new Mastra({ agents: { teller }, storage: new InMemoryStore() })

  return async (request) => {
    const { messages, trigger } = await request.json()
    const stream = await handleChatStream({
      mastra,
      agentId: 'teller',
      // The default is `v5`, whose stream has no approvals.
      version: 'v7',
      params: { messages, trigger, abortSignal: request.signal },
    })
    return createUIMessageStreamResponse({ stream })
  }
}
