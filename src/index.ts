export { Approval, type ApprovalProps } from './components/approval/Approval.tsx'
export { Banner, type BannerProps } from './components/chat/Banner.tsx'
export { Chat, type ChatProps } from './components/chat/Chat.tsx'
export { Composer, type ComposerProps } from './components/composer/Composer.tsx'
export { CostFooter, type CostFooterProps } from './components/cost/CostFooter.tsx'
export { Diff, type DiffProps } from './components/viewers/Diff.tsx'
export { EmptyState, type EmptyStateProps } from './components/chat/EmptyState.tsx'
export { Files, type FilesProps } from './components/message/Files.tsx'
export { JsonTree, type JsonTreeProps } from './components/viewers/JsonTree.tsx'
export { defaultLabels, type Labels } from './components/labels/labels.ts'
export { Reasoning, TextMessage, type TextMessageProps } from './components/message/Messages.tsx'
export {
  type DataRendererProps,
  type DataRenderers,
  Notice,
  type NoticeProps,
} from './components/message/Notice.tsx'
export { PendingChip, type PendingChipProps } from './components/message/PendingChip.tsx'
export { estimateModelCost, type Price, type Prices } from './components/cost/prices.ts'
export type { TimelineComponents } from './components/timeline/rowOptions.ts'
export { SessionList, type SessionListProps } from './components/sessions/SessionList.tsx'
export { Terminal, type TerminalProps } from './components/viewers/Terminal.tsx'
export { Timeline, type TimelineProps } from './components/timeline/Timeline.tsx'
export type { ToolRenderer, ToolRendererProps, ToolRenderers } from './components/tool/renderers.ts'
export { ToolCall, type ToolCallProps } from './components/tool/ToolCall.tsx'
export { ToolRun, type ToolRunProps } from './components/tool/ToolRun.tsx'
export { TurnEnd, type TurnEndProps } from './components/turn/TurnEnd.tsx'
export type { LabelOverrides } from './components/labels/useLabels.ts'
export { UserMessage, type UserMessageProps } from './components/message/UserMessage.tsx'
export { Versions, type VersionsProps } from './components/versions/Versions.tsx'
export { clearDrafts } from './core/session/clear.ts'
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
export { useDraft, useDraftExtras } from './react/useDraft.ts'
export { useNewChat } from './react/useNewChat.ts'
export { useOutputs } from './react/useOutputs.ts'
export { type SessionEventsOptions, useSessionEvents } from './react/useSessionEvents.ts'
export { type SessionsResult, useSessions } from './react/useSessions.ts'
export { type TurnControls, type TurnOptions, type TurnStatus, useTurn } from './react/useTurn.ts'
