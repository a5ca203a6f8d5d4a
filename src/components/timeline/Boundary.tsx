'use client'
import { Component, type ReactNode } from 'react'

interface Props {
  /** A new value gives the children another try. */
  readonly subject: unknown
  readonly fallback: ReactNode
  readonly children: ReactNode
}

interface State {
  readonly subject?: unknown
  readonly failed?: boolean
}

/** Keeps a renderer that throws from taking down more than its own row. React reports the error itself. */
export class Boundary extends Component<Props, State> {
  override state: State = {}

  static getDerivedStateFromProps({ subject }: Props, state: State): State | null {
    return subject === state.subject ? null : { subject, failed: false }
  }

  static getDerivedStateFromError(): State {
    return { failed: true }
  }

  override render(): ReactNode {
    return this.state.failed ? this.props.fallback : this.props.children
  }
}
