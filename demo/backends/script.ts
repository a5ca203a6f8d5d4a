// Finds the place in a scenario for a backend that keeps nothing between requests.
import { type AgentContext, type PaceOptions, say, type ScriptedCall, type Step } from 'turnline/testing'
import { allInput, Meter } from '../../src/testing/meter.ts'

/** What the history says of the turn so far. */
export interface TurnSoFar extends AgentContext {
  /** The names of the prompt's attachments. */
  readonly files: readonly string[]
  /** The turn's calls, by id. */
  readonly calls: ReadonlyMap<string, { readonly output?: unknown; readonly denied?: boolean }>
}

export interface ScriptOptions extends PaceOptions {
  /** Any `Agent` will do. It is asked again before each model call. */
  readonly agent?: (prompt: string, turn: TurnSoFar) => readonly Step[]
}

export interface Call extends ScriptedCall {
  readonly id: string
  /** The work of a sub-agent that this call starts. */
  readonly steps?: readonly Step[]
}

/** One model call: what it says, then the tools that it asks for. */
export interface Round {
  readonly steps: Step[]
  calls: Call[]
}

export function roundsOf(steps: readonly Step[], prefix: string | number): Round[] {
  let round: Round = { steps: [], calls: [] }
  const rounds = [round]
  for (const step of steps) {
    if (step.type !== 'tools') round.steps.push(step)
    else {
      round.calls = step.calls.map((call, at) => ({
        ...call,
        id: call.id ?? `call-${prefix}-${rounds.length}-${at + 1}`,
      }))
      rounds.push((round = { steps: [], calls: [] }))
    }
  }
  return rounds
}

/** The first round that has not been played. */
export function nextRound(rounds: readonly Round[], { calls: made }: TurnSoFar): Round {
  const index = rounds.findIndex(({ calls }) => !calls.some(({ id }) => made.has(id)))
  const round = rounds[index]!
  const denied = rounds[index - 1]?.calls.find(({ id }) => made.get(id)?.denied)
  // The rest of a script that counted on a yes would tell of work that was never done.
  return denied && !round.steps.some((step) => step.type === 'answer' && !step.approved)
    ? { steps: [say(`The \`${denied.name}\` call was denied, so I stopped there.`)], calls: [] }
    : round
}

/** Invented, as on the local server. */
export function usageOf(history: unknown, round: Round) {
  const meter = new Meter()
  // A model does not read an attachment as text.
  meter.read(JSON.stringify(history).replace(/[\w+/]+/g, (word) => word.slice(0, 2000)))
  meter.write([round.steps, round.calls.map(({ name, input }) => [name, input])])
  const tokens = meter.bill()
  return { input: allInput(tokens), cached: tokens.cacheRead, output: tokens.output }
}
