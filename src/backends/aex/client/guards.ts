import { canonicalType } from '../ending.ts'
import type { AexEnvelope, AexSource } from '../wire.ts'

type Narrowed<Type, Data> = { readonly type: Type; readonly data: Data }

export type TextMessage = Narrowed<
  'TEXT_MESSAGE_CONTENT',
  {
    readonly text: string
    readonly messageId?: string
    readonly delta?: boolean
    readonly truncated?: boolean
  }
>
export type ToolCallStart = Narrowed<
  'TOOL_CALL_START',
  { readonly id: string; readonly name: string; readonly arguments?: unknown; readonly messageId?: string }
>
export type ToolCallResult = Narrowed<
  'TOOL_CALL_RESULT',
  { readonly id: string; readonly content: unknown; readonly isError?: boolean }
>

const SETTLED =
  /^aex\.(?:run\.settled|session\.(?:settled|idle|suspended|succeeded|failed|timed_out|cancelled))$/

export function isRunStarted(event: AexEnvelope): boolean {
  return canonicalType(event.type) === 'RUN_STARTED'
}

/** Not a sign of success: a run that was cancelled, timed out or paused can also end with this event. */
export function isRunFinished(event: AexEnvelope): boolean {
  return canonicalType(event.type) === 'RUN_FINISHED'
}

export function isRunError(event: AexEnvelope): boolean {
  return canonicalType(event.type) === 'RUN_ERROR'
}

export function isRunTerminal(event: AexEnvelope): boolean {
  return isRunFinished(event) || isRunError(event)
}

/** True for a token delta as well as for a whole message. */
export function isTextMessage<Event extends AexEnvelope>(event: Event): event is Event & TextMessage {
  return event.type === 'TEXT_MESSAGE_CONTENT'
}

export function isToolCallStart<Event extends AexEnvelope>(event: Event): event is Event & ToolCallStart {
  return event.type === 'TOOL_CALL_START'
}

export function isToolCallResult<Event extends AexEnvelope>(event: Event): event is Event & ToolCallResult {
  return event.type === 'TOOL_CALL_RESULT'
}

export function isCustom(event: AexEnvelope): boolean {
  return event.type === 'CUSTOM'
}

export function isLog(event: AexEnvelope): boolean {
  return event.channel === 'log'
}

export function isEventChannel(event: AexEnvelope): boolean {
  return (event.channel ?? 'event') === 'event'
}

/** True for the event that says a turn's cost has settled, and for any park except a wait for approval. */
export function isRunSettled(event: AexEnvelope): boolean {
  return isCustom(event) && SETTLED.test(String(event.data?.name))
}

export function isFromSource(event: AexEnvelope, source: AexSource): boolean {
  return event.source === source
}

/** The id that a tool call shares with its result. */
export function toolCallId(event: AexEnvelope): string | undefined {
  return typeof event.data?.id === 'string' ? event.data.id : undefined
}
