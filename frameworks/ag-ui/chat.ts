// A route on a loopback socket, and a session that talks to it through the public transport.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { Readable } from 'node:stream'
import { expect, onTestFinished } from 'vitest'
import { agUiTransport, type AgUiTransportOptions } from '../../src/backends/ag-ui/index.ts'
import type { Conversation, Outcome } from '../../src/core/index.ts'
import { openTab } from '../../test/support/live.ts'

const PATIENCE = { timeout: 15_000 }

export async function openChat(
  route: (request: Request) => Promise<Response>,
  more: Partial<AgUiTransportOptions> = {},
) {
  async function handle(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const response = await route(new Request(url, { method: 'POST', body: await text(incoming) }))
    outgoing.writeHead(response.status, Object.fromEntries(response.headers))
    await pipeline(Readable.from(response.body ?? []), outgoing)
  }
  // A request that is stopped rejects here. Any other failure reaches the test as a failed turn.
  const server = createServer(
    (incoming, outgoing) => void handle(incoming, outgoing).catch(() => outgoing.destroy()),
  )
  onTestFinished(() => server.close().closeAllConnections())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  let saved: Conversation | undefined
  const options = {
    ...more,
    url,
    load: () => saved,
    save(conversation: Conversation) {
      saved = JSON.parse(JSON.stringify(conversation))
    },
  }
  // It is no UUID, as the kit's own ids are not.
  const sessionId = `session-${crypto.randomUUID()}`

  function open(load: AgUiTransportOptions['load'] = options.load) {
    const tab = openTab(agUiTransport({ ...options, load }), sessionId)
    const reach = (...outcomes: Outcome[]) =>
      expect
        .poll(() => tab.timeline().turns.map(({ outcome, error }) => error ?? outcome), PATIENCE)
        .toEqual(outcomes)
    return {
      ...tab,
      reach,
      show: (words: string) => expect.poll(() => tab.lines().join('\n'), PATIENCE).toContain(words),
      calls: () => tab.timeline().items.filter((item) => item.kind === 'tool'),
      questions: () => tab.timeline().turns.at(-1)?.questions ?? [],
    }
  }
  const chat = open()

  const hasSaved = (words: string) =>
    expect.poll(() => JSON.stringify(saved?.records), PATIENCE).toContain(words)

  /** Another page, which has only what was saved. It must show the same. */
  async function reload() {
    await hasSaved('RUN_FINISHED')
    const reloaded = open()
    await expect.poll(reloaded.timeline, PATIENCE).toEqual(chat.timeline())
    return reloaded
  }

  /** Another page, of an app that keeps only the messages. */
  async function openMessages() {
    await hasSaved('RUN_FINISHED')
    return open(() => saved && { messages: saved.messages, state: saved.state })
  }

  async function reloadMessages() {
    const reloaded = await openMessages()
    chat.close()
    return reloaded
  }
  return { ...chat, hasSaved, reload, openMessages, reloadMessages }
}
