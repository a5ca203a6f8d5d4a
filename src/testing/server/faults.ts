import type { WireRecord } from './wire.ts'

export interface RequestMatch {
  readonly method?: string
  /** A string matches the end of the path. */
  readonly path?: string | RegExp
  /** How many matching requests are affected. Default 1. */
  readonly times?: number
}

export interface Refusal extends RequestMatch {
  readonly status: number
  readonly code: string
  readonly message?: string
  readonly retryAfterSeconds?: number
  /** More fields for the error body, such as `balanceUsd`. */
  readonly fields?: WireRecord
}

export interface Faults {
  /** Sends every socket and SSE frame twice. */
  duplicates: boolean
  /** aex's stream mode sends only whole messages. */
  noDeltas: boolean
  /** Refuses WebSocket handshakes. Tickets and HTTP still work. */
  blockSockets: boolean
  /** How many of the next socket tickets arrive already expired. */
  expiredTickets: number
  /** Cuts every open socket and SSE stream. */
  drop(): void
  /** The open sockets and SSE streams go silent without closing. New ones work. */
  halfOpen(): void
  /** The open sockets and SSE streams carry pongs and keep-alives, but no events. New ones work. */
  pongsOnly(): void
  /**
   * Cuts every connection, requests in flight included, and cuts new ones until `back` resolves or so many
   * milliseconds have passed. aex forgets its socket tickets, and keeps its journals and idempotency keys. nah forgets
   * its runs, pauses and log, and numbers its frames from 1 again.
   */
  restart(back: number | PromiseLike<unknown>): Promise<void>
  /** The next socket sends its newest stored event ahead of its replay. With `drop`, it is then cut instead of replaying. */
  overtake(options?: { readonly drop?: boolean }): void
  /** Answers the next matching requests with an error, without acting on them. */
  refuse(refusal: Refusal): void
  /** Acts on the next matching requests, then cuts the connection instead of answering. */
  loseResponse(match?: RequestMatch): void
  /**
   * An object's fields replace those of a valid next record, which is then stored and sent.
   * A string goes out as it is, on the session's open connections only.
   */
  inject(sessionId: string, record: WireRecord | string): void
}
