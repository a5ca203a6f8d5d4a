import type { RecordObject } from '../log/record.ts'
import type { TurnlineEvent } from './events.ts'
import type { State as ReducerState } from './reducer/state.ts'

export type Emit = (event: TurnlineEvent) => void

/** Turns one backend's records into events. It is pure: no I/O, no clock, no randomness. */
export interface Dialect<State = unknown> {
  readonly name: string
  /** Whether a record looks like this backend's. */
  recognizes(record: RecordObject): boolean
  /** Records that share a key are one record. Without a key, a record is never a duplicate. */
  key?(record: RecordObject): string | number | undefined
  /** The record's place in the session. Without one, it stays where it arrived. */
  order?(record: RecordObject): number | undefined
  /** A fresh state for `read` to change. It must survive `structuredClone`. */
  start(): State
  /** Throw for a malformed record, before emitting anything: it becomes a diagnostic. */
  read(record: RecordObject, emit: Emit, state: State): void
  /** Sees each local record, such as a prompt or a cancel, once core has folded it. */
  note?(record: RecordObject, state: State): void
  /** `reduceParts`, for a backend that names its parts. Apps on other backends do not bundle it. */
  readonly reduce?: (state: ReducerState, event: TurnlineEvent) => void
}
