'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useEffect, useState } from 'react'
import { defaultMarkdownLabels, type MarkdownLabels } from './settings.ts'

export interface CopyButtonProps extends ComponentProps<'button'> {
  /** Called at the click. */
  readonly getText: () => string
  readonly labels?: Pick<MarkdownLabels, 'copy' | 'copied' | 'copyFailed'>
}

const RESULT_PATHS = { copied: 'M3.25 8.5l3 3 6.5-7', copyFailed: 'M4 4l8 8m0-8l-8 8' }

/** An icon `<button>` that copies text, and confirms only once the clipboard has it. */
export function CopyButton({
  getText,
  labels = defaultMarkdownLabels,
  className,
  onClick,
  ...rest
}: CopyButtonProps): ReactElement {
  const [result, setResult] = useState<'copied' | 'copyFailed'>()
  useEffect(() => {
    const timer = result && setTimeout(() => setResult(undefined), 1500)
    return () => clearTimeout(timer)
  }, [result])
  const label = labels[result ?? 'copy']
  // There is no clipboard on a page served over plain HTTP, and a frame may be denied it.
  const copy = async () => navigator.clipboard.writeText(getText())
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      {...rest}
      className={clsx('tl-root tl-icon-button', className)}
      onClick={(event) => {
        onClick?.(event)
        copy().then(
          () => setResult('copied'),
          () => setResult('copyFailed'),
        )
      }}
    >
      <svg className="tl-icon" viewBox="0 0 16 16" aria-hidden>
        <path
          d={
            result
              ? RESULT_PATHS[result]
              : 'M7 5.75h5q1.25 0 1.25 1.25v5q0 1.25-1.25 1.25H7q-1.25 0-1.25-1.25V7q0-1.25 1.25-1.25M2.75 10V4.5q0-1.75 1.75-1.75H10'
          }
        />
      </svg>
    </button>
  )
}
