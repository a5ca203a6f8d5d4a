'use client'
import { clsx } from 'clsx'
import {
  type ComponentProps,
  type ReactElement,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useState,
} from 'react'
import type { Prices } from '../components/cost/prices.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import type { Dialect } from '../core/timeline/dialect.ts'
import { useStable } from '../markdown/useStable.ts'
import type { DisplayOptions } from './Conversation.tsx'
import { defaultInspectorLabels, type InspectorLabels, InspectorLabelsContext } from './labels.ts'
import { type Control, Live } from './Live.tsx'
import { detectDialect } from './openLog.ts'
import { type Controllable, type InspectorState, useControllable } from './state.ts'
import { useClock } from './time.ts'
import { sessionOf } from './trace.ts'
import { type Opening, useLogFile } from './useLogFile.tsx'
import { Progress, Workbench } from './Workbench.tsx'

export interface InspectorOptions extends DisplayOptions {
  /** The backends whose logs can be opened. A live session uses its transport's. */
  readonly dialects?: readonly Dialect[]
  /** Shows all commands for a live session, or those listed. The server still decides who may give them. */
  readonly controls?: boolean | readonly Control[]
  readonly prices?: Prices
  readonly labels?: LabelOverrides
  readonly inspectorLabels?: Partial<InspectorLabels>
}

export interface InspectorProps
  extends ComponentProps<'section'>, InspectorOptions, Controllable<InspectorState> {
  /** A live session, through the surrounding `<TurnlineProvider>`. */
  readonly sessionId?: string
  /** Or a log, which needs no provider. With neither, the inspector offers to open a file. */
  readonly records?: readonly unknown[]
  /** Shown where the log names none. */
  readonly model?: string
}

/** What an agent did, where it failed and what it cost, in a `<section>` that fills its parent. */
export function Inspector(props: InspectorProps): ReactElement {
  const {
    sessionId,
    records,
    model,
    dialects = [],
    controls,
    prices,
    tools,
    data,
    components,
    markdown,
    hideTools,
    labels: overrides,
    inspectorLabels,
    state: given,
    onStateChange,
    className,
    ...rest
  } = props
  const kit = useLabels(overrides)
  const labels = useOwnLabels(inspectorLabels)
  const [state, setState] = useControllable({ state: given, onStateChange })
  const id = useId()
  // What was selected in one log means nothing in another.
  const deselect = () => setState({ view: state.view })
  const { opening, setOpening, open, choose, picker, dropZone } = useLogFile(labels, kit.format, deselect)
  // A change of session closes any file that is open.
  const [source, setSource] = useState(sessionId)
  if (source !== sessionId) {
    setSource(sessionId)
    setOpening(undefined)
  }

  function show(next: Opening | undefined): void {
    setOpening(next)
    deselect()
  }

  const onPaste = useEffectEvent((event: ClipboardEvent) => {
    if (dialects.length > 0 && isPasteInto(id, event)) void open(pastedLog(event))
  })
  useEffect(() => {
    const controller = new AbortController()
    addEventListener('paste', (event) => onPaste(event), controller)
    return () => controller.abort()
  }, [])

  // A page's first formatted date and number are slow, so they are made now and not while the user waits for a file.
  const clock = useClock()
  useEffect(() => {
    clock.time(0)
    kit.format.count(0)
  }, [clock, kit])

  const opened = opening && 'log' in opening ? opening : undefined
  const shown = opening ? opened?.log.sessions.get(opened.session) : records
  const dialect = shown && detectDialect(shown, dialects)
  // This is memoized because, in a log that names no session, it reads every record.
  const loggedSessionId = useMemo(() => sessionOf(shown?.find(sessionOf)), [shown])
  const settings = {
    state,
    change: (change: InspectorState) => setState({ ...state, ...change }),
    display: { tools, data, components, markdown, hideTools },
    prices,
  }
  const openButton = dialects.length > 0 && (
    <Button icon="file" onClick={choose}>
      {labels.openLog}
    </Button>
  )
  const closeButton = opening && (sessionId !== undefined || records) && (
    <Button onClick={() => show(undefined)}>{labels.closeLog}</Button>
  )

  function content() {
    if (opening && 'progress' in opening) return <Progress value={opening.progress / 2} />
    if (!opening && sessionId !== undefined)
      return <Live key={sessionId} {...settings} {...{ sessionId, model, controls }} openLog={openButton} />
    if (!shown || !dialect) {
      const refusal =
        opening && 'refusal' in opening
          ? opening.refusal
          : shown && labels.unknownDialect(dialects.map(({ name }) => name).join(', '))
      return (
        <div className="tl-inspector-empty tl-drop">
          {refusal && <b role="alert">{refusal}</b>}
          {openButton ? labels.dropHint : !refusal && labels.pickSession}
          <div className="tl-buttons">
            {openButton}
            {closeButton}
          </div>
        </div>
      )
    }
    const title = loggedSessionId ?? (opened?.log.name || labels.untitledLog)
    const sessionChoice = opened && opened.log.sessions.size > 1 && (
      <select
        className="tl-input"
        aria-label={labels.session}
        value={opened.session}
        onChange={({ target }) => show({ ...opened, session: target.value })}
      >
        {[...opened.log.sessions.keys()].map((session) => (
          <option key={session}>{session}</option>
        ))}
      </select>
    )
    return (
      <Workbench
        key={`${title} ${opened?.serial}`}
        {...settings}
        {...{ title, dialect, model: opened ? undefined : model }}
        records={shown}
        problems={opened?.log.problems}
        actions={
          <>
            {sessionChoice}
            {openButton}
            {closeButton}
          </>
        }
      />
    )
  }

  return (
    <LabelsContext value={kit}>
      <InspectorLabelsContext value={labels}>
        <section
          aria-label={labels.inspector}
          {...rest}
          className={clsx('tl-root tl-inspector', className)}
          data-inspector={id}
          {...(dialects.length > 0 && dropZone)}
        >
          {picker}
          {content()}
        </section>
      </InspectorLabelsContext>
    </LabelsContext>
  )
}

/** Whether a paste is meant for this inspector: inside it but not in a field, or with nothing focused. */
function isPasteInto(inspectorId: string, { target }: ClipboardEvent): boolean {
  if (target === document.body) return true
  if (!(target instanceof Element) || target.matches('input, textarea')) return false
  return target.closest(`[data-inspector="${inspectorId}"]`) !== null
}

/** The pasted file, or the pasted text as a file if it could be JSON. */
function pastedLog({ clipboardData }: ClipboardEvent): File | undefined {
  const text = clipboardData?.getData('text') ?? ''
  return clipboardData?.files[0] ?? (text.includes('{') ? new File([text], '') : undefined)
}

/** The inspector's default labels, with `overrides` on top. */
export function useOwnLabels(overrides: Partial<InspectorLabels> | undefined): InspectorLabels {
  const own = useStable(overrides)
  return useMemo(() => ({ ...defaultInspectorLabels, ...own }), [own])
}
