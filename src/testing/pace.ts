import { sleep } from '../net/retry.ts'
import type { ScriptedCall, Wait } from './script.ts'

export interface PaceOptions {
  /** Makes 0 the default of every delay. */
  readonly instant?: boolean
  /** Before the first token of each model call. Default 350. */
  readonly thinkMs?: number
  /** Before each token. Default 18. */
  readonly tokenMs?: number
  /** A typical tool call; those with more output take longer. Default 700. */
  readonly toolMs?: number
}

/** The waits of one turn. Each rejects as soon as `signal` aborts. */
export interface Pace {
  wait(until: Wait): Promise<void>
  think(): Promise<void>
  work(call: ScriptedCall): Promise<void>
  speak(text: string | readonly (string | Wait)[], onToken: (token: string) => void): Promise<void>
}

export const PACE = { thinkMs: 350, tokenMs: 18, toolMs: 700 } as const

/** Cuts text into pieces about the size of a model's tokens. */
export function tokensOf(text: string): string[] {
  return text.match(/\s*\S{1,8}|\s+/gu) ?? []
}

/** How long a call with no `duration` takes: from 0.3 to 2.5 times `toolMs`, by the length of its output. */
export function workMs({ output = '' }: ScriptedCall, toolMs: number): number {
  return toolMs * Math.min(2.5, 0.3 + JSON.stringify(output).length / 400)
}

export function createPace(options: PaceOptions, signal: AbortSignal): Pace {
  const scale = options.instant ? 0 : 1
  const {
    thinkMs = PACE.thinkMs * scale,
    tokenMs = PACE.tokenMs * scale,
    toolMs = PACE.toolMs * scale,
  } = options

  async function wait(until: Wait): Promise<void> {
    signal.throwIfAborted()
    if (until === Infinity) await abortable(new Promise(() => {}), signal)
    else if (typeof until !== 'number') await abortable('pass' in until ? until.pass() : until, signal)
    else if (until > 0) await sleep(until, signal)
  }

  return {
    wait,
    think: () => wait(thinkMs),
    work: (call) => wait(call.duration ?? workMs(call, toolMs)),
    async speak(text, onToken) {
      for (const part of typeof text === 'string' ? [text] : text) {
        if (typeof part !== 'string') {
          await wait(part)
          continue
        }
        for (const token of tokensOf(part)) {
          await wait(tokenMs)
          onToken(token)
        }
      }
    },
  }
}

function abortable(promise: PromiseLike<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason)
    signal.addEventListener('abort', abort, { once: true })
    void Promise.resolve(promise)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort))
  })
}
