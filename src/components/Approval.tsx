'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useRef, useState } from 'react'
import type { Answer } from '../core/transport.ts'
import { Button } from './Button.tsx'
import { type LabelOverrides, useLabels } from './useLabels.ts'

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
  const [sending, setSending] = useState(false)
  // A second click can come before the render that the first one asked for.
  const sent = useRef(false)
  async function answer(approved: boolean): Promise<void> {
    if (sent.current) return
    setSending((sent.current = true))
    try {
      await onRespond({ approved, toolCallId })
    } finally {
      setSending((sent.current = false))
    }
  }
  return (
    <div {...rest} className={clsx('tl-root tl-buttons', className)}>
      <Button aria-disabled={sending} onClick={() => void answer(false)}>
        {labels.deny}
      </Button>
      <Button aria-disabled={sending} variant="primary" onClick={() => void answer(true)}>
        {labels.approve}
      </Button>
    </div>
  )
}
