'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useEffect, useState } from 'react'
import { defaultMarkdownLabels } from './settings.ts'

export interface CopyButtonProps extends ComponentProps<'button'> {
  /** Called at the click. */
  readonly getText: () => string
  readonly labels?: { readonly copy: string; readonly copied: string }
}

/** An icon `<button>` that copies text, and confirms only once the clipboard has it. */
export function CopyButton({
  getText,
  labels = defaultMarkdownLabels,
  className,
  onClick,
  ...rest
}: CopyButtonProps): ReactElement {
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    const timer = copied ? setTimeout(() => setCopied(false), 1500) : undefined
    return () => clearTimeout(timer)
  }, [copied])
  const label = copied ? labels.copied : labels.copy
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      {...rest}
      className={clsx('tl-root tl-icon-button', className)}
      onClick={(event) => {
        onClick?.(event)
        void navigator.clipboard.writeText(getText()).then(() => setCopied(true))
      }}
    >
      <svg className="tl-icon" viewBox="0 0 16 16" aria-hidden>
        <path
          d={
            copied
              ? 'M3.25 8.5l3 3 6.5-7'
              : 'M7 5.75h5q1.25 0 1.25 1.25v5q0 1.25-1.25 1.25H7q-1.25 0-1.25-1.25V7q0-1.25 1.25-1.25M2.75 10V4.5q0-1.75 1.75-1.75H10'
          }
        />
      </svg>
    </button>
  )
}
