'use client'
import type { ReactElement, ReactNode } from 'react'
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

/** A one-line `<button>` that opens a tool call, a run of calls or reasoning. */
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
