import { Chat, type ChatProps, TextMessage, type TextMessageProps } from 'turnline'

// A part's `className` goes to its root.
const Reply = (props: TextMessageProps) => (
  <TextMessage {...props} className="rounded-2xl border border-brand/25 px-4 py-3" />
)

export const TailwindChat = (props: ChatProps) => (
  <Chat
    {...props}
    components={{ TextMessage: Reply }}
    // Tailwind's theme can feed the kit's variables.
    className="text-sm/6 [--tl-accent:var(--color-brand)] [--tl-bubble:var(--color-tint)] [--tl-link:var(--color-brand)]"
  />
)
