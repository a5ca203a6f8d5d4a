/** Token counts. Each input token is in exactly one of `fresh`, `cacheRead` and `cacheWrite`. */
export interface Tokens {
  readonly fresh: number
  readonly cacheRead: number
  readonly cacheWrite: number
  readonly output: number
}

const SYSTEM_PROMPT_TOKENS = 2400
const UNCACHED_TOKENS_PER_CALL = 12
const NO_TOKENS: Tokens = { fresh: 0, cacheRead: 0, cacheWrite: 0, output: 0 }

/** Counts tokens as a provider with a prompt cache would, at four characters to the token. */
export class Meter {
  total: Tokens = NO_TOKENS
  calls = 0
  #cached = SYSTEM_PROMPT_TOKENS
  #unread = 0
  #written = 0

  /** Notes input for the next model call. */
  read(content: unknown): void {
    this.#unread += countTokens(content)
  }

  /** Notes output of the current model call. */
  write(content: unknown): void {
    this.#written += countTokens(content)
  }

  /** Bills one model call for what was read and written since the last. */
  bill(): Tokens {
    const call = {
      fresh: UNCACHED_TOKENS_PER_CALL,
      cacheRead: this.#cached,
      cacheWrite: this.#unread,
      output: this.#written,
    }
    this.total = {
      fresh: this.total.fresh + call.fresh,
      cacheRead: this.total.cacheRead + call.cacheRead,
      cacheWrite: this.total.cacheWrite + call.cacheWrite,
      output: this.total.output + call.output,
    }
    this.calls++
    this.#cached += this.#unread
    this.#unread = this.#written
    this.#written = 0
    return call
  }

  /** Starts a new total for the same conversation. */
  restart(): void {
    this.total = NO_TOKENS
    this.calls = 0
  }
}

export function allInput({ fresh, cacheRead, cacheWrite }: Tokens): number {
  return fresh + cacheRead + cacheWrite
}

/** What the tokens cost, at invented prices. */
export function modelCostUsd({ fresh, cacheRead, cacheWrite, output }: Tokens): number {
  return Math.round(fresh * 3 + cacheRead * 0.3 + cacheWrite * 3.75 + output * 15) / 1e6
}

function countTokens(content: unknown = ''): number {
  return Math.ceil((typeof content === 'string' ? content : JSON.stringify(content)).length / 4)
}
