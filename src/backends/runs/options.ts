import type { RecordObject } from '../../core/log/record.ts'
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { HttpOptions } from '../../net/http.ts'
import type { RetryOptions } from '../../net/retry.ts'

/** For a backend that keeps nothing between runs: each request carries the conversation so far. */
export interface RunOptions<Message = unknown> extends HttpOptions {
  /** It may be relative in a browser. */
  readonly url: string
  /** More fields for each request's body. A function is called for each request. */
  readonly body?: object | ((sessionId: string) => object | Promise<object>)
  /** Reshapes the body, for a route that expects another. */
  readonly prepare?: (body: { readonly messages: Message[]; readonly [field: string]: unknown }) => unknown
  /** A saved session: what `save` was given, or only its messages. Without it, the browser keeps the sessions. */
  readonly load?: (sessionId: string, signal: AbortSignal) => Loaded | Promise<Loaded>
  /**
   * Called as the conversation changes, one call at a time. It has failed if it throws, or gives a `Response` that is
   * not OK. A failure shows in the timeline, and is tried again. The signal aborts after 30 seconds.
   */
  readonly save?: (conversation: Conversation<Message>, signal: AbortSignal) => unknown
  /** Called at Stop, to tell a server that goes on without its request, as one that can resume does. */
  readonly cancel?: (sessionId: string) => unknown
  /** By name. */
  readonly tools?: Readonly<Record<string, BrowserTool>>
  /** Default: up to 5 pictures or PDFs of 5 MB each. */
  readonly attachments?: Partial<AttachmentLimits> | false
  /** Gets each record as it arrives, those that the timeline does not show included. */
  readonly onRecord?: (record: RecordObject, sessionId: string) => void
  /** How long the server may be silent before the run counts as dropped. Default 300,000. */
  readonly silenceMs?: number
  readonly retry?: RetryOptions
}

export interface Conversation<Message = unknown> {
  readonly sessionId: string
  /** In the backend's own format. They are those of the versions that are shown. */
  readonly messages: Message[]
  readonly state?: unknown
  /** The whole log. Unlike the messages, it brings back the very same timeline, with all its versions. */
  readonly records: readonly unknown[]
  /**
   * One more than that of the copy which this is based on, and 1 at first. Store it, give it back from `load`, and refuse
   * with status 409 a save whose revision is not the next. The kit then loads, merges and saves again.
   */
  readonly revision: number
}

export type Saved = Partial<Omit<Conversation, 'messages'>> & { readonly messages?: readonly unknown[] }

type Loaded = readonly unknown[] | Saved | null | undefined

/** A tool whose result comes from the browser. */
export interface BrowserTool<Input = never> {
  /** These two are sent to a backend that learns of tools from the request. */
  readonly description?: string
  readonly parameters?: object
  /**
   * Nothing has checked the model's input. What it throws is the call's error.
   * Without it, the turn waits for `respond({ toolCallId, data })`.
   */
  readonly execute?: (
    input: Input,
    context: { readonly sessionId: string; readonly toolCallId: string; readonly signal: AbortSignal },
  ) => unknown
}
