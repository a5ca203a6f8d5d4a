import type { CSSProperties } from 'react'
import { Chat, type ChatProps, ToolCall, type ToolRendererProps } from 'turnline'

const STAGES = ['Packed', 'Shipped', 'Out for delivery', 'Delivered']

const card: CSSProperties = {
  display: 'grid',
  gridTemplateColumns: '1fr auto',
  gap: 8,
  maxWidth: '24rem',
  marginBlock: 8,
  padding: '12px 16px',
  border: '1px solid color-mix(in srgb, currentColor 15%, transparent)',
  borderRadius: 12,
}

function Parcel({ call }: ToolRendererProps<{ order: number }>) {
  // The built-in card already explains a failure or an interruption.
  if (call.status !== 'running' && call.status !== 'succeeded') return <ToolCall call={call} />
  // If this throws, the built-in card takes over too.
  const parcel: { stage: string; due: string } | undefined = call.output && JSON.parse(call.output)
  const reached = parcel ? STAGES.indexOf(parcel.stage) : -1
  return (
    <section aria-label={`Order ${call.input.order}`} aria-busy={!parcel} style={card}>
      <strong>Order {call.input.order}</strong>
      <span>{parcel?.due}</span>
      <div aria-hidden style={{ display: 'flex', gap: 4, gridColumn: '1 / -1' }}>
        {STAGES.map((stage, index) => (
          <span
            key={stage}
            style={{ flex: 1, borderTop: '4px solid', opacity: index > reached ? 0.15 : 1 }}
          />
        ))}
      </div>
      <span>{parcel?.stage ?? 'Asking the carrier…'}</span>
    </section>
  )
}

export const ParcelChat = (props: ChatProps) => <Chat {...props} tools={{ track_parcel: Parcel }} />
