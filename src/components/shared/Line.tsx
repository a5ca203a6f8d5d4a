'use client'
import {
  type Context,
  createContext,
  type ReactElement,
  type ReactNode,
  use,
  useEffect,
  useState,
} from 'react'
import { useLabels } from '../labels/useLabels.ts'
import { Icon, type IconName } from './Icon.tsx'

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

/** The moment at which a recording stands. Without it, the time is the present. */
export const NowContext: Context<number | undefined> = createContext<number | undefined>(undefined)

/** A call that seems to have run for longer is in an old log, and the present says nothing about it. */
const LONGEST_LIVE_MS = 86_400_000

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
  const [present, setPresent] = useState<number>()
  const standing = live ? use(NowContext) : undefined
  const ticking = live && from !== undefined && standing === undefined
  useEffect(() => {
    const timer = ticking ? setInterval(() => setPresent(Date.now()), 500) : undefined
    return () => clearInterval(timer)
  }, [ticking])
  const ms = ((live ? (standing ?? present) : to) ?? NaN) - (from ?? NaN)
  if (!(live ? ms >= 1000 && ms < LONGEST_LIVE_MS : ms >= 0)) return null
  return <span className="tl-line-duration">{format.duration(live ? ms - (ms % 1000) : ms)}</span>
}
