'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useRef, useState } from 'react'
import type { SessionSummary } from '../../core/session/transport.ts'
import type { Failure, SessionStatus } from '../../core/timeline/timeline.ts'
import { describeFailure, type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon, type IconName } from '../shared/Icon.tsx'
import { oneLine } from '../tool/toolSummary.ts'

export interface SessionListProps extends Omit<ComponentProps<'nav'>, 'onSelect'> {
  /** Absent while loading. */
  readonly sessions: readonly SessionSummary[] | undefined
  readonly selectedId?: string
  /** Gets `undefined` for a new chat. */
  readonly onSelect?: (sessionId: string | undefined) => void
  /** Called at New chat, ahead of `onSelect`. */
  readonly onNewChat?: () => void
  /** Called once the user has confirmed. */
  readonly onDelete?: (sessionId: string) => unknown
  /** Shows "Load more". */
  readonly onLoadMore?: () => unknown
  readonly error?: Failure
  readonly labels?: LabelOverrides
}

const ICONS: Partial<Record<SessionStatus, IconName>> = {
  running: 'running',
  'awaiting-approval': 'warning',
  suspended: 'paused',
  expired: 'clock',
}

/** A user's sessions, in a `<nav>`. It takes plain data, such as that of `useSessions`. */
export function SessionList({
  sessions,
  selectedId,
  onSelect,
  onNewChat,
  onDelete,
  onLoadMore,
  error,
  labels: overrides,
  className,
  ...rest
}: SessionListProps): ReactElement {
  const labels = useLabels(overrides)
  const newChat = useRef<HTMLButtonElement>(null)

  function startNewChat(): void {
    onNewChat?.()
    onSelect?.(undefined)
  }

  function deleteSession(sessionId: string): void {
    // The button that has the focus is about to disappear with its row.
    newChat.current?.focus()
    onDelete?.(sessionId)
  }

  return (
    <LabelsContext value={labels}>
      <nav aria-label={labels.sessions} {...rest} className={clsx('tl-root tl-sessions', className)}>
        <Button ref={newChat} icon="plus" onClick={startNewChat}>
          {labels.newChat}
        </Button>
        <ul>
          {sessions?.map((session) => (
            <Entry
              key={session.id}
              session={session}
              selected={session.id === selectedId}
              onSelect={onSelect}
              onDelete={onDelete && deleteSession}
            />
          ))}
        </ul>
        {error && (
          <div role="alert" className="tl-note">
            {describeFailure(error, labels)}
          </div>
        )}
        {sessions?.length === 0 && !error && <div className="tl-note">{labels.noSessions}</div>}
        {onLoadMore && (
          <Button variant="quiet" onClick={() => onLoadMore()}>
            {labels.loadMore}
          </Button>
        )}
      </nav>
    </LabelsContext>
  )
}

function Entry({
  session,
  selected,
  onSelect,
  onDelete,
}: { session: SessionSummary; selected: boolean } & Pick<SessionListProps, 'onSelect' | 'onDelete'>) {
  const labels = useLabels()
  // After "Keep", the delete button comes back and takes the focus.
  const [step, setStep] = useState<'confirming' | 'kept'>()
  const { id, status, updatedAt = session.createdAt } = session
  const title = oneLine(session.title ?? '') || labels.untitled
  // The chat that is on screen shows the message itself.
  const isMarked = session.hasUnsent === true && !selected
  const icon = isMarked ? 'warning' : ICONS[status]

  function describe(): string {
    if (isMarked) return labels.hasUnsent
    if (session.isStatusUnknown) return labels.statusUnknown
    return status === 'idle' && updatedAt !== undefined
      ? labels.format.date(updatedAt)
      : labels.sessionStatus[status]
  }

  function confirmDelete(): void {
    setStep(undefined)
    onDelete?.(id)
  }

  if (step === 'confirming') {
    return (
      <li className="tl-session" data-confirming onKeyDown={({ key }) => key === 'Escape' && setStep('kept')}>
        <div role="group" aria-label={labels.deleteSession(title)} className="tl-buttons">
          <span className="tl-session-title">{labels.confirmDelete}</span>
          <Button variant="quiet" data-danger onClick={confirmDelete}>
            {labels.delete}
          </Button>
          <Button variant="quiet" autoFocus onClick={() => setStep('kept')}>
            {labels.keep}
          </Button>
        </div>
      </li>
    )
  }
  return (
    <li
      className="tl-session"
      data-status={status}
      data-unsent={isMarked || undefined}
      data-selected={selected || undefined}
    >
      <button
        type="button"
        className="tl-session-open"
        aria-current={selected || undefined}
        onClick={() => onSelect?.(id)}
      >
        <span className="tl-session-title">
          <bdi>{title}</bdi>
        </span>{' '}
        <span className="tl-session-meta">
          {icon && <Icon name={icon} />}
          {describe()}
        </span>
      </button>
      {onDelete && (
        <Button
          icon="trash"
          label={labels.deleteSession(title)}
          autoFocus={step === 'kept'}
          onClick={() => setStep('confirming')}
        />
      )}
    </li>
  )
}
