'use client'
import type { ComponentType } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import type { Item, Turn, UserItem } from '../../core/timeline/timeline.ts'
import type { MarkdownOptions } from '../../markdown/Markdown.tsx'
import { useHandler } from '../../markdown/useHandler.ts'
import { useStable } from '../../markdown/useStable.ts'
import type { FilesProps } from '../message/Files.tsx'
import type { TextMessageProps } from '../message/Messages.tsx'
import type { DataRenderers, NoticeProps } from '../message/Notice.tsx'
import type { PendingChipProps } from '../message/PendingChip.tsx'
import type { UserMessageProps } from '../message/UserMessage.tsx'
import type { ToolRenderers } from '../tool/renderers.ts'
import type { ToolCallProps } from '../tool/ToolCall.tsx'
import type { ToolRunProps } from '../tool/ToolRun.tsx'
import type { TurnEndProps } from '../turn/TurnEnd.tsx'
import type { VersionActions, VersionsProps } from '../versions/Versions.tsx'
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
  readonly Versions?: ComponentType<VersionsProps>
  readonly PendingChip?: ComponentType<PendingChipProps>
  /** The app's own actions for a turn that has ended, such as feedback. */
  readonly Actions?: ComponentType<{ readonly turn: Turn; readonly reply: string }>
}

export interface RowOptions extends VersionActions {
  /** A renderer per tool name. */
  readonly tools?: ToolRenderers
  /** A renderer per name, for the app's own data parts and activities. */
  readonly data?: DataRenderers
  readonly components?: TimelineComponents
  readonly markdown?: MarkdownOptions
  /** Shows approve and deny while a turn awaits approval. */
  readonly onRespond?: (answer: Answer) => unknown
  /** Shows a retry when the last turn has failed. It gets that turn's prompt. */
  readonly onResend?: (prompt: string) => void
  /** Shows edit on prompts and regenerate on the last turn. It gets the prompt and the text for its new version. */
  readonly onReplace?: (prompt: UserItem, text: string) => void
}

type RowKind = Item['kind'] | Exclude<Row['kind'], 'item'>

/**
 * Gives each row only the options that it uses, in an object that keeps its identity while those stay the same.
 * A changed renderer then renders the rows of its own kind again, and no others.
 */
export function useRowOptions(options: RowOptions): (row: Row) => RowOptions {
  const { tools, data, markdown, components = {} } = options
  const {
    UserMessage,
    TextMessage,
    Reasoning,
    Notice,
    ToolCall,
    ToolRun,
    TurnEnd,
    Files,
    Actions,
    Versions,
  } = components
  const onRespond = useHandler(options.onRespond)
  const onResend = useHandler(options.onResend)
  const onReplace = useHandler(options.onReplace)
  const onShowVersion = useHandler(options.onShowVersion)
  const onDeleteVersion = useHandler(options.onDeleteVersion)
  const byKind = useStable<Record<RowKind, RowOptions>>({
    versions: { components: { Versions }, onShowVersion, onDeleteVersion },
    user: { components: { UserMessage }, onReplace },
    text: { components: { TextMessage }, markdown },
    reasoning: { components: { Reasoning }, markdown },
    notice: { components: { Notice }, data },
    tool: { components: { ToolCall }, tools, onRespond },
    calls: { components: { ToolCall, ToolRun }, tools, onRespond },
    end: { components: { TurnEnd, Files, Actions }, onRespond, onResend, onReplace },
  })
  return (row) => byKind[row.kind === 'item' ? row.item.kind : row.kind]
}
