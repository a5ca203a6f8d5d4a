import { AbstractAgent, type BaseEvent } from '@ag-ui/client'
import { readUIMessageStream, type UIMessageChunk } from 'ai'
import { from } from 'rxjs'

/** Each peer folds one turn at a time, so it never pays for the history. */
function byTurn<Event>(events: readonly { type: string }[], first: string): Event[][] {
  const turns: Event[][] = []
  for (const event of events) {
    if (event.type === first) turns.push([])
    turns.at(-1)!.push(event as Event)
  }
  return turns
}

export function prepareAiSdk(events: readonly { type: string }[]) {
  const turns = byTurn<UIMessageChunk>(events, 'start')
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

export function prepareAgUi(events: readonly { type: string }[]) {
  const turns = byTurn<BaseEvent>(events, 'RUN_STARTED')
  return async () => {
    let characters = 0
    for (const turn of turns) {
      const agent = new (class extends AbstractAgent {
        // The client brings its own copy of rxjs, whose types differ from ours.
        run = () => from(turn) as never
      })()
      await agent.runAgent()
      for (const { role, content } of agent.messages)
        if (role === 'assistant') characters += content?.length ?? 0
    }
    return characters
  }
}
