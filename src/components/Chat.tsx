'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useRef, useState } from 'react'
import { useTurnline } from '../react/TurnlineProvider.tsx'
import { useDraft } from '../react/useDraft.ts'
import { useOutputs } from '../react/useOutputs.ts'
import { useSessionEvents } from '../react/useSessionEvents.ts'
import { useTurn } from '../react/useTurn.ts'
import { Banner } from './Banner.tsx'
import { Composer, type ComposerProps } from './Composer.tsx'
import { CostFooter } from './CostFooter.tsx'
import { EmptyState } from './EmptyState.tsx'
import { isTouchScreen } from './layout.ts'
import type { Prices } from './prices.ts'
import { Timeline, type TimelineProps } from './Timeline.tsx'
import { useAttached } from './useAttached.ts'
import { LabelsContext, useLabels } from './useLabels.ts'

export interface ChatProps extends ComponentProps<'div'> {
  /** Without one, the first message opens a session. */
  readonly sessionId?: string
  readonly onSessionOpen?: (sessionId: string) => void
  /** The user has left a session that was closed or refused, for a new chat. */
  readonly onNewChat?: () => void
  /** Records fetched ahead with `loadRecords`, as on a server. */
  readonly initialRecords?: readonly unknown[]
  /** Prompts to offer while the chat is empty. */
  readonly suggestions?: readonly string[]
  /** A renderer per tool name. */
  readonly tools?: TimelineProps['tools']
  /** A renderer per name, for the app's own data parts and activities. */
  readonly data?: TimelineProps['data']
  /** The app's own parts, in place of the kit's. */
  readonly components?: TimelineProps['components']
  /** Plugins, renderers and the highlighter for the agent's text. */
  readonly markdown?: TimelineProps['markdown']
  /** Leaves tool calls out, except one that waits for approval. */
  readonly hideTools?: boolean
  /** With prices, the model's charges are estimated on a line of their own. */
  readonly prices?: Prices
  readonly hideCost?: boolean
  /** Replaces any of the kit's words. */
  readonly labels?: TimelineProps['labels']
}

/** A whole chat, in a `<div>` that fills its parent. Children take the place of the greeting. */
export function Chat(props: ChatProps): ReactElement {
  const {
    sessionId,
    onSessionOpen,
    onNewChat,
    initialRecords,
    suggestions,
    prices,
    hideCost,
    tools,
    data,
    components,
    markdown,
    hideTools,
    labels: overrides,
    className,
    children,
    ...rest
  } = props
  // The chat moves to a session that it opens at once, whenever the app gets round to passing its id.
  const [shown, setShown] = useState({ prop: sessionId, id: sessionId })
  if (shown.prop !== sessionId) setShown({ prop: sessionId, id: sessionId })
  const id = shown.prop === sessionId ? shown.id : sessionId
  const show = (next?: string) => setShown((last) => ({ ...last, id: next }))

  const labels = useLabels(overrides)
  const { connection, error, status, empty, turns, usage, cost, pending } = useSessionEvents(id, {
    initialRecords: id === sessionId ? initialRecords : undefined,
    select: ({ connection, error, timeline: { status, turns, pending, usage, cost } }) => ({
      connection,
      error,
      status,
      turns,
      usage,
      cost,
      pending,
      empty: !turns.length && !pending.length,
    }),
  })
  const [draftFiles, attach] = useAttached(id, useTurnline().sessions)
  const turn = useTurn(id, {
    onSessionOpen(opened) {
      attach([])
      attach(draftFiles, opened)
      show(opened)
      onSessionOpen?.(opened)
    },
  })
  const files = useOutputs(id)
  const input = useRef<HTMLTextAreaElement>(null)
  // The button that has the focus is about to go. On a touch screen, focus would only bring up the keyboard.
  function thenType<Args extends unknown[], Result>(action: (...args: Args) => Result) {
    return (...args: Args) => (isTouchScreen() || input.current?.focus(), action(...args))
  }
  const closed = status === 'expired' || status === 'deleted'
  // On a backend that reports nothing at all, "Unavailable" would only be a fixture.
  const metered = cost.status !== 'unavailable' || Object.keys(usage).length > 0
  const idle = turn.status === 'idle' && !closed
  function edit(pendingId: string): void {
    attach([...(pending.find((message) => message.id === pendingId)?.files ?? []), ...draftFiles])
    turn.edit(pendingId)
  }
  const open = turn.status !== 'idle' && turn.status !== 'sending'

  return (
    <LabelsContext value={labels}>
      <div {...rest} className={clsx('tl-root tl-chat', className)} data-status={turn.status}>
        <LiveTimeline
          key={id}
          sessionId={id}
          {...{ files, tools, data, components, markdown, hideTools }}
          aria-busy={connection === 'connecting'}
          onRespond={turn.can.respond ? thenType(turn.respond) : undefined}
          onResend={idle ? thenType(turn.send) : undefined}
          onReplace={
            idle && turn.can.replace
              ? thenType(({ files, messageId }, text) => turn.send(text, { files, replaces: messageId }))
              : undefined
          }
          onRetry={thenType(turn.retry)}
          onEdit={thenType(edit)}
          onDiscard={thenType(turn.discard)}
        >
          {empty && (id === undefined || connection === 'live') && !closed && (
            <EmptyState suggestions={suggestions} onPick={thenType(turn.send)}>
              {children}
            </EmptyState>
          )}
          {empty && id !== undefined && connection === 'connecting' && (
            <div className="tl-empty tl-loading">{labels.connecting}</div>
          )}
        </LiveTimeline>
        <div className="tl-dock">
          <Banner
            {...{ connection, status }}
            error={error ?? turn.commandError}
            onReconnect={thenType(turn.reconnect)}
            onResume={turn.can.resume ? thenType(turn.resume) : undefined}
            onNewChat={() => (turn.moveToNewChat(), show(undefined), onNewChat?.(), input.current?.focus())}
          />
          <DraftComposer
            sessionId={id}
            inputRef={input}
            onSend={turn.send}
            onStop={open && turn.can.cancel ? turn.cancel : undefined}
            stopping={turn.status === 'cancelling'}
            canSteer={turn.status === 'running' && turn.can.steer}
            blocked={closed}
            attachments={turn.attachments}
            files={draftFiles}
            onFilesChange={attach}
          />
          {!hideCost && (
            <CostFooter timeline={{ turns: metered ? turns : [], usage, cost }} prices={prices} />
          )}
        </div>
      </div>
    </LabelsContext>
  )
}

// These two subscribe for themselves, so that a token or a keystroke renders nothing else.

function LiveTimeline({
  sessionId,
  ...rest
}: { sessionId: string | undefined } & Omit<TimelineProps, 'timeline'>) {
  return <Timeline timeline={useSessionEvents(sessionId).timeline} {...rest} />
}

function DraftComposer({ sessionId, ...rest }: { sessionId: string | undefined } & ComposerProps) {
  const [draft, setDraft] = useDraft(sessionId)
  return <Composer value={draft} onValueChange={setDraft} {...rest} />
}
