'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import { type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'

export interface EmptyStateProps extends ComponentProps<'div'> {
  readonly suggestions?: readonly string[]
  readonly onPick?: (suggestion: string) => void
  readonly labels?: LabelOverrides
}

/** A greeting, or its children, and suggested prompts, in a `<div>`. */
export function EmptyState({
  suggestions,
  onPick,
  labels,
  className,
  children,
  ...rest
}: EmptyStateProps): ReactElement {
  const { greeting } = useLabels(labels)
  return (
    <div {...rest} className={clsx('tl-root tl-empty', className)}>
      {children ?? <div className="tl-greeting">{greeting}</div>}
      <div className="tl-suggestions">
        {suggestions?.map((text) => (
          <Button key={text} onClick={() => onPick?.(text)}>
            {text}
          </Button>
        ))}
      </div>
    </div>
  )
}
