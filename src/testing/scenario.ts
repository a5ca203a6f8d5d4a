import type { Dialect } from '../core/timeline/dialect.ts'
import { createFold } from '../core/timeline/fold.ts'
import { createReplay, type Mark, type Replay } from '../core/timeline/replay.ts'
import type { Timeline } from '../core/timeline/timeline.ts'
import { asFields } from '../util/fields.ts'
import { type Cue, perform, scripted } from './perform.ts'
import type { Agent, Gate, Step } from './script.ts'

/**
 * A place in a session, given as one of:
 * - a count of records;
 * - a gate, for the next place where the steps use it;
 * - an event's type, for the place just after the next such event;
 * - a test, for the next place where the timeline passes it.
 */
export type Moment = number | Gate | Cue['type'] | ((timeline: Timeline) => unknown)

interface Source {
  readonly records: readonly unknown[]
  readonly gates?: ReadonlyMap<unknown, readonly number[]>
}

/** A session that can be seen as it stood at any moment. Its fields are private, so Storybook never copies them. */
export class Recording {
  readonly #dialect: Dialect
  readonly #load: () => Source
  #loaded?: Source & { readonly replay: Replay }

  constructor(dialect: Dialect, load: () => Source) {
    this.#dialect = dialect
    this.#load = load
  }

  get dialect(): Dialect {
    return this.#dialect
  }

  get records(): readonly unknown[] {
    return this.#source().records
  }

  /** What each record did to the timeline. */
  get marks(): readonly Mark[] {
    return this.#source().replay.marks
  }

  /** The timeline at a moment, or with none, at the end. */
  timeline(moment: Moment = Infinity): Timeline {
    return this.#source().replay.at(this.positionOf(moment))
  }

  /** How many records lead up to a moment, searching forward from `from`. It throws if the moment never comes. */
  positionOf(moment: Moment, from?: number): number {
    const { length } = this.records
    if (typeof moment === 'number') return Math.max(0, Math.min(Math.trunc(moment) || 0, length))
    if (typeof moment === 'object') return this.#positionOfGate(moment, from)
    return this.#search(moment, from ?? 0)
  }

  #positionOfGate(gate: Gate, from?: number): number {
    const uses = this.#source().gates?.get(gate)
    if (!uses) throw new Error('This gate is not among the steps of the scenario.')
    const position = uses.find((use) => use > (from ?? -1)) ?? uses.find((use) => use === from)
    if (position === undefined) throw new Error('This gate has been passed already.')
    return position
  }

  #search(moment: Exclude<Moment, number | Gate>, from: number): number {
    const { records, replay } = this.#source()
    // Marks leave out events such as `text-end` and `usage`, so a scenario's own records are read instead.
    const eventAt = (index: number) =>
      this.#dialect === scripted ? asFields(records[index]).type : replay.marks[index]?.event
    for (let position = from + 1; position <= records.length; position++) {
      const reached =
        typeof moment === 'string' ? eventAt(position - 1) === moment : moment(replay.at(position))
      if (reached) return position
    }
    const wanted = typeof moment === 'string' ? `"${moment}" event` : 'timeline that passes the test'
    throw new Error(`The session has no ${wanted} after record ${from} of ${records.length}.`)
  }

  #source() {
    if (this.#loaded) return this.#loaded
    const source = this.#load()
    const replay = createReplay(this.#dialect)
    replay.sync(source.records)
    replay.advance(Infinity)
    this.#loaded = { ...source, replay }
    return this.#loaded
  }
}

/** A recording made from steps, which a server can also play. */
export class Scenario extends Recording {
  readonly #steps: readonly Step[]

  constructor(steps: readonly Step[]) {
    super(scripted, () => perform(steps))
    this.#steps = steps
  }

  get steps(): readonly Step[] {
    return this.#steps
  }

  /** Answers a session's first prompt with the scenario's first turn, and so on, whatever the prompts say. */
  get agent(): Agent {
    const turns: Step[][] = []
    for (const step of this.#steps) {
      if (step.type === 'user' || !turns.length) turns.push([])
      // Only the client can cancel, so the agent waits for that.
      turns.at(-1)?.push(step.type === 'cancel' ? { type: 'wait', until: new Promise(() => {}) } : step)
    }
    return (_, { turn }) =>
      turns[turn - 1] ?? [{ type: 'fail', message: `The scenario has no turn ${turn}.` }]
  }
}

/** Scripts a session. An argument may be a step or a list of steps. */
export function scenario(...steps: (Step | readonly Step[])[]): Scenario {
  return new Scenario(steps.flat())
}

/** A stored log, to be played as a scenario is. */
export function recording(records: Iterable<unknown>, dialect: Dialect): Recording {
  const fold = createFold(dialect)
  fold.add(records)
  return new Recording(dialect, () => ({ records: fold.records() }))
}
