'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ComponentType, ReactElement } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import type { ToolItem, ToolStatus } from '../../core/timeline/timeline.ts'
import { useStable } from '../../markdown/useStable.ts'
import { Approval } from '../approval/Approval.tsx'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import type { IconName } from '../shared/Icon.tsx'
import { Duration, Line } from '../shared/Line.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'
import { ToolBody } from './ToolBody.tsx'
import { failureReason, tellingArgument } from './toolSummary.ts'

export interface ToolRendererProps<Input = unknown> {
  /** The input is the model's, and nothing has checked it against `Input`. */
  readonly call: ToolItem<Input>
  /** Answers a call that waits for the app: `{ toolCallId, data }`. */
  readonly onRespond?: (answer: Answer) => unknown
}

/** A component takes the place of the whole card, and `{ body }` of what opens under the line. */
export type ToolRenderer<Input = never> =
  | ComponentType<ToolRendererProps<Input>>
  | { readonly body?: ComponentType<ToolRendererProps<Input>>; readonly summary?: (input: Input) => string }

/** By tool name. */
export type ToolRenderers = Readonly<Record<string, ToolRenderer>>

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

interface Resolved {
  readonly card?: ComponentType<ToolRendererProps>
  readonly body?: ComponentType<ToolRendererProps>
  readonly summary?: (input: unknown) => string
}

export function rendererOf({ name }: ToolItem, tools: ToolRenderers | undefined): Resolved {
  const own = tools && name && Object.hasOwn(tools, name) ? tools[name] : undefined
  return (own && (typeof own === 'function' || '$$typeof' in own) ? { card: own } : (own ?? {})) as Resolved
}

export function summaryOf(call: ToolItem, tools: ToolRenderers | undefined): string | undefined {
  try {
    return (rendererOf(call, tools).summary ?? tellingArgument)(call.input)
  } catch {
    // The model's input was not what the app's summary expected.
    return tellingArgument(call.input)
  }
}

/** One line that opens to the call's input and output, or to its children, in a `<div>`. Style it through `data-status`. */
export function ToolCall({
  call,
  tools: inline,
  onRespond,
  labels: overrides,
  className,
  children,
  ...rest
}: ToolCallProps): ReactElement {
  const labels = useLabels(overrides)
  const tools = useStable(inline)
  const { status, approval, output } = call
  const held = status === 'awaiting-approval'
  // Nobody should approve what they have not seen in full.
  const [open, toggle] = useDisclosure(call.id, held)
  const { card: Card, body: Body = ToolBody } = rendererOf(call, tools)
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
