import { Chat, type ChatProps, TextMessage, type TextMessageProps } from 'turnline'

// A part's `className` goes to its root.
const Reply = (props: TextMessageProps) => (
  <TextMessage {...props} className="my-2 rounded-2xl border border-indigo-500/30 px-4 py-3" />
)

export const TailwindChat = (props: ChatProps) => (
  <Chat {...props} components={{ TextMessage: Reply }} className="text-sm/6" />
)
