// Messages as they are saved. A request's are the same, less any notes on how each turn went.
import { buildTimeline } from '../../core/timeline/fold.ts'
import type { RunProtocol } from './protocol.ts'

/** `records` are those of one path. */
export function messagesToSave<Message>(
  protocol: RunProtocol<Message>,
  records: readonly unknown[],
): Message[] {
  const messages = protocol.messagesOf(records)
  return protocol.notes?.add(messages, buildTimeline(records, protocol.dialect)) ?? messages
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
