import { setTimeout as sleep } from 'node:timers/promises'
import { WebSocket } from 'ws'
import type { Truth } from './backend.ts'
import type { Random } from './random.ts'
import type { Note } from './tally.ts'

export type Line = ReturnType<typeof createLine>

interface Surroundings {
  readonly truth: () => Truth
  readonly random: Random
  readonly note: Note
  readonly isRestarting: () => boolean
}

/** One tab's network: real requests and sockets, which are delayed, cut when offline, and watched for faults. */
export function createLine({ truth, random, note, isRestarting }: Surroundings) {
  const cuts = new Set<() => void>()
  let offline = false
  const lag = () => (random.chance(0.2) ? sleep(random.int(1, 80)) : undefined)

  function needNetwork(): void {
    if (!offline) return
    note('request or connection lost offline')
    throw new TypeError('Failed to fetch')
  }

  async function laggingFetch(url: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
    await lag()
    needNetwork()
    const noteStop = () =>
      (url as string).endsWith('/cancel') && truth().stoppedTurns.add(truth().prompts.length)
    noteStop()
    const response = await fetch(url, init)
      .finally(noteStop)
      .catch((error: unknown) => {
        const { body, signal } = init
        if (signal?.aborted) throw error
        if (isRestarting()) note('request cut by a restart')
        if (typeof body === 'string' && truth().prompts.some((text) => body.includes(`"${text}"`)))
          note('response lost to an accepted send')
        throw error
      })
    await lag()
    if (offline) await response.body?.cancel()
    needNetwork()
    if (response.status === 429) note('429 received')
    if (response.status >= 500) note('5xx received')
    if (response.status === 409) note('send refused as busy')
    return response.headers.get('content-type') === 'text/event-stream' ? watchStream(response) : response
  }

  function watchStream(response: Response): Response {
    const seen = new Set<string>()
    let cut: () => void
    const watcher = new TransformStream<Uint8Array, Uint8Array>({
      start(controller) {
        cut = () => {
          note('request or connection lost offline')
          cuts.delete(cut)
          controller.error(new TypeError('Network error'))
        }
        cuts.add(cut)
      },
      transform(chunk, controller) {
        for (const id of Buffer.from(chunk)
          .toString()
          .match(/^id: \d+\n/gm) ?? []) {
          if (seen.has(id)) note('duplicate frame received')
          seen.add(id)
        }
        controller.enqueue(chunk)
      },
    })
    const forget = () => cuts.delete(cut)
    void response.body?.pipeTo(watcher.writable).then(forget, forget)
    return new Response(watcher.readable, response)
  }

  class WatchedSocket extends WebSocket {
    constructor(url: string) {
      super(url)
      const from = Number(new URL(url).searchParams.get('from'))
      const cut = () => {
        note('request or connection lost offline')
        this.terminate()
      }
      let last: string | undefined
      let hasDurable = false
      cuts.add(cut)
      if (offline) queueMicrotask(cut)
      this.on('close', () => cuts.delete(cut))
      this.on('error', ({ message }) => {
        if (message.endsWith(': 401')) note('ticket refused')
        if (message.endsWith(': 403')) note('handshake blocked')
      })
      this.on('message', (data: Buffer) => {
        const text = data.toString()
        if (text === 'aex:pong') return
        if (text === last) note('duplicate frame received')
        last = text
        if (hasDurable || text.includes('"delta":true')) return
        hasDurable = true
        const due = truth().journal.find(({ sequence }) => Number(sequence) >= from)
        if (!text.includes(`"id":"${String(due?.id)}"`)) note('frame ahead of the replay')
      })
    }
  }

  return {
    fetch: laggingFetch,
    WebSocket: WatchedSocket,
    setOffline: (value: boolean) => {
      offline = value
      if (offline) for (const cut of cuts) cut()
    },
  }
}
