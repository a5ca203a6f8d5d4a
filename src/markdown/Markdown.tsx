'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import ReactMarkdown from 'react-markdown'
import remarkGfm from 'remark-gfm'

export interface MarkdownProps extends Omit<ComponentProps<'div'>, 'children'> {
  readonly text: string
  /** More text is coming. */
  readonly streaming?: boolean
}

/** GitHub-flavoured Markdown, in a `<div>`. Raw HTML stays text, and images are not loaded. */
export function Markdown({ text, streaming, className, ...rest }: MarkdownProps): ReactElement {
  return (
    <div
      dir="auto"
      {...rest}
      className={clsx('tl-root tl-markdown', className)}
      data-streaming={streaming || undefined}
    >
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={{ img: Unloaded }}>
        {text}
      </ReactMarkdown>
    </div>
  )
}

function Unloaded({ alt }: ComponentProps<'img'>) {
  return alt
}
