import type { ModelUsage, Usage } from '../../core/timeline/timeline.ts'

/** US dollars per million tokens. A cache price that is left out is the input price. */
export interface Price {
  readonly input: number
  readonly output: number
  readonly cachedInput?: number
  readonly cacheWrite?: number
}

/** A table by model name, or a function for backends that name no model. */
export type Prices = Readonly<Record<string, Price>> | ((usage: ModelUsage) => Price | undefined)

/** The model's charges at the given prices. `undefined` unless every model has a price and both counts. */
export function estimateModelCost({ models }: Usage, prices: Prices): number | undefined {
  let total: number | undefined
  for (const usage of models ?? []) {
    const { model = '', inputTokens, outputTokens, cachedInputTokens = 0, cacheWriteTokens = 0 } = usage
    const price = typeof prices === 'function' ? prices(usage) : Object.hasOwn(prices, model) && prices[model]
    if (!price || inputTokens === undefined || outputTokens === undefined) return undefined
    const { input, output, cachedInput = input, cacheWrite = input } = price
    const uncached = Math.max(0, inputTokens - cachedInputTokens - cacheWriteTokens)
    const cost =
      uncached * input +
      cachedInputTokens * cachedInput +
      cacheWriteTokens * cacheWrite +
      outputTokens * output
    total = (total ?? 0) + cost / 1e6
  }
  return total
}
