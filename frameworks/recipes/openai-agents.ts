// An agent of the OpenAI Agents SDK behind a route for `aiSdkTransport`, through that SDK's own AI SDK UI bridge.
import { Agent, type AgentInputItem, assistant, type Model, run, RunState, tool, user } from '@openai/agents'
import { createAiSdkUiMessageStreamResponse } from '@openai/agents-extensions/ai-sdk-ui'
import { getToolName, isToolUIPart, type UIMessage, validateUIMessages } from 'ai'
import { z } from 'zod'

interface Bank {
  balance(): Promise<number>
  pay(amount: number): Promise<string>
}

export function createRoute(model: Model | string, bank: Bank): (request: Request) => Promise<Response> {
  const agent = new Agent({
    name: 'Teller',
    model,
    tools: [
      tool({
        name: 'balance',
        description: 'Gives the balance.',
        parameters: z.object({}),
        execute: () => bank.balance(),
      }),
      tool({
        name: 'pay',
        description: 'Pays an amount.',
        parameters: z.object({ amount: z.number() }),
        needsApproval: true,
        execute: ({ amount }) => bank.pay(amount),
      }),
    ],
  })
  /** Each chat's run that waits for an answer. In production, keep these in a database. */
  const paused = new Map<string, string>()

  async function withAnswers(saved: string, reply: UIMessage) {
    const state = await RunState.fromString(agent, saved)
    const calls = reply.parts.filter(isToolUIPart)
    for (const item of state.getInterruptions()) {
      const callId = 'callId' in item.rawItem ? item.rawItem.callId : item.rawItem.id
      const approval = calls.findLast(({ toolCallId }) => toolCallId === callId)?.approval
      if (approval?.approved) state.approve(item)
      else state.reject(item, { message: approval?.reason })
    }
    return state
  }

  return async (request) => {
    const body = await request.json()
    const messages = await validateUIMessages({ messages: body.messages })
    // Check here that the chat is this user's.
    const chatId = String(body.id)
    const saved = paused.get(chatId)
    paused.delete(chatId)
    const last = messages.at(-1)
    const isAnswer = last?.role === 'assistant'
    if (isAnswer && !saved) return Response.json({ message: 'No run is waiting.' }, { status: 409 })

    const input = isAnswer && saved ? await withAnswers(saved, last) : messages.flatMap(toItems)
    const result = await run(agent, input, { stream: true, signal: request.signal })

    /** The run is stored before the stream ends, so that it is there when the answer comes. */
    async function* events() {
      yield* result
      await result.completed
      if (result.interruptions.length) paused.set(chatId, result.state.toString())
    }
    return createAiSdkUiMessageStreamResponse(events())
  }
}

/** The bridge goes only one way, so the history is converted here. This takes text and calls, and no files. */
function toItems({ role, parts }: UIMessage): AgentInputItem[] {
  return parts.flatMap((part): AgentInputItem[] => {
    if (part.type === 'text') return [role === 'assistant' ? assistant(part.text) : user(part.text)]
    if (!isToolUIPart(part)) return []
    const call = { callId: part.toolCallId, name: getToolName(part), status: 'completed' } as const
    const output = part.state === 'output-available' ? JSON.stringify(part.output) : part.errorText
    return [
      { type: 'function_call', ...call, arguments: JSON.stringify(part.input) },
      {
        type: 'function_call_result',
        ...call,
        output: output ?? part.approval?.reason ?? 'The user denied this call.',
      },
    ]
  })
}
