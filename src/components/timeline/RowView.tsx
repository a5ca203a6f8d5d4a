'use client'
import { type ComponentType, memo, type NamedExoticComponent, type ReactNode } from 'react'
import type { Answer, OutputFile } from '../../core/session/transport.ts'
import { isOpen, type Item, type ToolItem, type Turn, type UserItem } from '../../core/timeline/timeline.ts'
import type { MarkdownOptions } from '../../markdown/Markdown.tsx'
import { useLabels } from '../labels/useLabels.ts'
import { Files, type FilesProps } from '../message/Files.tsx'
import { Reasoning, TextMessage, type TextMessageProps } from '../message/Messages.tsx'
import { type DataRenderers, Notice, type NoticeProps } from '../message/Notice.tsx'
import type { PendingChipProps } from '../message/PendingChip.tsx'
import { UserMessage, type UserMessageProps } from '../message/UserMessage.tsx'
import { ToolCall, type ToolCallProps, type ToolRenderers } from '../tool/ToolCall.tsx'
import { ToolRun, type ToolRunProps } from '../tool/ToolRun.tsx'
import { replyOf, TurnEnd, type TurnEndProps } from '../turn/TurnEnd.tsx'
import { Boundary } from './Boundary.tsx'
import type { Row } from './rows.ts'

/** Each replaces the part of the same name, and gets its props. */
export interface TimelineComponents {
  readonly UserMessage?: ComponentType<UserMessageProps>
  readonly TextMessage?: ComponentType<TextMessageProps>
  readonly Reasoning?: ComponentType<TextMessageProps>
  readonly ToolCall?: ComponentType<ToolCallProps>
  readonly ToolRun?: ComponentType<ToolRunProps>
  readonly Notice?: ComponentType<NoticeProps>
  readonly Files?: ComponentType<FilesProps>
  readonly TurnEnd?: ComponentType<TurnEndProps>
  readonly PendingChip?: ComponentType<PendingChipProps>
  /** The app's own actions for a turn that has ended, such as feedback. */
  readonly Actions?: ComponentType<{ readonly turn: Turn; readonly reply: string }>
}

export interface RowOptions {
  /** A renderer per tool name. */
  readonly tools?: ToolRenderers
  /** A renderer per name, for the app's own data parts and activities. */
  readonly data?: DataRenderers
  readonly components?: TimelineComponents
  readonly markdown?: MarkdownOptions
  /** Shows approve and deny while a turn is held. */
  readonly onRespond?: (answer: Answer) => unknown
  /** Shows a retry when the last turn has failed. It gets that turn's prompt. */
  readonly onResend?: (prompt: string) => void
  /** Shows edit on prompts and regenerate on the last turn. It gets the prompt and the text to send in its place. */
  readonly onReplace?: (prompt: UserItem, text: string) => void
}

interface RowViewProps {
  readonly row: Row
  readonly options: RowOptions
  readonly files?: readonly OutputFile[]
  readonly selectedId?: string
}

export const RowView: NamedExoticComponent<RowViewProps> = memo(function RowView(props: RowViewProps) {
  const { row, selectedId } = props
  const depth = row.kind === 'item' ? row.item.depth : row.kind === 'calls' ? row.calls[0]?.depth : undefined
  return (
    <div
      className="tl-row"
      data-row={row.key}
      data-depth={depth && Math.min(depth, 3)}
      data-selected={(selectedId !== undefined && row.kind !== 'calls') || undefined}
    >
      <Boundary subject={row} fallback={<Unshown />}>
        <Content {...props} />
      </Boundary>
    </div>
  )
})

function Content({ row, options, files, selectedId }: RowViewProps): ReactNode {
  const { components = {}, tools, onRespond, onResend, onReplace } = options
  const { ToolRun: Run = ToolRun, TurnEnd: End = TurnEnd, Files: Downloads = Files, Actions } = components
  if (row.kind === 'item') return <ItemView item={row.item} options={options} />
  if (row.kind === 'calls') {
    return (
      <Run
        calls={row.calls}
        tools={tools}
        selectedId={selectedId}
        renderCall={(call) => (
          <CallView key={call.id} selected={call.id === selectedId} call={call} options={options} />
        )}
      />
    )
  }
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

/** A tool's renderer may not expect what the model sent, so the plain card takes over if it throws. */
const CallView = memo(function CallView({
  call,
  options,
  selected,
}: {
  call: ToolItem
  options: RowOptions
  selected?: boolean
}) {
  const { components, tools, onRespond } = options
  const Call = components?.ToolCall ?? ToolCall
  return (
    <Boundary subject={call} fallback={<ToolCall call={call} onRespond={onRespond} />}>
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

export function Unshown(): ReactNode {
  return (
    <div className="tl-note" data-type="error">
      {useLabels().unshown}
    </div>
  )
}
