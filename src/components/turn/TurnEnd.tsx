'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import { isOpen, type Item, type Outcome, type Turn, type UserItem } from '../../core/timeline/timeline.ts'
import { CopyButton } from '../../markdown/CopyButton.tsx'
import { Approval } from '../approval/Approval.tsx'
import { QuestionForm } from '../approval/QuestionForm.tsx'
import { describeFailure, type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon, type IconName } from '../shared/Icon.tsx'

export interface TurnEndProps extends ComponentProps<'div'> {
  readonly turn: Turn
  /** The turn's own items. */
  readonly items?: readonly Item[]
  /** Something else already shows that the agent is at work. */
  readonly busy?: boolean
  /** Shows approve and deny for a hold that names no call. */
  readonly onRespond?: (answer: Answer) => unknown
  /** Shows a retry after a failure. It gets the turn's prompt. */
  readonly onResend?: (prompt: string) => void
  /** Shows regenerate once the turn has ended, and makes a retry take the turn's place. */
  readonly onReplace?: (prompt: UserItem, text: string) => void
  readonly labels?: LabelOverrides
}

const ICONS: Record<Exclude<Outcome, 'succeeded'>, IconName> = {
  running: 'running',
  failed: 'failed',
  cancelled: 'interrupted',
  'timed-out': 'clock',
  'limit-reached': 'warning',
  suspended: 'paused',
  'awaiting-approval': 'paused',
}

export function replyOf(items: readonly Item[]): string {
  return items.flatMap((item) => (item.kind === 'text' && !item.parentId ? item.text : [])).join('\n\n')
}

/** How a turn stands, and then its actions and any children, in a `<div>`. Style it through `data-outcome`. */
export function TurnEnd({
  turn,
  items = [],
  busy,
  onRespond,
  onResend,
  onReplace,
  labels: overrides,
  className,
  children,
  ...rest
}: TurnEndProps): ReactElement {
  const labels = useLabels(overrides)
  const { outcome, error } = turn
  const [prompt] = items
  const questions = outcome === 'awaiting-approval' ? turn.questions : undefined
  const asks =
    outcome === 'awaiting-approval' &&
    !questions &&
    !items.some((item) => item.kind === 'tool' && item.status === outcome && item.approval)
  const failed = outcome === 'failed' || outcome === 'timed-out'
  const asked = prompt?.kind === 'user' && !isOpen(outcome) ? prompt : undefined
  const regenerate =
    asked?.messageId !== undefined && onReplace ? () => onReplace(asked, asked.text) : undefined
  const retry = regenerate ?? (asked && onResend && (() => onResend(asked.text)))
  const hasReply = items.some((item) => item.kind === 'text')
  return (
    <div {...rest} className={clsx('tl-root tl-end', className)} data-outcome={outcome}>
      {questions?.map((question) => (
        <QuestionForm key={question.id} {...{ question, onRespond, labels }} />
      ))}
      {outcome !== 'succeeded' && !questions && !(busy && outcome === 'running') && (
        <div className="tl-end-status" data-boxed={Boolean(error) || asks || undefined}>
          <div className="tl-note">
            <Icon name={ICONS[outcome]} />
            <span>
              {outcome === 'running' ? labels.working : labels.outcome[outcome]}{' '}
              <bdi className="tl-note-detail">
                {error ? describeFailure(error, labels) : outcome === 'running' && turn.budget?.stepName}
              </bdi>
            </span>
          </div>
          {asks && onRespond && <Approval onRespond={onRespond} />}
          {failed && retry && (
            <Button icon="retry" onClick={retry}>
              {labels.retry}
            </Button>
          )}
        </div>
      )}
      {!isOpen(outcome) && (hasReply || children || (regenerate && !failed)) && (
        <div className="tl-end-actions">
          {hasReply && (
            <CopyButton
              getText={() => replyOf(items)}
              labels={{ ...labels.markdown, copy: labels.copyReply }}
            />
          )}
          {regenerate && !failed && <Button icon="retry" label={labels.regenerate} onClick={regenerate} />}
          {children}
        </div>
      )}
    </div>
  )
}
