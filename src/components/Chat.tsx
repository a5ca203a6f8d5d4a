'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useState } from 'react'
import type { MarkdownOptions } from '../markdown/Markdown.tsx'
import { useSessionEvents } from '../react/useSessionEvents.ts'
import { useTurn } from '../react/useTurn.ts'
import { CostFooter } from './CostFooter.tsx'
import { Icon } from './Icon.tsx'
import type { Prices } from './prices.ts'
import { Timeline } from './Timeline.tsx'
import type { ToolRenderers } from './ToolCall.tsx'
import { type LabelOverrides, LabelsContext, useLabels } from './useLabels.ts'

export interface ChatProps extends ComponentProps<'div'> {
  /** Without one, the first message opens a session. */
  readonly sessionId?: string
  readonly onSessionOpen?: (sessionId: string) => void
  readonly suggestions?: readonly string[]
  readonly markdown?: MarkdownOptions
  readonly tools?: ToolRenderers
  readonly prices?: Prices
  readonly labels?: LabelOverrides
}

/** A whole chat, in a `<div>` that fills its parent. */
export function Chat(props: ChatProps): ReactElement {
  const {
    sessionId,
    onSessionOpen,
    suggestions,
    tools,
    prices,
    labels: overrides,
    className,
    ...rest
  } = props
  const [opened, setOpened] = useState<string>()
  if (sessionId !== undefined && opened !== undefined) setOpened(undefined)
  const id = sessionId ?? opened
  const labels = useLabels(overrides)
  const { timeline, connection, error } = useSessionEvents(id)
  const turn = useTurn(id, {
    onSessionOpen(newId) {
      setOpened(newId)
      onSessionOpen?.(newId)
    },
  })
  const [draft, setDraft] = useState('')
  const submit = () => {
    turn.send(draft, { delivery: 'steer' })
    setDraft('')
  }
  const problem =
    (error ?? turn.error)?.message ?? (connection === 'reconnecting' ? labels.reconnecting : undefined)

  return (
    <LabelsContext value={labels}>
      <div {...rest} className={clsx('tl-root tl-chat', className)} data-connection={connection}>
        <Timeline
          key={id}
          timeline={timeline}
          tools={tools}
          onRespond={turn.respond}
          onRetry={turn.retry}
          onDiscard={turn.discard}
        />
        <div className="tl-dock">
          {id === undefined && !timeline.pending.length && (
            <div className="tl-suggestions">
              {suggestions?.map((text) => (
                <button key={text} type="button" className="tl-button" onClick={() => turn.send(text)}>
                  {text}
                </button>
              ))}
            </div>
          )}
          <div role="status" className="tl-banner">
            {problem}
          </div>
          <div className="tl-composer">
            <textarea
              className="tl-composer-input"
              rows={1}
              aria-label={labels.message}
              placeholder={labels.placeholder}
              value={draft}
              onChange={(event) => setDraft(event.target.value)}
              onKeyDown={(event) => {
                if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
                event.preventDefault()
                submit()
              }}
            />
            {turn.status !== 'idle' && turn.status !== 'sending' && (
              <button
                type="button"
                className="tl-button"
                aria-label={labels.stop}
                onClick={() => void turn.cancel()}
              >
                <Icon name="stop" />
              </button>
            )}
            <button
              type="button"
              className="tl-button"
              data-variant="primary"
              aria-label={labels.send}
              onClick={submit}
            >
              <Icon name="send" />
            </button>
          </div>
          <CostFooter timeline={timeline} prices={prices} />
        </div>
      </div>
    </LabelsContext>
  )
}
