// Folding: each record goes through the dialect, and each of its events through the reducer.
import { isObject, messageOf } from '../../util/fields.ts'
import { isTooDeep, MAX_DEPTH } from '../../util/limits.ts'
import { type Path, STRAIGHT_PATH } from '../log/path.ts'
import { isLocal } from '../log/record.ts'
import type { Dialect, Emit, TimelineSoFar } from './dialect.ts'
import type { TurnlineEvent } from './events.ts'
import { readLocal } from './local.ts'
import { itemAt } from './reducer/refs.ts'
import { reduce, reduceOtherVersion } from './reducer/reduce.ts'
import { addDiagnostic, createState, type State } from './reducer/state.ts'

/** A log that has been folded up to `state.position`. */
export interface Cursor {
  readonly state: State
  /** The dialect's state for the records on the path. */
  readonly dialectState: unknown
  /** Its state for the records of other versions, which are read apart so that they cannot affect the path. */
  otherDialectState?: unknown
  path: Path
}

/** Sees what each record on the path does. */
export interface Observer {
  /** Stands between the dialect and the reducer, so it must call `apply`. */
  onEvent(event: TurnlineEvent, apply: Emit): void
  afterRecord(): void
}

export function createCursor(dialect: Dialect): Cursor {
  return {
    state: createState(),
    dialectState: dialect.start(),
    path: STRAIGHT_PATH,
  }
}

/** Folds on until `count` records of the log are in. */
export function foldTo(
  cursor: Cursor,
  records: readonly unknown[],
  count: number,
  dialect: Dialect,
  observer?: Observer,
): void {
  const { state, dialectState, path } = cursor
  const apply: Emit = (event) => reduce(state, event.type === 'delta' ? event : checkDepth(event))
  const emit: Emit = observer ? (event) => observer.onEvent(event, apply) : apply
  const emitOther: Emit = (event) => reduceOtherVersion(state, event)
  const soFar = timelineSoFar(state)

  function readShown(record: unknown): void {
    try {
      readRecord(record, dialect, emit, dialectState, soFar)
    } catch (error) {
      addDiagnostic(state, {
        code: 'malformed-record',
        message: `Malformed record. ${messageOf(error) ?? ''}`,
      })
    }
    observer?.afterRecord()
  }

  function readOther(record: unknown): void {
    cursor.otherDialectState ??= dialect.start()
    try {
      readRecord(record, dialect, emitOther, cursor.otherDialectState, NOTHING_SO_FAR)
    } catch {
      // The diagnostic appears when its version is shown.
    }
  }

  function readUpTo(end: number, read: (record: unknown) => void): void {
    for (; state.position < Math.min(end, count); state.position++) read(records[state.position])
  }

  for (const gap of path.gaps) {
    readUpTo(gap.from, readShown)
    if (state.position === count) return
    if (state.position === gap.from) gap.cut?.before.forEach(readShown)
    readUpTo(gap.to, readOther)
  }
  readUpTo(count, readShown)
}

/** Emits a record's events. It throws if the record is malformed. */
export function readRecord(
  record: unknown,
  dialect: Dialect,
  emit: Emit,
  dialectState: unknown,
  soFar: TimelineSoFar = NOTHING_SO_FAR,
): void {
  if (!isObject(record)) throw new TypeError('It is not an object.')
  if (!isLocal(record)) return dialect.read(record, emit, dialectState, soFar)
  if (dialect.readLocal) dialect.readLocal(record, emit, dialectState, soFar)
  else readLocal(record, emit)
  dialect.note?.(record, dialectState)
}

/** Room for the fields that an event wraps around a record's value. */
const EVENT_DEPTH = 5

/** Records that were not read from text have had no check of their depth, and a deep value would overflow the stack. */
function checkDepth(event: TurnlineEvent): TurnlineEvent {
  if (isTooDeep(openJsonOf(event), MAX_DEPTH + EVENT_DEPTH)) throw new TypeError('It is too deep.')
  return event
}

/**
 * The part of an event that can be any JSON. `state`, `notice-update` and `history` are left to their dialect, which
 * can check each patch for far less than the whole value.
 */
function openJsonOf(event: TurnlineEvent): unknown {
  switch (event.type) {
    case 'tool-call':
      return event.input
    case 'tool-update':
      return event.change.input
    case 'approval-request':
      return event.interrupt
    case 'tool-suspended':
      return event.payload
    case 'notice':
      return event.notice
    case 'run-end':
      return event.questions
    default:
      return undefined
  }
}

function timelineSoFar(state: State): TimelineSoFar {
  return {
    items: state.items,
    turns: state.turns,
    sharedState: () => state.shared,
    endedTentatively: () => state.current.tentative === true,
    notice(part) {
      const item = itemAt(state, state.notices.get(part))
      return item?.kind === 'notice' ? item.notice : undefined
    },
  }
}

const NOTHING_SO_FAR = /* @__PURE__ */ timelineSoFar(/* @__PURE__ */ createState())
