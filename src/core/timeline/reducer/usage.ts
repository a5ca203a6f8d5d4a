import { merge } from '../../../util/data.ts'
import type { EventOf } from '../events.ts'
import type { Cost, ModelUsage, Tokens, Usage } from '../timeline.ts'
import { type State, updateTurn } from './state.ts'

export function addSpending(
  state: State,
  { models, estimated, costUsd, otherVersion }: EventOf<'usage'>,
): void {
  state.usage = addUsage(state.usage, models, estimated)
  state.costUsd = add(state.costUsd, costUsd)
  const turn = state.turns.at(-1)
  if (!turn || otherVersion) return
  updateTurn(state, {
    usage: addUsage(turn.usage ?? {}, models, estimated),
    costUsd: add(turn.costUsd, costUsd),
  })
}

/** What the runs have counted, or where they counted nothing, what the backend reports of the session. */
export function usageOf({ usage, current: { report } }: State): Usage {
  if (usage.models || !report) return usage
  return { ...addUsage({}, report.models ?? []), asReported: true }
}

export function costOf({ costUsd, costPending, current: { report } }: State): Cost {
  if (report?.costUsd !== undefined) return { status: 'settled', usd: report.costUsd }
  const counted = costUsd === undefined ? undefined : { usd: costUsd, includesModel: true }
  if (costPending && !report) return { status: 'pending', ...counted }
  return { status: counted ? 'settled' : 'unavailable', ...counted }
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
  const totals = spent.reduce(addTokens, usage)
  return merge<Usage>(totals, { models, estimated: estimated || usage.estimated })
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
