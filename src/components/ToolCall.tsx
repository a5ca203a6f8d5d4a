'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ComponentType, type ReactElement, useState } from 'react'
import type { ToolItem, ToolStatus } from '../core/timeline.ts'
import { Icon, type IconName } from './Icon.tsx'
import { tellingArgument } from './toolSummary.ts'
import { type LabelOverrides, useLabels } from './useLabels.ts'

export interface ToolRendererProps<Input = unknown> {
  readonly call: ToolItem<Input>
}

/** By tool name. Each may type `call.input` as it likes. */
export type ToolRenderers = Readonly<Record<string, ComponentType<ToolRendererProps<never>>>>

export interface ToolCallProps extends ComponentProps<'div'> {
  readonly call: ToolItem
  readonly labels?: LabelOverrides
}

const ICONS: Record<ToolStatus, IconName> = {
  running: 'running',
  'awaiting-approval': 'paused',
  succeeded: 'succeeded',
  failed: 'failed',
  interrupted: 'interrupted',
}

/** One line that opens to the call's input and output, in a `<div>`. Style it through `data-status`. */
export function ToolCall({
  call,
  labels: overrides,
  className,
  children,
  ...rest
}: ToolCallProps): ReactElement {
  const labels = useLabels(overrides)
  const [open, setOpen] = useState(false)
  const { status, input, output, at, endedAt } = call
  return (
    <div {...rest} className={clsx('tl-root tl-tool', className)} data-status={status}>
      <button type="button" className="tl-tool-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={ICONS[status]} />
        <span className="tl-tool-name">{call.name || labels.unknownTool}</span>
        <span className="tl-tool-argument">{tellingArgument(input)}</span>
        <span className={status === 'succeeded' || status === 'running' ? 'tl-hidden' : 'tl-tool-status'}>
          {labels.toolStatus[status]}
        </span>
        {at !== undefined && endedAt !== undefined && endedAt >= at && (
          <span className="tl-tool-duration">{labels.format.duration(endedAt - at)}</span>
        )}
        <Icon name="chevron" />
      </button>
      {open && (
        <div className="tl-tool-body">
          {children ?? (
            <>
              {input !== undefined && <Section title={labels.input} text={JSON.stringify(input, null, 2)} />}
              {output !== undefined && (
                <Section
                  title={status === 'failed' ? labels.error : labels.output}
                  text={output || labels.noOutput}
                />
              )}
            </>
          )}
        </div>
      )}
    </div>
  )
}

function Section({ title, text }: { title: string; text: string }) {
  return (
    <div className="tl-section">
      <div className="tl-section-title">{title}</div>
      <pre className="tl-pre">{text}</pre>
    </div>
  )
}
