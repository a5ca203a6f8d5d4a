// A message that a snapshot renames right after its stream can be saved under the new id from its start, so that only
// one of its ids is saved. That changes nothing else, as long as neither id has been used for anything before.
import type { RecordObject } from '../../../core/log/record.ts'
import { asFields, asList, toText } from '../../../util/fields.ts'
import { amendmentsOf } from '../snapshot/amend.ts'
import { idsHeldBy } from './echoes.ts'

export interface Renames {
  /** Takes each record of a path, once it has been judged. */
  note(record: RecordObject): void
  /** Moves what it can of an amendment into the events since the last snapshot, and gives the rest. */
  moveIntoEvents(amendment: RecordObject, isNamedLater: (id: string) => boolean): RecordObject
}

const ID_FIELDS = ['messageId', 'parentMessageId', 'entityId']
const STREAMED = /^(TEXT_MESSAGE|REASONING|TOOL_CALL)_/
/** These neither name a message nor end a path. */
const PASSING = /^(STEP_|STATE_|ACTIVITY_|CUSTOM$)/

/** `replace` is told what takes the place of each event that changes. */
export function createRenames(replace: (record: RecordObject, by: RecordObject[]) => void): Renames {
  const used = new Set<unknown>()
  /** The events that name each id which is new since the last snapshot, and only a message's. */
  const streams = new Map<unknown, RecordObject[]>()

  function note(record: RecordObject): void {
    const type = toText(record.type)
    const isStreamed = STREAMED.test(type)
    if (!isStreamed && !PASSING.test(type)) streams.clear()
    for (const field of ID_FIELDS) {
      const id = record[field]
      if (id == null) continue
      if (!used.has(id)) streams.set(id, [])
      used.add(id)
      if (isStreamed) streams.get(id)?.push(record)
      else streams.delete(id)
    }
    // A call that names no message gets one with its own id.
    streams.delete(record.toolCallId)
    used.add(record.toolCallId)
    const told = asList(record.messages ?? asFields(record.input).messages)
    for (const id of told.flatMap(idsHeldBy)) used.add(id)
    if (record.amended) for (const { id } of amendmentsOf(record).values()) used.add(id)
  }

  function moveIntoEvents(amendment: RecordObject, isNamedLater: (id: string) => boolean): RecordObject {
    const amendments = [...amendmentsOf(amendment)]
    const moved = amendments.filter(
      ([id, fields]) => isOnlyNewId(fields) && isOfOneKind(streams.get(id) ?? []) && !isNamedLater(id),
    )
    const newIds = new Map<unknown, unknown>(moved.map(([id, fields]) => [id, fields.id]))
    for (const event of moved.flatMap(([id]) => streams.get(id) ?? [])) {
      const fields = ID_FIELDS.filter((field) => newIds.has(event[field]))
      replace(event, [
        { ...event, ...Object.fromEntries(fields.map((field) => [field, newIds.get(event[field])])) },
      ])
    }
    return { ...amendment, amended: Object.fromEntries(amendments.filter(([id]) => !newIds.has(id))) }
  }

  function isOnlyNewId({ id, ...rest }: RecordObject): boolean {
    return id !== undefined && !used.has(id) && !Object.keys(rest).length
  }

  return { note, moveIntoEvents }
}

/** When reasoning and an answer share an id, the second is given one that is made from it. */
function isOfOneKind(events: readonly RecordObject[]): boolean {
  return new Set(events.map(({ type }) => toText(type).startsWith('REASONING'))).size === 1
}
