'use client'
import { clsx } from 'clsx'
import {
  type ComponentProps,
  type ComponentType,
  memo,
  type ReactElement,
  useLayoutEffect,
  useRef,
} from 'react'
import type { Item, PendingMessage, Timeline as TimelineData, Turn } from '../core/timeline.ts'
import type { Answer } from '../core/transport.ts'
import { Markdown } from '../markdown/Markdown.tsx'
import { Icon } from './Icon.tsx'
import { Notice } from './Notice.tsx'
import { ToolCall, type ToolRendererProps, type ToolRenderers } from './ToolCall.tsx'
import { type LabelOverrides, LabelsContext, useLabels } from './useLabels.ts'
import { useStable } from '../markdown/useStable.ts'

interface Actions {
  /** Shows approve and deny while a turn is held. */
  readonly onRespond?: (answer: Answer) => unknown
  /** Shows retry on failed and undelivered messages. */
  readonly onRetry?: (pendingId: string) => void
  readonly onDiscard?: (pendingId: string) => void
}

export interface TimelineProps extends ComponentProps<'div'>, Actions {
  readonly timeline: TimelineData
  /** A renderer per tool name, in place of `<ToolCall>`. */
  readonly tools?: ToolRenderers
  readonly labels?: LabelOverrides
}

/** A session's conversation, in a scrolling `<div>`. It takes plain data and needs no provider. */
export function Timeline(props: TimelineProps): ReactElement {
  const {
    timeline,
    tools: inlineTools,
    labels: overrides,
    onRespond,
    onRetry,
    onDiscard,
    className,
    ...rest
  } = props
  const labels = useLabels(overrides)
  const tools = useStable(inlineTools)
  const actions = useStable({ onRespond, onRetry, onDiscard })
  const content = useRef<HTMLDivElement>(null)
  const following = useRef(true)
  useLayoutEffect(() => {
    const scroller = content.current?.parentElement
    if (scroller && following.current) scroller.scrollTop = scroller.scrollHeight
  })

  const rows: ReactElement[] = []
  let next = 0
  for (const turn of timeline.turns) {
    for (let item; (item = timeline.items[next]) && item.turnId === turn.id; next++) {
      rows.push(<ItemRow key={item.id} item={item} tools={tools} />)
    }
    rows.push(<TurnEnd key={turn.id} turn={turn} onRespond={actions.onRespond} />)
  }
  return (
    <LabelsContext value={labels}>
      <div
        role="region"
        aria-label={labels.conversation}
        tabIndex={0}
        {...rest}
        className={clsx('tl-root tl-timeline', className)}
        onScroll={({ currentTarget: at }) =>
          (following.current = at.scrollHeight - at.scrollTop - at.clientHeight < 8)
        }
      >
        <div ref={content} className="tl-rows">
          {rows}
          {timeline.pending.map((message) => (
            <Pending key={message.id} message={message} {...actions} />
          ))}
        </div>
      </div>
    </LabelsContext>
  )
}

const ItemRow = memo(function ItemRow({ item, tools }: { item: Item; tools?: ToolRenderers }) {
  switch (item.kind) {
    case 'user':
      return (
        <div className="tl-user" dir="auto">
          {item.text}
        </div>
      )
    case 'text':
    case 'reasoning':
      return <Markdown className="tl-text" text={item.text} streaming={item.streaming} />
    case 'notice':
      return <Notice item={item} />
    case 'tool': {
      const own = tools && Object.hasOwn(tools, item.name) ? tools[item.name] : undefined
      const Card = (own as ComponentType<ToolRendererProps> | undefined) ?? ToolCall
      return <Card call={item} />
    }
  }
})

const TurnEnd = memo(function TurnEnd({ turn: { outcome, error }, onRespond }: { turn: Turn } & Actions) {
  const labels = useLabels()
  if (outcome === 'succeeded') return null
  return (
    <div className="tl-notice" data-outcome={outcome}>
      <Icon name={outcome === 'running' ? 'running' : error ? 'warning' : 'interrupted'} />
      <div>
        {outcome === 'running' ? labels.working : labels.outcome[outcome]}{' '}
        <span className="tl-notice-detail">
          {error?.message ?? labels.reasons[error?.code ?? ''] ?? error?.code}
        </span>
      </div>
      {outcome === 'awaiting-approval' && onRespond && (
        <>
          <button type="button" className="tl-button" onClick={() => onRespond({ approved: true })}>
            {labels.approve}
          </button>
          <button type="button" className="tl-button" onClick={() => onRespond({ approved: false })}>
            {labels.deny}
          </button>
        </>
      )}
    </div>
  )
})

function Pending({ message, onRetry, onDiscard }: { message: PendingMessage } & Actions) {
  const labels = useLabels()
  const stuck = message.phase === 'failed' || message.phase === 'undelivered'
  return (
    <div className="tl-pending" data-phase={message.phase}>
      <div className="tl-user" dir="auto">
        {message.text}
      </div>
      <div className="tl-pending-status">
        {message.delivery === 'steer' && !stuck ? labels.steering : labels.phase[message.phase]}{' '}
        {message.error?.message} {message.possiblyDelivered && labels.possiblyDelivered}
        {stuck && onRetry && (
          <button type="button" className="tl-button" onClick={() => onRetry(message.id)}>
            {labels.retry}
          </button>
        )}
        {stuck && onDiscard && (
          <button type="button" className="tl-button" onClick={() => onDiscard(message.id)}>
            {labels.discard}
          </button>
        )}
      </div>
    </div>
  )
}
