import type { InputText } from '../runs/toolInput.ts'
import { createShorthand, type Shorthand } from './expand.ts'
import { createLedger, type Ledger } from './verify.ts'

export interface AgUiDialectState extends Shorthand {
  run?: Run
  /** The last run failed, after which nothing but a new run may come. */
  failed?: boolean
  /** The log was made by the kit, and so has its prompts as local records. */
  ownPrompts?: boolean
  /** The last prompt, so that the server's echo of it is not shown again. */
  promptId?: string
  /** The next run belongs to the same turn as the last. */
  goesOn?: boolean
  /** The names of the turn's calls that have no result. */
  readonly unanswered: Map<string, string>
  /** Those of them that the last run was interrupted for. */
  interrupted: ReadonlySet<unknown>
  /** Calls whose result a snapshot has told ahead of the stream. */
  readonly foretold: Set<string>
  /** What each sub-agent goes under: a call's id, or its own heading. */
  readonly parents: Map<string, string>
  /** The sub-agents that have a place in this turn. */
  readonly present: Set<string>
}

export interface Run extends Ledger {
  readonly id?: unknown
  readonly inputs: Map<string, InputText & { readonly again: boolean }>
  /** Open messages that are not the agent's. Only the user's have text to keep. */
  readonly others: Map<string, { text?: string }>
  steps: number
}

export function createState(): AgUiDialectState {
  const turn = { unanswered: new Map(), foretold: new Set<string>(), present: new Set<string>() }
  return { ...createShorthand(), ...turn, interrupted: new Set(), parents: new Map() }
}

export function createRun(id?: unknown): Run {
  return { ...createLedger(), id, inputs: new Map(), others: new Map(), steps: 0 }
}

export function beginTurn(state: AgUiDialectState): void {
  for (const kept of [state.unanswered, state.foretold, state.present]) kept.clear()
  state.interrupted = new Set()
}
