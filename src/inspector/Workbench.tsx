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
import { Conversation, type DisplayOptions } from './Conversation.tsx'
import { Costs } from './Costs.tsx'
import { Details } from './Details.tsx'
import { Events } from './Events.tsx'
import { Header } from './Header.tsx'
import { useInspectorLabels } from './labels.ts'
import type { InspectorState, View } from './state.ts'
import { nextRecord } from './trace.ts'
import { useTrace } from './useTrace.ts'
import { Waterfall } from './Waterfall.tsx'

/** The props that are the same whichever log is open. */
export interface WorkbenchSettings {
  readonly state: InspectorState
  readonly change: (change: InspectorState) => void
  readonly display: DisplayOptions
  readonly prices?: Prices
}

interface WorkbenchProps extends WorkbenchSettings {
  readonly title: string
  readonly model?: string
  readonly records: readonly unknown[]
  readonly dialect: Dialect
  /** The records are a connected session's log, and so already in order. */
  readonly live?: boolean
  readonly problems?: readonly LogProblem[]
  /** Shown among the header's buttons. */
  readonly actions?: ReactNode
  /** Shown under the header. */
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
    display,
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
    const root = panel.current?.closest('.tl-console') ?? panel.current?.closest('.tl-inspector')
    if (!trace?.failures.length || !isFailureShortcut(event, root)) return
    const failed = trace.failures.map((failure) => failure.record)
    const direction = event.shiftKey ? 'backward' : 'forward'
    change({ record: nextRecord(failed, state.record, direction), position: undefined })
  })
  useEffect(() => {
    const controller = new AbortController()
    addEventListener('keydown', (event) => onKey(event), controller)
    return () => controller.abort()
  }, [])

  // Reading the file fills the first half of the progress bar, and folding it the second.
  if (!trace) return <Progress value={0.5 + progress / 2} />
  const view = VIEWS.find((name) => name === state.view) ?? 'conversation'
  const shared = { trace, state, change }
  const { record } = state
  const anomalies = problems.length + trace.timeline.diagnostics.length

  function onTabKey({ key, currentTarget }: KeyboardEvent): void {
    if (key !== 'ArrowLeft' && key !== 'ArrowRight') return
    const forwardKey = currentTarget.matches(':dir(rtl)') ? 'ArrowLeft' : 'ArrowRight'
    const step = key === forwardKey ? 1 : -1
    const next = (VIEWS.indexOf(view) + step + VIEWS.length) % VIEWS.length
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
            {view === 'conversation' && <Conversation {...shared} display={display} />}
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

/** Whether F was pressed inside `root`, or with nothing focused, and not as part of typing. */
function isFailureShortcut(event: globalThis.KeyboardEvent, root: Element | null | undefined): boolean {
  const { key, target, ctrlKey, metaKey, altKey } = event
  if (key.toLowerCase() !== 'f' || ctrlKey || metaKey || altKey || !(target instanceof Element)) return false
  const typing = target.matches(
    'textarea, select, [contenteditable], input:not([type=range], [type=checkbox])',
  )
  return !typing && (target === document.body || Boolean(root?.contains(target)))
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
