import type { ModelUsage } from '../../core/timeline/timeline.ts'
import { asCount, asList, asText, isObject } from '../../util/fields.ts'

/** Reads `providerUsage`. Its cache fields are taken to be beside `inputTokens`, not inside it. */
export function readProviderUsage(entries: unknown): ModelUsage[] {
  return asList(entries)
    .filter(isObject)
    .map((entry) => {
      const fresh = asCount(entry.inputTokens)
      const cachedInputTokens = asCount(entry.cacheReadInputTokens)
      const cacheWriteTokens = asCount(entry.cacheCreationInputTokens)
      return {
        provider: asText(entry.provider),
        model: asText(entry.model),
        inputTokens:
          fresh === undefined ? undefined : fresh + (cachedInputTokens ?? 0) + (cacheWriteTokens ?? 0),
        outputTokens: asCount(entry.outputTokens),
        cachedInputTokens,
        cacheWriteTokens,
      }
    })
}
