'use client'
import { type ReactElement, type ReactNode, useMemo } from 'react'
import { estimateModelCost, type Prices } from '../components/cost/prices.ts'
import { useLabels } from '../components/labels/useLabels.ts'
import type { ModelUsage, Tokens, Turn, Usage } from '../core/timeline/timeline.ts'
import { type Column, FigureTable } from './FigureTable.tsx'
import { useInspectorLabels } from './labels.ts'
import { otherVersionsOf } from './otherVersions.ts'
import type { ViewProps } from './state.ts'
import { styled } from './styled.ts'
import { figuresByTool, type ToolFigures } from './toolFigures.ts'
import { timeBetween } from './trace.ts'

type CostsProps = ViewProps & { readonly prices?: Prices }

/** Where the time, the tokens and the money went: by tool, by model and by turn. */
export function Costs(props: CostsProps): ReactElement {
  const labels = useInspectorLabels()
  return (
    <div className="tl-figures" tabIndex={0} role="group" aria-label={labels.views.cost}>
      <ByTool {...props} />
      <ByModel {...props} />
      <ByTurn {...props} />
    </div>
  )
}

function ByTool(props: CostsProps) {
  const labels = useInspectorLabels()
  const { format, unknownTool } = useLabels()
  const { timeline } = props.trace
  const tools = useMemo(() => figuresByTool(timeline), [timeline])
  const hasDenials = tools.some(({ denials }) => denials > 0)
  // A tool whose calls were all denied has no times, which is not the same as unknown ones.
  const neverRan = ({ calls, denials }: ToolFigures) => calls === denials

  function slowestOf(tool: ToolFigures): ReactNode {
    if (neverRan(tool)) return null
    return tool.slowest && linkTo(tool.slowest.id, format.duration(tool.slowest.ms), props)
  }

  return (
    <FigureTable
      title={labels.byTool}
      rows={tools}
      columns={[
        { header: labels.tool, cell: ({ name }) => name || unknownTool },
        { header: labels.calls, cell: ({ calls }) => format.count(calls) },
        { header: labels.failures, cell: ({ failures }) => format.count(failures) },
        hasDenials && { header: labels.denials, cell: ({ denials }) => format.count(denials) },
        {
          header: labels.median,
          cell: (tool) => (neverRan(tool) ? null : ifKnown(tool.medianMs, format.duration)),
        },
        {
          header: labels.slowest,
          cell: slowestOf,
        },
      ]}
    />
  )
}

function ByModel({ trace, prices }: CostsProps) {
  const labels = useInspectorLabels()
  const { asReported } = useLabels()
  const { usage } = trace.timeline
  const models = usage.models ?? []
  const tokenColumns = useTokenColumns((model: ModelUsage) => ({ ...model, models: [model] }), prices)
  const mostTokens = largestTotal(models)
  return (
    <FigureTable
      title={labels.byModel}
      note={usage.asReported ? asReported : undefined}
      rows={models}
      columns={[
        { header: labels.model, cell: ({ model, provider }) => model ?? provider },
        ...tokenColumns,
        { header: labels.tokens, cell: (model) => <TokenBar tokens={model} fullScale={mostTokens} /> },
      ]}
    />
  )
}

/** A turn's figures or, without `turn`, those of all the versions that are not shown. */
interface TurnRow {
  readonly turn?: Turn
  readonly usage?: Usage
  readonly costUsd?: number
}

