'use client'
import { type ReactElement, type ReactNode, useEffect, useState } from 'react'
import { Icon, type IconName } from './Icon.tsx'
import { useLabels } from './useLabels.ts'

interface LineProps {
  readonly icon: IconName
  readonly name: string
  readonly detail?: string
  readonly open: boolean
  readonly onToggle: () => void
  /** Shown at the far end. */
  readonly children?: ReactNode
}

/** The one quiet line that opens a tool call, a run of calls or reasoning. */
export function Line({ icon, name, detail, open, onToggle, children }: LineProps): ReactElement {
  return (
    <button type="button" className="tl-line" aria-expanded={open} onClick={onToggle}>
      <Icon name={icon} />
      <span className="tl-line-name">{name}</span>{' '}
      <span className="tl-line-detail">
        <bdi>{detail}</bdi>
      </span>{' '}
      {children}
      <Icon name="chevron" />
    </button>
  )
}

/** The time from `from` to `to`, or while `live`, to now. */
export function Duration({
  from,
  to,
  live,
}: {
  readonly from?: number
  readonly to?: number
  readonly live: boolean
}): ReactNode {
  const { format } = useLabels()
  // The clock is read only after mounting, so that server and client render alike.
  const [now, setNow] = useState<number>()
  const ticking = live && from !== undefined
  useEffect(() => {
    const timer = ticking ? setInterval(() => setNow(Date.now()), 500) : undefined
    return () => clearInterval(timer)
  }, [ticking])
  const ms = ((live ? now : to) ?? NaN) - (from ?? NaN)
  if (!(ms >= (live ? 1000 : 0))) return null
  return <span className="tl-line-duration">{format.duration(live ? ms - (ms % 1000) : ms)}</span>
}
