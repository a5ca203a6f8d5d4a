'use client'
import {
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
} from 'react'
import type { Prices } from '../components/cost/prices.ts'
import { useLabels } from '../components/labels/useLabels.ts'
import { Boundary } from '../components/shared/Boundary.tsx'
import type { LogProblem } from '../core/log/readLog.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import { Anomalies } from './Anomalies.tsx'
import { Conversation, type Looks } from './Conversation.tsx'
import { Costs } from './Costs.tsx'
import { Details } from './Details.tsx'
import { Events } from './Events.tsx'
import { Header, nextFault } from './Header.tsx'
import { useInspectorLabels } from './labels.ts'
import type { InspectorState, View } from './state.ts'
import { useTrace } from './useTrace.ts'
import { Waterfall } from './Waterfall.tsx'

/** What is the same whichever log is open. */
export interface Bench {
  readonly state: InspectorState
  readonly change: (change: InspectorState) => void
  readonly looks: Looks
  readonly prices?: Prices
}

interface WorkbenchProps extends Bench {
  readonly title: string
  readonly model?: string
  readonly records: readonly unknown[]
  readonly dialect: Dialect
  /** The records are a connected session's log, and so already in order. */
  readonly live?: boolean
  readonly problems?: readonly LogProblem[]
  /** Shown among the header's buttons, and under it. */
  readonly actions?: ReactNode
  readonly children?: ReactNode
}

const VIEWS: readonly View[] = ['conversation', 'events', 'waterfall', 'cost', 'anomalies']
const NO_PROBLEMS: readonly LogProblem[] = []

/** One log: its header, its views and the selected record. */
export function Workbench(props: WorkbenchProps): ReactElement {
  const {
    title,
    model,
    records,
    dialect,
    live = false,
    problems = NO_PROBLEMS,
    state,
    change,
    looks,
    prices,
    actions,
    children,
  } = props
  const labels = useInspectorLabels()
  const { format } = useLabels()
  const id = useId()
  const panel = useRef<HTMLDivElement>(null)
  const { trace, progress } = useTrace(records, dialect, live)

  const onKey = useEffectEvent((event: globalThis.KeyboardEvent) => {
    const { key, target, shiftKey } = event
    if (
      key.toLowerCase() !== 'f' ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !(target instanceof Element) ||
      !trace
    )
      return
    const root = panel.current?.closest('.tl-console') ?? panel.current?.closest('.tl-inspector')
    const typing = target.matches(
      'textarea, select, [contenteditable], input:not([type=range], [type=checkbox])',
    )
    if (typing || !trace.failures.length || !(target === document.body || root?.contains(target))) return
    change({ record: nextFault(trace.failures, state.record, shiftKey), position: undefined })
  })
  useEffect(() => {
    const controller = new AbortController()
    addEventListener('keydown', (event) => onKey(event), controller)
    return () => controller.abort()
  }, [])

  if (!trace) return <Progress value={0.5 + progress / 2} />
  const view = VIEWS.find((name) => name === state.view) ?? 'conversation'
  const shared = { trace, state, change }
  const { record } = state
  const anomalies = problems.length + trace.timeline.diagnostics.length

  function onTabKey({ key, currentTarget }: KeyboardEvent): void {
    const step =
      (key === 'ArrowRight' ? 1 : key === 'ArrowLeft' ? -1 : 0) *
      (currentTarget.matches(':dir(rtl)') ? -1 : 1)
    const next = (VIEWS.indexOf(view) + step + VIEWS.length) % VIEWS.length
    if (!step) return
    change({ view: VIEWS[next] })
    currentTarget.querySelectorAll('button')[next]?.focus()
  }

  return (
    <>
      <Header {...shared} {...{ title, model, live, prices }}>
        {actions}
      </Header>
      {children}
      {problems.length > 0 && (
        <div className="tl-inspector-note">{labels.unreadLines(format.count(problems.length))}</div>
      )}
      <div role="tablist" aria-label={labels.inspector} className="tl-tabs" onKeyDown={onTabKey}>
        {VIEWS.map((name) => (
          <button
            key={name}
            id={id + name}
            type="button"
            role="tab"
            className="tl-button"
            aria-selected={name === view}
            aria-controls={id}
            tabIndex={name === view ? 0 : -1}
            onClick={() => change({ view: name })}
          >
            {labels.views[name]}{' '}
            {name === 'anomalies' && anomalies > 0 && (
              <span className="tl-tag">{format.count(anomalies)}</span>
            )}
          </button>
        ))}
      </div>
      <div className="tl-inspector-body">
        <div ref={panel} id={id} role="tabpanel" aria-labelledby={id + view} className="tl-view">
          <Boundary resetKeys={[state]}>
            {view === 'conversation' && <Conversation {...shared} looks={looks} />}
            {view === 'events' && <Events {...shared} live={live} />}
            {view === 'waterfall' && <Waterfall {...shared} />}
            {view === 'cost' && <Costs {...shared} prices={prices} />}
            {view === 'anomalies' && <Anomalies {...shared} problems={problems} />}
          </Boundary>
        </div>
        {record !== undefined && trace.marks[record] && (
          <Boundary resetKeys={[record]}>
            <Details {...shared} record={record} />
          </Boundary>
        )}
      </div>
    </>
  )
}

export function Progress({ value }: { readonly value: number }): ReactElement {
  const { reading } = useInspectorLabels()
  return (
    <label className="tl-inspector-empty">
      {reading}
      <progress value={value} />
    </label>
  )
}
