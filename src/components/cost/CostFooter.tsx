'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Cost, Timeline } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, useLabels, type Wording } from '../labels/useLabels.ts'
import { estimateModelCost, type Prices } from './prices.ts'

export interface CostFooterProps extends ComponentProps<'dl'> {
  readonly timeline: Pick<Timeline, 'turns' | 'usage' | 'cost'>
  /** With prices, the model's charges are estimated on a line of their own. */
  readonly prices?: Prices
  readonly labels?: LabelOverrides
}

/** Tokens, cost and budgets, in a `<dl>`. A figure that nobody reported is left out. */
export function CostFooter({
  timeline,
  prices,
  labels: overrides,
  className,
  ...rest
}: CostFooterProps): ReactElement {
  const labels = useLabels(overrides)
  const { format } = labels
  const { usage, cost, turns } = timeline
  const turn = turns.at(-1)
  const { steps, stepLimit, tokens, tokenLimit } = turn?.budget ?? {}
  const estimate = prices && estimateModelCost(usage, prices)
  const tokenNote = usage.asReported ? labels.asReported : undefined
  const count = (value?: number) =>
    value !== undefined && `${usage.estimated ? '~' : ''}${format.count(value)}`
  const budget = (used?: number, limit?: number) =>
    used !== undefined && limit !== undefined && labels.outOf(format.count(used), format.count(limit))
  // A cost may still come while the turn runs, and "Unavailable" beside an estimate would seem to contradict it.
  const maySayUnavailable = turn?.outcome !== 'running' && estimate === undefined
  const hasCost = turn !== undefined && (cost.status !== 'unavailable' || maySayUnavailable)
  const isPlatformCost = !cost.includesModel && cost.status === 'settled'

  return (
    <dl
      aria-label={labels.usage}
      {...rest}
      className={clsx('tl-root tl-cost', className)}
      data-cost={cost.status}
    >
      <Figure name={labels.tokensIn} value={count(usage.inputTokens)} note={tokenNote} />
      <Figure
        name={labels.tokensCached}
        value={Boolean(usage.cachedInputTokens) && count(usage.cachedInputTokens)}
        note={tokenNote}
      />
      <Figure name={labels.tokensOut} value={count(usage.outputTokens)} note={tokenNote} />
      <Figure name={labels.steps} value={budget(steps, stepLimit)} />
      <Figure name={labels.tokenBudget} value={budget(tokens, tokenLimit)} />
      <Figure
        name={isPlatformCost ? labels.platformCost : labels.cost}
        value={hasCost && describe(cost, labels)}
        note={tokenNote}
      />
      <Figure
        name={labels.modelEstimate}
        value={estimate !== undefined && format.usd(estimate)}
        note={cost.includesModel ? labels.includedInCost : undefined}
      />
      {/* With several turns, figures from the last report alone would be taken for the session's totals. */}
      <Figure
        name={labels.scope}
        value={tokenNote !== undefined && turns.length > 1 && labels.lastReportOnly}
        note={tokenNote}
      />
    </dl>
  )
}

function describe({ status, usd }: Cost, labels: Wording): string {
  if (usd === undefined) return status === 'pending' ? labels.costPending : labels.costUnavailable
  return status === 'pending' ? labels.costSoFar(labels.format.usd(usd)) : labels.format.usd(usd)
}

function Figure({ name, value, note }: { name: string; value: string | false | undefined; note?: string }) {
  return (
    value && (
      <div className="tl-cost-figure" title={note}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    )
  )
}
