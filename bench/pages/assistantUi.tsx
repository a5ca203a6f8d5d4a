import {
  AssistantRuntimeProvider,
  MessagePrimitive,
  type ThreadMessageLike,
  ThreadPrimitive,
  useExternalStoreRuntime,
} from '@assistant-ui/react'
import { type ComponentType, useMemo } from 'react'
import { createRoot } from 'react-dom/client'
import { enter } from './harness.ts'
import { createAnswer } from './textOnly.tsx'

const convertMessage = (message: ThreadMessageLike) => message
const onNew = async () => {}

export function enterAssistantUi(Text: ComponentType) {
  const { useAnswer, ...controls } = createAnswer()
  const parts = { Text }
  const components = {
    UserMessage: () => (
      <MessagePrimitive.Root>
        <MessagePrimitive.Parts />
      </MessagePrimitive.Root>
    ),
    AssistantMessage: () => (
      <MessagePrimitive.Root>
        <MessagePrimitive.Parts components={parts} />
      </MessagePrimitive.Root>
    ),
  }
  const thread = (
    <ThreadPrimitive.Viewport className="scroller">
      <div className="column">
        <ThreadPrimitive.Messages components={components} />
      </div>
    </ThreadPrimitive.Viewport>
  )

  function App({ history }: { history: ThreadMessageLike[] }) {
    const { text, streaming } = useAnswer()
    const messages = useMemo(
      () =>
        text || streaming ? history.concat({ id: 'answer', role: 'assistant', content: text }) : history,
      [history, text, streaming],
    )
    const runtime = useExternalStoreRuntime({ messages, isRunning: streaming, convertMessage, onNew })
    return <AssistantRuntimeProvider runtime={runtime}>{thread}</AssistantRuntimeProvider>
  }

  enter({
    ...controls,
    prepare(messages) {
      const history = messages.map(({ role, text }, id) => ({ id: `m${id}`, role, content: text }))
      return (root) => createRoot(root).render(<App history={history} />)
    },
  })
}
