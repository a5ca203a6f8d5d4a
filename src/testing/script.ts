import type { Attachment, Notice } from '../core/timeline/timeline.ts'

/** Answers a prompt with the steps of one turn. */
export type Agent = (prompt: string, context: AgentContext) => readonly Step[]

export interface AgentContext {
  readonly backend: string
  /** Counts from 1 within a session. */
  readonly turn: number
}

/** One thing that happens in a session. The functions in `steps.ts`, such as `say()` and `tools()`, make them. */
export type Step =
  | { readonly type: 'user'; readonly text: string; readonly files?: readonly Attachment[] }
  | { readonly type: 'steer'; readonly text: string }
  | { readonly type: 'answer'; readonly approved: boolean; readonly reason?: string }
  | { readonly type: 'cancel' }
  | { readonly type: 'cost'; readonly usd: number | 'pending' | 'unavailable' }
  | { readonly type: 'disconnect'; readonly ms: number }
  | { readonly type: 'notice'; readonly notice: Notice }
  | { readonly type: 'say' | 'think'; readonly text: string | readonly (string | Wait)[] }
  | { readonly type: 'tools'; readonly calls: readonly ScriptedCall[] }
  | { readonly type: 'wait'; readonly until: Wait }
  | { readonly type: 'compact' }
  | { readonly type: 'result'; readonly value: unknown }
  | ({ readonly type: 'file' } & ScriptedFile)
  | { readonly type: 'suspend'; readonly question?: string }
  | { readonly type: 'fail'; readonly message: string; readonly failureClass?: string }
  | { readonly type: 'limit'; readonly limit: 'steps' | 'tokens' | 'time'; readonly wrapUp?: string }

export interface ScriptedCall {
  readonly name: string
  /** Default: an id that is unique within the session. */
  readonly id?: string
  readonly input?: Readonly<Record<string, unknown>>
  readonly output?: unknown
  readonly isError?: boolean
  /** Default: about the pace's `toolMs`. With `Infinity`, the call never returns. */
  readonly duration?: Wait
  /** A string is the reason to show. */
  readonly needsApproval?: boolean | string
}

export interface ScriptedFile {
  readonly name: string
  readonly content: string
  readonly contentType?: string
}

/** Milliseconds, a promise, or a gate. */
export type Wait = number | PromiseLike<unknown> | Gate

/** A point in a scenario. A clock can play up to it, and the local server's agent waits there until it is opened. */
export interface Gate {
  /** Resolves once the agent has arrived. */
  readonly reached: Promise<void>
  readonly open: () => void
  /** Called by the agent when it arrives. Resolves once the gate is open. */
  readonly pass: () => Promise<void>
}

export function createGate(): Gate {
  const arrival = deferred<void>()
  const opening = deferred<void>()
  return {
    reached: arrival.promise,
    open: () => opening.resolve(),
    pass() {
      arrival.resolve()
      return opening.promise
    },
  }
}

/** `Promise.withResolvers`, which Safari lacks before 17.4. */
export function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve!: (value: T) => void
  const promise = new Promise<T>((settle) => {
    resolve = settle
  })
  return { promise, resolve }
}
