// Plays a scenario as AG-UI events.
import { type AGUIEvent, EventType, type RunAgentInput, type RunFinishedEvent } from '@ag-ui/core'
import type { Step } from 'turnline/testing'
import { createPace, type Pace, tokensOf } from '../../src/testing/pace.ts'
import { asFields, asText, toText } from '../../src/util/fields.ts'
import { type Call, nextRound, type Round, roundsOf, type ScriptOptions, usageOf } from './script.ts'
import { showcaseAgent } from './showcase.ts'

export type Emit = (event: AGUIEvent) => void

const interruptIdOf = ({ id }: Call) => `approve-${id}`

/** Goes on from where the history ends, until the turn is over or needs the client. */
export async function runAgent(
  input: RunAgentInput,
  { agent = showcaseAgent, ...options }: ScriptOptions,
  emit: Emit,
  signal: AbortSignal,
): Promise<Pick<RunFinishedEvent, 'outcome' | 'result' | 'usage'>> {
  const { prompt, promptId, turn } = readHistory(input)
  const voice = createVoice(emit, createPace(options, signal), promptId)
  const script = () => roundsOf(agent(prompt, turn), turn.turn)
  const total = { model: 'scripted', inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 }
  const usage = [total]

  async function resume(call: Call): Promise<void> {
    const answer = input.resume?.find(({ interruptId }) => interruptId === interruptIdOf(call))
    if (!answer || !turn.calls.has(call.id)) return
    if (asFields(answer.payload).approved === true) await voice.execute(call)
    else turn.calls.set(call.id, { denied: true })
  }
  await Promise.all(script().flatMap(({ calls }) => calls.map(resume)))

  for (;;) {
    const round = nextRound(script(), turn)
    await voice.play(round)
    const tokens = usageOf(input.messages, round)
    total.inputTokens += tokens.input
    total.cachedInputTokens += tokens.cached
    total.outputTokens += tokens.output
    if (!round.calls.length)
      return { usage, result: round.steps.find((step) => step.type === 'result')?.value }

    const held = round.calls.filter((call) => call.needsApproval)
    const forClient = round.calls.filter((call) => input.tools?.some(({ name }) => name === call.name))
    const own = round.calls.filter((call) => !held.includes(call) && !forClient.includes(call))
    await Promise.all(own.map(voice.execute))
    for (const { id, output } of own) turn.calls.set(id, { output })
    const interrupts = held.map((call) => ({
      id: interruptIdOf(call),
      reason: 'tool_call',
      toolCallId: call.id,
      message: asText(call.needsApproval),
    }))
    if (held.length) return { usage, outcome: { type: 'interrupt', interrupts } }
    if (forClient.length)
      return { usage, outcome: { type: 'success', pendingToolCallIds: forClient.map(({ id }) => id) } }
  }
}

function readHistory({ messages }: RunAgentInput) {
  const prompts = messages.filter((message) => message.role === 'user')
  const { id: promptId = '', content = '' } = prompts.at(-1) ?? {}
  const parts = typeof content === 'string' ? [{ type: 'text', text: content } as const] : content
  const calls = new Map<string, { output?: unknown; denied?: boolean }>()
  for (const message of messages.slice(messages.findLastIndex(({ role }) => role === 'user'))) {
    if (message.role === 'assistant') for (const { id } of message.toolCalls ?? []) calls.set(id, {})
    if (message.role === 'tool') calls.set(message.toolCallId, { output: message.content })
  }
  const files = parts.flatMap((part) =>
    part.type === 'text' ? [] : (asText(asFields(part.metadata).filename) ?? part.type),
  )
  const prompt = parts.map((part) => (part.type === 'text' ? part.text : '')).join('')
  return { prompt, promptId, turn: { backend: 'ag-ui', turn: prompts.length, files, calls } }
}

/** The events of one agent or sub-agent. */
function createVoice(emit: Emit, pace: Pace, scope: string) {
  function announce({ id: toolCallId, name, input = {} }: Call, parentMessageId: string): void {
    emit({ type: EventType.TOOL_CALL_START, toolCallId, toolCallName: name, parentMessageId })
    for (const delta of tokensOf(JSON.stringify(input)))
      emit({ type: EventType.TOOL_CALL_ARGS, toolCallId, delta })
    emit({ type: EventType.TOOL_CALL_END, toolCallId })
  }

  async function perform(step: Step, messageId = crypto.randomUUID()): Promise<void> {
    if (step.type === 'say') {
      emit({ type: EventType.TEXT_MESSAGE_START, messageId, role: 'assistant' })
      await pace.speak(step.text, (delta) => emit({ type: EventType.TEXT_MESSAGE_CONTENT, messageId, delta }))
      emit({ type: EventType.TEXT_MESSAGE_END, messageId })
    } else if (step.type === 'think')
      await pace.speak(step.text, (delta) =>
        emit({ type: EventType.REASONING_MESSAGE_CHUNK, messageId, delta }),
      )
    else if (step.type === 'wait') await pace.wait(step.until)
    else if (step.type === 'fail') throw new Error(step.message)
    else if (step.type === 'suspend') throw new Error('This agent cannot suspend a turn.')
    else if (step.type === 'limit') {
      if (step.wrapUp) await perform({ type: 'say', text: step.wrapUp })
      throw new Error(`The agent reached its limit on ${step.limit}.`)
    } else if (step.type === 'file') {
      // The protocol has files only in a tool's result.
      announce({ id: messageId, name: 'save_file', input: { path: step.name } }, crypto.randomUUID())
      const value = Buffer.from(step.content).toString('base64')
      const source = { type: 'data', value, mimeType: step.contentType ?? 'text/plain' } as const
      const content = [{ type: 'document' as const, source, metadata: { filename: step.name } }]
      emit({ type: EventType.TOOL_CALL_RESULT, messageId, toolCallId: messageId, content })
    } else if (step.type === 'notice' && step.notice.type === 'data') {
      const { name: activityType, value } = step.notice
      const content = asFields(value)
      emit({
        type: EventType.ACTIVITY_SNAPSHOT,
        messageId: `${scope}-${activityType}`,
        activityType,
        content,
      })
    }
  }

  async function play({ steps, calls }: Round): Promise<void> {
    await pace.think()
    for (const step of steps) await perform(step)
    const messageId = crypto.randomUUID()
    for (const call of calls) announce(call, messageId)
  }

  async function delegate({ id, name }: Call, steps: readonly Step[]): Promise<void> {
    const subagentRunId = crypto.randomUUID()
    const child = createVoice((event) => emit(Object.assign(event, { subagentRunId })), pace, subagentRunId)
    emit({ type: EventType.SUBAGENT_STARTED, subagentRunId, name, parentToolCallId: id })
    for (const round of roundsOf(steps, id)) {
      await child.play(round)
      await Promise.all(round.calls.map(child.execute))
    }
    emit({ type: EventType.SUBAGENT_FINISHED, subagentRunId })
  }

  async function execute(call: Call): Promise<void> {
    await (call.steps ? delegate(call, call.steps) : pace.work(call))
    const content = toText(call.output)
    emit({ type: EventType.TOOL_CALL_RESULT, messageId: crypto.randomUUID(), toolCallId: call.id, content })
  }

  return { play, execute }
}
