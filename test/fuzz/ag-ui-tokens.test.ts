// Tokens are checked by hand, ahead of their schemas. That short cut must let nothing malformed through.
import { expect, it } from 'vitest'
import { badFieldsOf } from '../../src/backends/ag-ui/shapes.ts'

const common = { timestamp: 1, metadata: {}, subagentRunId: 's' }
const tokens = [
  { type: 'TEXT_MESSAGE_CONTENT', required: { messageId: 'm', delta: 'a' }, optional: {} },
  { type: 'REASONING_MESSAGE_CONTENT', required: { messageId: 'm', delta: 'a' }, optional: {} },
  { type: 'TOOL_CALL_ARGS', required: { toolCallId: 't', delta: '{' }, optional: {} },
  {
    type: 'TEXT_MESSAGE_CHUNK',
    required: {},
    optional: { messageId: 'm', role: 'user', name: 'n', delta: 'a' },
  },
  { type: 'REASONING_MESSAGE_CHUNK', required: {}, optional: { messageId: 'm', delta: 'a' } },
  {
    type: 'TOOL_CALL_CHUNK',
    required: {},
    optional: { toolCallId: 't', toolCallName: 'n', parentMessageId: 'm', delta: '{' },
  },
]

it.each(tokens)(
  'names each field of $type that is wrong, or required and missing',
  ({ type, required, optional }) => {
    const fields = { ...required, ...optional, ...common }
    expect(badFieldsOf({ type, ...fields })).toEqual([])
    for (const field of Object.keys(fields)) {
      const badWith = (value: unknown) => badFieldsOf({ type, ...fields, [field]: value })
      for (const wrong of [1.5, true, []]) expect(badWith(wrong)).toEqual([field])
      for (const absent of [undefined, null])
        expect(badWith(absent)).toEqual(field in required ? [field] : [])
    }
  },
)

it('refuses a role that text cannot have', () => {
  expect(badFieldsOf({ type: 'TEXT_MESSAGE_CHUNK', role: 'tool' })).toEqual(['role'])
})
