// Messages as they are saved. A request's are the same, less any notes on how each turn went.
import { buildTimeline } from '../../core/timeline/fold.ts'
import type { Timeline } from '../../core/timeline/timeline.ts'
import type { RunProtocol } from './protocol.ts'

/** `records` are those of one path. Give its `timeline` if that is at hand. */
export function messagesToSave<Message>(
  protocol: RunProtocol<Message>,
  records: readonly unknown[],
  timeline?: Timeline,
): Message[] {
  const messages = protocol.messagesOf(records)
  return protocol.notes?.add(messages, timeline ?? buildTimeline(records, protocol.dialect)) ?? messages
}

export function withoutNotes(
  { notes }: RunProtocol<unknown>,
  messages: readonly unknown[],
): readonly unknown[] {
  return notes ? messages.map((message) => notes.remove(message)) : messages
}

export function haveNotes({ notes }: RunProtocol<unknown>, messages: readonly unknown[]): boolean {
  return notes !== undefined && messages.some((message) => notes.remove(message) !== message)
}
