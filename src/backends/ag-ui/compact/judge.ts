// Folds one path, to see which of its snapshots and updates can go.
import type { RecordObject } from '../../../core/log/record.ts'
import { createCursor, type Cursor, foldTo } from '../../../core/timeline/cursor.ts'
import type { TurnlineEvent } from '../../../core/timeline/events.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { equal } from '../../../util/data.ts'
import { asFields, asList, toText } from '../../../util/fields.ts'
import { agUi } from '../dialect.ts'
import { amendItems, amendmentsOf } from '../snapshot/amend.ts'
import { idsHeldBy, idsNamedBy, splitIntoRuns } from './echoes.ts'
import { createRenames } from './renames.ts'
import { awaitedCallsOf, dialectStateOf, optionsFor, showsTheSame, standingOf } from './snapshots.ts'
import { createUpdates, isUpdate } from './updates.ts'

/** What takes each record's place: nothing, or another record. A record with no verdict stays. */
export type Verdicts = Map<unknown, readonly unknown[]>

/** Only the records in `unjudged` can get a verdict. */
export function judgePath(
  path: readonly unknown[],
  unjudged: ReadonlySet<unknown>,
  verdicts: Verdicts,
): void {
  const cursor = createCursor(agUi)
  const options = optionsFor(path, unjudged)
  const replace = (record: RecordObject, by: RecordObject[]) => verdicts.set(record, by)
  const updates = createUpdates(replace)
  const renames = createRenames(replace)
  /** The prompts that an edit or a delete can find, in a local record or in a snapshot that stays. */
  const findable = new Set<unknown>()

  /** The turns that have a local prompt, and so can be found whatever the server calls that. */
  const ownTurns = new Set<unknown>()

  function readSnapshot(snapshot: RecordObject, isNamedLater: (id: string) => boolean): void {
    const { amendment, shortened = [] } = options.get(snapshot) ?? {}
    const messages = asList(snapshot.messages).map(asFields)
    const newPrompts = messages.filter(({ role, id }) => role === 'user' && !findable.has(id))
    // A snapshot says whose each message is, which matters for those that the run goes on with.
    const firstNeeded = messages.findIndex((message) => idsHeldBy(message).some(isNamedLater))
    const mayAmend = amendment !== undefined && firstNeeded < 0
    const mayGo = mayAmend && !amendmentsOf(amendment).size && !newPrompts.length
    const awaited = awaitedCallsOf(cursor)
    const before = mayGo ? standingOf(cursor) : undefined
    const longEnough = shortened.filter(
      (form) => firstNeeded < 0 || firstNeeded >= messages.length - asList(form.messages).length,
    )
    let short: RecordObject | undefined
    const event = foldNext(cursor, path, (next) => {
      if (next.type !== 'history') return
      const amends =
        mayAmend && equal(awaited, awaitedCallsOf(cursor)) && equal(next, amendItems(cursor.state, amendment))
      short = amends ? amendment : longEnough.find((form) => showsTheSame(cursor, form, next))
    })
    if (before && event && equal(awaited, awaitedCallsOf(cursor)) && equal(before, standingOf(cursor))) {
      replace(snapshot, [])
      return
    }
    if (short && newPrompts.every(({ id }) => isOwnPrompt(id))) {
      const mayRename = short === amendment && isRunInOrder(cursor)
      replace(snapshot, [mayRename ? renames.moveIntoEvents(short, isNamedLater) : short])
    }
    // A later edit may cut the path at this snapshot.
    updates.endAll()
    for (const { id } of [...newPrompts, ...amendmentsOf(snapshot).values()]) findable.add(id)
  }

  function isOwnPrompt(id: unknown): boolean {
    const prompt = cursor.state.items.findLast((item) => item.kind === 'user' && item.messageId === id)
    return prompt !== undefined && ownTurns.has(prompt.turnId)
  }

  function readOther(record: RecordObject): void {
    const kind = localKindOf(record)
    const event = foldNext(cursor, path)
    if (kind === 'prompt') {
      findable.add(record.messageId)
      ownTurns.add(record.turnId)
    }
    if (kind || record.saved || toText(record.type).startsWith('RUN_')) updates.endAll()
    else if (isUpdate(record)) updates.add(record, unjudged.has(record) ? event : undefined)
  }

  for (const run of splitIntoRuns(path)) {
    const records = run.map(asFields)
    const lastNamed = new Map(
      records.flatMap((record, index) => idsNamedBy(record).map((id) => [id, index] as const)),
    )
    for (const [index, record] of records.entries()) {
      if (record.type === 'MESSAGES_SNAPSHOT') readSnapshot(record, (id) => (lastNamed.get(id) ?? -1) > index)
      else readOther(record)
      renames.note(record)
    }
  }
  updates.endAll()
}

/** A diagnostic may quote an id, as will that of a stream which is left open. */
function isRunInOrder(cursor: Cursor): boolean {
  const { diagnostics, current } = cursor.state
  const { run } = dialectStateOf(cursor)
  if (!run || run.open.message.size || run.open['reasoning message'].size || run.open['reasoning span'].size)
    return false
  return diagnostics.every(({ position }) => position < current.position)
}

/** Folds one record, and gives its last event, unless it broke a rule or may have closed a stream of chunks. */
function foldNext(
  cursor: Cursor,
  path: readonly unknown[],
  beforeEvent?: (event: TurnlineEvent) => void,
): TurnlineEvent | undefined {
  const hadLanes = dialectStateOf(cursor).lanes.size
  const events: TurnlineEvent[] = []
  foldTo(cursor, path, cursor.state.position + 1, agUi, {
    onEvent(event, apply) {
      beforeEvent?.(event)
      apply(event)
      events.push(event)
    },
    afterRecord() {},
  })
  const closedLane = dialectStateOf(cursor).lanes.size < hadLanes
  return closedLane || events.some(({ type }) => type === 'problem') ? undefined : events.at(-1)
}
