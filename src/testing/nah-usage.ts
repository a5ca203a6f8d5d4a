import { allInput, modelCostUsd, type Tokens } from './meter.ts'
import type { ScriptedNahResult } from './nah-types.ts'

/** A run's tokens so far, under nah's names. As nah may, it leaves the cached ones out of the input. */
export function nahUsage(tokens: Tokens): ScriptedNahResult['usage'] {
  return {
    inputTokens: tokens.fresh,
    outputTokens: tokens.output,
    totalTokens: tokens.fresh + tokens.output,
    estimated: false,
    cachedInputTokens: tokens.cacheRead,
    cacheCreationInputTokens: tokens.cacheWrite,
    spendUsd: modelCostUsd(tokens),
  }
}

/** One model call's input tokens, under nah's names. */
export function nahRequestUsage(call: Tokens): Readonly<Record<string, number>> {
  return {
    totalInputTokens: allInput(call),
    cachedInputTokens: call.cacheRead,
    cacheCreationInputTokens: call.cacheWrite,
    freshInputTokens: call.fresh,
    hitRate: call.cacheRead / allInput(call),
  }
}
