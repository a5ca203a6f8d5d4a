// Folds one path, to see which of its snapshots and updates can go.
import type { RecordObject } from '../../../core/log/record.ts'
import { createCursor, type Cursor, foldTo } from '../../../core/timeline/cursor.ts'
import type { TurnlineEvent } from '../../../core/timeline/events.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { equal } from '../../../util/data.ts'
import { asFields, asList, toText } from '../../../util/fields.ts'
import { agUi } from '../dialect.ts'
import { idsHeldBy, idsNamedBy, splitIntoRuns } from './echoes.ts'
import { dialectStateOf, optionsFor, showsTheSame, standingOf } from './snapshots.ts'
import { createUpdates, isUpdate } from './updates.ts'

/** What takes each record's place: nothing, another record or itself. A record with no verdict stays. */
export type Verdicts = Map<unknown, readonly unknown[]>

export function judgePath(path: readonly unknown[], verdicts: Verdicts): void {
  const cursor = createCursor(agUi)
  const options = optionsFor(path)
  const updates = createUpdates((record, by) => verdicts.set(record, by))
  /** The prompts that an edit or a delete can find, in a local record or in a snapshot that stays. */
  const findable = new Set<unknown>()

  /** The turns that have a local prompt, and so can be found whatever the server calls that. */
  const ownTurns = new Set<unknown>()

  function readSnapshot(snapshot: RecordObject, isNamedLater: (id: string) => boolean): void {
    const { isRepeat = false, shortened = [] } =
      (verdicts.has(snapshot) ? undefined : options.get(snapshot)) ?? {}
    const messages = asList(snapshot.messages).map(asFields)
    const newPrompts = messages.filter(({ role, id }) => role === 'user' && !findable.has(id))
    // A snapshot says whose each message is, which matters for those that the run goes on with.
    const firstNeeded = messages.findIndex((message) => idsHeldBy(message).some(isNamedLater))
    const mayGo = isRepeat && firstNeeded < 0 && !newPrompts.length
    const before = mayGo ? standingOf(cursor) : undefined
    const longEnough = shortened.filter(
      (form) => firstNeeded < 0 || firstNeeded >= messages.length - asList(form.messages).length,
    )
    let short: RecordObject | undefined
    const event = foldNext(cursor, path, (next) => {
      if (next.type === 'history') short = longEnough.find((form) => showsTheSame(cursor, form, next))
    })
    if (before && event && equal(before, standingOf(cursor))) {
      verdicts.set(snapshot, [])
      return
    }
    const isOnlyRenamed = newPrompts.every(({ id }) => isOwnPrompt(id))
    if (!verdicts.has(snapshot)) verdicts.set(snapshot, [short && isOnlyRenamed ? short : snapshot])
    // A later edit may cut the path at this snapshot.
    updates.endAll()
    for (const { id } of newPrompts) findable.add(id)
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
    else if (isUpdate(record)) updates.add(record, event)
  }

  for (const run of splitIntoRuns(path)) {
    const records = run.map(asFields)
    const lastNamed = new Map(
      records.flatMap((record, index) => idsNamedBy(record).map((id) => [id, index] as const)),
    )
    for (const [index, record] of records.entries()) {
      if (record.type === 'MESSAGES_SNAPSHOT') readSnapshot(record, (id) => (lastNamed.get(id) ?? -1) > index)
      else readOther(record)
    }
  }
  updates.endAll()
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
