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
import type { Timeline as TimelineData } from '../../core/timeline/timeline.ts'
import { useStable } from '../../markdown/useStable.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../labels/useLabels.ts'
import { type PendingActions, PendingChip } from '../message/PendingChip.tsx'
import { EditsContext, reattachEdits, useEdits } from '../message/useEdit.ts'
import { Boundary } from '../shared/Boundary.tsx'
import { Button } from '../shared/Button.tsx'
import { DisclosureContext } from '../shared/useDisclosure.ts'
import { useWindow } from '../shared/useWindow.tsx'
import { toolsWithCards } from '../tool/renderers.ts'
import { Announcer } from './Announcer.tsx'
import { type RowOptions, useRowOptions } from './rowOptions.ts'
import { createRowBuilder, findRowElement, type Row } from './rows.ts'
import { RowView } from './RowView.tsx'
import { useFilesByTurn } from './useFilesByTurn.ts'
import { useFollow } from './useFollow.ts'

/** Up to this many rows are all in the DOM, so that find-in-page and printing work. */
const MAX_UNWINDOWED_ROWS = 400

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
    onShowVersion,
    onDeleteVersion,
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
  const [ownDisclosures] = useState(() => new Map<string, boolean>())
  const disclosures = use(DisclosureContext) ?? ownDisclosures
  const edits = useEdits()
  const scroller = useRef<HTMLDivElement>(null)
  const content = useRef<HTMLDivElement>(null)
  useImperativeHandle(ref, () => scroller.current as HTMLDivElement, [])
  const { following, endIsHidden, jump, release, pin, restorePin } = useFollow(scroller, content)

  // The layout depends only on which tools have cards, so a changed renderer does not lay the rows out again.
  const cards = useStable(toolsWithCards(tools))
  const buildRows = useMemo(
    () =>
      createRowBuilder((call) => {
        if (hideTools && call.status !== 'awaiting-approval') return 'hidden'
        return cards.includes(call.name) ? 'alone' : 'run'
      }),
    [hideTools, cards],
  )
  const rows = buildRows(timeline)

  const { items, turns, pending } = timeline
  useLayoutEffect(() => reattachEdits(edits, { items, turns }), [edits, items, turns])

  /** Keeps a turn's versions control where it is on the screen while everything below it is replaced. */
  function pinVersions(turnId: string): void {
    const row = rows.find((candidate) => candidate.kind === 'versions' && candidate.turnId === turnId)
    pin(findRowElement(content.current, row?.key))
  }

  function showVersion(turnId: string, index: number): unknown {
    pinVersions(turnId)
    return onShowVersion?.(turnId, index)
  }

  function deleteVersion(turnId: string): unknown {
    pinVersions(turnId)
    // With one version left the control disappears, and the focus would be lost with it.
    const leavesOne = turns.find((turn) => turn.id === turnId)?.versions?.count === 2
    if (leavesOne) scroller.current?.focus({ preventScroll: true })
    return onDeleteVersion?.(turnId)
  }

  const optionsOf = useRowOptions({
    tools,
    data,
    components,
    markdown,
    onRespond,
    onResend,
    onReplace,
    onShowVersion: onShowVersion && showVersion,
    onDeleteVersion: onDeleteVersion && deleteVersion,
  })
  const filesOf = useFilesByTurn(files, turns)
  const selectedRow = selectedId === undefined ? -1 : rows.findIndex((row) => showsId(row, selectedId))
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
        options={optionsOf(row)}
        selectedId={index === selectedRow ? selectedId : undefined}
        files={row.kind === 'end' ? filesOf(row.turnId) : undefined}
      />
    ),
    scroller,
    maxUnwindowed: MAX_UNWINDOWED_ROWS,
    estimatedHeight: 96,
    atEnd: following,
  })
  // This has to run after the window's own effect, which sizes the spacers.
  useLayoutEffect(() => restorePin(), [turns, restorePin])

  // Sending a message scrolls to the end, where it appears.
  const ownPending = pending.filter((message) => !message.accepted).length
  const lastPending = useRef(ownPending)
  useEffect(() => {
    if (ownPending > lastPending.current) jump()
    lastPending.current = ownPending
  }, [ownPending, jump])

  function jumpToLatest(): void {
    jump()
    // The button is about to disappear, and the focus would be lost with it.
    scroller.current?.focus({ preventScroll: true })
  }

  const Chip = components?.PendingChip ?? PendingChip
  return (
    <LabelsContext value={labels}>
      <DisclosureContext value={disclosures}>
        <div
          role="region"
          aria-label={labels.conversation}
          tabIndex={0}
          {...rest}
          ref={scroller}
          className={clsx('tl-root tl-timeline', className)}
          data-windowed={rows.length > MAX_UNWINDOWED_ROWS || undefined}
        >
          <div ref={content} className="tl-rows">
            <EditsContext value={edits}>{shown}</EditsContext>
            {pending.map((message) => (
              <Boundary key={message.id} resetKeys={[message, Chip]}>
                <Chip message={message} onRetry={onRetry} onEdit={onEdit} onDiscard={onDiscard} />
              </Boundary>
            ))}
          </div>
          {children}
          {endIsHidden && (
            <div className="tl-jump">
              <Button icon="down" onClick={jumpToLatest}>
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

function showsId(row: Row, id: string): boolean {
  if (row.key === id) return true
  return row.kind === 'calls' && row.calls.some((call) => call.id === id)
}
