import type { TurnlineError } from '../../net/errors.ts'
import type { Dialect } from '../timeline/dialect.ts'
import type { Attachment, OutgoingMessage, SessionStatus, Timeline } from '../timeline/timeline.ts'
import type { Database } from './database.ts'

/** All the I/O for one backend. Its optional methods, and its connections', are its capabilities. */
export interface Transport {
  readonly dialect: Dialect
  /** Starts feeding a session's records to `link`, until `link.signal` aborts. */
  connect(link: SessionLink): Connection
  /** Sending the same message id twice starts one turn. */
  readonly idempotent?: boolean
  /** The files that the composer lets a user attach. Without it or `takesFiles`, a message with files is refused. */
  readonly attachments?: AttachmentLimits
  /** Code may send files, although the composer offers none. */
  readonly takesFiles?: boolean
  /** Opens a session and gives its id. If that makes a request, a retry with the same `key` must give the same session. Default: a random id. */
  readonly open?: (options: { readonly key: string; readonly signal: AbortSignal }) => Promise<string>
  readonly list?: (options: {
    readonly cursor?: string
    readonly signal?: AbortSignal
  }) => Promise<SessionPage>
  readonly firstPrompt?: (sessionId: string, signal: AbortSignal) => Promise<string | undefined>
  /** A temporary link to the session's whole log. */
  readonly archiveLink?: (sessionId: string) => Promise<{ readonly url: string; readonly expiresAt: string }>
  readonly remove?: (sessionId: string) => Promise<void>
  readonly files?: (
    sessionId: string,
    signal: AbortSignal,
    options?: OutputOptions,
  ) => Promise<readonly OutputFile[]>
  /** For a transport that keeps conversations in the browser: what it has there for one user. */
  readonly kept?: (database: Database) => KeptSessions
}

export interface KeptSessions {
  /** The ids of the sessions that have records which are not saved yet. Opening such a session saves them. */
  readonly unsaved: () => Promise<string[]>
  /** Present when the browser has the only copy of each conversation. It stands in for the transport's `list`. */
  readonly list?: () => Promise<SessionPage>
  /** Erases what the browser has of a session that was deleted, and tells the other tabs. */
  readonly remove: (sessionId: string) => Promise<void>
}

/** What a transport says of how the conversation is stored. */
export interface StorageReport {
  readonly unsaved?: Unsaved
  /** Why the browser cannot keep the conversation: its storage is full or blocked. */
  readonly storageError?: TurnlineError
  /** A request or a save was refused for its size, and `dropFiles` would make it smaller. */
  readonly hasTooManyFiles?: boolean
}

/** Part of the conversation is not in the app's store yet. */
export interface Unsaved {
  /** A save has failed, or is taking long. Until then there is nothing to tell the user. */
  readonly isOverdue: boolean
  /** The browser has that part, and keeps it after the tab has closed. */
  readonly isKept: boolean
}

export interface AttachmentLimits {
  /** Media types, such as `application/pdf` or `image/*`. */
  readonly accept: readonly string[]
  /** For each file, once a picture has been scaled down. */
  readonly maxBytes: number
  /** For each message. */
  readonly maxFiles: number
  /** A picture with a longer side, in pixels, is scaled down to this. Default 2048; `false` scales none. */
  readonly maxImageSide?: number | false
  /** Stores a file and gives its URL, which the message carries in place of the bytes. `signal` aborts if the file is removed. */
  readonly upload?: (file: File, options: { readonly signal: AbortSignal }) => Promise<string>
}

export interface OutputFile extends Attachment {
  readonly id: string
  readonly name: string
  readonly bytes?: number
  readonly createdAt?: number
  /** Asks the backend for a fresh download link. */
  readonly link?: () => Promise<string>
}

export interface OutputOptions {
  /** `ready`, the default, gives each file its `url`, which may cost a request for each. `on-demand` leaves that to `link`. */
  readonly links?: 'ready' | 'on-demand'
}

