// Plays a scenario as a language model and its tools, so that the AI SDK does the rest for real.
import { setImmediate } from 'node:timers/promises'
import { type ModelMessage, tool, type ToolSet, type UIMessage, type UIMessageChunk } from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import type { Step } from 'turnline/testing'
import { z } from 'zod'
import { createPace, tokensOf } from '../../src/testing/pace.ts'
import { toText } from '../../src/util/fields.ts'
import { nextRound, type Round, roundsOf, type ScriptOptions, type TurnSoFar, usageOf } from './script.ts'
import { showcaseAgent } from './showcase.ts'

type Stream = Awaited<ReturnType<MockLanguageModelV4['doStream']>>['stream']
type Part = Stream extends ReadableStream<infer Each> ? Each : never
type Send = (part: Part) => void

export function mockModel(
  messages: readonly UIMessage[],
  { agent = showcaseAgent, ...options }: ScriptOptions,
  signal: AbortSignal,
  writeData: (chunk: UIMessageChunk) => void,
) {
  const pace = createPace(options, signal)
  const prompts = messages.filter(({ role }) => role === 'user')
  const parts = prompts.at(-1)?.parts ?? []
  const prompt = parts.map((part) => (part.type === 'text' ? part.text : '')).join('')
  const files = parts.flatMap((part) => (part.type === 'file' ? (part.filename ?? part.mediaType) : []))
  const start: TurnSoFar = { backend: 'ai-sdk', turn: prompts.length, files, calls: new Map() }
  const script = (turn: TurnSoFar) => roundsOf(agent(prompt, turn), turn.turn)

  async function perform(step: Step, id: string, send: Send): Promise<void> {
    if (step.type === 'say' || step.type === 'think') {
      const kind = step.type === 'say' ? 'text' : 'reasoning'
      send({ type: `${kind}-start`, id })
      await pace.speak(step.text, (delta) => send({ type: `${kind}-delta`, id, delta }))
      send({ type: `${kind}-end`, id })
    } else if (step.type === 'wait') await pace.wait(step.until)
    else if (step.type === 'fail') throw new Error(step.message)
    else if (step.type === 'suspend') throw new Error('The AI SDK cannot suspend a turn.')
    else if (step.type === 'limit' && step.wrapUp) await perform({ type: 'say', text: step.wrapUp }, id, send)
    else if (step.type === 'file')
      send({
        type: 'file',
        mediaType: step.contentType ?? 'text/plain',
        data: { type: 'data', data: Buffer.from(step.content) },
      })
    else if (step.type === 'notice' && step.notice.type === 'source')
      send({ type: 'source', sourceType: 'url', id, url: step.notice.url ?? '', title: step.notice.title })
    else if (step.type === 'notice' && step.notice.type === 'data') {
      // It bypasses the model's stream, and must not overtake what is still in there.
      await setImmediate()
      writeData({ type: `data-${step.notice.name}`, id: step.notice.name, data: step.notice.value })
    }
  }

  async function play(round: Round, history: unknown, send: Send): Promise<void> {
    await pace.think()
    for (const step of round.steps) await perform(step, crypto.randomUUID(), send)
    for (const { id, name: toolName, input: fields = {} } of round.calls) {
      const input = JSON.stringify(fields)
      send({ type: 'tool-input-start', id, toolName })
      for (const delta of tokensOf(input)) send({ type: 'tool-input-delta', id, delta })
      send({ type: 'tool-input-end', id })
      send({ type: 'tool-call', toolCallId: id, toolName, input })
    }
    const limited = round.steps.some(({ type }) => type === 'limit')
    const unified = limited ? 'length' : round.calls.length ? 'tool-calls' : 'stop'
    const { input, cached, output } = usageOf(history, round)
    send({
      type: 'finish',
      finishReason: { unified, raw: unified },
      usage: {
        inputTokens: { total: input, noCache: input - cached, cacheRead: cached, cacheWrite: undefined },
        outputTokens: { total: output, text: output, reasoning: undefined },
      },
    })
  }

  const model = new MockLanguageModelV4({
    modelId: 'scripted',
    async doStream({ prompt: history }) {
      const turn = { ...start, calls: callsOf(history) }
      const stream = new ReadableStream<Part>({
        start: (controller) =>
          void play(nextRound(script(turn), turn), history, (part) => controller.enqueue(part))
            .catch((error: unknown) => controller.enqueue({ type: 'error', error }))
            .then(() => controller.close())
            // The SDK cancels the stream on an abort.
            .catch(() => {}),
      })
      return { stream }
    },
  })

  const rounds = script(start)
  const calls = new Map(rounds.flatMap((round) => round.calls).map((call) => [call.id, call]))
  const scripted = tool({
    inputSchema: z.looseObject({}),
    async execute(_, { toolCallId }) {
      const call = calls.get(toolCallId)!
      await pace.work(call)
      if (call.isError) throw new Error(toText(call.output))
      return call.output ?? ''
    },
  })
  const tools: ToolSet = Object.fromEntries([...calls.values()].map(({ name }) => [name, scripted]))
  const hasData = rounds.some(({ steps }) =>
    steps.some((step) => step.type === 'notice' && step.notice.type === 'data'),
  )
  const toolApproval = ({ toolCall }: { toolCall: { toolCallId: string } }) =>
    calls.get(toolCall.toolCallId)?.needsApproval ? ('user-approval' as const) : undefined
  return { model, tools, toolApproval, hasData }
}

function callsOf(history: readonly ModelMessage[]): TurnSoFar['calls'] {
  const turn = history.slice(history.findLastIndex(({ role }) => role === 'user'))
  const results = turn
    .flatMap((message) => (message.role === 'tool' ? message.content : []))
    .filter((part) => part.type === 'tool-result')
  return new Map(
    results.map(({ toolCallId, output }) => [
      toolCallId,
      { output: 'value' in output ? output.value : undefined, denied: output.type === 'execution-denied' },
    ]),
  )
}
