import { aiSdkTransport, type AiSdkTransportOptions, type UIMessage } from 'turnline/ai-sdk'
import { type Conversation, createSessionStore } from 'turnline/core'
import { expect, onTestFinished, vi } from 'vitest'
import { openTab, quickRetry } from '../support/live.ts'
import { lines, outcomes } from '../support/records.ts'

export const start = (messageId?: string) => ({ type: 'start', messageId })
export const finish = (finishReason = 'stop') => ({ type: 'finish', finishReason })
export const opened = (id = '0') => ({ type: 'text-start', id })
export const delta = (text: string, id = '0') => ({ type: 'text-delta', id, delta: text })
export const closed = (id = '0') => ({ type: 'text-end', id })
export const said = (text: string) => [opened(), delta(text), closed()]
export const called = (toolCallId: string, toolName = 'clock') => ({
  type: 'tool-input-available',
  toolCallId,
  toolName,
  input: {},
})
export const returned = (toolCallId: string, output: unknown = 'ok') => ({
  type: 'tool-output-available',
  toolCallId,
  output,
})
export const asked = (toolCallId: string) => ({
  type: 'tool-approval-request',
  toolCallId,
  approvalId: `a-${toolCallId}`,
})

/** Lets everything happen that is due within this much fake time. */
export const pass = (ms = 100) => vi.advanceTimersByTimeAsync(ms)

function fakeTime(): void {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
}

export function deferred<T>() {
  let resolve!: (value: T) => void
  let reject!: (reason: unknown) => void
  const promise = new Promise<T>((...settle) => ([resolve, reject] = settle))
  return { promise, resolve, reject }
}

/** A request that the test answers piece by piece. */
function exchange(url: string, { body, signal }: RequestInit) {
  const answer = deferred<Response>()
  let controller: ReadableStreamDefaultController<Uint8Array>
  let open = true
  const stream = new ReadableStream<Uint8Array>({
    start: (own) => void (controller = own),
    cancel: () => void (open = false),
  })
  const response = new Response(stream, { headers: { 'content-type': 'text/event-stream' } })
  function fail(reason: unknown) {
    open = false
    answer.reject(reason)
    controller.error(reason)
  }
  signal?.addEventListener('abort', () => fail(signal.reason))
  function write(...chunks: unknown[]) {
    answer.resolve(response)
    const text = chunks.map(
      (chunk) => `data: ${typeof chunk === 'string' ? chunk : JSON.stringify(chunk)}\n\n`,
    )
    if (open) controller.enqueue(new TextEncoder().encode(text.join('')))
    return pass()
  }
  async function close(...chunks: unknown[]) {
    await write(...chunks)
    if (open) controller.close()
    open = false
    await pass()
  }
  return {
    url,
    response: answer.promise,
    messages: (body ? JSON.parse(body as string).messages : []) as UIMessage[],
    isOpen: () => open,
    write,
    close,
    /** A whole run. */
    reply: (...chunks: unknown[]) => close(start(), ...chunks, finish(), '[DONE]'),
    drop: () => (fail(new TypeError('terminated')), pass()),
    refuse: (status: number) => ((open = false), answer.resolve(new Response(null, { status })), pass()),
  }
}

/** A transport on fake time, whose server is the test. With `keep`, it has storage for that part of what is saved. */
export function scripted(options: AiSdkTransportOptions = {}, keep?: 'messages' | 'records') {
  fakeTime()
  const requests: ReturnType<typeof exchange>[] = []
  const saves: Conversation<UIMessage>[] = []
  const transport = aiSdkTransport({
    retry: quickRetry,
    fetch(url, init = {}) {
      const request = exchange(url as string, init)
      requests.push(request)
      return request.response
    },
    ...(keep && {
      load: () => (saves.length ? { [keep]: saves.at(-1)?.[keep] } : undefined),
      save: (conversation) => void saves.push(JSON.parse(JSON.stringify(conversation))),
    }),
    ...options,
  })
  const last = () => requests.at(-1) ?? expect.unreachable('No request was made.')
  return {
    transport,
    requests,
    saves,
    last,
    /** The tool parts of the last request. */
    sentCalls: () => last().messages.flatMap(({ parts }) => parts.filter((part) => part.toolCallId)),
    tab: async () => {
      const tab = openTab(transport, 's')
      await pass()
      return {
        ...tab,
        say: (text: string) => (tab.send(text), pass()),
        stop: async () => (await tab.cancel(), pass()),
        view: () => [...lines(tab.timeline()), ...outcomes(tab.timeline())],
      }
    },
    /** A session that nobody watches. */
    unwatched: () => {
      const onClose = vi.fn<() => void>()
      const store = createSessionStore(transport, 's', { onClose })
      onTestFinished(store.close)
      return { ...store, onClose }
    },
  }
}
