'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode } from 'react'
import { describeFailure, LabelsContext, useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { wholeSeconds } from '../components/shared/Duration.tsx'
import { oneLine } from '../components/tool/toolSummary.ts'
import type { SessionSummary } from '../core/session/transport.ts'
import type { SessionStatus } from '../core/timeline/timeline.ts'
import { useSessions } from '../react/useSessions.ts'
import { Inspector, type InspectorOptions, useOwnLabels } from './Inspector.tsx'
import { InspectorLabelsContext, useInspectorLabels } from './labels.ts'
import { useRecords } from './Live.tsx'
import { type Controllable, type InspectorState, useControllable } from './state.ts'
import { useNow } from './time.ts'
import { timeOfRecord } from './trace.ts'

/** A session's status as the list shows it: an idle session whose last turn went wrong counts as failed. */
type ListedStatus = SessionStatus | 'failed'

export interface ConsoleState extends InspectorState {
  readonly session?: string
  readonly status?: ListedStatus
  /** Only sessions that were active within this many hours. */
  readonly hours?: number
}

export interface ConsoleColumn {
  readonly header: string
  readonly cell: (session: SessionSummary) => ReactNode
}

export interface ConsoleProps extends ComponentProps<'div'>, InspectorOptions, Controllable<ConsoleState> {
  /** The app's own columns, such as the customer. */
  readonly columns?: readonly ConsoleColumn[]
}

const STATUSES: readonly ListedStatus[] = [
  'running',
  'awaiting-approval',
  'failed',
  'idle',
  'suspended',
  'expired',
]
/** How many running sessions show the time since their last event. Each takes a connection. */
const MAX_WATCHED = 8
const HOUR_MS = 3_600_000

/** The session list beside the inspector, in a `<div>` that fills its parent. It needs a `<TurnlineProvider>`. */
export function Console(props: ConsoleProps): ReactElement {
  const {
    columns = [],
    state: given,
    onStateChange,
    dialects,
    controls,
    prices,
    tools,
    data,
    components,
    markdown,
    hideTools,
    labels: overrides,
    inspectorLabels,
    className,
    ...rest
  } = props
  const kit = useLabels(overrides)
  const labels = useOwnLabels(inspectorLabels)
  const [state, setState] = useControllable({ state: given, onStateChange })
  const { session, status, hours, ...inspecting } = state
  const { sessions, error, onLoadMore } = useSessions()
  const now = useNow(Boolean(hours))
  const since = hours && now !== undefined ? now - hours * HOUR_MS : -Infinity
  const rows = sessions?.filter(
    (row) => (!status || listedStatusOf(row) === status) && (row.updatedAt ?? row.createdAt ?? 0) >= since,
  )
  const periods = [
    { hours: 0, label: labels.anyTime },
    { hours: 1, label: labels.lastHour },
    { hours: 24, label: labels.lastDay },
    { hours: 168, label: labels.lastWeek },
  ]
  const watched = rows?.filter((row) => row.status === 'running').slice(0, MAX_WATCHED)
  const nameOf = (listed: ListedStatus) =>
    listed === 'failed' ? labels.outcomes.failed : kit.sessionStatus[listed]
  const select = (id: string) => setState({ session: id, status, hours, view: state.view })

  return (
    <LabelsContext value={kit}>
      <InspectorLabelsContext value={labels}>
        <div {...rest} className={clsx('tl-root tl-console', className)}>
          <nav aria-label={labels.sessions} className="tl-console-list">
            <form
              className="tl-toolbar"
              onSubmit={(event) => {
                event.preventDefault()
                const id = event.currentTarget.querySelector('input')?.value.trim()
                if (id) select(id)
              }}
            >
              <input
                className="tl-input"
                aria-label={labels.openById}
                placeholder={labels.openById}
                spellCheck={false}
              />
              <Button type="submit">{labels.open}</Button>
            </form>
            <div className="tl-toolbar">
              <select
                className="tl-input"
                aria-label={labels.status}
                value={status ?? ''}
                onChange={({ target }) =>
                  setState({ ...state, status: STATUSES.find((known) => known === target.value) })
                }
              >
                <option value="">{labels.anyStatus}</option>
                {STATUSES.map((known) => (
                  <option key={known} value={known}>
                    {nameOf(known)}
                  </option>
                ))}
              </select>
              <select
                className="tl-input"
                aria-label={labels.time}
                value={hours ?? 0}
                onChange={({ target }) => setState({ ...state, hours: Number(target.value) || undefined })}
              >
                {periods.map((period) => (
                  <option key={period.hours} value={period.hours}>
                    {period.label}
                  </option>
                ))}
              </select>
            </div>
            <div className="tl-console-rows">
              <table>
                <thead>
                  <tr>
                    {[labels.session, labels.status, ...columns.map(({ header }) => header)].map((header) => (
                      <th key={header} scope="col">
                        {header}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {rows?.map((row) => (
                    <tr key={row.id} data-selected={row.id === session || undefined}>
                      <td>
                        <button
                          type="button"
                          className="tl-session-open"
                          aria-current={row.id === session || undefined}
                          onClick={() => select(row.id)}
                        >
                          <span className="tl-session-title">
                            <bdi>{oneLine(row.title ?? '') || kit.untitled}</bdi>
                          </span>{' '}
                          <code className="tl-session-title">{row.id}</code>
                        </button>
                      </td>
                      <td>
                        <span className="tl-tag" data-status={listedStatusOf(row)}>
                          {nameOf(listedStatusOf(row))}
                        </span>
                        <div className="tl-session-meta">
                          {watched?.includes(row) ? (
                            <TimeSinceEvent sessionId={row.id} />
                          ) : (
                            row.updatedAt !== undefined && kit.format.date(row.updatedAt)
                          )}
                        </div>
                      </td>
                      {columns.map(({ header, cell }) => (
                        <td key={header}>{cell(row)}</td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
              {error && (
                <div role="alert" className="tl-inspector-note">
                  {describeFailure(error, kit)}
                </div>
              )}
              {rows?.length === 0 && !error && <div className="tl-inspector-empty">{labels.noSessions}</div>}
              {onLoadMore && (
                <Button variant="quiet" onClick={onLoadMore}>
                  {kit.loadMore}
                </Button>
              )}
            </div>
          </nav>
          <Inspector
            {...{ dialects, controls, prices, tools, data, components, markdown, hideTools, inspectorLabels }}
            sessionId={session}
            model={sessions?.find(({ id }) => id === session)?.model}
            state={inspecting}
            onStateChange={(next) => setState({ ...next, session, status, hours })}
          />
        </div>
      </InspectorLabelsContext>
    </LabelsContext>
  )
}

function listedStatusOf({ status, failed }: SessionSummary): ListedStatus {
  return failed && status === 'idle' ? 'failed' : status
}

/** Reads the session's records, because its summary's `updatedAt` need not change with each event. */
function TimeSinceEvent({ sessionId }: { sessionId: string }) {
  const { quietFor } = useInspectorLabels()
  const { format } = useLabels()
  const now = useNow(true)
  const latest = timeOfRecord(useRecords(sessionId).findLast(timeOfRecord))
  if (now === undefined || latest === undefined) return null
  return quietFor(format.duration(wholeSeconds(Math.max(0, now - latest))))
}
