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
  /** Shows approve and deny when the turn awaits an approval that names no call. */
  readonly onRespond?: (answer: Answer) => unknown
  /** Shows a retry after a failure. It gets the turn's prompt. */
  readonly onResend?: (prompt: string) => void
  /** Shows regenerate once the turn has ended, and makes a retry start a new version of the turn. */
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

/** The Markdown of the agent's own text among `items`, without that of its sub-agents. */
export function replyOf(items: readonly Item[]): string {
  return items.flatMap((item) => (item.kind === 'text' && !item.parentId ? item.text : [])).join('\n\n')
}

/** A turn's outcome or activity, and then its actions and any children, in a `<div>`. Style it through `data-outcome`. */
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
  const awaitsApproval = outcome === 'awaiting-approval'
  const questions = awaitsApproval ? turn.questions : undefined
  // A question, or a call that the backend asks about, has buttons of its own.
  const asksHere = awaitsApproval && !questions && !items.some(asksForApproval)
  const failed = outcome === 'failed' || outcome === 'timed-out'
  const ended = !isOpen(outcome)

  const [firstItem] = items
  const prompt = ended && firstItem?.kind === 'user' ? firstItem : undefined
  const regenerate =
    prompt?.messageId !== undefined && onReplace ? () => onReplace(prompt, prompt.text) : undefined
  const resend = prompt && onResend ? () => onResend(prompt.text) : undefined
  const retry = failed ? (regenerate ?? resend) : undefined
  const offersRegenerate = regenerate !== undefined && !failed

  const hasReply = items.some((item) => item.kind === 'text')
  const showsStatus = outcome !== 'succeeded' && !questions && !(busy && outcome === 'running')
  const stepName = outcome === 'running' ? turn.budget?.stepName : undefined
  return (
    <div {...rest} className={clsx('tl-root tl-end', className)} data-outcome={outcome}>
      {questions?.map((question) => (
        <QuestionForm key={question.id} {...{ question, onRespond, labels }} />
      ))}
      {showsStatus && (
        <div className="tl-end-status" data-boxed={Boolean(error) || asksHere || undefined}>
          <div className="tl-note">
            <Icon name={ICONS[outcome]} />
            <span>
              {outcome === 'running' ? labels.working : labels.outcome[outcome]}{' '}
              <bdi className="tl-note-detail">{error ? describeFailure(error, labels) : stepName}</bdi>
            </span>
          </div>
          {asksHere && onRespond && <Approval onRespond={onRespond} />}
          {retry && (
            <Button icon="retry" onClick={retry}>
              {labels.retry}
            </Button>
          )}
        </div>
      )}
      {ended && (hasReply || children || offersRegenerate) && (
        <div className="tl-end-actions">
          {hasReply && (
            <CopyButton
              getText={() => replyOf(items)}
              labels={{ ...labels.markdown, copy: labels.copyReply }}
            />
          )}
          {offersRegenerate && <Button icon="retry" label={labels.regenerate} onClick={regenerate} />}
          {children}
        </div>
      )}
    </div>
  )
}

function asksForApproval(item: Item): boolean {
  return item.kind === 'tool' && item.status === 'awaiting-approval' && item.approval !== undefined
}
