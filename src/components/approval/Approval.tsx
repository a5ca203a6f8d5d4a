'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import { type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { useAnswering } from './useAnswering.ts'

export interface ApprovalProps extends ComponentProps<'div'> {
  /** Without one, the answer is for the whole turn. */
  readonly toolCallId?: string
  /** The buttons do nothing more until the promise that it returns has settled. */
  readonly onRespond: (answer: Answer) => unknown
  readonly labels?: LabelOverrides
}

/** Approve and deny buttons, in a `<div>`. */
export function Approval({
  toolCallId,
  onRespond,
  labels: overrides,
  className,
  ...rest
}: ApprovalProps): ReactElement {
  const labels = useLabels(overrides)
  const { sending, respond } = useAnswering(onRespond)
  return (
    <div {...rest} className={clsx('tl-root tl-buttons', className)}>
      <Button aria-disabled={sending} onClick={() => respond({ approved: false, toolCallId })}>
        {labels.deny}
      </Button>
      <Button
        aria-disabled={sending}
        variant="primary"
        onClick={() => respond({ approved: true, toolCallId })}
      >
        {labels.approve}
      </Button>
    </div>
  )
}
