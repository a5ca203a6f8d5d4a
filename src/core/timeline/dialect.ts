import type { RecordFormat, RecordObject } from '../log/record.ts'
import type { TurnlineEvent } from './events.ts'
import type { Item, Notice, Turn } from './timeline.ts'

/** Gives an event to the reducer, which has applied it by the time this returns. */
export type Emit = (event: TurnlineEvent) => void

/** Turns one backend's records into events. It is pure: no I/O, no clock, no randomness. */
export interface Dialect<State = unknown> extends RecordFormat {
  readonly name: string
  /** Whether a record looks like this backend's. */
  recognizes(record: RecordObject): boolean
  /** A fresh state for `read` to change. It must survive `structuredClone`. */
  start(): State
  /** Throw for a malformed record, before emitting anything: it becomes a diagnostic. */
  read(record: RecordObject, emit: Emit, state: State, soFar: TimelineSoFar): void
  /** Reads the kit's local records in place of `readLocal`, for a backend that gives them rules of its own. */
  readLocal?(record: RecordObject, emit: Emit, state: State, soFar: TimelineSoFar): void
  /** Sees each local record, such as a prompt or a cancel, once it has been read. */
  note?(record: RecordObject, state: State): void
}

/** A live, read-only view of what the events so far have built, for a record that builds on it, as a patch does. */
export interface TimelineSoFar {
  readonly items: readonly Item[]
  readonly turns: readonly Turn[]
  /** The value of the last `state` event. */
  sharedState(): unknown
  /** The notice with this `part`. */
  notice(part: string): Notice | undefined
  /** Whether the last turn's ending is only a guess. */
  endedTentatively(): boolean
}
