import { agUi } from 'turnline/ag-ui'
import { aiSdk } from 'turnline/ai-sdk'
import { buildTimeline, readSse } from 'turnline/core'
import { expect, it } from 'vitest'

it('reads an emoji whose UTF-8 bytes come one at a time', async () => {
  const bytes = new TextEncoder().encode('data: {"text":"👍🏽 好"}\n\n')
  const body = new ReadableStream({
    start: (controller) => (
      bytes.forEach((byte) => controller.enqueue(Uint8Array.of(byte))),
      controller.close()
    ),
  })
  const batches = []
  for await (const batch of readSse(new Response(body, { headers: { 'content-type': 'text/event-stream' } })))
    batches.push(batch)
  expect(batches).toEqual([[{ text: '👍🏽 好' }]])
})

const pieces = [
  ['a', '{"city":'],
  ['b', '{"city":'],
  ['b', '"Rome"}'],
  ['a', '"Oslo"}'],
] as const

it.each([
  {
    dialect: agUi,
    records: [
      { type: 'RUN_STARTED', threadId: 't', runId: 'r' },
      ...['a', 'b'].map((toolCallId) => ({ type: 'TOOL_CALL_START', toolCallId, toolCallName: 'weather' })),
      ...pieces.map(([toolCallId, delta]) => ({ type: 'TOOL_CALL_ARGS', toolCallId, delta })),
      { type: 'TOOL_CALL_END', toolCallId: 'b' },
      { type: 'TOOL_CALL_RESULT', messageId: 'm', toolCallId: 'b', content: 'Sunny' },
    ],
  },
  {
    dialect: aiSdk,
    records: [
      { type: 'start' },
      ...['a', 'b'].map((toolCallId) => ({ type: 'tool-input-start', toolCallId, toolName: 'weather' })),
      ...pieces.map(([toolCallId, inputTextDelta]) => ({
        type: 'tool-input-delta',
        toolCallId,
        inputTextDelta,
      })),
      { type: 'tool-input-available', toolCallId: 'b', toolName: 'weather', input: { city: 'Rome' } },
      { type: 'tool-output-available', toolCallId: 'b', output: 'Sunny' },
    ],
  },
])(
  'keeps apart the arguments of two calls whose pieces interleave, on $dialect.name',
  ({ dialect, records }) => {
    expect(buildTimeline(records, dialect).items).toMatchObject([
      { input: { city: 'Oslo' }, status: 'running' },
      { input: { city: 'Rome' }, status: 'succeeded', output: 'Sunny' },
    ])
  },
)
