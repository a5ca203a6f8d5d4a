// A session's log and the state that subscribers see. Records are folded and published at most once a frame.
import { createStore as createObservable } from 'zustand/vanilla'
import type { TurnlineError } from '../../net/errors.ts'
import { createEmitter } from '../../util/emitter.ts'
import type { Dialect } from '../timeline/dialect.ts'
import { createFold } from '../timeline/fold.ts'
import type { Timeline } from '../timeline/timeline.ts'
import { EMPTY_TIMELINE } from '../timeline/view.ts'
import { onNextFrame } from './frame.ts'
import type { Capability, StorageReport } from './transport.ts'

export type ConnectionState = 'connecting' | 'live' | 'reconnecting' | 'failed'

export interface SessionState extends StorageReport {
  readonly timeline: Timeline
  readonly connection: ConnectionState
  /** Why the connection failed. */
  readonly error?: TurnlineError
  /** Why the last message failed. */
  readonly sendError?: TurnlineError
  /** What the backend can do. Empty until the connection opens. */
  readonly can: Readonly<Partial<Record<Capability, boolean>>>
}

/** The state of a session that has not been opened. */
export const INITIAL_STATE: SessionState = { timeline: EMPTY_TIMELINE, connection: 'connecting', can: {} }

export interface Store {
  /** The state that was last published: what the user sees. */
  readonly getState: () => SessionState
  readonly subscribe: (listener: (state: SessionState, previous: SessionState) => void) => () => void
  /** Publishes a change to anything but the timeline. */
  readonly setState: (change: Partial<SessionState>) => void
  /** The log, with the records that have not been published yet. */
  readonly records: () => readonly unknown[]
  /** The timeline of all those records. Decide by this one, which is never behind. Asking notifies nobody. */
  readonly timeline: () => Timeline
  /** Adds records to the log. They are published before the next frame. */
  readonly append: (records: readonly unknown[]) => void
  /** Puts records in the place of the whole log. */
  readonly reset: (records: readonly unknown[]) => void
  /** Publishes the timeline now, together with any other change, and gives it. */
  readonly flush: (change?: Partial<SessionState>) => Timeline
  readonly cancelFlush: () => void
  /** A listener may append records, which are then part of that flush. Returns a function that stops listening. */
  readonly beforeFlush: (listener: () => void) => () => void
}

export function createStore(dialect: Dialect): Store {
  const flushing = createEmitter<[]>()
  const observable = createObservable<SessionState>(() => INITIAL_STATE)
  let fold = createFold(dialect)
  /** Present while a flush is scheduled. */
  let unschedule: (() => void) | undefined

  function append(records: readonly unknown[]): void {
    fold.add(records)
    unschedule ??= onNextFrame(() => flush())
  }

  function flush(change?: Partial<SessionState>): Timeline {
    flushing.emit()
    cancelFlush()
    const timeline = fold.timeline()
    if (change || timeline !== observable.getState().timeline) observable.setState({ ...change, timeline })
    return timeline
  }

  function cancelFlush(): void {
    unschedule?.()
    unschedule = undefined
  }

  return {
    getState: observable.getState,
    subscribe: observable.subscribe,
    setState: observable.setState,
    records: () => fold.records(),
    timeline: () => fold.timeline(),
    append,
    reset(records) {
      fold = createFold(dialect)
      append(records)
    },
    flush,
    cancelFlush,
    beforeFlush: flushing.on,
  }
}
