export { Approval, type ApprovalProps } from './components/Approval.tsx'
export { Banner, type BannerProps } from './components/Banner.tsx'
export { Chat, type ChatProps } from './components/Chat.tsx'
export { Composer, type ComposerProps } from './components/Composer.tsx'
export { CostFooter, type CostFooterProps } from './components/CostFooter.tsx'
export { Diff, type DiffProps } from './components/Diff.tsx'
export { EmptyState, type EmptyStateProps } from './components/EmptyState.tsx'
export { Files, type FilesProps } from './components/Files.tsx'
export { JsonTree, type JsonTreeProps } from './components/JsonTree.tsx'
export { defaultLabels, type Labels } from './components/labels.ts'
export { Reasoning, TextMessage, type TextMessageProps } from './components/Messages.tsx'
export { type DataRendererProps, type DataRenderers, Notice, type NoticeProps } from './components/Notice.tsx'
export { PendingChip, type PendingChipProps } from './components/PendingChip.tsx'
export { estimateModelCost, type Price, type Prices } from './components/prices.ts'
export type { TimelineComponents } from './components/RowView.tsx'
export { SessionList, type SessionListProps } from './components/SessionList.tsx'
export { Terminal, type TerminalProps } from './components/Terminal.tsx'
export { Timeline, type TimelineProps } from './components/Timeline.tsx'
export {
  ToolCall,
  type ToolCallProps,
  type ToolRenderer,
  type ToolRendererProps,
  type ToolRenderers,
} from './components/ToolCall.tsx'
export { ToolRun, type ToolRunProps } from './components/ToolRun.tsx'
export { TurnEnd, type TurnEndProps } from './components/TurnEnd.tsx'
export type { LabelOverrides } from './components/useLabels.ts'
export { UserMessage, type UserMessageProps } from './components/UserMessage.tsx'
export { clearDrafts } from './core/session/drafts.ts'
export { CopyButton, type CopyButtonProps } from './markdown/CopyButton.tsx'
export { Markdown, type MarkdownOptions, type MarkdownProps } from './markdown/Markdown.tsx'
export type {
  CodeToken,
  FenceProps,
  Highlighter,
  LineHighlighter,
  MarkdownLabels,
} from './markdown/settings.ts'
export { TurnlineProvider, type TurnlineProviderProps } from './react/TurnlineProvider.tsx'
export { useDraft } from './react/useDraft.ts'
export { useOutputs } from './react/useOutputs.ts'
export { type SessionEventsOptions, useSessionEvents } from './react/useSessionEvents.ts'
export { type SessionsResult, useSessions } from './react/useSessions.ts'
export { type TurnControls, type TurnOptions, type TurnStatus, useTurn } from './react/useTurn.ts'
