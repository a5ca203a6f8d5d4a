/** Answers a prompt with the steps of one turn. */
export type Agent = (prompt: string, context: AgentContext) => readonly Step[]

export interface AgentContext {
  readonly backend: 'aex' | 'nah'
  /** Counts from 1 within a session. */
  readonly turn: number
}

export type Step =
  /** One message. A `Wait` among the parts stops it at that point. */
  | { readonly type: 'say'; readonly text: string | readonly (string | Wait)[] }
  /** The calls run in parallel. */
  | { readonly type: 'tools'; readonly calls: readonly ScriptedCall[] }
  | { readonly type: 'wait'; readonly until: Wait }
  | { readonly type: 'compact' }
  | { readonly type: 'result'; readonly value: unknown }
  | ({ readonly type: 'file' } & ScriptedFile)
  | { readonly type: 'suspend'; readonly question?: string }
  | { readonly type: 'fail'; readonly message: string; readonly failureClass?: string }
  /** Ends the turn, after one last message if there is a `wrapUp`. */
  | { readonly type: 'limit'; readonly limit: 'steps' | 'tokens' | 'time'; readonly wrapUp?: string }

export interface ScriptedCall {
  readonly name: string
  /** Default: an id that is unique within the session. */
  readonly id?: string
  readonly input?: Readonly<Record<string, unknown>>
  readonly output?: unknown
  readonly isError?: boolean
  /** Default: about the pace's `toolMs`. */
  readonly duration?: Wait
  readonly needsApproval?: boolean
}

export interface ScriptedFile {
  readonly name: string
  readonly content: string
  readonly contentType?: string
}

/** Milliseconds, a promise, or a gate. */
export type Wait = number | PromiseLike<unknown> | Gate

/** A point where the agent stands still until a test lets it go on. */
export interface Gate {
  /** Resolves once the agent has arrived. */
  readonly reached: Promise<void>
  readonly open: () => void
  /** The agent's side: announces its arrival, and resolves once the gate is open. */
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

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T>(): { promise: Promise<T>; resolve: (value: T) => void } {
  let resolve!: (value: T) => void
  const promise = new Promise<T>((settle) => (resolve = settle))
  return { promise, resolve }
}
