// The messages that a log tells.
import type { RecordObject } from '../../../core/log/record.ts'
import { shownRecords } from '../../../core/log/versions.ts'
import { localKindOf, readFiles } from '../../../core/timeline/local.ts'
import { asFields, asList, asText, isObject } from '../../../util/fields.ts'
import { isSavedRun } from '../../runs/savedRun.ts'
import { CANCELLED, isMessage, messagesBefore } from '../content.ts'
import { withoutNote } from '../note.ts'
import { closeCall, parseInput, readAnswer, readResult } from './callParts.ts'
import { readChunk } from './chunks.ts'
import { addMessage, createDraft, type Draft, startStep } from './draft.ts'
import type { MessageLike, SdkVersion, UIMessage } from './message.ts'

/** The messages that `useChat` would hold for the versions that a log shows, signatures and structured outputs included. */
export function toUIMessages<Message extends MessageLike = UIMessage>(
  records: readonly unknown[],
): Message[] {
  const path = shownRecords(records, { before: messagesBefore })
  return messagesOf(path) as unknown as Message[]
}

/** The messages of one path. They and their parts are copies, which the caller may change. */
export function messagesOf(records: readonly unknown[], version?: SdkVersion): UIMessage[] {
  const draft = createDraft(version)
  for (const record of records) {
    if (!isObject(record)) continue
    if (localKindOf(record)) readLocal(draft, record)
    else if (isMessage(record)) readSaved(draft, record)
    else readChunk(draft, record)
  }
  for (const { parts } of draft.messages) parts.forEach(parseInput)
  return draft.messages.filter(({ parts }) => parts.length)
}

function readLocal(draft: Draft, record: RecordObject): void {
  switch (localKindOf(record)) {
    case 'run':
      draft.runId = isSavedRun(record.runId) ? undefined : asText(record.runId)
      return startStep(draft)
    case 'cancel':
      // Open calls are closed, or a reload would ask again for approvals that the user has called off.
      return draft.messages.at(-1)?.parts.forEach((part) => closeCall(part, CANCELLED))
    case 'prompt':
      return isObject(record.message) ? readSaved(draft, record.message) : readPrompt(draft, record)
    case 'answer':
      draft.mayRecap = true
      return readAnswer(draft, record)
    case 'result':
      return readResult(draft, record)
    default:
      return
  }
}

function readPrompt(draft: Draft, { text, files, messageId }: RecordObject): void {
  const fileParts = (readFiles(files) ?? []).map(({ name, ...file }) => ({
    type: 'file',
    filename: name,
    ...file,
  }))
  const parts = asText(text) ? [...fileParts, { type: 'text', text }] : fileParts
  addMessage(draft, { id: asText(messageId) ?? `prompt-${draft.messages.length}`, role: 'user', parts })
}

function readSaved(draft: Draft, saved: RecordObject): void {
  const { continues, ...message } = withoutNote(saved)
  const parts = asList(message.parts).map((part) => ({ ...asFields(part) }))
  const half = continues ? draft.messages.pop() : undefined
  addMessage(
    draft,
    half ? { ...half, parts: [...half.parts, ...parts] } : ({ ...message, parts } as UIMessage),
  )
}
