'use client'
import { useState } from 'react'
import type { Trace } from './trace.ts'

export type View = 'conversation' | 'events' | 'waterfall' | 'cost' | 'anomalies'

/** Everything that the user has chosen. It is flat, so that it fits in a URL. */
export interface InspectorState {
  readonly view?: View
  /** The selected record's index in the log. */
  readonly record?: number
  /** Time travel: the conversation is shown as it stood after this many records. */
  readonly position?: number
  /** Types and sources, separated by commas. */
  readonly filter?: string
  /** A turn's number. */
  readonly turn?: number
  readonly tool?: string
  /** Shows the records of the log channel too. */
  readonly logs?: boolean
  /** Shows each delta on a row of its own. */
  readonly deltas?: boolean
  readonly search?: string
}

export interface ViewProps {
  readonly trace: Trace
  readonly state: InspectorState
  readonly change: (change: InspectorState) => void
}

export interface Controllable<State> {
  /** Without it, the component keeps its own state. */
  readonly state?: State
  readonly onStateChange?: (state: State) => void
}

export function useControllable<State extends object>({
  state,
  onStateChange,
}: Controllable<State>): readonly [State, (next: State) => void] {
  const [own, setOwn] = useState({} as State)
  const set = (next: State) => {
    if (!state) setOwn(next)
    onStateChange?.(next)
  }
  return [state ?? own, set]
}
