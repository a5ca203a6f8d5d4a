// The messages while they are being built, and the means to find the part that a chunk names.
import type { RecordObject } from '../../../core/log/record.ts'
import { toText } from '../../../util/fields.ts'
import { isToolPart } from '../content.ts'
import { hasAnswer } from '../recap.ts'
import type { Part, SdkVersion, UIMessage } from './message.ts'

export interface Draft {
  readonly version: SdkVersion | undefined
  readonly messages: UIMessage[]
  /** The latest part for each call, in whichever message. */
  readonly calls: Map<unknown, Part>
  /** The id for a reply that brings none. */
  runId?: string
  // The rest are about the last message.
  readonly ownCalls: Map<unknown, Part>
  /** By `dataKey`. */
  readonly dataParts: Map<string, Part>
  /** The parts that are open, by their ids. */
  readonly text: Map<unknown, Part>
  readonly reasoning: Map<unknown, Part>
  /** The outputs that came ahead of their calls. */
  readonly earlyResults: Map<unknown, RecordObject>
  /** The count of its parts when the latest step or run began. */
  stepStart: number
  mayRecap?: boolean
}

export function createDraft(version: SdkVersion | undefined): Draft {
  return {
    version,
    messages: [],
    calls: new Map(),
    ownCalls: new Map(),
    dataParts: new Map(),
    text: new Map(),
    reasoning: new Map(),
    earlyResults: new Map(),
    stepStart: 0,
  }
}

export function addMessage(draft: Draft, message: UIMessage): UIMessage {
  draft.messages.push(message)
  draft.mayRecap = hasAnswer({ parts: message.parts })
  startStep(draft)
  indexParts(draft, message.parts)
  return message
}

/** The assistant's message that chunks add to, which this may begin. */
export function replyOf(draft: Draft): UIMessage {
  const { messages, runId } = draft
  const last = messages.at(-1)
  if (last?.role === 'assistant') return last
  return addMessage(draft, { id: runId ?? `reply-${messages.length}`, role: 'assistant', parts: [] })
}

export function addPart(draft: Draft, part: Part): Part {
  replyOf(draft).parts.push(part)
  indexPart(draft, part)
  return part
}

export function startStep(draft: Draft): void {
  draft.stepStart = draft.messages.at(-1)?.parts.length ?? 0
}

/** Takes back the parts of the latest step. */
export function resetStep(draft: Draft): void {
  const { parts } = replyOf(draft)
  for (const part of parts.splice(draft.stepStart)) if (isToolPart(part)) draft.calls.delete(part.toolCallId)
  indexParts(draft, parts)
}

export function dataKey({ type, id }: RecordObject): string {
  return `${toText(type)} ${toText(id)}`
}

function indexParts(draft: Draft, parts: readonly Part[]): void {
  const { ownCalls, dataParts, text, reasoning, earlyResults } = draft
  for (const map of [ownCalls, dataParts, text, reasoning, earlyResults]) map.clear()
  for (const part of parts) indexPart(draft, part)
}

function indexPart({ calls, ownCalls, dataParts }: Draft, part: Part): void {
  if (isToolPart(part)) {
    calls.set(part.toolCallId, part)
    ownCalls.set(part.toolCallId, part)
  } else if (toText(part.type).startsWith('data-')) dataParts.set(dataKey(part), part)
}
