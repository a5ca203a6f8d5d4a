'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { TextItem } from '../../core/timeline/timeline.ts'
import { Markdown, type MarkdownOptions } from '../../markdown/Markdown.tsx'
import { type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Line } from '../shared/Line.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'

export interface TextMessageProps extends ComponentProps<'div'> {
  readonly item: TextItem
  readonly markdown?: MarkdownOptions
  readonly labels?: LabelOverrides
}

/** What stands for a gap in plain text. Here the rule above the text says the same. */
const GAP_MARK = /^ … /

/** The agent's Markdown, in a `<div>`. */
export function TextMessage({
  item,
  markdown,
  labels: overrides,
  className,
  ...rest
}: TextMessageProps): ReactElement {
  const labels = useLabels(overrides)
  const { text, gaps = [] } = item
  return (
    <div {...rest} className={clsx('tl-root tl-text', className)}>
      <Markdown
        {...markdown}
        text={text.slice(0, gaps[0])}
        streaming={item.streaming}
        labels={labels.markdown}
      />
      {/* A gap may hide the start or the end of a code block, so what follows one is shown as it was written. */}
      {gaps.map((start, index) => (
        <div key={start} className="tl-after-gap">
          <div className="tl-note">{labels.gap}</div>
          {text
            .slice(start, gaps[index + 1])
            .replace(GAP_MARK, '')
            .trim()}
        </div>
      ))}
      {item.truncated && <div className="tl-note">{labels.truncated}</div>}
    </div>
  )
}

/** The agent's reasoning, folded to one line with its duration, in a `<div>`. */
export function Reasoning({
  item,
  markdown,
  labels: overrides,
  className,
  ...rest
}: TextMessageProps): ReactElement {
  const labels = useLabels(overrides)
  const [open, toggle] = useDisclosure(item.id)
  const ms = item.at !== undefined && item.endedAt !== undefined ? item.endedAt - item.at : 0
  const name = item.streaming
    ? labels.thinking
    : labels.thought(ms > 0 ? labels.format.duration(ms) : undefined)
  return (
    <div {...rest} className={clsx('tl-root tl-reasoning', className)}>
      <Line icon={item.streaming ? 'running' : 'clock'} name={name} open={open} onToggle={toggle} />
      {open && (
        <Markdown {...markdown} text={item.text} streaming={item.streaming} labels={labels.markdown} />
      )}
    </div>
  )
}
