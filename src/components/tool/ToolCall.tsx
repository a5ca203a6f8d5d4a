'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import type { ToolItem, ToolStatus } from '../../core/timeline/timeline.ts'
import { Approval } from '../approval/Approval.tsx'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import type { IconName } from '../shared/Icon.tsx'
import { Duration, Line } from '../shared/Line.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'
import { rendererOf, summaryOf, type ToolRenderers } from './renderers.ts'
import { ToolBody } from './ToolBody.tsx'
import { failureReason } from './toolSummary.ts'

export interface ToolCallProps extends ComponentProps<'div'> {
  readonly call: ToolItem
  readonly tools?: ToolRenderers
  /** Shows approve and deny while the backend asks about this call. */
  readonly onRespond?: (answer: Answer) => unknown
  readonly labels?: LabelOverrides
}

export const STATUS_ICONS: Record<ToolStatus, IconName> = {
  running: 'running',
  'awaiting-approval': 'paused',
  succeeded: 'succeeded',
  failed: 'failed',
  interrupted: 'interrupted',
}

/** One line that opens to the call's input and output, or to its children, in a `<div>`. Style it through `data-status`. */
export function ToolCall({
  call,
  tools,
  onRespond,
  labels: overrides,
  className,
  children,
  ...rest
}: ToolCallProps): ReactElement {
  const labels = useLabels(overrides)
  const { status, approval, output } = call
  const held = status === 'awaiting-approval'
  // Nobody should approve what they have not seen in full.
  const [open, toggle] = useDisclosure(call.id, held)
  const { card: Card, body: Body = ToolBody } = rendererOf(call.name, tools)
  // A renderer may expect its fields to be missing at first, but hardly the whole input.
  const shown = call.inputStreaming && call.input === undefined ? { ...call, input: {} } : call
  const answered =
    approval?.approved === false ? labels.denied : held && approval?.approved && labels.approved

  return (
    <LabelsContext value={labels}>
      <div {...rest} className={clsx('tl-root tl-tool', className)} data-status={status}>
        {Card ? (
          <Card call={shown} onRespond={onRespond} />
        ) : (
          <>
            <Line
              icon={STATUS_ICONS[status]}
              name={call.name || labels.unknownTool}
              detail={summaryOf(call, tools)}
              open={open}
              onToggle={toggle}
            >
              <span
                className={status === 'succeeded' || status === 'running' ? 'tl-hidden' : 'tl-line-status'}
              >
                {answered || labels.toolStatus[status]}
              </span>{' '}
              <Duration from={call.at} to={call.endedAt} live={status === 'running'} />
            </Line>
            {open && (
              <div className="tl-panel">{children ?? <Body call={shown} onRespond={onRespond} />}</div>
            )}
            {!open && status === 'failed' && output && (
              <div className="tl-tool-reason">{failureReason(output)}</div>
            )}
          </>
        )}
        {held && approval && !answered && (onRespond || approval.reason) && (
          <div className="tl-tool-ask">
            <span>{approval.reason}</span>
            {onRespond && <Approval toolCallId={call.toolCallId} onRespond={onRespond} />}
          </div>
        )}
      </div>
    </LabelsContext>
  )
}
