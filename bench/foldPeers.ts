import { AbstractAgent, type BaseEvent } from '@ag-ui/client'
import { readUIMessageStream, type UIMessageChunk } from 'ai'
import { from } from 'rxjs'

/** nah's events, which are the plainest. Each peer gets the same session in its own protocol. */
type Source = {
  type: string
  text?: string
  toolCallId?: string
  toolName?: string
  input?: unknown
  output?: string
}

/** The AI SDK folds one reply per stream, so it never pays for the history. */
export function prepareAiSdk(events: Source[]) {
  const turns: UIMessageChunk[][] = []
  for (const { type, text: delta = '', toolCallId = '', toolName = '', input, output } of events) {
    if (type === 'run-start') turns.push([{ type: 'start' }])
    const chunks = turns.at(-1)!
    if (type === 'step-start') chunks.push({ type: 'start-step' }, { type: 'text-start', id: 't' })
    if (type === 'text-delta') chunks.push({ type: 'text-delta', id: 't', delta })
    if (type === 'tool-call')
      chunks.push(
        { type: 'text-end', id: 't' },
        { type: 'tool-input-available', toolCallId, toolName, input },
      )
    if (type === 'tool-result') chunks.push({ type: 'tool-output-available', toolCallId, output })
    if (type === 'step-finish') chunks.push({ type: 'finish-step' })
  }
  return async () => {
    let characters = 0
    for (const chunks of turns) {
      const stream = new ReadableStream<UIMessageChunk>({
        start: (controller) => (chunks.forEach((chunk) => controller.enqueue(chunk)), controller.close()),
      })
      let last
      for await (last of readUIMessageStream({ stream }));
      for (const part of last?.parts ?? []) if (part.type === 'text') characters += part.text.length
    }
    return characters
  }
}

export function prepareAgUi(events: Source[]) {
  const turns: object[][] = []
  let step = 0
  for (const { type, text: delta, toolCallId, toolName: toolCallName, input, output: content } of events) {
    const run = { threadId: 't', runId: 'r' }
    if (type === 'run-start') turns.push([{ type: 'RUN_STARTED', ...run }])
    const out = turns.at(-1)!
    if (type === 'step-start') step++
    if (type === 'text-delta') out.push({ type: 'TEXT_MESSAGE_CHUNK', messageId: `m${step}`, delta })
    if (type === 'tool-call')
      out.push({ type: 'TOOL_CALL_CHUNK', toolCallId, toolCallName, delta: JSON.stringify(input) })
    if (type === 'tool-result')
      out.push({ type: 'TOOL_CALL_RESULT', messageId: `r${step}`, toolCallId, content })
    if (type === 'finish') out.push({ type: 'RUN_FINISHED', ...run })
  }
  return async () => {
    let characters = 0
    // A fresh agent per turn, which spares it the history too.
    for (const turn of turns) {
      const agent = new (class extends AbstractAgent {
        run = () => from(turn as BaseEvent[])
      })()
      await agent.runAgent()
      for (const { role, content } of agent.messages)
        if (role === 'assistant') characters += content?.length ?? 0
    }
    return characters
  }
}
