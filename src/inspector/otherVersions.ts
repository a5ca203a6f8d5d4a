import type { ModelUsage, Timeline, Tokens, Usage } from '../core/timeline/timeline.ts'

/** What the versions that are not shown have used. A figure that none of them reported is absent. */
export interface OtherVersions {
  readonly usage: Usage
  readonly costUsd?: number
}

/** Sums of dollars in two different orders can differ by a rounding error, which is not a cost. */
const ROUNDING_ERROR = 1e-9

/**
 * A timeline's totals cover every version and its turns only the shown ones, so the rest is the difference.
 * `undefined` if there are no other versions.
 */
export function otherVersionsOf({ turns, usage, cost }: Timeline): OtherVersions | undefined {
  if (!turns.some((turn) => turn.versions)) return undefined
  const shown = turns.map((turn) => turn.usage ?? {})
  const shownModels = shown.flatMap(({ models = [] }) => models)
  const models = usage.models?.flatMap((total) => modelRemainder(total, shownModels))
  const shownCosts = turns.map((turn) => turn.costUsd)
  return { usage: { ...tokenRemainder(usage, shown), models }, costUsd: remainder(cost.usd, shownCosts) }
}

/** A model's usage in the other versions, as a list that is empty if only the shown turns used that model. */
function modelRemainder(total: ModelUsage, shown: readonly ModelUsage[]): ModelUsage[] {
  const { provider, model } = total
  const ofThisModel = shown.filter((usage) => usage.model === model && usage.provider === provider)
  const tokens = tokenRemainder(total, ofThisModel)
  const used = tokens.inputTokens !== undefined || tokens.outputTokens !== undefined
  return used ? [{ provider, model, ...tokens }] : []
}

function tokenRemainder(total: Tokens, shown: readonly Tokens[]): Tokens {
  function remainderOf(name: keyof Tokens): number | undefined {
    const counts = shown.map((tokens) => tokens[name])
    return remainder(total[name], counts)
  }
  return {
    inputTokens: remainderOf('inputTokens'),
    outputTokens: remainderOf('outputTokens'),
    cachedInputTokens: remainderOf('cachedInputTokens'),
    cacheWriteTokens: remainderOf('cacheWriteTokens'),
  }
}

/** A remainder of 0 is absent, since it cannot be told from a figure that was never reported. */
function remainder(total: number | undefined, parts: readonly (number | undefined)[]): number | undefined {
  const rest = parts.reduce<number>((left, part = 0) => left - part, total ?? 0)
  return rest > ROUNDING_ERROR ? rest : undefined
}
