// An AI SDK stream in through the run engine, and out through `<Chat>`. With `?journal`, it is also kept in IndexedDB.
import { createRoot } from 'react-dom/client'
import { Chat, TurnlineProvider, useTurn } from 'turnline'
import { aiSdkTransport } from 'turnline/ai-sdk'
import 'turnline/styles.css'
import { enter } from './harness.ts'

const hasJournal = new URLSearchParams(location.search).has('journal')
const encoder = new TextEncoder()
let controller: ReadableStreamDefaultController<Uint8Array>
const body = new ReadableStream<Uint8Array>({ start: (own) => void (controller = own) })
const write = (chunk: object) => controller.enqueue(encoder.encode(`data: ${JSON.stringify(chunk)}\n\n`))

function App() {
  const { send } = useTurn('s')
  return (
    <>
      <button id="send" hidden onClick={() => send('Go on')} />
      <Chat sessionId="s" />
    </>
  )
}

enter({
  prepare(history) {
    const messages = history.map(({ role, text }, id) => ({
      id: `m${id}`,
      role,
      parts: [{ type: 'text', text }],
    }))
    let stored = JSON.stringify({ messages })
    const transport = aiSdkTransport({
      fetch: async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } }),
      load: () => JSON.parse(stored),
      save: (conversation) => (stored = JSON.stringify(conversation)),
    })
    return (root) =>
      createRoot(root).render(
        <TurnlineProvider transport={transport} scope="user" storage={hasJournal ? undefined : false}>
          <App />
        </TurnlineProvider>,
      )
  },
  async begin() {
    document.getElementById('send')?.click()
    write({ type: 'start' })
    write({ type: 'text-start', id: 't' })
    while (!document.querySelector('[data-status="running"]')) await new Promise(requestAnimationFrame)
  },
  push: (delta) => write({ type: 'text-delta', id: 't', delta }),
  end() {
    write({ type: 'text-end', id: 't' })
    write({ type: 'finish' })
    controller.close()
  },
})
