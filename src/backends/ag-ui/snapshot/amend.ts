// An amendment is how the kit saves a MESSAGES_SNAPSHOT that changed only some fields, as when a server gives messages
// ids of its own. It has no messages. Its `amended` has the new fields of each message, by the id that it had.
import type { RecordObject } from '../../../core/log/record.ts'
import type { EventOf } from '../../../core/timeline/events.ts'
import type { Item } from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields, asText, isObject } from '../../../util/fields.ts'
import type { Shown } from './entry.ts'

/** Later events find a message by these, so an amendment leaves them as they are. */
const FIXED = new Set(['role', 'toolCalls', 'toolCallId', '__proto__'])

export function isAmendment(snapshot: RecordObject): boolean {
  return isObject(snapshot.amended)
}

export function amendmentsOf({ amended }: RecordObject): Map<string, RecordObject> {
  const entries = Object.entries(asFields(amended)).map(([id, fields]) => [id, asFields(fields)] as const)
  return new Map(entries.filter(([, fields]) => isAllowed(fields)))
}

function isAllowed(fields: RecordObject): boolean {
  const hasValidId = !('id' in fields) || typeof fields.id === 'string'
  return hasValidId && !Object.keys(fields).some((field) => FIXED.has(field))
}

export function givesId(amendment: RecordObject, id: string): boolean {
  return [...amendmentsOf(amendment).values()].some((fields) => fields.id === id)
}

/** The amendment that turns one list of messages into another, if there is one. */
export function amendmentOf(
  before: readonly RecordObject[],
  after: readonly RecordObject[],
): RecordObject | undefined {
  if (before.length !== after.length) return undefined
  const amended: [unknown, RecordObject][] = []
  const counts = new Map<unknown, number>()
  for (const { id } of [...before, ...after]) counts.set(id, (counts.get(id) ?? 0) + 1)
  for (const [index, old] of before.entries()) {
    const message = asFields(after[index])
    if (equal(old, message)) continue
    const changed = Object.entries(message).filter(
      ([field, value]) => value !== undefined && !equal(value, old[field]),
    )
    const fields = Object.fromEntries(changed)
    const timesNamed = message.id === old.id ? 2 : 1
    const hasOwnIds = counts.get(old.id) === timesNamed && counts.get(message.id) === timesNamed
    if (!hasOwnIds || !isAllowed(fields) || !equal({ ...old, ...fields }, message)) return undefined
    amended.push([old.id, fields])
  }
  return { type: 'MESSAGES_SNAPSHOT', messages: [], amended: Object.fromEntries(amended) }
}

/** The timeline takes only the new ids. A snapshot that changes more of it is not saved as an amendment. */
export function amendItems({ items, turns }: Shown, amendment: RecordObject): EventOf<'history'> {
  const amendments = amendmentsOf(amendment)

  function amendItem(item: Item): Item {
    const messageId = item.messageId === undefined ? undefined : asText(amendments.get(item.messageId)?.id)
    if (messageId === undefined) return item
    if (item.kind !== 'user') return { ...item, messageId }
    return { ...item, messageId, firstMessageId: item.firstMessageId ?? item.messageId }
  }
  return { type: 'history', turns: [...turns], items: items.map(amendItem) }
}
