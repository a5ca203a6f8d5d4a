export type Part = Record<string, unknown>

/** The AI SDK's `UIMessage`, as far as the kit needs to know it. */
export interface UIMessage {
  id: string
  role: 'system' | 'user' | 'assistant'
  metadata?: unknown
  parts: Part[]
}

/** What the SDK's own `UIMessage`, or an app's, has in common with the kit's. */
export type MessageLike = Omit<UIMessage, 'parts'> & { parts: readonly object[] }

/** A major version of `ai`. All send the same stream, as far as each goes, but make slightly different messages of it. */
export type SdkVersion = 5 | 6 | 7

export const LATEST_VERSION: SdkVersion = 7
