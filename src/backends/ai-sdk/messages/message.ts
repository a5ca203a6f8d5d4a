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

/**
 * A major version of `ai`. All send the same stream, as far as each goes, but make slightly different messages of it.
 * `newer` is a release with parts that the kit does not know. With no version, messages take a form that 5, 6 and 7 accept.
 */
export type SdkVersion = 5 | 6 | 7 | 'newer'

/** Whether a route may be on the `candidate`, given the version that the app has set. */
export function mayBe(candidate: 5 | 6 | 7, version: SdkVersion | undefined): boolean {
  return version === undefined || version === candidate
}
