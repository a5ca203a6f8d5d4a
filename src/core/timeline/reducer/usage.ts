import { merge } from '../../../util/data.ts'
import type { EventOf } from '../events.ts'
import type { Cost, ModelUsage, Tokens, Usage } from '../timeline.ts'
import { type State, updateTurn } from './state.ts'

export function spend(state: State, { models, estimated, costUsd }: EventOf<'usage'>): void {
  const turn = state.turns.at(-1)
  state.usage = addUsage(state.usage, models, estimated)
  state.costUsd = add(state.costUsd, costUsd)
  updateTurn(state, {
    usage: addUsage(turn?.usage ?? {}, models, estimated),
    costUsd: add(turn?.costUsd, costUsd),
  })
}

export function usageOf({ usage, current: { report } }: State): Usage {
  if (usage.models || !report) return usage
  return { ...addUsage({}, report.models ?? []), asReported: true }
}

export function costOf({ costUsd: usd, costPending, current: { report } }: State): Cost {
  if (report?.costUsd !== undefined) return { status: 'settled', usd: report.costUsd }
  const figure = usd === undefined ? undefined : { usd, includesModel: true }
  if (costPending && !report) return { status: 'pending', ...figure }
  return { status: figure ? 'settled' : 'unavailable', ...figure }
}

function addUsage(usage: Usage, spent: readonly ModelUsage[], estimated?: boolean): Usage {
  if (!spent.length) return usage
  const models = usage.models?.slice() ?? []
  for (const entry of spent) {
    const index = models.findIndex(
      ({ provider, model }) => provider === entry.provider && model === entry.model,
    )
    if (index < 0) models.push(entry)
    else models[index] = merge(entry, addTokens(models[index] ?? {}, entry))
  }
  return merge<Usage>(spent.reduce(addTokens, usage), { models, estimated: estimated || usage.estimated })
}

function addTokens(a: Tokens, b: Tokens): Tokens {
  return {
    inputTokens: add(a.inputTokens, b.inputTokens),
    outputTokens: add(a.outputTokens, b.outputTokens),
    cachedInputTokens: add(a.cachedInputTokens, b.cachedInputTokens),
    cacheWriteTokens: add(a.cacheWriteTokens, b.cacheWriteTokens),
  }
}

/** Unknown plus unknown stays unknown. */
function add(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined ? b : a + (b ?? 0)
}
