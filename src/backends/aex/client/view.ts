import { isObject } from '../../../util/fields.ts'
import * as guards from './guards.ts'
import { sequenceOf } from './order.ts'
import type { AexEnvelope, AexSource } from '../wire.ts'

/** An envelope with its guards as methods. As JSON it is the envelope alone. */
export interface AexEventView extends AexEnvelope {
  /** A live delta that has none of its own gives the sequence before it, so that any event can be resumed from. */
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

/** Wraps the envelopes of one stream, in order. What is not an object is left out. */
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
      if (own === undefined) Object.defineProperty(view, 'sequence', { value: sequence })
      else sequence = own
      return view as unknown as AexEventView
    })
}
