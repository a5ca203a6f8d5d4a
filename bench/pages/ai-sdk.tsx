import { enterAiSdk, Row } from './aiSdk.tsx'
import { follow } from './harness.ts'

enterAiSdk(({ messages, streaming }) => (
  <div className="scroller" ref={follow}>
    <div className="column">
      {messages.map((message) => (
        <Row key={message.id} message={message} streaming={streaming && message === messages.at(-1)} />
      ))}
    </div>
  </div>
))
