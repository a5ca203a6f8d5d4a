'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useEffect, useEffectEvent, useRef, useState } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import type { Mark } from '../core/timeline/replay.ts'
import { useInspectorLabels } from './labels.ts'

export interface ScrubberProps extends Omit<ComponentProps<'div'>, 'onChange'> {
  /** How many records there are. */
  readonly length: number
  /** How many are shown. `undefined` is all of them, however many come. */
  readonly position: number | undefined
  readonly onChange: (position: number | undefined) => void
  /** How long to stay at a position while playing. Default 300. */
  readonly pauseAt?: (position: number) => number
}

const PAUSE_MS = 300
const DELTA_PAUSE_MS = 16

/** How long to wait before showing a record, when its time is not known. Text streams at one delta a frame. */
export function defaultPause(mark: Mark | undefined): number {
  return mark?.event === 'delta' ? DELTA_PAUSE_MS : PAUSE_MS
}

/** Step, play and scrub through a log, in a `<div>`. Children go at its end. */
export function Scrubber({
  length,
  position,
  onChange,
  pauseAt = () => PAUSE_MS,
  className,
  children,
  ...rest
}: ScrubberProps): ReactElement {
  const labels = useInspectorLabels()
  const { format, outOf } = useLabels()
  const [playing, setPlaying] = useState(false)
  const at = Math.min(position ?? length, length)
  const text = outOf(format.count(at), format.count(length))
  const go = (next: number) => onChange(next >= length ? undefined : Math.max(0, next))

  function seek(next: number): void {
    setPlaying(false)
    go(next)
  }

  // The time at which the current position was due. After a slow render, playing skips ahead to keep its speed.
  const dueAt = useRef(0)
  const remaining = useEffectEvent(() => dueAt.current + pauseAt(at) - performance.now())
  const tick = useEffectEvent(() => {
    let next = at
    do {
      dueAt.current += pauseAt(next)
      next += 1
    } while (next < length && dueAt.current + pauseAt(next) <= performance.now())
    if (next >= length) setPlaying(false)
    go(next)
  })
  useEffect(() => {
    const timer = playing ? setTimeout(() => tick(), remaining()) : undefined
    return () => clearTimeout(timer)
  }, [playing, at])

  function toggle(): void {
    dueAt.current = performance.now()
    if (at >= length) go(0)
    setPlaying(!playing)
  }

  return (
    <div {...rest} className={clsx('tl-root tl-scrubber', className)} data-playing={playing || undefined}>
      <Button icon="chevron" data-back label={labels.stepBack} onClick={() => seek(at - 1)} />
      <Button
        icon={playing ? 'pause' : 'play'}
        label={playing ? labels.pause : labels.play}
        onClick={toggle}
      />
      <Button icon="chevron" label={labels.stepForward} onClick={() => seek(at + 1)} />
      <input
        type="range"
        min={0}
        max={length}
        value={at}
        aria-label={labels.timeTravel}
        aria-valuetext={text}
        onChange={({ target }) => seek(target.valueAsNumber)}
      />
      {/* The counter takes the width of its longest text, so that the slider does not move. */}
      <span dir="auto" data-widest={outOf(format.count(length), format.count(length))}>
        {text}
      </span>
      <Button variant="quiet" aria-disabled={at >= length} onClick={() => seek(length)}>
        {labels.latest}
      </Button>
      {children}
    </div>
  )
}
