import { equal } from '../../util/data.ts'
import { isObject, messageOf } from '../../util/fields.ts'
import { isTooDeep, MAX_DEPTH } from '../../util/limits.ts'
import { createLog } from '../log/log.ts'
import { isLocal } from '../log/record.ts'
import type { Dialect, Emit } from './dialect.ts'
import type { TurnlineEvent } from './events.ts'
import { readLocal } from './local.ts'
import { reduce } from './reducer/reduce.ts'
import { copyState, createState, report, type State } from './reducer/state.ts'
import { costOf, usageOf } from './reducer/usage.ts'
import type { Timeline } from './timeline.ts'

/** A timeline that grows with its records. */
export interface Fold {
  /** Takes records in any order and any batch size. Nothing is folded until `timeline` is called. */
  add(records: Iterable<unknown>): void
  /** Whatever did not change since the last call keeps its identity, the timeline itself included. */
  timeline(): Timeline
  /** The log: each record once, in order. It is the fold's own array, so copy it to keep it. */
  records(): readonly unknown[]
}

interface Checkpoint {
  readonly state: State
  readonly dialectState: unknown
}

/** The timeline of a list of records. It never throws: a bad record becomes a diagnostic. */
export function buildTimeline(records: Iterable<unknown>, dialect: Dialect): Timeline {
  const fold = createFold(dialect)
  fold.add(records)
  return fold.timeline()
}

export function createFold(dialect: Dialect): Fold {
  const log = createLog(dialect)
  let state = createState()
  let dialectState = dialect.start()
  /** The states just before the last two turns, so that a late record refolds a turn and not the session. */
  let checkpoints: Checkpoint[] = []
  let rewound = false
  let last = view(state)
  const emit: Emit = (event) => foldEvent(event, dialect, state)

  function settle(): void {
    const changed = log.settle()
    if (changed >= state.position) return
    checkpoints = checkpoints.filter((checkpoint) => checkpoint.state.position <= changed)
    const checkpoint = checkpoints.at(-1)
    state = checkpoint ? copyState(checkpoint.state) : createState()
    dialectState = checkpoint ? structuredClone(checkpoint.dialectState) : dialect.start()
    rewound = true
  }

  function keepCheckpoint(): void {
    const latest = checkpoints.at(-1)
    if (state.turns.at(-1)?.outcome === 'running' || latest?.state.turnsOpened === state.turnsOpened) return
    const checkpoint = { state: copyState(state), dialectState: structuredClone(dialectState) }
    checkpoints = latest ? [latest, checkpoint] : [checkpoint]
  }

  return {
    add(records) {
      for (const record of records) log.add(record)
    },
    timeline() {
      settle()
      const { records } = log
      if (state.position === records.length && !rewound) return last
      keepCheckpoint()
      for (; state.position < records.length; state.position++)
        foldRecord(records[state.position], dialect, state, dialectState, emit)
      if (rewound) adoptIdentities(state, last)
      last = view(state, last, rewound)
      rewound = false
      return last
    },
    records() {
      settle()
      return log.records
    },
  }
}

export function foldRecord(
  record: unknown,
  dialect: Dialect,
  state: State,
  dialectState: unknown,
  emit: Emit,
): void {
  try {
    if (!isObject(record)) throw new TypeError('It is not an object.')
    if (!isLocal(record)) return dialect.read(record, emit, dialectState)
    readLocal(record, emit)
    dialect.note?.(record, dialectState)
  } catch (error) {
    report(state, { code: 'malformed-record', message: `Malformed record. ${messageOf(error) ?? ''}` })
  }
}

/** Not every record has been through `parseJson`. The margin is for the event's own fields. */
export function foldEvent(event: TurnlineEvent, dialect: Dialect, state: State): void {
  if (event.type !== 'delta' && isTooDeep(event, MAX_DEPTH + 5)) throw new TypeError('It is too deep.')
  ;(dialect.reduce ?? reduce)(state, event)
}

/** The timeline of a state, sharing with `last` what has not changed. */
export function view(state: State, last?: Timeline, rewound?: boolean): Timeline {
  // Going forward, only the last turn ever changes.
  const sameTurns = !rewound && state.turns.at(-1) === last?.turns.at(-1)
  const next: Timeline = {
    items: copyIfChanged(state.items, last?.items),
    turns: last && sameTurns ? last.turns : copyIfChanged(state.turns, last?.turns),
    pending: keepIfEqual(state.pending, last?.pending),
    usage: keepIfEqual(usageOf(state), last?.usage),
    cost: keepIfEqual(costOf(state), last?.cost),
    status: state.current.status,
    state: state.shared,
    diagnostics: copyIfChanged(state.diagnostics, last?.diagnostics),
  }
  return last && Object.entries(next).every(([key, part]) => Reflect.get(last, key) === part) ? last : next
}

function copyIfChanged<T>(list: readonly T[], last: readonly T[] | undefined): readonly T[] {
  if (list.length !== last?.length) return list.slice()
  // Changes are nearly always at the end.
  for (let index = list.length - 1; index >= 0; index--) if (list[index] !== last[index]) return list.slice()
  return last
}

function keepIfEqual<T>(value: T, last: T | undefined): T {
  return last !== undefined && equal(value, last) ? last : value
}

/** A refold makes new objects for items that did not change. This puts the old ones back. */
function adoptIdentities(state: State, last: Timeline): void {
  adopt(state.items, last.items)
  adopt(state.turns, last.turns)
}

function adopt<T extends { readonly id: string }>(list: T[], last: readonly T[]): void {
  const start = list.findIndex((entry, index) => entry !== last[index])
  if (start < 0) return
  const old = new Map(last.slice(start).map((entry) => [entry.id, entry]))
  list.slice(start).forEach((entry, offset) => (list[start + offset] = keepIfEqual(entry, old.get(entry.id))))
}
