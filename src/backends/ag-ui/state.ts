import type { RecordObject } from '../../core/log/record.ts'
import type { Emit, TimelineSoFar } from '../../core/timeline/dialect.ts'
import type { InputText } from '../runs/toolInput.ts'
import { createShorthand, type Shorthand } from './expand.ts'
import type { Confirmations } from './interrupts/confirmations.ts'
import { createLedger, type Ledger } from './verify.ts'

export interface AgUiDialectState extends Shorthand {
  run?: Run
  /** The last run failed, after which nothing but a new run may come. */
  failed?: boolean
  /** The log was made by the kit, and so has its prompts as local records. */
  ownPrompts?: boolean
  /** The id of the last prompt, so that the server's echo of it is not shown again. */
  promptId?: string
  /** The next run belongs to the same turn as the last. */
  nextRunContinues?: boolean
  /** The tool's name for each of the turn's calls that has no result, by `toolCallId`. */
  readonly unanswered: Map<string, string>
  /** Those of them that the last run was interrupted for. */
  interrupted: ReadonlySet<unknown>
  /** The tools that the app answers itself, although they have the name of a confirmation. */
  readonly appTools: readonly string[]
  readonly confirmations: Confirmations
  /** The calls that a Stop would deny, while the turn is paused. */
  deniedByStop: string[]
  /** The calls whose result came in a snapshot, ahead of the stream. */
  readonly answeredEarly: Set<string>
  /** What each sub-agent goes under: a call's id, or its own heading. */
  readonly parents: Map<string, string>
  /** The sub-agents that have a place in this turn. */
  readonly present: Set<string>
}

export interface Run extends Ledger {
  readonly id?: unknown
  /** The inputs that are still arriving. `again` marks a call that had been announced before. */
  readonly inputs: Map<string, InputText & { readonly again: boolean }>
  /** Open messages that are not the agent's. Only the user's have text to keep. */
  readonly others: Map<string, { text?: string }>
  /** The events that have announced a pause. */
  readonly announcements: RecordObject[]
  steps: number
}

/** What reading one record works with. */
export interface Reader {
  readonly emit: Emit
  readonly state: AgUiDialectState
  readonly soFar: TimelineSoFar
}

export function createState(appTools: readonly string[] = []): AgUiDialectState {
  return {
    ...createShorthand(),
    unanswered: new Map(),
    interrupted: new Set(),
    appTools,
    confirmations: new Map(),
    deniedByStop: [],
    answeredEarly: new Set(),
    parents: new Map(),
    present: new Set(),
  }
}

export function createRun(id?: unknown): Run {
  return { ...createLedger(), id, inputs: new Map(), others: new Map(), announcements: [], steps: 0 }
}

export function beginTurn(state: AgUiDialectState): void {
  state.unanswered.clear()
  state.answeredEarly.clear()
  state.present.clear()
  state.interrupted = new Set()
}
