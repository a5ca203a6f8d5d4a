'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useEffect, useEffectEvent, useState } from 'react'
import { Button } from '../components/Button.tsx'
import { useLabels } from '../components/useLabels.ts'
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

/** Step, play and scrub through a log, in a `<div>`. Children go at its end. */
export function Scrubber({
  length,
  position,
  onChange,
  pauseAt,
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
  const seek = (next: number) => (setPlaying(false), go(next))

  const pause = useEffectEvent(() => pauseAt?.(at) ?? 300)
  const tick = useEffectEvent(() => (at + 1 >= length ? seek : go)(at + 1))
  useEffect(() => {
    const timer = playing ? setTimeout(() => tick(), pause()) : undefined
    return () => clearTimeout(timer)
  }, [playing, at])

  return (
    <div {...rest} className={clsx('tl-root tl-scrubber', className)} data-playing={playing || undefined}>
      <Button icon="chevron" data-back label={labels.stepBack} onClick={() => seek(at - 1)} />
      <Button
        icon={playing ? 'pause' : 'play'}
        label={playing ? labels.pause : labels.play}
        onClick={() => (at >= length && go(0), setPlaying(!playing))}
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
      <span>{text}</span>
      <Button variant="quiet" aria-disabled={at >= length} onClick={() => seek(length)}>
        {labels.latest}
      </Button>
      {children}
    </div>
  )
}
