import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import type { BaseEvent, RunAgentInput } from '@ag-ui/core'
import { RunAgentInputSchema } from '@ag-ui/core/schemas'
import { EventEncoder } from '@ag-ui/encoder'
import { agUiTransport, type AgUiTransportOptions } from 'turnline/ag-ui'
import type { SendOptions } from 'turnline/core'
import { expect, onTestFinished } from 'vitest'
import { openTab } from '../support/live.ts'
import { type Event, run, say } from './support.ts'

export type Reply = Event[] | ((input: RunAgentInput) => Event[])

/** An agent that gives these replies in order, and refuses a request that the protocol's schema does. */
export async function serve(replies: Reply[], options: Partial<AgUiTransportOptions> = {}) {
  const requests: RunAgentInput[] = []
  function answer(input: RunAgentInput, response: ServerResponse): void {
    const { error } = RunAgentInputSchema.safeParse(input)
    if (error) return void response.writeHead(422).end(error.message)
    const reply = replies[requests.push(input) - 1] ?? run(say(`done${requests.length}`, 'Done'))
    const events = typeof reply === 'function' ? reply(input) : reply
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(events.map((event) => new EventEncoder().encodeSSE(event as BaseEvent)).join(''))
  }
  const server = createServer(
    (request, response) => void json(request).then((input) => answer(input as RunAgentInput, response)),
  ).listen(0, '127.0.0.1')
  onTestFinished(() => server.close().closeAllConnections())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  function tab(more?: Partial<AgUiTransportOptions>) {
    const store = openTab(agUiTransport({ url, ...options, ...more }), 'thread')
    const reach = (outcome: string, runs: number) =>
      expect
        .poll(() => [store.outcomes().at(-1), store.chips(), requests.length])
        .toEqual([outcome, [], runs])
    return {
      ...store,
      reach,
      ask: (text: string, outcome = 'succeeded', sendOptions?: SendOptions) => {
        store.send(text, sendOptions)
        return reach(outcome, requests.length + 1)
      },
    }
  }
  return { requests, tab, ...tab() }
}
