import type { AexInput, AexSessionConfig } from '../backends/aex/wire.ts'

type Awaitable<T> = T | Promise<T>

export interface Caller {
  /** What `identify` returned. */
  readonly caller: string
  readonly request: Request
}

/** `approve` covers denials too, and `read` covers events, prompts, tickets and output files. */
export type Action =
  | { readonly action: 'open' | 'list'; readonly sessionId?: undefined }
  | { readonly action: 'send'; readonly sessionId: string; readonly message: AexInput }
  | {
      readonly action: 'read' | 'cancel' | 'approve' | 'suspend' | 'resume' | 'archive' | 'delete'
      readonly sessionId: string
    }

/** Only `true` allows. A `reason` is shown to the user. */
export type Verdict = boolean | undefined | { readonly reason: string }

export type ListedSession = string | { readonly id: string; readonly title?: string }

export interface AexHandlerOptions {
  /** The workspace key. */
  readonly apiKey: string
  /** Default `https://api.aex.dev`. */
  readonly baseUrl?: string
  /** The id of the signed-in user or customer. Without one, the request is refused. */
  readonly identify: (request: Request) => Awaitable<string | null | undefined>
  readonly authorize: (attempt: Caller & Action) => Awaitable<Verdict>
  /** A new session's configuration. Without it, no session can be opened. */
  readonly sessionConfig?: (opener: Caller) => Awaitable<AexSessionConfig>
  /** Awaited before the browser learns the id. A repeated request can report the same id again. */
  readonly onOpen?: (opened: Caller & { readonly sessionId: string }) => unknown
  /** The caller's sessions, in the order to show them. Without it, there is no list. */
  readonly listSessions?: (lister: Caller) => Awaitable<readonly ListedSession[]>
  /** Gets what the browser must not see: the workspace's troubles, and whatever these functions throw. Default `console.error`. */
  readonly onError?: (error: unknown, request: Request) => void
  /** Other origins whose pages may post here. CORS headers are the app's to add. */
  readonly allowedOrigins?: readonly string[]
  /** Default 1,048,576. */
  readonly maxBodyBytes?: number
  readonly fetch?: typeof fetch
}
