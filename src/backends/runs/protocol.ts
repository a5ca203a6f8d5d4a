import type { RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import type { Dialect } from '../../core/timeline/dialect.ts'
import type { Timeline } from '../../core/timeline/timeline.ts'
import type { Framing } from '../../net/framing.ts'
import type { RunOptions } from './options.ts'

/** What the run engine needs to know of one backend. `Message` is the backend's own form of a message. */
export interface RunProtocol<Message> {
  readonly dialect: Dialect
  /** Default `sse`. */
  readonly framing?: Framing
  /** The conversation that these records tell. They are those of one path, with no other version among them. */
  messagesOf(records: readonly unknown[]): Message[]
  /** For messages that have room to note how their turn went, which is then known to an app that stores no records. */
  readonly notes?: {
    /** The messages of a path as they are saved. `timeline` is that of the same path. */
    add(messages: readonly Message[], timeline: Timeline): Message[]
    /** A saved message as `messagesOf` gives it. One that has no note comes back itself. */
    remove(message: unknown): unknown
  }
  /** Saved messages as records. `runStart` goes ahead of those that a resumed stream would repeat, or else last.
   * With `from`, the messages are one turn's, and the log has those before that index already. */
  recordsOf(
    saved: { readonly messages: readonly unknown[]; readonly state?: unknown; readonly from?: number },
    runStart: RecordObject,
  ): unknown[]
  /** The JSON to post for a run. `extra` is the app's `body` option. */
  bodyOf(run: Run, extra: object): { readonly messages: Message[] }
  /** Whether the answers that end this path can be sent. If not, as when no reply would mean no, the turn is stopped. */
  canResume?(records: readonly unknown[]): boolean
  /** Whether this run only clears the way for its prompt. If it succeeds, another run follows in the same turn. */
  isPrelude?(run: Run): boolean
  /** Whether a record may end its run. With it, the engine need not fold the log after every batch of tokens. */
  ends?(record: RecordObject): boolean
  /** Whether a record says that the server gave the run up, as it may when the request that began the run drops. */
  aborts?(record: RecordObject): boolean
  /** Whether a record gives a call its result. It is then shown only once the browser has stored it. */
  endsCall?(record: RecordObject): boolean
  /** A record for stream data that is not JSON, if it means something. */
  readText?(data: string): RecordObject | undefined
  /** Fewer records that fold to the same timeline, for `save`. */
  compact?(records: readonly unknown[]): unknown[]
  /** For a record that holds whole messages: the same without the user's `data:` files, or nothing if it has none. */
  withoutFiles?(record: RecordObject): RecordObject | undefined
  /** Records that keep what the next request must still know of an erased version. They must hold none of its content. */
  afterErase?(log: readonly unknown[], erased: readonly unknown[]): unknown[]
  /** Where a run in progress can be read again from its start. */
  readonly resumeUrl?: (sessionId: string) => string
  /** Whether a resumed stream that begins with this record repeats the last of these messages. */
  repeats?(first: RecordObject, messages: readonly Message[]): boolean
}

/** One request to the agent. */
export interface Run {
  readonly sessionId: string
  readonly runId: string
  /** The path that it continues, with the prompt or the answers that begin it. */
  readonly records: readonly unknown[]
  /** The same, with the records of all other versions too. */
  readonly log: readonly unknown[]
  /** It begins with a prompt, as opposed to answers or results. */
  readonly beginsTurn: boolean
  /** The shared state at the end of its path. */
  readonly state: unknown
  /** For a new version: the prompt that it replaces, and whether the new one is the `same`, as in a regenerate. */
  readonly replaced?: { readonly messageId: string; readonly same: boolean }
}

/** What the parts of the engine share, for one session. */
export interface Engine<Message = unknown> {
  readonly link: SessionLink
  readonly protocol: RunProtocol<Message>
  readonly options: RunOptions<Message>
}
