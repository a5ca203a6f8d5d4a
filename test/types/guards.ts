import {
  type AexEnvelope,
  type AexEventView,
  isTextMessage,
  isToolCallResult,
  isToolCallStart,
  type TextMessageEventView,
  type ToolCallResultEventView,
  type ToolCallStartEventView,
} from 'turnline/aex'
import { expectTypeOf } from 'vitest'

declare const event: AexEventView
declare const envelope: AexEnvelope

expectTypeOf(event.sequence).toEqualTypeOf<number>()
expectTypeOf(event.data.text).toBeUnknown()

if (event.isTextMessage()) {
  expectTypeOf(event).toExtend<TextMessageEventView>()
  expectTypeOf(event.data.text).toEqualTypeOf<string>()
} else if (event.isToolCallStart()) {
  expectTypeOf(event).toExtend<ToolCallStartEventView>()
  expectTypeOf(event.data.name).toEqualTypeOf<string>()
} else if (event.isToolCallResult()) {
  expectTypeOf(event).toExtend<ToolCallResultEventView>()
  expectTypeOf(event.data.isError).toEqualTypeOf<boolean | undefined>()
} else expectTypeOf(event.isRunError()).toBeBoolean()

if (isTextMessage(envelope)) expectTypeOf(envelope.data.text).toEqualTypeOf<string>()
if (isToolCallStart(envelope)) expectTypeOf(envelope.data.name).toEqualTypeOf<string>()
if (isToolCallResult(envelope)) expectTypeOf(envelope.data.id).toEqualTypeOf<string>()
