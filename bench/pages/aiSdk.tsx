import { Chat, useChat } from '@ai-sdk/react'
import type { UIMessage, UIMessageChunk } from 'ai'
import { memo, type ReactNode } from 'react'
import { createRoot } from 'react-dom/client'
import { Streamdown } from 'streamdown'
import { enter } from './harness.ts'
import './tailwind.css'

export const Row = memo(function Row({ message, streaming }: { message: UIMessage; streaming: boolean }) {
  const text = message.parts.map((part) => (part.type === 'text' ? part.text : '')).join('')
  return message.role === 'user' ? <p>{text}</p> : <Streamdown isAnimating={streaming}>{text}</Streamdown>
})

export function enterAiSdk(List: (props: { messages: UIMessage[]; streaming: boolean }) => ReactNode) {
  let chat: Chat<UIMessage>
  let controller: ReadableStreamDefaultController<UIMessageChunk>
  const stream = new ReadableStream<UIMessageChunk>({ start: (own) => void (controller = own) })
  const transport = { sendMessages: async () => stream, reconnectToStream: async () => null }

  function App() {
    const { messages, status } = useChat({ chat, throttle: 16 })
    return <List messages={messages} streaming={status === 'streaming'} />
  }

  enter({
    prepare(history) {
      const messages = history.map(({ role, text }, id): UIMessage => ({
        id: `m${id}`,
        role,
        parts: [{ type: 'text', text }],
      }))
      return (root) => {
        chat = new Chat({ messages, transport })
        createRoot(root).render(<App />)
      }
    },
    begin() {
      void chat.sendMessage({ text: 'Go on' })
      controller.enqueue({ type: 'start' })
      controller.enqueue({ type: 'text-start', id: 't' })
    },
    push: (delta) => controller.enqueue({ type: 'text-delta', id: 't', delta }),
    end() {
      controller.enqueue({ type: 'text-end', id: 't' })
      controller.close()
    },
  })
}
