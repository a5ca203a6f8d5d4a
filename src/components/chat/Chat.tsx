'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useRef, useState } from 'react'
import type { SessionRef } from '../../core/session/registry.ts'
import type { Item, UserItem } from '../../core/timeline/timeline.ts'
import { useTurnline } from '../../react/TurnlineProvider.tsx'
import { useDraft, useDraftExtras } from '../../react/useDraft.ts'
import { useNewChat } from '../../react/useNewChat.ts'
import { useOutputs } from '../../react/useOutputs.ts'
import { useSessionEvents } from '../../react/useSessionEvents.ts'
import { useTurn } from '../../react/useTurn.ts'
import { isDataUrl } from '../../util/dataUrl.ts'
import { Composer, type ComposerProps } from '../composer/Composer.tsx'
import { IntakeContext, useIntake } from '../composer/useIntake.ts'
import { CostFooter } from '../cost/CostFooter.tsx'
import type { Prices } from '../cost/prices.ts'
import { LabelsContext, useLabels } from '../labels/useLabels.ts'
import { isTooLarge } from '../message/PendingChip.tsx'
import { dropEdits, EditsContext } from '../message/useEdit.ts'
import { isTouchScreen } from '../shared/layout.ts'
import { Timeline, type TimelineProps } from '../timeline/Timeline.tsx'
import { Banner } from './Banner.tsx'
import { EmptyState } from './EmptyState.tsx'
import { StorageStatus } from './StorageStatus.tsx'
import { useSessionEdits } from './useSessionEdits.ts'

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
  // A session that the first message opens is shown at once, even if the app passes its id back later or never.
  const [shown, setShown] = useState({ prop: sessionId, id: sessionId })
  if (shown.prop !== sessionId) setShown({ prop: sessionId, id: sessionId })
  const id = shown.prop === sessionId ? shown.id : sessionId
  const showSession = (next?: string) => setShown((last) => ({ ...last, id: next }))
  const session = useNewChat(id)

  const labels = useLabels(overrides)
  const { connection, error, hasTooManyFiles, status, empty, turns, usage, cost } = useSessionEvents(
    session,
    {
      initialRecords: id === sessionId ? initialRecords : undefined,
      select: ({
        connection,
        error,
        hasTooManyFiles,
        timeline: { status, items, turns, pending, usage, cost },
      }) => ({
        connection,
        error,
        // A refused message outlasts a reload, and the transport's report does not.
        hasTooManyFiles: hasTooManyFiles || (pending.some(isTooLarge) && items.some(holdsFile)),
        status,
        turns,
        usage,
        cost,
        empty: !turns.length && !pending.length,
      }),
    },
  )
  const { sessions, queryKey } = useTurnline()
  // A text field has its undo history for as long as it is mounted, so the next user gets new fields.
  const userKey = queryKey.join()
  const intake = useIntake(id, sessions)
  const edits = useSessionEdits(id, sessions)
  const turn = useTurn(session, {
    onSessionOpen(opened) {
      intake.moveTo(opened)
      showSession(opened)
      onSessionOpen?.(opened)
    },
  })
  // An app's own `Files` may know only of `url`.
  const files = useOutputs(session, { links: components?.Files ? 'ready' : 'on-demand' })
  const input = useRef<HTMLTextAreaElement>(null)
  const closed = status === 'expired' || status === 'deleted'
  const idle = turn.status === 'idle' && !closed
  const canStop = turn.status === 'sending' || (turn.status !== 'idle' && turn.can.cancel)
  const expectsRecords =
    turn.status === 'sending' || turn.status === 'running' || turn.status === 'cancelling'
  // A backend that never reports usage would show "Cost: Unavailable" for ever, so it gets no cost line.
  const metered = cost.status !== 'unavailable' || Object.keys(usage).length > 0

  /** Wraps the action of a button that disappears when pressed, so that the focus goes to the composer. */
  function withComposerFocus<Args extends unknown[], Result>(action: (...args: Args) => Result) {
    return (...args: Args): Result => {
      // On a touch screen, the focus would bring up the keyboard.
      if (!isTouchScreen()) input.current?.focus()
      return action(...args)
    }
  }

  function replacePrompt(prompt: UserItem, text: string) {
    return turn.send(text, { files: prompt.files, replaces: prompt.messageId })
  }

  async function deleteVersion(turnId: string): Promise<boolean> {
    const { items } = sessions.get(session).getState().timeline
    const first = items.findIndex((item) => item.turnId === turnId)
    const restoreEdits = dropEdits(edits, first < 0 ? [] : items.slice(first))
    const deleted = await turn.deleteVersion(turnId)
    // A version whose deletion fails comes back, and its edit boxes with it.
    if (!deleted) restoreEdits()
    return deleted
  }

  function startNewChat(): void {
    turn.moveToNewChat()
    showSession(undefined)
    onNewChat?.()
    input.current?.focus()
  }

  return (
    <LabelsContext value={labels}>
      <div {...rest} className={clsx('tl-root tl-chat', className)} data-status={turn.status}>
        <EditsContext value={edits}>
          <LiveTimeline
            key={`${userKey} ${id}`}
            session={session}
            {...{ files, tools, data, components, markdown, hideTools }}
            aria-busy={connection === 'connecting'}
            onRespond={turn.can.respond ? withComposerFocus(turn.respond) : undefined}
            onResend={idle ? withComposerFocus(turn.send) : undefined}
            onReplace={idle && turn.can.replace ? withComposerFocus(replacePrompt) : undefined}
            onShowVersion={expectsRecords ? undefined : turn.showVersion}
            onDeleteVersion={!expectsRecords && turn.can.deleteVersion ? deleteVersion : undefined}
            onRetry={withComposerFocus(turn.retry)}
            onEdit={withComposerFocus(turn.edit)}
            onDiscard={withComposerFocus(turn.discard)}
          >
            {empty && (id === undefined || connection === 'live') && !closed && (
              <EmptyState suggestions={suggestions} onPick={withComposerFocus(turn.send)}>
                {children}
              </EmptyState>
            )}
            {empty && id !== undefined && connection === 'connecting' && (
              <div className="tl-empty tl-loading">{labels.connecting}</div>
            )}
          </LiveTimeline>
        </EditsContext>
        <StorageStatus session={session} />
        <div className="tl-dock">
          <Banner
            {...{ connection, status }}
            error={error ?? turn.commandError}
            onReconnect={withComposerFocus(turn.reconnect)}
            onResume={turn.can.resume ? withComposerFocus(turn.resume) : undefined}
            onDropFiles={
              hasTooManyFiles && turn.can.dropFiles ? withComposerFocus(turn.dropFiles) : undefined
            }
            onNewChat={startNewChat}
          />
          <IntakeContext value={intake}>
            <DraftComposer
              key={userKey}
              session={session}
              inputRef={input}
              onSend={turn.send}
              onStop={canStop ? turn.cancel : undefined}
              stopping={turn.status === 'cancelling'}
              canSteer={turn.status === 'running' && turn.can.steer}
              blocked={closed}
              attachments={turn.attachments}
            />
          </IntakeContext>
          {!hideCost && (
            <CostFooter timeline={{ turns: metered ? turns : [], usage, cost }} prices={prices} />
          )}
        </div>
      </div>
    </LabelsContext>
  )
}

/** Whether a message has a file's content, as opposed to a link to it. */
function holdsFile(item: Item): boolean {
  return item.kind === 'user' && item.files?.some(({ url }) => isDataUrl(url)) === true
}

// The timeline and the composer each have their own subscription, so that a token or a keystroke renders only one.

function LiveTimeline({ session, ...rest }: { session: SessionRef } & Omit<TimelineProps, 'timeline'>) {
  return <Timeline timeline={useSessionEvents(session).timeline} {...rest} />
}

function DraftComposer({ session, ...rest }: { session: SessionRef } & ComposerProps) {
  const labels = useLabels()
  const [draft, setDraft] = useDraft(session)
  const [extras, changeExtras] = useDraftExtras(session)
  const editNote = { text: labels.editingMessage, onCancel: () => changeExtras({ replaces: undefined }) }

  return (
    <Composer
      {...rest}
      value={draft}
      onValueChange={(text) => setDraft(text, { keepExtras: true })}
      files={extras?.files ?? []}
      onFilesChange={(files) => changeExtras({ files })}
      note={extras?.replaces === undefined ? undefined : editNote}
    />
  )
}