function ByTurn(props: CostsProps) {
  const labels = useInspectorLabels()
  const kit = useLabels()
  const { format } = kit
  const { timeline } = props.trace
  const rows = timeline.turns.map((turn): TurnRow => ({ turn, usage: turn.usage, costUsd: turn.costUsd }))
  const otherVersions = useMemo(() => otherVersionsOf(timeline), [timeline])
  const tokenColumns = useTokenColumns((row: TurnRow) => row.usage ?? {}, props.prices)
  const mostTokens = largestTotal([...rows.map((row) => row.usage), otherVersions?.usage])
  const hasFigures = mostTokens > 0 || rows.some((row) => row.usage || row.costUsd !== undefined)
  const whyNoFigures = timeline.cost.usd === undefined ? labels.noUsage : labels.sessionOnly

  function nameOf({ turn }: TurnRow): ReactNode {
    return turn ? linkTo(turn.id, labels.turnNumber(format.count(turn.number)), props) : labels.otherVersions
  }

  function durationOf({ turn }: TurnRow): ReactNode {
    return turn ? ifKnown(timeBetween(turn.startedAt, turn.endedAt), format.duration) : null
  }

  return (
    <FigureTable<TurnRow>
      title={labels.byTurn}
      note={hasFigures ? undefined : whyNoFigures}
      rows={rows}
      footer={otherVersions}
      columns={[
        { header: labels.turn, cell: nameOf },
        { header: labels.status, cell: ({ turn }) => (turn ? labels.outcomes[turn.outcome] : null) },
        { header: labels.duration, cell: durationOf },
        ...tokenColumns,
        { header: kit.cost, cell: ({ costUsd }) => ifKnown(costUsd, format.usd) },
        mostTokens > 0 && {
          header: labels.tokens,
          cell: ({ usage }) => <TokenBar tokens={usage} fullScale={mostTokens} />,
        },
      ]}
    />
  )
}

/** The columns for input, its cached share, output and, given prices, the model's estimated charges. */
function useTokenColumns<Row>(
  usageOf: (row: Row) => Usage,
  prices: Prices | undefined,
): (Column<Row> | false)[] {
  const { cacheShare } = useInspectorLabels()
  const { format, locale, tokensIn, tokensOut, modelEstimate } = useLabels()
  const percent = useMemo(() => new Intl.NumberFormat(locale, { style: 'percent' }), [locale])

  function describeCacheShare({ inputTokens, cachedInputTokens }: Usage): string | undefined {
    if (!inputTokens || cachedInputTokens === undefined) return undefined
    return percent.format(cachedInputTokens / inputTokens)
  }

  return [
    { header: tokensIn, cell: (row) => ifKnown(usageOf(row).inputTokens, format.count) },
    { header: cacheShare, cell: (row) => describeCacheShare(usageOf(row)) },
    { header: tokensOut, cell: (row) => ifKnown(usageOf(row).outputTokens, format.count) },
    prices !== undefined && {
      header: modelEstimate,
      cell: (row) => ifKnown(estimateModelCost(usageOf(row), prices), format.usd),
    },
  ]
}

/** A button that selects the first record of an item or a turn. */
function linkTo(id: string, text: string, { trace, change }: ViewProps): ReactElement {
  return (
    <button type="button" className="tl-link" onClick={() => change({ record: trace.spans.get(id)?.first })}>
      {text}
    </button>
  )
}

function ifKnown(value: number | undefined, describe: (value: number) => string): string | undefined {
  return value === undefined ? undefined : describe(value)
}

function largestTotal(usages: readonly (Tokens | undefined)[]): number {
  const totalOf = ({ inputTokens = 0, outputTokens = 0 }: Tokens = {}) => inputTokens + outputTokens
  return usages.reduce((most, tokens) => Math.max(most, totalOf(tokens)), 0)
}

/** Cached input, other input and output, as one bar. Screen readers skip it, since its row has the same figures. */
function TokenBar({ tokens = {}, fullScale }: { tokens?: Tokens; fullScale: number }) {
  const { tokensCached, tokensIn, tokensOut } = useLabels()
  const { inputTokens = 0, cachedInputTokens = 0, outputTokens = 0 } = tokens
  const parts = [
    { name: tokensCached, count: cachedInputTokens },
    { name: tokensIn, count: inputTokens - cachedInputTokens },
    { name: tokensOut, count: outputTokens },
  ]
  return (
    <span className="tl-stack" aria-hidden>
      {parts.map(({ name, count }) => (
        <i key={name} title={name} ref={styled({ inlineSize: `${(100 * count) / fullScale}%` })} />
      ))}
    </span>
  )
}
