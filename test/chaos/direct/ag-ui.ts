// An AG-UI endpoint that keeps nothing between runs, so it executes an approved call as often as it is asked to.
import { type AGUIEvent, EventType, type RunAgentInput, type RunFinishedEvent } from '@ag-ui/core'
import { RunAgentInputSchema } from '@ag-ui/core/schemas'
import { EventEncoder } from '@ag-ui/encoder'
import { z } from 'zod'
import type { Agent, Call, Round, Route } from './agent.ts'

type Emit = (event: AGUIEvent) => void

const ApprovalSchema = z.object({ approved: z.literal(true) })

const interruptIdOf = (toolCallId: string) => `approve-${toolCallId}`

async function play({ words, calls }: Round, emit: Emit): Promise<void> {
  const messageId = crypto.randomUUID()
  emit({ type: EventType.TEXT_MESSAGE_START, messageId, role: 'assistant' })
  for await (const delta of words) emit({ type: EventType.TEXT_MESSAGE_CONTENT, messageId, delta })
  emit({ type: EventType.TEXT_MESSAGE_END, messageId })
  for (const { id: toolCallId, name } of calls) {
    emit({ type: EventType.TOOL_CALL_START, toolCallId, toolCallName: name, parentMessageId: messageId })
    emit({ type: EventType.TOOL_CALL_ARGS, toolCallId, delta: '{}' })
    emit({ type: EventType.TOOL_CALL_END, toolCallId })
  }
}

/** The outcome of a run that needs the client for some of these calls. */
function pauseFor(calls: readonly Call[]): RunFinishedEvent['outcome'] {
  const idsOf = (tool: Call['name']) => calls.filter(({ name }) => name === tool).map(({ id }) => id)
  const interrupts = idsOf('deploy').map((id) => ({
    id: interruptIdOf(id),
    reason: 'tool_call',
    toolCallId: id,
  }))
  if (interrupts.length) return { type: 'interrupt', interrupts }
  const pendingToolCallIds = idsOf('locate')
  return pendingToolCallIds.length ? { type: 'success', pendingToolCallIds } : undefined
}

async function run(input: RunAgentInput, agent: Agent, emit: Emit, signal: AbortSignal): Promise<void> {
  const { threadId, runId, messages, resume = [] } = input
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'))
  const prompt = z.string().parse(turn[0]?.content)
  const callIds = turn
    .flatMap((it) => (it.role === 'assistant' ? (it.toolCalls ?? []) : []))
    .map(({ id }) => id)

  async function execute(toolCallId: string): Promise<void> {
    const content = await agent.execute(toolCallId)
    emit({ type: EventType.TOOL_CALL_RESULT, messageId: crypto.randomUUID(), toolCallId, content })
  }

  function isApproved(toolCallId: string): boolean {
    const answer = resume.find(({ interruptId }) => interruptId === interruptIdOf(toolCallId))
    return ApprovalSchema.safeParse(answer?.payload).success
  }

  let lastCallId = callIds.at(-1)
  agent.begin({ prompt, lastCallId })
  emit({ type: EventType.RUN_STARTED, threadId, runId })
  await Promise.all(callIds.filter(isApproved).map(execute))
  while (!signal.aborted) {
    const round = agent.next({ prompt, lastCallId })
    await play(round, emit)
    await Promise.all(round.calls.filter(({ name }) => name === 'lookup').map(({ id }) => execute(id)))
    const outcome = pauseFor(round.calls)
    if (outcome || !round.calls.length)
      return emit({ type: EventType.RUN_FINISHED, threadId, runId, outcome })
    lastCallId = round.calls.at(-1)?.id
  }
}

export const agUiRoute: Route = async (body, agent, signal) => {
  const input = RunAgentInputSchema.parse(body)
  const encoder = new EventEncoder()
  const stream = new ReadableStream<string>({
    start(controller) {
      void run(input, agent, (event) => controller.enqueue(encoder.encode(event)), signal)
        .catch(agent.fail)
        .then(() => controller.close())
    },
  })
  const headers = { 'content-type': encoder.getContentType() }
  return new Response(stream.pipeThrough(new TextEncoderStream()), { headers })
}
