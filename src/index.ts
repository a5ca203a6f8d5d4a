export { Chat, type ChatProps } from './components/Chat.tsx'
export { CostFooter, type CostFooterProps } from './components/CostFooter.tsx'
export { defaultLabels, type Labels } from './components/labels.ts'
export { estimateModelCost, type Price, type Prices } from './components/prices.ts'
export { Timeline, type TimelineProps } from './components/Timeline.tsx'
export {
  ToolCall,
  type ToolCallProps,
  type ToolRendererProps,
  type ToolRenderers,
} from './components/ToolCall.tsx'
export type { LabelOverrides } from './components/useLabels.ts'
export { CopyButton, type CopyButtonProps } from './markdown/CopyButton.tsx'
export { Markdown, type MarkdownOptions, type MarkdownProps } from './markdown/Markdown.tsx'
export { defaultRemarkPlugins } from './markdown/pipeline.ts'
export type {
  CodeToken,
  FenceProps,
  Highlighter,
  LineHighlighter,
  MarkdownLabels,
} from './markdown/settings.ts'
export { TurnlineProvider, type TurnlineProviderProps } from './react/TurnlineProvider.tsx'
export { type SessionEventsOptions, useSessionEvents } from './react/useSessionEvents.ts'
export { type TurnControls, type TurnOptions, type TurnStatus, useTurn } from './react/useTurn.ts'
