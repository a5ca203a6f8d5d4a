// AG-UI's message has one text and a list of calls, and cannot say that some of the text came after a call.
// The kit says so in a field of its own, so that saved messages load in the order in which they were shown.
import { asCount, asFields, asList, asText } from '../../util/fields.ts'
import type { AgUiMessage } from './messageList.ts'

/** The text from `offset` on came after this call. */
export interface Split {
  readonly offset: number
  readonly after: string
}

/** A call has begun, so any more of this message's text comes after it. */
export function addSplit(message: AgUiMessage, after: string): void {
  const offset = textOf(message).length
  message.splits = [...readSplits(message).filter((split) => split.offset < offset), { offset, after }]
}

/** Drops the split that no text has followed. */
export function dropUnusedSplit(message: AgUiMessage): void {
  if (!('splits' in message)) return
  const used = usedSplitsOf(message)
  if (used.length) message.splits = used
  else delete message.splits
}

/** A server's copy of a message has no splits. Those of the known one hold as long as the text begins the same. */
export function inheritSplits(message: AgUiMessage, known: AgUiMessage): void {
  if (!known.splits || !textOf(message).startsWith(textOf(known))) return
  message.splits = textOf(message) === textOf(known) ? known.splits : usedSplitsOf(known)
}

/** A message's splits, which may come from storage, in order. */
export function readSplits({ splits }: { readonly [field: string]: unknown }): Split[] {
  const valid = asList(splits).flatMap((split) => {
    const offset = asCount(asFields(split).offset)
    const after = asText(asFields(split).after)
    return offset === undefined || after === undefined ? [] : { offset, after }
  })
  return valid.sort((a, b) => a.offset - b.offset)
}

function usedSplitsOf(message: AgUiMessage): Split[] {
  return readSplits(message).filter(({ offset }) => offset < textOf(message).length)
}

function textOf({ content }: AgUiMessage): string {
  return typeof content === 'string' ? content : ''
}
