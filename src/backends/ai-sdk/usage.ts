import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import type { ModelUsage } from '../../core/timeline/timeline.ts'
import { growth } from '../../util/data.ts'
import { asCount, asFields, asText, isObject } from '../../util/fields.ts'

/** Finds a response's running totals in its message's metadata. */
export type ReadUsage = (metadata: RecordObject) => (ModelUsage & { readonly costUsd?: number }) | undefined

export const readSdkUsage: ReadUsage = (metadata) => {
  const usage = [metadata.totalUsage, metadata.usage].find(isObject) ?? metadata
  const details = asFields(usage.inputTokenDetails)
  return {
    model: asText(metadata.model ?? metadata.modelId),
    inputTokens: asCount(usage.inputTokens),
    outputTokens: asCount(usage.outputTokens),
    cachedInputTokens: asCount(details.cacheReadTokens ?? usage.cachedInputTokens),
    cacheWriteTokens: asCount(details.cacheWriteTokens),
  }
}

/** One response's metadata so far, and how much of its usage has been counted. */
export interface Tally {
  metadata?: RecordObject
  readonly counted: Partial<Record<string, number>>
}

/** Metadata is merged as it comes, so its figures are running totals. */
export function countUsage(metadata: unknown, emit: Emit, tally: Tally, readUsage: ReadUsage): void {
  if (!isObject(metadata)) return
  tally.metadata = { ...tally.metadata, ...metadata }
  const { provider, model, ...totals } = readUsage(tally.metadata) ?? {}
  const { costUsd, ...tokens } = growth(totals, tally.counted)
  const models = Object.keys(tokens).length ? [{ provider, model, ...tokens }] : []
  if (models.length || costUsd) emit({ type: 'usage', models, costUsd })
}
