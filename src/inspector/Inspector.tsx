'use client'
import { clsx } from 'clsx'
import {
  type ComponentProps,
  type ReactElement,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react'
import { Button } from '../components/Button.tsx'
import type { Prices } from '../components/prices.ts'
import { type LabelOverrides, LabelsContext, useLabels } from '../components/useLabels.ts'
import type { Dialect } from '../core/dialect.ts'
import { messageOf } from '../core/errors.ts'
import { useStable } from '../markdown/useStable.ts'
import type { Looks } from './Conversation.tsx'
import { defaultInspectorLabels, type InspectorLabels, InspectorLabelsContext } from './labels.ts'
import { type Control, Live } from './Live.tsx'
import { detectDialect, MAX_BYTES, MAX_RECORDS, type OpenedLog, openLog } from './openLog.ts'
import { type Controllable, type InspectorState, useControllable } from './state.ts'
import { useClock } from './time.ts'
import { sessionOf } from './trace.ts'
import { Progress, Workbench } from './Workbench.tsx'

export interface InspectorOptions extends Looks {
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

type Opening =
  | { readonly progress: number }
  | { readonly refusal: string }
  | { readonly log: OpenedLog; readonly session: string; readonly serial: number }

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
  const picker = useRef<HTMLInputElement>(null)
  const reading = useRef<AbortController>(undefined)
  const [opening, setOpening] = useState<Opening>()
  const [source, setSource] = useState(sessionId)
  if (source !== sessionId) {
    setSource(sessionId)
    setOpening(undefined)
  }
  // What was selected in one log means nothing in another.
  const show = (next: Opening | undefined) => (setOpening(next), setState({ view: state.view }))

  async function open(file: File | undefined): Promise<void> {
    if (!file) return
    reading.current?.abort()
    const { signal } = (reading.current = new AbortController())
    show({ progress: 0 })
    const log = await openLog(file, signal, (progress) => signal.aborted || setOpening({ progress })).catch(
      (error: unknown) => ({ error }),
    )
    if (signal.aborted) return
    if (typeof log === 'string') {
      setOpening({
        refusal:
          log === 'too-large'
            ? labels.tooLarge(kit.format.bytes(MAX_BYTES))
            : labels.tooManyRecords(kit.format.count(MAX_RECORDS)),
      })
    } else if ('error' in log) setOpening({ refusal: messageOf(log.error) ?? labels.emptyFile })
    else if (log.sessions.size)
      setOpening({ log, session: [...log.sessions.keys()][0] ?? '', serial: performance.now() })
    else
      setOpening({
        refusal: [
          labels.emptyFile,
          ...log.problems
            .slice(0, 1)
            .map(({ line, message }) => `${labels.lineNumber(String(line))}: ${message}`),
        ].join(' '),
      })
  }

  const onPaste = useEffectEvent(({ target, clipboardData }: ClipboardEvent) => {
    const ours =
      target === document.body ||
      (target instanceof Element &&
        target.closest(`[data-inspector="${id}"]`) &&
        !target.matches('input, textarea'))
    const text = clipboardData?.getData('text') ?? ''
    if (ours && dialects.length)
      void open(clipboardData?.files[0] ?? (text.includes('{') ? new File([text], '') : undefined))
  })
  useEffect(() => {
    const controller = new AbortController()
    addEventListener('paste', (event) => onPaste(event), controller)
    return () => (controller.abort(), reading.current?.abort())
  }, [sessionId])

  // The first date and number that a page formats take long. Here, that is before a file is waiting.
  const clock = useClock()
  useEffect(() => {
    clock.time(0)
    kit.format.count(0)
  }, [clock, kit])

  const opened = opening && 'log' in opening ? opening : undefined
  const shown = opening ? opened?.log.sessions.get(opened.session) : records
  const dialect = shown && detectDialect(shown, dialects)
  // In a log that names no session, this search reads every record.
  const named = useMemo(() => sessionOf(shown?.find(sessionOf)), [shown])
  const bench = {
    state,
    change: (change: InspectorState) => setState({ ...state, ...change }),
    looks: { tools, components, markdown, hideTools },
    prices,
  }
  const pick = dialects.length > 0 && (
    <Button icon="file" onClick={() => picker.current?.click()}>
      {labels.openLog}
    </Button>
  )
  const close = opening && (sessionId !== undefined || records) && (
    <Button onClick={() => show(undefined)}>{labels.closeLog}</Button>
  )

  function content() {
    if (opening && 'progress' in opening) return <Progress value={opening.progress / 2} />
    if (!opening && sessionId !== undefined)
      return <Live key={sessionId} {...bench} {...{ sessionId, model, controls }} openLog={pick} />
    if (!shown || !dialect) {
      const refusal =
        opening && 'refusal' in opening
          ? opening.refusal
          : shown && labels.unknownDialect(dialects.map(({ name }) => name).join(', '))
      return (
        <div className="tl-inspector-empty tl-drop">
          {refusal && <b role="alert">{refusal}</b>}
          {pick && labels.dropHint}
          <div className="tl-buttons">
            {pick}
            {close}
          </div>
        </div>
      )
    }
    const title = named ?? (opened?.log.name || labels.untitledLog)
    const choice = opened && opened.log.sessions.size > 1 && (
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
        {...bench}
        {...{ title, dialect, model: opened ? undefined : model }}
        records={shown}
        problems={opened?.log.problems}
        actions={
          <>
            {choice}
            {pick}
            {close}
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
          onDragOver={(event) =>
            dialects.length > 0 && event.dataTransfer.types.includes('Files') && event.preventDefault()
          }
          onDrop={(event) =>
            event.dataTransfer.files[0] && (event.preventDefault(), void open(event.dataTransfer.files[0]))
          }
        >
          <input
            ref={picker}
            type="file"
            hidden
            onChange={({ target }) => (void open(target.files?.[0]), (target.value = ''))}
          />
          {content()}
        </section>
      </InspectorLabelsContext>
    </LabelsContext>
  )
}

export function useOwnLabels(overrides: Partial<InspectorLabels> | undefined): InspectorLabels {
  const own = useStable(overrides)
  return useMemo(() => ({ ...defaultInspectorLabels, ...own }), [own])
}
