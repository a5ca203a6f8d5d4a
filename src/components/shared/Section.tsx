'use client'
import type { ReactElement, ReactNode } from 'react'
import { CopyButton } from '../../markdown/CopyButton.tsx'
import { useLabels } from '../labels/useLabels.ts'

interface SectionProps {
  readonly title: string
  /** Gives the text to copy. */
  readonly getText: () => string
  readonly children: ReactNode
}

/** One part of a panel, under a title and a copy button. */
export function Section({ title, getText, children }: SectionProps): ReactElement {
  const labels = useLabels()
  return (
    <div className="tl-section">
      <div className="tl-section-head">
        {title}
        <CopyButton getText={getText} labels={labels.markdown} />
      </div>
      {children}
    </div>
  )
}
