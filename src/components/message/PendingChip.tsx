'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import { isRetractable, type PendingMessage } from '../../core/timeline/timeline.ts'
import { describeFailure, type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon, type IconName } from '../shared/Icon.tsx'
import { Bubble } from './UserMessage.tsx'

/** Each shows its button wherever that action is still possible. */
export interface PendingActions {
  readonly onRetry?: (pendingId: string) => void
  readonly onEdit?: (pendingId: string) => void
  readonly onDiscard?: (pendingId: string) => void
}

export interface PendingChipProps extends ComponentProps<'div'>, PendingActions {
  readonly message: PendingMessage
  readonly labels?: LabelOverrides
}

const ICONS: Record<PendingMessage['phase'], IconName> = {
  sending: 'running',
  queued: 'clock',
  undelivered: 'warning',
  failed: 'warning',
}

/** Whether the server has refused a message for its size, as it would again. */
export function isTooLarge({ error }: PendingMessage): boolean {
  return error?.code === 'too_large'
}

/** A message that the agent does not have yet, in a `<div>`. Style it through `data-phase`. */
export function PendingChip({
  message,
  onRetry,
  onEdit,
  onDiscard,
  labels: overrides,
  className,
  ...rest
}: PendingChipProps): ReactElement {
  const labels = useLabels(overrides)
  const { id, phase, error } = message
  const needsAction = phase === 'failed' || phase === 'undelivered'
  const status = phase === 'queued' && message.delivery === 'steer' ? labels.steering : labels.phase[phase]
  const detail = [
    error && describeFailure(error, labels),
    message.possiblyDelivered && needsAction && labels.possiblyDelivered,
  ]
  return (
    <div {...rest} className={clsx('tl-root tl-user tl-pending', className)} data-phase={phase}>
      <Bubble {...message} labels={overrides} />
      <div className="tl-pending-foot">
        <div className="tl-note" role={needsAction ? 'alert' : undefined}>
          <Icon name={ICONS[phase]} />
          <span>
            {status}{' '}
            <span className="tl-note-detail">
              <bdi>{detail.filter(Boolean).join(' ')}</bdi>
            </span>
          </span>
        </div>
        {(isRetractable(message) || phase === 'sending') && (
          <div>
            {needsAction && !isTooLarge(message) && onRetry && (
              <Button variant="quiet" onClick={() => onRetry(id)}>
                {labels.retry}
              </Button>
            )}
            {onEdit && phase !== 'sending' && (
              <Button variant="quiet" onClick={() => onEdit(id)}>
                {labels.edit}
              </Button>
            )}
            {onDiscard && (
              <Button variant="quiet" onClick={() => onDiscard(id)}>
                {labels.discard}
              </Button>
            )}
          </div>
        )}
      </div>
    </div>
  )
}
