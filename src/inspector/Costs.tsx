'use client'
import { type ReactElement, type ReactNode, useMemo, useState } from 'react'
import { estimateModelCost, type Prices } from '../components/cost/prices.ts'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import type { Tokens, Usage } from '../core/timeline/timeline.ts'
import { useInspectorLabels } from './labels.ts'
import type { ViewProps } from './state.ts'
import { styled } from './styled.ts'
import { figuresByTool } from './toolFigures.ts'
import { timeBetween } from './trace.ts'

const PAGE = 25

/** Where the time, the tokens and the money went. */
export function Costs({ trace, change, prices }: ViewProps & { readonly prices?: Prices }): ReactElement {
  const labels = useInspectorLabels()
  const kit = useLabels()
  const { format } = kit
  const { turns, usage, cost } = trace.timeline
  const tools = useMemo(() => figuresByTool(trace.timeline), [trace])
  const percent = useMemo(() => new Intl.NumberFormat(kit.locale, { style: 'percent' }), [kit.locale])

  const unknown = <span className="tl-note-detail">{labels.unknown}</span>
  const known = (value: number | undefined, show: (value: number) => string) =>
    value === undefined ? unknown : show(value)
  const link = (id: string, text: ReactNode) => (
    <button type="button" className="tl-link" onClick={() => change({ record: trace.spans.get(id)?.first })}>
      {text}
    </button>
  )
  const total = ({ inputTokens = 0, outputTokens = 0 }: Tokens = {}) => inputTokens + outputTokens
  const tokenHead = [kit.tokensIn, labels.cacheShare, kit.tokensOut, ...(prices ? [kit.modelEstimate] : [])]
  const tokenCells = (used: Usage = {}) => [
    known(used.inputTokens, (count) => format.count(count)),
    known(
      used.inputTokens && used.cachedInputTokens !== undefined
        ? used.cachedInputTokens / used.inputTokens
        : undefined,
      (share) => percent.format(share),
    ),
    known(used.outputTokens, (count) => format.count(count)),
    ...(prices ? [known(estimateModelCost(used, prices), (usd) => format.usd(usd))] : []),
  ]
  const models = usage.models ?? []
  const mostOfTurn = turns.reduce((most, turn) => Math.max(most, total(turn.usage)), 0)
  const mostOfModel = models.reduce((most, model) => Math.max(most, total(model)), 0)
  const hasDenials = tools.some(({ denials }) => denials > 0)
  const spent = turns.some((turn) => turn.usage || turn.costUsd !== undefined)

  return (
    <div className="tl-figures" tabIndex={0} role="group" aria-label={labels.views.cost}>
      <Table
        title={labels.byTool}
        head={[
          labels.tool,
          labels.calls,
          labels.failures,
          ...(hasDenials ? [labels.denials] : []),
          labels.median,
          labels.slowest,
        ]}
        rows={tools}
      >
        {({ name, calls, failures, denials, medianMs, slowest }) => [
          name || kit.unknownTool,
          format.count(calls),
          format.count(failures),
          ...(hasDenials ? [format.count(denials)] : []),
          known(medianMs, (ms) => format.duration(ms)),
          slowest ? link(slowest.id, format.duration(slowest.ms)) : unknown,
        ]}
      </Table>
      <Table
        title={labels.byModel}
        note={usage.asReported ? kit.asReported : undefined}
        head={[labels.model, ...tokenHead, labels.tokens]}
        rows={models}
      >
        {(model) => [
          model.model ?? model.provider ?? unknown,
          ...tokenCells({ ...model, models: [model] }),
          <Stack key="chart" tokens={model} most={mostOfModel} />,
        ]}
      </Table>
      <Table
        title={labels.byTurn}
        note={spent ? undefined : cost.usd === undefined ? labels.noUsage : labels.sessionOnly}
        head={[
          labels.turn,
          labels.status,
          labels.duration,
          ...tokenHead,
          kit.cost,
          ...(mostOfTurn ? [labels.tokens] : []),
        ]}
        rows={turns}
      >
        {(turn) => [
          link(turn.id, labels.turnNumber(format.count(turn.number))),
          labels.outcomes[turn.outcome],
          known(timeBetween(turn.startedAt, turn.endedAt), (ms) => format.duration(ms)),
          ...tokenCells(turn.usage),
          known(turn.costUsd, (usd) => format.usd(usd)),
          ...(mostOfTurn ? [<Stack key="chart" tokens={turn.usage} most={mostOfTurn} />] : []),
        ]}
      </Table>
    </div>
  )
}

/** Cached input, other input and output, as one bar. The figures beside it say the same. */
function Stack({ tokens = {}, most }: { tokens?: Tokens; most: number }) {
  const { tokensCached, tokensIn, tokensOut } = useLabels()
  const { inputTokens = 0, cachedInputTokens = 0, outputTokens = 0 } = tokens
  const parts = [
    [tokensCached, cachedInputTokens],
    [tokensIn, inputTokens - cachedInputTokens],
    [tokensOut, outputTokens],
  ] as const
  return (
    <span className="tl-stack" aria-hidden>
      {parts.map(([name, count]) => (
        <i key={name} title={name} ref={styled({ inlineSize: `${(100 * count) / most}%` })} />
      ))}
    </span>
  )
}

interface TableProps<Row> {
  readonly title: string
  readonly note?: string
  readonly head: readonly string[]
  readonly rows: readonly Row[]
  readonly children: (row: Row) => readonly ReactNode[]
}

function Table<Row>({ title, note, head, rows, children }: TableProps<Row>) {
  const { showMore, format } = useLabels()
  const [shown, setShown] = useState(PAGE)
  const more = Math.min(10 * PAGE, rows.length - shown)
  if (!rows.length) return null
  return (
    <div>
      <table>
        <caption>
          {title} <span className="tl-note-detail">{note}</span>
        </caption>
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <tr key={index}>
              {children(row).map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more > 0 && (
        <Button variant="quiet" onClick={() => setShown(shown + more)}>
          {showMore(format.count(more))}
        </Button>
      )}
    </div>
  )
}
