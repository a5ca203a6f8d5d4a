// The model and the tools behind both routes. Like a real model, it gives every call that it makes a new id.
import { setTimeout as sleep } from 'node:timers/promises'
import { createRandom } from '../random.ts'
import { outputOf, type ToolName } from './contract.ts'
import type { Ledger } from './ledger.ts'

export interface Call {
  readonly id: string
  readonly name: ToolName
}

/** Where a request stands: its last prompt, and the last call that was made since. */
export interface Position {
  readonly prompt: string
  readonly lastCallId?: string
}

/** One answer of the model. One with no calls ends the turn. */
export interface Round {
  readonly words: AsyncIterable<string>
  readonly calls: readonly Call[]
}

export interface Agent {
  /** Counts a request to the route. */
  readonly begin: (position: Position) => void
  readonly next: (position: Position) => Round
  readonly execute: (toolCallId: string) => Promise<string>
  readonly fail: (error: unknown) => void
}

/** Answers a request's body with a stream. */
export type Route = (body: unknown, agent: Agent, signal: AbortSignal) => Promise<Response>

export function createAgent(seed: number, ledger: Ledger, onExecute: () => void): Agent {
  const { int, pick, chance } = createRandom(seed, 1)
  /** For each call, how many rounds its turn had had with it. */
  const depths = new Map<string | undefined, number>()
  let roundCount = 0

  async function* speak(words: readonly string[], pauseMs: number): AsyncIterable<string> {
    for (const word of words) {
      await sleep(pauseMs)
      yield word
    }
  }

  function next({ prompt, lastCallId }: Position): Round {
    roundCount++
    const depth = depths.get(lastCallId) ?? 0
    const hasCalls = chance([0.85, 0.5, 0.3][depth] ?? 0)
    const calls = Array.from({ length: hasCalls ? pick([1, 1, 2]) : 0 }, (_, index) => {
      const name = pick<ToolName>(['lookup', 'lookup', 'deploy', 'deploy', 'locate'])
      return { name, id: `${prompt}-${name}-${roundCount}-${index}` }
    })
    for (const { id, name } of calls) {
      depths.set(id, depth + 1)
      if (name === 'deploy') ledger.needsApproval.add(id)
    }
    // Now and then the text outlasts the pause between two saves.
    const pauseMs = chance(0.1) ? 350 : int(2, 20)
    return { calls, words: speak([`Answer ${roundCount} `, `to ${prompt}.`], pauseMs) }
  }

  return {
    next,
    begin({ prompt, lastCallId }) {
      ledger.requests.push(lastCallId ?? prompt)
      ledger.trace(`the route goes on from ${lastCallId ?? prompt}`)
    },
    async execute(toolCallId) {
      ledger.executed.push(toolCallId)
      ledger.note('call executed by the route')
      ledger.trace(`the route executes ${toolCallId}`)
      onExecute()
      await sleep(int(5, 50))
      return outputOf(toolCallId)
    },
    fail: (error) => void ledger.errors.push(`the route threw ${String(error)}`),
  }
}
