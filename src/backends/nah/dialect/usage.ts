// nah reports running totals, and zeros for a failed run, so only growth is counted.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Emit } from '../../../core/timeline/dialect.ts'
import { growth } from '../../../util/data.ts'
import { asCount, isObject } from '../../../util/fields.ts'
import { type RunState, TOTALS, type Totals } from './state.ts'

/** Counts the usage in a `step-finish` or a `finish`. */
export function countUsage({ usage, request }: RecordObject, emit: Emit, run: RunState): void {
  if (isObject(request)) addRequest(request, run.requested)
  if (!isObject(usage)) return
  // The totals may leave cached tokens out, and the requests leave out what a compaction or a missing step used.
  const reported: Totals = {}
  for (const field of TOTALS)
    reported[field] = Math.max(asCount(usage[field]) ?? 0, run.requested[field] ?? 0)
  const {
    inputTokens = 0,
    outputTokens = 0,
    cachedInputTokens,
    cacheCreationInputTokens: cacheWriteTokens,
    spendUsd: costUsd,
  } = growth(reported, run.totals)
  if (!inputTokens && !outputTokens && !costUsd) return
  const models = [{ inputTokens, outputTokens, cachedInputTokens, cacheWriteTokens }]
  emit({ type: 'usage', models, costUsd, estimated: usage.estimated === true })
  // The budget is nah's, so it is measured by nah's own count.
  const tokens = (asCount(usage.inputTokens) ?? 0) + (asCount(usage.outputTokens) ?? 0)
  emit({ type: 'budget', budget: { tokens } })
}

function addRequest(request: RecordObject, sums: Totals): void {
  function add(field: keyof Totals, count: unknown): void {
    sums[field] = (sums[field] ?? 0) + (asCount(count) ?? 0)
  }
  add('inputTokens', request.totalInputTokens)
  add('cachedInputTokens', request.cachedInputTokens)
  add('cacheCreationInputTokens', request.cacheCreationInputTokens)
}
