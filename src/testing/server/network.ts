import type { MiddlewareHandler } from 'hono'
import { sleep } from '../../net/retry.ts'
import type { Faults, Refusal, RequestMatch } from './faults.ts'
import { ApiError, type Env } from './http.ts'
import type { WireRecord } from './wire.ts'

/** An open WebSocket or SSE stream. */
export interface Connection {
  readonly kind: 'socket' | 'stream'
  readonly sessionId: string
  health: 'well' | 'pongs-only' | 'half-open'
  write(text: string): void
  drop(): void
}

interface Rule extends RequestMatch {
  times: number
  readonly refusal?: Refusal
}

interface Host {
  store(sessionId: string, record: WireRecord): void
  /** Drops the connections, the socket tickets and what nah has in memory, as a restart of the process would. */
  crash(): void
}

/** Implements `Faults`. Routes send their frames and requests through it, so that a test's faults apply. */
export class Network implements Faults {
  duplicates = false
  noDeltas = false
  blockSockets = false
  expiredTickets = 0
  /** The restarts in progress. */
  outages = 0
  overtaking: { readonly drop?: boolean } | undefined
  readonly connections: Set<Connection> = new Set()
  readonly #rules: Rule[] = []
  readonly #host: Host

  constructor(host: Host) {
    this.#host = host
  }

  drop(): void {
    for (const connection of this.connections) connection.drop()
    this.connections.clear()
  }

  halfOpen(): void {
    for (const connection of this.connections) connection.health = 'half-open'
  }

  pongsOnly(): void {
    for (const connection of this.connections) connection.health = 'pongs-only'
  }

  async restart(back: number | PromiseLike<unknown>): Promise<void> {
    this.outages++
    this.drop()
    this.#host.crash()
    try {
      await (typeof back === 'number' ? sleep(back) : back)
    } finally {
      this.outages--
    }
  }

  overtake(options: { readonly drop?: boolean } = {}): void {
    this.overtaking = options
  }

  refuse(refusal: Refusal): void {
    this.#rules.push({ ...refusal, times: refusal.times ?? 1, refusal })
  }

  loseResponse(match: RequestMatch = {}): void {
    this.#rules.push({ ...match, times: match.times ?? 1 })
  }

  inject(sessionId: string, record: WireRecord | string): void {
    if (typeof record !== 'string') return this.#host.store(sessionId, record)
    for (const connection of this.connections) {
      if (connection.sessionId !== sessionId) continue
      connection.write(connection.kind === 'socket' ? record : `data: ${record}\n\n`)
    }
  }

  deliver(connection: Connection, frame: string): void {
    if (connection.health !== 'well') return
    connection.write(frame)
    if (this.duplicates) connection.write(frame)
  }

  readonly intercept: MiddlewareHandler<Env> = async (c, next) => {
    const rule = this.#rules.find(
      ({ times, method = c.req.method, path = '' }) =>
        times > 0 &&
        method.toUpperCase() === c.req.method &&
        (typeof path === 'string' ? c.req.path.endsWith(path) : c.req.path.search(path) >= 0),
    )
    if (!rule) return next()
    rule.times--
    if (rule.refusal) {
      const { status, code, message = `Refused: ${code}.`, retryAfterSeconds, fields } = rule.refusal
      if (retryAfterSeconds !== undefined) c.header('retry-after', String(retryAfterSeconds))
      throw new ApiError(status, code, message, fields)
    }
    await next()
    c.env.outgoing.destroy()
  }
}