export interface SessionSummary {
  readonly id: string
  readonly status: SessionStatus
  /** The backend could not be asked about this session, so its `status` of `idle` is only a placeholder. */
  readonly isStatusUnknown?: boolean
  /** Its last turn failed, timed out or reached a limit. */
  readonly failed?: boolean
  /** `useSessions` sets it when a message in this browser is undelivered or has failed, and waits for the user. */
  readonly hasUnsent?: boolean
  readonly title?: string
  readonly model?: string
  readonly createdAt?: number
  readonly updatedAt?: number
}

export interface SessionPage {
  readonly sessions: readonly SessionSummary[]
  readonly nextCursor?: string
}

/** What a transport can do to the session that it feeds. */
export interface SessionLink {
  readonly sessionId: string
  readonly signal: AbortSignal
  append(records: readonly unknown[]): void
  /** Puts these records in the place of the whole log, as when a version is erased. */
  reset(records: readonly unknown[]): void
  /** Appends a local record that the backend's history will lack, and brings it back after a reload. */
  remember(record: unknown): void
  readonly pins: Pins
  /** Say `live` once the history has been appended. Messages wait for that. */
  setState(state: 'live' | 'reconnecting'): void
  /** Gives up, and closes the connection. */
  fail(error: unknown): void
  /** Retains the session: it stays open with nobody watching, until the function it returns is called. */
  hold(): () => void
  /** The log so far, with all its versions. It need not be empty at the start. */
  records(): readonly unknown[]
  timeline(): Timeline
  /** The user's part of the browser's storage. Absent on a server, and with `storage={false}`. */
  readonly database?: Database
  /** Aborts when the user has gone, even after the session has closed. Save nothing from then on. */
  readonly signedOut?: AbortSignal
  /** True from `clearDrafts` until the user acts. Meanwhile, only read: save nothing, and take up no run. */
  readonly isDormant?: () => boolean
  /** Calls back whenever new records are about to be shown, until the connection closes. */
  beforeShow(listener: () => void): void
  /** Changes the fields that are given. */
  report(change: StorageReport): void
}

/**
 * Local records that each belong beside one of the backend's. They are stored as the draft is, so other tabs get them
 * too. The transport puts them in the log, since only it can tell where they go, and whether that place still exists.
 */
export interface Pins {
  read(): readonly unknown[]
  add(record: unknown): void
  /** Calls back when this tab or another has added one, until the connection closes. */
  onChange(listener: () => void): void
}

/** What a paused turn waits for: an approval, or the data that a tool or a question asked for. */
export type Answer =
  | { readonly approved: boolean; readonly toolCallId?: string; readonly reason?: string }
  | { readonly toolCallId: string; readonly data: unknown }

/** A method rejects with code `session_busy` to say that the message was not taken and should wait. */
export interface Connection {
  /** Starts a turn. Before it resolves, it appends a `prompt` record whose `pendingId` is the message's id. */
  send(message: OutgoingMessage, signal?: AbortSignal): Promise<void>
  /** Hands a message to the running turn. The backend's own records then say what becomes of it. */
  steer?(message: OutgoingMessage): Promise<void>
  followUp?(message: OutgoingMessage): Promise<void>
  cancel?(): Promise<void>
  respond?(answer: Answer): Promise<void>
  suspend?(): Promise<void>
  resume?(): Promise<void>
  /** `send` heeds a message's `replaces`. Without it, such a message is refused. */
  readonly replace?: true
  /** Appends and stores the `show` record. Without it, the choice of version lasts only as long as the page. */
  showVersion?(turnId: string, index: number): Promise<void>
  /** Resolves once the version is gone from wherever the session is stored. */
  deleteVersion?(turnId: string): Promise<void>
  /** Erases the files in the messages so far. */
  dropFiles?(): Promise<void>
  /** Resolves once no save is under way. */
  idle?(): Promise<unknown>
}

export type Capability = Exclude<keyof Connection, 'send' | 'idle'>
