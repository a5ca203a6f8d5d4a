'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode, use, useState } from 'react'
import type { ToolItem, ToolStatus } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import { Duration, Line } from '../shared/Line.tsx'
import { DisclosureContext, useDisclosure } from '../shared/useDisclosure.ts'
import { summaryOf, type ToolRenderers } from './renderers.ts'
import { STATUS_ICONS, ToolCall } from './ToolCall.tsx'

export interface ToolRunProps extends ComponentProps<'div'> {
  readonly calls: readonly ToolItem[]
  readonly tools?: ToolRenderers
  /** A call that stays in view while the run is folded. */
  readonly selectedId?: string
  /** Draws each call that is in view. Default: a `<ToolCall>`. */
  readonly renderCall?: (call: ToolItem) => ReactNode
  readonly labels?: LabelOverrides
}

/** The status that speaks for a run is the first of these that any of its calls has. */
const URGENCY: readonly ToolStatus[] = ['awaiting-approval', 'running', 'failed', 'interrupted', 'succeeded']

/** Calls in a row, folded into one line, in a `<div>`. Those that failed or wait for approval stay in view. */
export function ToolRun({
  calls,
  tools,
  selectedId,
  renderCall,
  labels: overrides,
  className,
  ...rest
}: ToolRunProps): ReactElement {
  const labels = useLabels(overrides)
  const { format } = labels
  const opened = use(DisclosureContext)
  const [first] = calls
  // A card that the reader has opened does not fold away when a second call joins it.
  const [startsOpen, setStartsOpen] = useState<boolean>()
  if (startsOpen === undefined && first && calls.length > 1) setStartsOpen(opened?.get(first.id) ?? false)
  const [unfolded, toggle] = useDisclosure(`${first?.id}:run`, startsOpen)
  const folds = calls.length > 1
  const status = URGENCY.find((wanted) => calls.some((call) => call.status === wanted)) ?? 'succeeded'
  const running = calls.findLast((call) => call.status === 'running')
  const trouble = calls.some((call) => call.status === 'failed') ? 'failed' : 'interrupted'
  const troubled = calls.filter((call) => call.status === trouble).length
  const names = [...new Set(calls.map((call) => call.name || labels.unknownTool))]
  const telling = running ?? (names.length === 1 ? calls.at(-1) : undefined)
  const detail = telling ? `${telling.name} ${summaryOf(telling, tools) ?? ''}` : names.join(', ')
  const end = calls.reduce((latest, call) => Math.max(latest, call.endedAt ?? NaN), 0)
  const shown =
    unfolded || !folds
      ? calls
      : calls.filter(
          (call) => call.id === selectedId || call.status === 'failed' || call.status === 'awaiting-approval',
        )

  return (
    <LabelsContext value={labels}>
      <div {...rest} className={clsx('tl-root tl-run', className)} data-status={folds ? status : undefined}>
        {folds && (
          <Line
            icon={STATUS_ICONS[status]}
            name={labels.toolCalls(format.count(calls.length))}
            detail={detail}
            open={unfolded}
            onToggle={toggle}
          >
            {troubled > 0 && (
              <span className="tl-line-status" data-status={trouble}>
                {labels.withStatus(format.count(troubled), labels.toolStatus[trouble])}
              </span>
            )}{' '}
            <Duration from={first?.at} to={end} live={status === 'running'} />
          </Line>
        )}
        <div className={folds ? 'tl-run-calls' : undefined}>
          {shown.map((call) => renderCall?.(call) ?? <ToolCall key={call.id} call={call} tools={tools} />)}
        </div>
      </div>
    </LabelsContext>
  )
}
