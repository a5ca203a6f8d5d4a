// Joining the tokens of a backend whose records the kit does not know. The dialect is asked what each record means.
import { isLocal, type RecordObject } from '../../core/log/record.ts'
import type { Dialect } from '../../core/timeline/dialect.ts'
import type { TurnlineEvent } from '../../core/timeline/events.ts'
import { compactByTurn } from './compactTurns.ts'
import { type Delta, joinDeltas } from './joinDeltas.ts'

export function createPlainCompact<State>(
  dialect: Dialect<State>,
): (records: readonly unknown[]) => unknown[] {
  return compactByTurn({
    compact: (turns) => turns.map((turn) => joinDeltas(turn, (record) => readDelta(dialect, record))),
  })
}

/** A record is a delta if all that it does is to pass one of its fields on as text. */
function readDelta<State>(dialect: Dialect<State>, record: RecordObject): Delta | undefined {
  const [event, ...more] = eventsOnItsOwn(dialect, record)
  if (event?.type !== 'delta' || more.length) return undefined
  const [field, ...others] = Object.keys(record).filter((name) => record[name] === event.text)
  if (field === undefined || others.length) return undefined
  const { kind, part, parent } = event
  return { field, hasEndTime: kind === 'reasoning', name: JSON.stringify([part, parent]) }
}

/** A record's events, or none if they may depend on other records, or other records on it. */
function eventsOnItsOwn<State>(dialect: Dialect<State>, record: RecordObject): TurnlineEvent[] {
  if (isLocal(record)) return []
  const events: TurnlineEvent[] = []
  try {
    if (dialect.key?.(record) !== undefined || dialect.order?.(record) !== undefined) return []
    const state = dialect.start()
    dialect.read(
      record,
      (event) => events.push(event),
      typeof state === 'object' ? untouchable() : state,
      untouchable(),
    )
  } catch {
    return []
  }
  return events
}

/** An object that throws at any use. */
function untouchable<Value>(): Value {
  const { proxy, revoke } = Proxy.revocable({}, {})
  revoke()
  return proxy as Value
}
