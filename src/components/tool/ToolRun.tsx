'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode, use, useState } from 'react'
import type { ToolItem, ToolStatus } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import { Duration } from '../shared/Duration.tsx'
import { Line } from '../shared/Line.tsx'
import { DisclosureContext, useDisclosure } from '../shared/useDisclosure.ts'
import { summaryOf, type ToolRenderers } from './renderers.ts'
import { STATUS_ICONS, ToolCall } from './ToolCall.tsx'
import { workTimeOfRun } from './workTime.ts'

export interface ToolRunProps extends ComponentProps<'div'> {
  readonly calls: readonly ToolItem[]
  readonly tools?: ToolRenderers
  /** A call that stays in view while the run is folded. */
  readonly selectedId?: string
  /** Draws each call that is in view. Default: a `<ToolCall>`. */
  readonly renderCall?: (call: ToolItem) => ReactNode
  readonly labels?: LabelOverrides
}

/** A run has the first of these statuses that any of its calls has. */
const STATUS_ORDER: readonly ToolStatus[] = [
  'awaiting-approval',
  'running',
  'failed',
  'interrupted',
  'denied',
  'succeeded',
]
/** The run's line says how many of its calls have each of these statuses. */
const COUNTED: readonly ToolStatus[] = ['failed', 'interrupted', 'denied']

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
  const disclosures = use(DisclosureContext)
  const [first] = calls
  const foldable = calls.length > 1
  // A card that the reader has opened does not fold away when a second call joins it.
  const [startsOpen, setStartsOpen] = useState<boolean>()
  if (startsOpen === undefined && first && foldable) setStartsOpen(disclosures?.get(first.id) ?? false)
  const [open, toggle] = useDisclosure(`${first?.id}:run`, startsOpen)
  const status =
    STATUS_ORDER.find((candidate) => calls.some((call) => call.status === candidate)) ?? 'succeeded'
  const staysInView = (call: ToolItem) =>
    call.id === selectedId || call.status === 'failed' || call.status === 'awaiting-approval'
  const shown = open || !foldable ? calls : calls.filter(staysInView)

  return (
    <LabelsContext value={labels}>
      <div
        {...rest}
        className={clsx('tl-root tl-run', className)}
        data-status={foldable ? status : undefined}
      >
        {foldable && (
          <Line
            icon={STATUS_ICONS[status]}
            name={labels.toolCalls(labels.format.count(calls.length))}
            detail={summarizeRun(calls, tools, labels.unknownTool)}
            open={open}
            onToggle={toggle}
          >
            {COUNTED.map((counted) => (
              <StatusCount key={counted} calls={calls} status={counted} />
            ))}{' '}
            <Duration {...workTimeOfRun(calls)} running={status === 'running'} />
          </Line>
        )}
        <div className={foldable ? 'tl-run-calls' : undefined}>
          {shown.map((call) => renderCall?.(call) ?? <ToolCall key={call.id} call={call} tools={tools} />)}
        </div>
      </div>
    </LabelsContext>
  )
}

function StatusCount({ calls, status }: { calls: readonly ToolItem[]; status: ToolStatus }): ReactNode {
  const labels = useLabels()
  const count = calls.filter((call) => call.status === status).length
  if (count === 0) return null
  return (
    <span className="tl-line-status" data-status={status}>
      {labels.withStatus(labels.format.count(count), labels.toolStatus[status])}
    </span>
  )
}

/** The call that is running; or the last call, if all are of one tool; or else the names of the tools. */
function summarizeRun(
  calls: readonly ToolItem[],
  tools: ToolRenderers | undefined,
  unknownTool: string,
): string {
  const names = [...new Set(calls.map((call) => call.name || unknownTool))]
  const running = calls.findLast((call) => call.status === 'running')
  const featured = running ?? (names.length === 1 ? calls.at(-1) : undefined)
  return featured ? `${featured.name} ${summaryOf(featured, tools) ?? ''}` : names.join(', ')
}
