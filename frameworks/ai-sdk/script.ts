// What the mock model says, in no framework's terms.
import { once } from 'node:events'

/** One entry of the conversation, as the model was given it. */
export type Entry =
  | { readonly kind: 'user' | 'assistant'; readonly text: string }
  | { readonly kind: 'call'; readonly id: string }
  | { readonly kind: 'result'; readonly id: string; readonly text: string }

export type Piece =
  | { readonly text: string }
  | { readonly id: string; readonly name: string; readonly json: string }

export interface Script {
  readonly answer: (entries: readonly Entry[], signal: AbortSignal | undefined) => AsyncGenerator<Piece>
  /** The conversation that the model was given each time. */
  readonly prompts: (readonly Entry[])[]
  /** How many of its answers were aborted. */
  readonly aborts: () => number
}

export function createScript(): Script {
  const prompts: (readonly Entry[])[] = []
  let calls = 0
  let aborts = 0
  const call = (name: string, input: object) => ({ id: `call-${++calls}`, name, json: JSON.stringify(input) })

  async function* answer(entries: readonly Entry[], signal: AbortSignal | undefined): AsyncGenerator<Piece> {
    prompts.push(entries)
    const last = entries.at(-1)
    const prompt = last?.kind === 'user' ? last.text : undefined
    if (prompt === undefined) yield { text: 'Done' }
    else if (prompt === 'Balance') yield call('balance', {})
    else if (prompt === 'Pay') yield call('pay', { amount: 5 })
    else if (prompt === 'Pay twice') yield* [call('pay', { amount: 5 }), call('pay', { amount: 7 })]
    else if (prompt === 'Both') yield* [call('balance', {}), call('pay', { amount: 5 })]
    else if (prompt === 'Ramble') {
      yield { text: 'Well' }
      if (!signal) throw new Error('The model was given no signal.')
      if (!signal.aborted) await once(signal, 'abort')
      aborts++
      signal.throwIfAborted()
    } else yield* [{ text: 'Good ' }, { text: 'day' }]
  }

  return { answer, prompts, aborts: () => aborts }
}
