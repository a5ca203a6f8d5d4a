// Saved messages as the records of a log.
import type { RecordObject } from '../../core/log/record.ts'
import { asFields, asList } from '../../util/fields.ts'
import { withMessageId } from '../runs/savedRun.ts'
import { isBoundary, isToolPart, toolNameOf, wasAnsweredByUser } from './content.ts'
import { metadataOf, noteOf, withoutNote } from './note.ts'

/** `runStart` goes ahead of what a resumed stream would repeat. `tools` are the browser's. */
export function recordsOf(
  saved: { readonly messages: readonly unknown[]; readonly from?: number },
  runStart: RecordObject,
  tools: object,
): unknown[] {
  const messages = saved.messages.map(withMessageId).slice(saved.from)
  const last = asFields(messages.at(-1))
  if (last.role !== 'assistant') {
    // The log has the prompt already, so its note comes on an empty reply.
    const note = messages.length ? undefined : noteOf(asFields(saved.messages.at(-1)))
    const ending = note ? [{ role: 'assistant', parts: [], metadata: metadataOf(note) }] : []
    return [...messages, runStart, ...ending]
  }
  const parts = asList(last.parts)
  const start = startOfLastRun(parts.map(asFields), tools)
  if (!start) return messages.toSpliced(-1, 0, runStart)
  // A replay would repeat only the last run, so the message is logged in two halves. Only the whole shows a stale note.
  const note = noteOf(last)
  const first = { ...(note ? last : withoutNote(last)), parts: parts.slice(0, start) }
  const second = {
    id: last.id,
    role: last.role,
    parts: parts.slice(start),
    metadata: note && metadataOf(note),
    continues: true,
  }
  return [...messages.slice(0, -1), first, runStart, ...(second.parts.length ? [second] : [])]
}

/** A reply takes a new run after each step that has a call for the user or the browser to answer. */
function startOfLastRun(parts: readonly RecordObject[], tools: object): number {
  const answered = parts.findLastIndex(
    (part) => wasAnsweredByUser(part) || (isToolPart(part) && Object.hasOwn(tools, toolNameOf(part))),
  )
  if (answered < 0) return 0
  const step = parts.findIndex((part, index) => index > answered && isBoundary(part))
  return step < 0 ? parts.length : step
}
