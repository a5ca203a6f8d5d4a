import { HttpAgent } from '@ag-ui/client'
import { type AgUiMessage, agUi } from 'turnline/ag-ui'
import { buildTimeline, localRecord, type Timeline } from 'turnline/core'
import { vi } from 'vitest'
import { lines } from '../support/records.ts'

export type Event = { readonly type: string; readonly [field: string]: unknown }
type More = Record<string, unknown>

export const started = (more?: More) => ({ type: 'RUN_STARTED', threadId: 't', runId: 'r', ...more })
export const finished = (more?: More) => ({ type: 'RUN_FINISHED', threadId: 't', runId: 'r', ...more })
export const run = (...events: (Event | Event[])[]): Event[] => [started(), ...events.flat(), finished()]
export const interrupted = (...interrupts: More[]) =>
  finished({
    outcome: { type: 'interrupt', interrupts: interrupts.map((one) => ({ reason: 'ask', ...one })) },
  })

export const open = (messageId: string, more?: More) => ({ type: 'TEXT_MESSAGE_START', messageId, ...more })
export const piece = (messageId: string, delta: unknown, more?: More) => ({
  type: 'TEXT_MESSAGE_CONTENT',
  messageId,
  delta,
  ...more,
})
export const close = (messageId: string, more?: More) => ({ type: 'TEXT_MESSAGE_END', messageId, ...more })
export const say = (id: string, text: string, more?: More) => [
  open(id, more),
  piece(id, text, more),
  close(id, more),
]
export const think = (messageId: string, delta: string): [Event, Event, Event] => [
  { type: 'REASONING_MESSAGE_START', messageId, role: 'reasoning' },
  { type: 'REASONING_MESSAGE_CONTENT', messageId, delta },
  { type: 'REASONING_MESSAGE_END', messageId },
]
export const call = (
  toolCallId: string,
  toolCallName = 'find',
  delta = '{}',
  more?: More,
): [Event, Event, Event] => [
  { type: 'TOOL_CALL_START', toolCallId, toolCallName, ...more },
  { type: 'TOOL_CALL_ARGS', toolCallId, delta },
  { type: 'TOOL_CALL_END', toolCallId },
]
export const result = (toolCallId: string, content: unknown = 'ok', more?: More) => ({
  type: 'TOOL_CALL_RESULT',
  messageId: `${toolCallId}-out`,
  toolCallId,
  content,
  ...more,
})
export const by = (subagentRunId: string) => ({ subagentRunId })
export const spawn = (id: string, more?: More) => ({ type: 'SUBAGENT_STARTED', name: id, ...by(id), ...more })
export const retire = (id: string, more?: More) => ({ type: 'SUBAGENT_FINISHED', ...by(id), ...more })
export const setState = (snapshot: unknown) => ({ type: 'STATE_SNAPSHOT', snapshot })
export const snapshot = (...messages: unknown[]) => ({ type: 'MESSAGES_SNAPSHOT', messages })

export const prompt = (messageId: string, text: string) => localRecord('prompt', { messageId, text }) as Event
export const user = (id: string, content: unknown) => ({ id, role: 'user', content })
export const assistant = (id: string, content?: string, ...calls: string[]) => ({
  id,
  role: 'assistant',
  content,
  ...(calls.length > 0 && {
    toolCalls: calls.map((id) => ({ id, type: 'function', function: { name: 'find', arguments: '{}' } })),
  }),
})
export const tool = (toolCallId: string, content: unknown = 'ok') => ({
  id: `${toolCallId}-out`,
  role: 'tool',
  toolCallId,
  content,
})

export const fold = (...records: (Event | Event[])[]) => buildTimeline(records.flat(), agUi)
export const codes = ({ diagnostics }: Timeline) => diagnostics.map(({ code }) => code)
/** As `lines`, with a space for each parent. */
export const outline = (timeline: Timeline) =>
  lines(timeline).map((line, index) => ' '.repeat(timeline.items[index]?.depth ?? 0) + line)

/** What the protocol's own client makes of a stream. It is handed the bytes, with no socket. */
export async function askClient(events: readonly unknown[]) {
  for (const level of ['warn', 'error'] as const) vi.spyOn(console, level).mockImplementation(() => {})
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')
  const agent = new HttpAgent({
    url: 'http://127.0.0.1/unused',
    fetch: async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } }),
  })
  const error = await agent.runAgent().then(() => undefined, String)
  return { error, messages: agent.messages as AgUiMessage[], state: agent.state as unknown }
}

/** The text of each message and the story of each call, in a form that messages and items can both take. */
export function gistOfMessages(messages: readonly AgUiMessage[]) {
  const results = new Map(messages.map(({ toolCallId, content }) => [toolCallId, content]))
  const texts = messages.filter(
    ({ role, content }) => role === 'assistant' && typeof content === 'string' && content.trim(),
  )
  const textOf = (content: unknown) =>
    Array.isArray(content)
      ? content.flatMap(({ text }: { text?: string }) => text ?? []).join('\n\n')
      : content
  const calls = messages.flatMap(({ toolCalls = [] }) => toolCalls)
  return {
    texts: Object.fromEntries(texts.map(({ id, content }) => [id, String(content).trim()])),
    calls: Object.fromEntries(
      calls.map(({ id, function: { name, arguments: text } }) => [
        id,
        [name, JSON.parse(text || '{}'), textOf(results.get(id))],
      ]),
    ),
  }
}

export function gistOf({ items }: Timeline) {
  const texts = new Map<unknown, string>()
  for (const item of items)
    if (item.kind === 'text') texts.set(item.messageId, (texts.get(item.messageId) ?? '') + item.text)
  const calls = items.filter((item) => item.kind === 'tool')
  return {
    texts: Object.fromEntries([...texts].map(([id, text]) => [id, text.trim()])),
    calls: Object.fromEntries(
      calls.map(({ toolCallId, name, input, output }) => [toolCallId, [name, input, output]]),
    ),
  }
}
