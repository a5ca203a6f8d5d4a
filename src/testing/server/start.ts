// This entry must load, and its types must check, in an app that lacks hono and ws. Import neither here.
import type { IncomingMessage } from 'node:http'
import type { StoredPrompt } from './aex-journal.ts'
import type { Faults } from './faults.ts'
import type { LocalServerOptions } from './options.ts'
import type { WireRecord } from './wire.ts'

export interface LocalServer {
  /** aex's base URL. nah's endpoint is `${url}/nah`. */
  readonly url: string
  readonly apiKey: string
  readonly faults: Faults
  /** Every request so far, WebSocket handshakes included, oldest first. */
  readonly requests: readonly SeenRequest[]
  /** A session's stored aex envelopes, or all its nah frames, even those that nah can no longer replay. */
  journal(sessionId: string): WireRecord[]
  /** The prompts that started a turn in a session. */
  prompts(sessionId: string): string[]
  openSockets(): number
  openStreams(): number
  /** Serves a stored aex log as an idle session, and returns its id: the envelopes' `subject`. */
  load(envelopes: readonly WireRecord[], prompts?: readonly StoredPrompt[]): string
  close(): Promise<void>
}

export interface SeenRequest {
  readonly method: string
  readonly path: string
  readonly query: Readonly<Record<string, string>>
  readonly headers: Readonly<IncomingMessage['headers']>
  /** Present when the body is JSON. */
  readonly body?: unknown
}

/**
 * Serves a scripted agent over aex's and nah's protocols, on a free loopback port.
 * It needs the optional peers `hono`, `@hono/node-server` and `ws`.
 */
export async function startLocalServer(options: LocalServerOptions = {}): Promise<LocalServer> {
  await requirePeers()
  const { listen } = await import('./listen.ts')
  return listen(options)
}

/** Node's own error would name one missing package at a time, and no version. */
async function requirePeers(): Promise<void> {
  try {
    await Promise.all([import('hono'), import('@hono/node-server'), import('ws')])
  } catch (cause) {
    throw new Error(
      'startLocalServer() needs three packages that turnline does not install. Add them with:\n' +
        '  npm install --save-dev hono@5 @hono/node-server@2 ws@8',
      { cause },
    )
  }
}
