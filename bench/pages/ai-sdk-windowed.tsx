import { enterAiSdk, Row } from './aiSdk.tsx'
import { follow } from './harness.ts'

// The cheapest window there is: the last screenfuls, with no way back to the rest.
enterAiSdk(({ messages, streaming }) => (
  <div className="scroller" ref={follow}>
    <div className="column">
      {messages.slice(-20).map((message) => (
        <Row key={message.id} message={message} streaming={streaming && message === messages.at(-1)} />
      ))}
    </div>
  </div>
))
