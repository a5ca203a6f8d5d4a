// A message does not say how its turn went. So the last saved message of a turn has a note of that in its metadata.
import * as v from 'valibot'
import type { RecordObject } from '../../core/log/record.ts'
import type { Spending } from '../../core/timeline/events.ts'
import { FailureSchema, SpendingSchema } from '../../core/timeline/local.ts'
import type { Failure } from '../../core/timeline/timeline.ts'
import { asFields, asList, asText, isObject } from '../../util/fields.ts'
import { optionalCount } from '../../util/schema.ts'
import { isToolPart } from './content.ts'

const OUTCOMES = ['open', 'succeeded', 'failed', 'cancelled', 'timed-out', 'limit-reached'] as const

export interface Note {
  /** `open` stands for a turn that was running or paused. */
  readonly outcome: (typeof OUTCOMES)[number]
  readonly error?: Failure
  readonly startedAt?: number
  readonly endedAt?: number
  /** Over all the turn's runs. The app's own metadata has only the last run's usage. */
  readonly spent?: Spending
  /** How much the message held. A route that adds to a stored message keeps its metadata, and so leaves a stale note. */
  readonly extent: number
  /** The app's metadata, if that was `{}` or `null`. A schema tells those from none. */
  readonly empty?: unknown
}

const NoteSchema = v.object({
  outcome: v.picklist(OUTCOMES),
  error: FailureSchema,
  startedAt: optionalCount,
  endedAt: optionalCount,
  spent: v.fallback(v.optional(SpendingSchema), undefined),
  extent: v.number(),
})

/** The message's note, unless it is stale. */
export function noteOf(message: RecordObject): Note | undefined {
  if (!hasNote(message)) return undefined
  const { success, output } = v.safeParse(NoteSchema, asFields(message.metadata).turnline)
  return success && extentOf(message.parts) <= output.extent ? output : undefined
}

export function metadataOf(note: Note): RecordObject {
  return { turnline: note }
}

/** A message whose metadata has no room for a note comes back itself. */
export function withNote<Message extends { readonly metadata?: unknown; readonly parts: unknown }>(
  message: Message,
  facts: Omit<Note, 'extent'>,
): Message {
  const own = message.metadata ?? {}
  if (!isObject(own) || 'turnline' in own) return message
  const empty = Object.keys(own).length ? undefined : message.metadata
  const note = { ...facts, extent: extentOf(message.parts), empty }
  return { ...message, metadata: { ...own, ...metadataOf(note) } }
}

/** The message as the app knows it. One that has no note comes back itself. */
export function withoutNote(message: RecordObject): RecordObject {
  if (!hasNote(message)) return message
  const { metadata, ...rest } = message
  const { turnline, ...own } = asFields(metadata)
  const original = Object.keys(own).length ? own : asFields(turnline).empty
  return original === undefined ? rest : { ...rest, metadata: original }
}

/** An app may have a field of the same name, which then stays its own. */
function hasNote({ metadata }: RecordObject): boolean {
  const { outcome, extent } = asFields(asFields(metadata).turnline)
  return typeof outcome === 'string' && typeof extent === 'number'
}

/** It grows with each character of text, each call and each result. A store that drops parts only makes it smaller. */
function extentOf(parts: unknown): number {
  let extent = 0
  for (const part of asList(parts).filter(isObject)) {
    if (part.type === 'text') extent += asText(part.text)?.length ?? 0
    else if (isToolPart(part)) extent += String(part.state).startsWith('output-') ? 2 : 1
  }
  return extent
}
