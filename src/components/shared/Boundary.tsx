'use client'
import { Component, type ReactNode } from 'react'
import { useLabels } from '../labels/useLabels.ts'

interface Props {
  /** When any of these changes, children that threw get another try. */
  readonly resetKeys: readonly unknown[]
  /** Default: a note that says that this could not be shown. */
  readonly fallback?: ReactNode
  readonly children: ReactNode
}

interface State {
  readonly resetKeys: readonly unknown[]
  readonly failed: boolean
}

/** Keeps a renderer that throws from taking down more than its own row. React reports the error itself. */
export class Boundary extends Component<Props, State> {
  override state: State = { resetKeys: [], failed: false }

  static getDerivedStateFromProps({ resetKeys }: Props, state: State): State | null {
    const changed = resetKeys.some((key, index) => !Object.is(key, state.resetKeys[index]))
    return changed ? { resetKeys, failed: false } : null
  }

  static getDerivedStateFromError(): Partial<State> {
    return { failed: true }
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children
    return this.props.fallback ?? <ErrorNote />
  }
}

function ErrorNote() {
  const labels = useLabels()
  return (
    <div className="tl-note" data-type="error">
      {labels.unshown}
    </div>
  )
}
