// Wherever a run is stopped or cut, the next request is one that a model's provider accepts.
import type { RunAgentInput } from '@ag-ui/core'
import { RunAgentInputSchema } from '@ag-ui/core/schemas'
import { agUiTransport } from 'turnline/ag-ui'
import { createSessionStore, type SessionStore } from 'turnline/core'
import { expect, it } from 'vitest'
import { generate } from './generate.ts'
import { call, close, type Event, finished, open, piece, run, say, started, think } from './support.ts'

/** The rules on which providers agree, checked apart from the code that keeps them. */
function objectionsTo({ messages }: RunAgentInput): string[] {
  const objections: string[] = []
  const awaited = new Set<string>()
  for (const [index, message] of messages.entries()) {
    const object = (what: string) => objections.push(`${message.role} ${message.id} ${what}`)
    if (message.role === 'tool') {
      if (!awaited.delete(message.toolCallId)) object('answers no call')
      continue
    }
    if (awaited.size) object('comes before the result of a call')
    if (message.role === 'activity') object('is not for a model')
    if (message.role === 'reasoning') {
      if (!message.content.trim() && !message.encryptedValue) object('is empty')
      if (messages[index + 1]?.role === 'user') object('leads to nothing')
    }
    if (message.role !== 'assistant') continue
    const { content, toolCalls = [] } = message
    if (content === undefined ? !toolCalls.length : !content.trim()) object('has an empty text')
    for (const { id, function: called } of toolCalls) {
      if (!called.name) object('has a call with no name')
      if (!(JSON.parse(called.arguments) instanceof Object) || !called.arguments.startsWith('{'))
        object('has arguments that are not an object')
      awaited.add(id)
    }
  }
  if (new Set(messages.map(({ id }) => id)).size < messages.length)
    objections.push('Two messages have one id')
  return objections
}

function until(store: SessionStore, isDone: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const leave = store.subscribe(check)
    function check(): void {
      if (!isDone()) return
      leave()
      resolve()
    }
    check()
  })
}

/** The request for the prompt that follows these events. The transport is handed the bytes, with no socket. */
async function requestAfter(events: readonly Event[], ending: 'stopped' | 'cut'): Promise<RunAgentInput> {
  const bodies: unknown[] = []
  const delivered = Promise.withResolvers<void>()
  let received = 0
  const transport = agUiTransport({
    url: 'http://127.0.0.1/unused',
    onRecord() {
      received++
      if (received === events.length) delivered.resolve()
    },
    async fetch(_url, init) {
      bodies.push(JSON.parse(init?.body as string))
      const isFirst = bodies.length === 1
      const reply = isFirst ? events : run(say('last', 'Done'))
      const stream = new ReadableStream<Uint8Array>({
        start(controller) {
          controller.enqueue(
            new TextEncoder().encode(reply.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')),
          )
          if (!isFirst || ending === 'cut') controller.close()
        },
      })
      return new Response(stream, { headers: { 'content-type': 'text/event-stream' } })
    },
  })
  const store = createSessionStore(transport, 'thread')
  const leave = store.subscribe(() => {})
  const outcomeOf = (index: number) => store.getState().timeline.turns[index]?.outcome
  store.send('Go')
  await delivered.promise
  if (ending === 'stopped') await store.cancel()
  await until(store, () => outcomeOf(0) === (ending === 'stopped' ? 'cancelled' : 'failed'))
  store.send('Next')
  await until(store, () => outcomeOf(1) === 'succeeded')
  leave()
  store.close()
  expect(bodies).toHaveLength(2)
  return RunAgentInputSchema.parse(bodies[1])
}

async function expectEachPrefixAccepted(events: readonly Event[]): Promise<void> {
  const prefixes = events.slice(1).map((_, index) => events.slice(0, index + 1))
  const checks = prefixes.flatMap((prefix) =>
    (['stopped', 'cut'] as const).map(async (ending) => {
      const request = await requestAfter(structuredClone(prefix), ending)
      expect(objectionsTo(request), `${ending} after ${prefix.length} events`).toEqual([])
      expect(request.messages.at(-1)?.content).toBe('Next')
    }),
  )
  await Promise.all(checks)
}

/** The work of a generated session's three turns, as one run. Its snapshots tell of prompts that were not sent here. */
function runOf(seed: number): Event[] {
  return run(generate(seed).filter(({ type }) => !/^(turnline\.|RUN_|MESSAGES_SNAPSHOT)/.test(type)))
}

it.for(Array.from({ length: 20 }, (_, index) => index + 1))('holds at every prefix of run %i', (seed) =>
  expectEachPrefixAccepted(runOf(seed)),
)

it('holds at every character of arguments, after white space, and after encrypted reasoning', () => {
  const [start, args, end] = call('c', 'find', '', { parentMessageId: 'm' })
  const characters = '{"q":"a\\"\\u00e9","n":[-1.5e3,true,null]}'.split('')
  return expectEachPrefixAccepted([
    started(),
    ...think('r', 'Hm'),
    { type: 'REASONING_ENCRYPTED_VALUE', subtype: 'message', entityId: 'r', encryptedValue: 'x' },
    open('m'),
    piece('m', '\n'),
    close('m'),
    start,
    ...characters.map((delta) => ({ ...args, delta })),
    end,
    ...call('d', 'find', '["a"').slice(0, 2),
    finished(),
  ])
})
