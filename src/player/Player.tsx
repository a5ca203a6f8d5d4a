'use client'
import { clsx } from 'clsx'
import {
  type ComponentProps,
  type ReactElement,
  useEffect,
  useEffectEvent,
  useMemo,
  useState,
  useSyncExternalStore,
} from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { NowContext } from '../components/shared/Duration.tsx'
import { DisclosureContext } from '../components/shared/useDisclosure.ts'
import type { Dialect } from '../core/timeline/dialect.ts'
import { timeAt } from '../core/timeline/replay.ts'
import { useInspectorLabels } from '../inspector/labels.ts'
import { detectDialect } from '../inspector/openLog.ts'
import { defaultPause, Scrubber } from '../inspector/Scrubber.tsx'
import { timeBetween } from '../inspector/trace.ts'
import { useLogFile } from '../inspector/useLogFile.tsx'
import { TurnlineProvider } from '../react/TurnlineProvider.tsx'
import { play } from '../testing/play.ts'
import { type Moment, type Recording, recording } from '../testing/scenario.ts'
import { disclosuresOf } from './openCards.ts'
import { useDebouncedArg } from './useDebouncedArg.ts'

interface Viewing {
  /** The cards that the reviewer has opened or closed, as the player writes them. */
  readonly open?: string
  /** Default: the page's. */
  readonly theme?: 'light' | 'dark'
  /** Default 1. */
  readonly speed?: number
}

/** The moment under review. Each is a value that Storybook can keep in a link. */
export interface PlayerArgs extends Viewing {
  /** How many records are shown. Default: all of them. */
  readonly position?: number
}

export interface PlayerProps extends Omit<ComponentProps<'div'>, 'onChange'>, Viewing {
  /** A scenario or a recording. Keep its identity between renders. */
  readonly scenario?: Recording
  /** The moment to show. Default: the end. */
  readonly position?: Moment
  /** With these, the reviewer can pick or drop a log to play. */
  readonly dialects?: readonly Dialect[]
  readonly onChange?: (change: PlayerArgs) => void
}

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16]
/** A real log can be silent for hours, so playing never waits longer than this for the next record. */
const MAX_PAUSE_MS = 2000

/** Plays a session to its children, under any session id, with the controls below them. It fills its parent. */
export function Player({
  scenario,
  dialects,
  theme,
  position,
  open,
  speed,
  onChange,
  className,
  children,
  ...rest
}: PlayerProps): ReactElement {
  const labels = useInspectorLabels()
  const { opening, choose, picker, dropZone } = useLogFile(labels, useLabels().format, () =>
    onChange?.({ position: undefined, open: undefined }),
  )
  const records = opening && 'log' in opening ? opening.log.sessions.get(opening.session) : undefined
  const dialect = records && detectDialect(records, dialects ?? [])
  const dropped = useMemo(() => records && dialect && recording(records, dialect), [records, dialect])
  const source = opening ? dropped : scenario
  const refusal =
    opening && 'refusal' in opening
      ? opening.refusal
      : records && labels.unknownDialect(dialects?.map(({ name }) => name).join(', ') ?? '')
  const openButton = dialects && (
    <Button icon="file" onClick={choose}>
      {labels.openLog}
    </Button>
  )
  return (
    <div {...rest} {...(dialects && dropZone)} className={clsx('tl-player', className)} data-theme={theme}>
      {picker}
      {source ? (
        <Playing {...{ source, position, open, speed, onChange, openButton }}>{children}</Playing>
      ) : (
        <div className="tl-root tl-inspector-empty tl-drop">
          {refusal && <b role="alert">{refusal}</b>}
          {opening && 'progress' in opening ? labels.reading : labels.dropOnlyHint}
          {openButton}
        </div>
      )}
    </div>
  )
}

function Playing({
  source,
  position: moment = Infinity,
  onChange,
  openButton,
  children,
  ...args
}: PlayerProps & { readonly source: Recording; readonly openButton: ReactElement | undefined }) {
  const labels = useInspectorLabels()
  const wanted = useMemo(() => source.positionOf(moment), [source, moment])
  const [playback, setPlayback] = useState(() => ({ source, ...play(source, wanted) }))
  if (playback.source !== source) setPlayback({ source, ...play(source, wanted) })
  const { transport, clock } = playback
  const position = useSyncExternalStore(clock.subscribe, clock.position, clock.position)
  const [open, setOpen] = useDebouncedArg(args.open ?? '', (open) => onChange?.({ open }))
  const [speed, setSpeed] = useDebouncedArg(args.speed ?? 1, (speed) => onChange?.({ speed }))
  const [target, reportPosition] = useDebouncedArg(wanted, (position) =>
    // The end is reported as no position, so that a link to it stays at the end when the scenario grows.
    onChange?.({ position: position < source.records.length ? position : undefined }),
  )
  const disclosures = useMemo(() => disclosuresOf(open, setOpen), [open, setOpen])

  const seek = useEffectEvent((to: number) => {
    if (to !== clock.position()) clock.seek(to)
  })
  useEffect(() => seek(target), [target])
  useEffect(() => clock.subscribe(() => reportPosition(clock.position())), [clock, reportPosition])

  function pauseAt(at: number): number {
    const { marks } = source
    const recordedPause = timeBetween(timeAt(marks, Math.max(1, at)), marks[at]?.at)
    return Math.min(recordedPause ?? defaultPause(marks[at]), MAX_PAUSE_MS) / speed
  }

  return (
    <>
      <div className="tl-player-stage">
        <TurnlineProvider transport={transport} storage={false}>
          <NowContext value={clock.now()}>
            <DisclosureContext value={disclosures}>{children}</DisclosureContext>
          </NowContext>
        </TurnlineProvider>
      </div>
      <Scrubber
        // The controls stay where they are when the reviewer switches direction.
        dir="ltr"
        length={source.records.length}
        position={position}
        onChange={(next = Infinity) => clock.seek(next)}
        pauseAt={pauseAt}
      >
        <select
          className="tl-input"
          aria-label={labels.speed}
          value={speed}
          onChange={(event) => setSpeed(Number(event.target.value))}
        >
          {[...new Set([...SPEEDS, speed])].map((option) => (
            <option key={option} value={option}>
              {option}×
            </option>
          ))}
        </select>
        {openButton}
      </Scrubber>
    </>
  )
}
