import { isObject } from '../../../util/fields.ts'
import type { AexEnvelope, AexSource } from '../wire.ts'
import * as guards from './guards.ts'
import { sequenceOf } from './order.ts'

/** An envelope with its guards as methods. As JSON it is the envelope alone. */
export interface AexEventView extends AexEnvelope {
  /** A live delta without a sequence reports that of the event before it, so a stream can resume from any event. */
  readonly sequence: number
  isRunStarted(): boolean
  isRunFinished(): boolean
  isRunError(): boolean
  isRunTerminal(): boolean
  isTextMessage(): this is TextMessageEventView
  isToolCallStart(): this is ToolCallStartEventView
  isToolCallResult(): this is ToolCallResultEventView
  isCustom(): boolean
  isLog(): boolean
  isEventChannel(): boolean
  isRunSettled(): boolean
  isFromSource(source: AexSource): boolean
  toolCallId(): string | undefined
}

export type TextMessageEventView = AexEventView & guards.TextMessage
export type ToolCallStartEventView = AexEventView & guards.ToolCallStart
export type ToolCallResultEventView = AexEventView & guards.ToolCallResult

/** Wraps the envelopes of one stream, in order. A value that is not an object is left out. */
export function createViewer(from = 0): (envelopes: readonly unknown[]) => AexEventView[] {
  const methods = Object.entries(guards).map(([name, guard]) => [
    name,
    function (this: AexEnvelope, source: AexSource) {
      return guard(this, source)
    },
  ])
  const prototype = Object.fromEntries(methods)
  let sequence = Math.max(0, from - 1)
  return (envelopes) =>
    envelopes.filter(isObject).map((envelope) => {
      const own = sequenceOf(envelope)
      const view = { __proto__: prototype, ...envelope }
      // A borrowed sequence is not enumerable, which keeps it out of the view's JSON.
      if (own === undefined) Object.defineProperty(view, 'sequence', { value: sequence })
      else sequence = own
      return view as unknown as AexEventView
    })
}
