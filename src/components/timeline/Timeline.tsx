'use client'
import { clsx } from 'clsx'
import {
  type ComponentProps,
  type ReactElement,
  use,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import type { OutputFile } from '../../core/session/transport.ts'
import { isOpen, type Timeline as TimelineData, type Turn } from '../../core/timeline/timeline.ts'
import { useStable } from '../../markdown/useStable.ts'
import { bisect } from '../../util/data.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import { type PendingActions, PendingChip } from '../message/PendingChip.tsx'
import { Button } from '../shared/Button.tsx'
import { DisclosureContext } from '../shared/useDisclosure.ts'
import { useWindow } from '../shared/useWindow.tsx'
import { rendererOf } from '../tool/ToolCall.tsx'
import { Announcer } from './Announcer.tsx'
import { Boundary } from './Boundary.tsx'
import { createRowBuilder, type Row } from './rows.ts'
import { type RowOptions, RowView, Unshown } from './RowView.tsx'
import { useFollow } from './useFollow.ts'

/** Up to this many rows are all in the DOM, so that find-in-page and printing work. */
const ORDINARY_ROWS = 400

export interface TimelineProps extends ComponentProps<'div'>, RowOptions, PendingActions {
  readonly timeline: TimelineData
  /** The agent's output files. Each is shown with the turn that made it. */
  readonly files?: readonly OutputFile[]
  /** Leaves tool calls out, except one that waits for approval. */
  readonly hideTools?: boolean
  /** An item or a turn to bring into view and mark with `data-selected`. */
  readonly selectedId?: string
  readonly labels?: LabelOverrides
}

/**
 * A conversation in a scrolling `<div>`, followed by any children. It takes plain data and needs no provider.
 * Give it the session's id as its `key`.
 */
export function Timeline(props: TimelineProps): ReactElement {
  const {
    timeline,
    files,
    hideTools,
    selectedId,
    tools,
    data,
    components,
    markdown,
    onRespond,
    onResend,
    onReplace,
    onRetry,
    onEdit,
    onDiscard,
    labels: overrides,
    className,
    children,
    ref,
    ...rest
  } = props
  const labels = useLabels(overrides)
  const options = useStable({ tools, data, components, markdown, onRespond, onResend, onReplace })
  const [ownOpened] = useState(() => new Map<string, boolean>())
  const opened = use(DisclosureContext) ?? ownOpened
  const scroller = useRef<HTMLDivElement>(null)
  const content = useRef<HTMLDivElement>(null)
  useImperativeHandle(ref, () => scroller.current as HTMLDivElement, [])
  const { following, away, jump, release } = useFollow(scroller, content)

  const buildRows = useMemo(
    () =>
      createRowBuilder((call) =>
        hideTools && call.status !== 'awaiting-approval'
          ? 'hidden'
          : rendererOf(call, options.tools).card
            ? 'alone'
            : 'run',
      ),
    [hideTools, options.tools],
  )
  const rows = buildRows(timeline)

  const { turns, pending } = timeline
  const filesByTurn = useStable(useMemo(() => groupFiles(files ?? [], turns), [files, turns]))
  const selectedRow = selectedId === undefined ? -1 : rows.findIndex((row) => holds(row, selectedId))
  useLayoutEffect(() => {
    if (selectedRow >= 0) release()
  }, [selectedRow, release])
  const shown = useWindow({
    reveal: selectedRow,
    items: rows,
    render: (row, index) => (
      <RowView
        key={row.key}
        row={row}
        options={options}
        selectedId={index === selectedRow ? selectedId : undefined}
        files={row.kind === 'end' ? filesByTurn[row.turnId] : undefined}
      />
    ),
    scroller,
    whole: ORDINARY_ROWS,
    estimate: 96,
    atEnd: following,
  })

  // Whoever sends a message wants to see it.
  const ownPending = pending.filter((message) => !message.accepted).length
  const lastPending = useRef(ownPending)
  useEffect(() => {
    if (ownPending > lastPending.current) jump()
    lastPending.current = ownPending
  }, [ownPending, jump])

  const Chip = options.components?.PendingChip ?? PendingChip
  return (
    <LabelsContext value={labels}>
      <DisclosureContext value={opened}>
        <div
          role="region"
          aria-label={labels.conversation}
          tabIndex={0}
          {...rest}
          ref={scroller}
          className={clsx('tl-root tl-timeline', className)}
          data-windowed={rows.length > ORDINARY_ROWS || undefined}
        >
          <div ref={content} className="tl-rows">
            {shown}
            {pending.map((message) => (
              <Boundary key={message.id} subject={message} fallback={<Unshown />}>
                <Chip message={message} onRetry={onRetry} onEdit={onEdit} onDiscard={onDiscard} />
              </Boundary>
            ))}
          </div>
          {children}
          {away && (
            <div className="tl-jump">
              <Button icon="down" onClick={() => (jump(), scroller.current?.focus({ preventScroll: true }))}>
                {labels.jumpToLatest}
              </Button>
            </div>
          )}
          <Announcer timeline={timeline} loading={rest['aria-busy'] === true} rows={content} />
        </div>
      </DisclosureContext>
    </LabelsContext>
  )
}

function holds(row: Row, id: string): boolean {
  return (
    row.key === id ||
    (row.kind === 'calls' && id.startsWith(row.turnId) && row.calls.some((call) => call.id === id))
  )
}

/** A file goes to the turn in which it was made, or with no time to tell by, to the last that has ended. */
function groupFiles(files: readonly OutputFile[], turns: readonly Turn[]): Record<string, OutputFile[]> {
  const groups: Record<string, OutputFile[]> = {}
  for (const file of files) {
    const { createdAt = Infinity } = file
    const later = bisect(
      turns.length,
      (index) => (turns[index]?.startedAt ?? turns[index]?.endedAt ?? Infinity) > createdAt,
    )
    const turn =
      createdAt < Infinity ? turns[Math.max(0, later - 1)] : turns.findLast(({ outcome }) => !isOpen(outcome))
    if (turn) (groups[turn.id] ??= []).push(file)
  }
  return groups
}
