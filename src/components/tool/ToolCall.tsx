'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import type { ToolItem, ToolStatus } from '../../core/timeline/timeline.ts'
import { Approval } from '../approval/Approval.tsx'
import type { Labels } from '../labels/labels.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import { Duration } from '../shared/Duration.tsx'
import type { IconName } from '../shared/Icon.tsx'
import { Line } from '../shared/Line.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'
import { rendererOf, summaryOf, type ToolRenderers } from './renderers.ts'
import { ToolBody } from './ToolBody.tsx'
import { failureReason } from './toolSummary.ts'
import { workTimeOf } from './workTime.ts'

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
  denied: 'denied',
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
  const awaitsApproval = status === 'awaiting-approval'
  // A call opens while it awaits approval, since nobody should approve what they have not seen in full.
  const [open, toggle] = useDisclosure(call.id, awaitsApproval)
  const { card: Card, body: Body = ToolBody } = rendererOf(call.name, tools)
  // A renderer expects streaming input to lack some fields, but not to be undefined.
  const shown = call.inputStreaming && call.input === undefined ? { ...call, input: {} } : call
  const needsAnswer = awaitsApproval && approval !== undefined && approval.approved === undefined
  const iconSuffices = status === 'succeeded' || status === 'running'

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
              <span className={iconSuffices ? 'tl-hidden' : 'tl-line-status'}>
                {describeStatus(call, labels)}
              </span>{' '}
              <Duration {...workTimeOf(call)} running={status === 'running'} />
            </Line>
            {open && (
              <div className="tl-panel">{children ?? <Body call={shown} onRespond={onRespond} />}</div>
            )}
            {!open && status === 'failed' && output && (
              <div className="tl-tool-reason">{failureReason(output)}</div>
            )}
          </>
        )}
        {needsAnswer && (onRespond || approval.reason) && (
          <div className="tl-tool-ask">
            <span>{approval.reason}</span>
            {onRespond && <Approval toolCallId={call.toolCallId} onRespond={onRespond} />}
          </div>
        )}
      </div>
    </LabelsContext>
  )
}

/** A call that has its answer may still wait for the turn's other calls. Until then it shows the answer. */
function describeStatus({ status, approval }: ToolItem, labels: Labels): string {
  if (status !== 'awaiting-approval' || approval?.approved === undefined) return labels.toolStatus[status]
  return approval.approved ? labels.approved : labels.denied
}
