'use client'
import { memo, type NamedExoticComponent, type ReactNode } from 'react'
import type { OutputFile } from '../../core/session/transport.ts'
import { isOpen, type Item, type ToolItem } from '../../core/timeline/timeline.ts'
import { Files } from '../message/Files.tsx'
import { Reasoning, TextMessage } from '../message/Messages.tsx'
import { Notice } from '../message/Notice.tsx'
import { UserMessage } from '../message/UserMessage.tsx'
import { Boundary } from '../shared/Boundary.tsx'
import { ToolCall } from '../tool/ToolCall.tsx'
import { ToolRun } from '../tool/ToolRun.tsx'
import { replyOf, TurnEnd } from '../turn/TurnEnd.tsx'
import { Versions } from '../versions/Versions.tsx'
import type { RowOptions } from './rowOptions.ts'
import type { Row } from './rows.ts'

interface RowViewProps<Kind extends Row['kind'] = Row['kind']> {
  readonly row: Extract<Row, { kind: Kind }>
  readonly options: RowOptions
  readonly files?: readonly OutputFile[]
  readonly selectedId?: string
}

/** Sub-agents that are nested more deeply are not indented any further. */
const MAX_INDENT = 3

/** One row of the timeline, drawn by the kit's part or by the app's replacement for it. */
export const RowView: NamedExoticComponent<RowViewProps> = memo(function RowView(props: RowViewProps) {
  const { row, options, selectedId } = props
  const depth = depthOf(row)
  // In a run of calls, the call is marked and not the row.
  const selected = selectedId !== undefined && row.kind !== 'calls'
  return (
    <div
      className="tl-row"
      data-row={row.key}
      data-depth={depth && Math.min(depth, MAX_INDENT)}
      data-selected={selected || undefined}
    >
      <Boundary resetKeys={[row, options]}>
        <Content {...props} />
      </Boundary>
    </div>
  )
})

function depthOf(row: Row): number | undefined {
  if (row.kind === 'item') return row.item.depth
  return row.kind === 'calls' ? row.calls[0]?.depth : undefined
}

function Content({ row, options, files, selectedId }: RowViewProps): ReactNode {
  switch (row.kind) {
    case 'versions':
      return <VersionsView row={row} options={options} />
    case 'item':
      return <ItemView item={row.item} options={options} />
    case 'calls':
      return <RunView row={row} options={options} selectedId={selectedId} />
    case 'end':
      return <EndView row={row} options={options} files={files} />
  }
}

function VersionsView({ row, options }: RowViewProps<'versions'>): ReactNode {
  const { components, onShowVersion, onDeleteVersion } = options
  const Control = components?.Versions ?? Versions
  return <Control turn={row.turn} onShowVersion={onShowVersion} onDeleteVersion={onDeleteVersion} />
}

function ItemView({ item, options }: { item: Item; options: RowOptions }): ReactNode {
  const { components = {}, markdown, data, onReplace } = options
  const {
    UserMessage: User = UserMessage,
    TextMessage: Text = TextMessage,
    Reasoning: Thought = Reasoning,
    Notice: Aside = Notice,
  } = components
  switch (item.kind) {
    case 'user':
      return <User item={item} onReplace={onReplace} />
    case 'text':
      return <Text item={item} markdown={markdown} />
    case 'reasoning':
      return <Thought item={item} markdown={markdown} />
    case 'tool':
      return <CallView call={item} options={options} />
    case 'notice':
      return <Aside item={item} data={data} />
  }
}

function RunView({ row, options, selectedId }: RowViewProps<'calls'>): ReactNode {
  const Run = options.components?.ToolRun ?? ToolRun
  return (
    <Run
      calls={row.calls}
      tools={options.tools}
      selectedId={selectedId}
      renderCall={(call) => (
        <CallView key={call.id} selected={call.id === selectedId} call={call} options={options} />
      )}
    />
  )
}

function EndView({ row, options, files }: RowViewProps<'end'>): ReactNode {
  const { components = {}, onRespond, onResend, onReplace } = options
  const { TurnEnd: End = TurnEnd, Files: Downloads = Files, Actions } = components
  const { turn, items, busy, last } = row
  return (
    <>
      {files && <Downloads files={files} />}
      <End turn={turn} items={items} busy={busy} onRespond={onRespond} {...(last && { onResend, onReplace })}>
        {Actions && items && !isOpen(turn.outcome) && <Actions turn={turn} reply={replyOf(items)} />}
      </End>
    </>
  )
}

interface CallViewProps {
  readonly call: ToolItem
  readonly options: RowOptions
  readonly selected?: boolean
}

/** A tool's renderer may not expect what the model sent, so the plain card takes over if it throws. */
const CallView = memo(function CallView({ call, options, selected }: CallViewProps) {
  const { components, tools, onRespond } = options
  const Call = components?.ToolCall ?? ToolCall
  return (
    <Boundary resetKeys={[call, Call, tools]} fallback={<ToolCall call={call} onRespond={onRespond} />}>
      <Call
        call={call}
        data-item={call.id}
        data-selected={selected || undefined}
        tools={tools}
        onRespond={onRespond}
      />
    </Boundary>
  )
})
