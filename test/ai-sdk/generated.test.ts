import { getToolName, isToolUIPart, type UIMessage } from 'ai'
import { convertArrayToReadableStream } from 'ai/test'
import { aiSdk } from 'turnline/ai-sdk'
import { buildTimeline, createFold, type Item } from 'turnline/core'
import { expect, it } from 'vitest'
import { messagesOf } from '../../src/backends/ai-sdk/messages/build.ts'
import { generate } from './generate.ts'
import { chunkTypesOf, SDKS, typeOf } from './sdks.ts'

const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value))
const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value))
const STATUSES: Record<string, string> = {
  'output-available': 'succeeded',
  'approval-requested': 'awaiting-approval',
  'output-denied': 'denied',
}

function expected(part: UIMessage['parts'][number]): object[] {
  if (part.type === 'step-start') return []
  if (part.type === 'text' || part.type === 'reasoning') {
    const cited = (part.type === 'text' && part.citations) || []
    const sources = cited.map(({ source }) => ({ notice: { type: 'source', title: source.title } }))
    return part.text.trim() ? [{ kind: part.type, text: part.text, streaming: false }, ...sources] : []
  }
  if (part.type === 'steering-message') return [{ kind: 'user', text: 'Shorter', delivery: 'steer' }]
  if (part.type === 'custom') return [{ notice: { name: part.kind, value: part.providerMetadata } }]
  if (isToolUIPart(part)) {
    const input = part.input ?? ('rawInput' in part ? part.rawInput : undefined)
    const output = part.errorText ?? asText(part.output)
    const status = STATUSES[part.state] ?? 'failed'
    return [
      { toolCallId: part.toolCallId, name: getToolName(part), input, status, ...(output && { output }) },
    ]
  }
  if (part.type === 'file' || part.type === 'reasoning-file')
    return [{ notice: { type: 'file', url: part.url, mediaType: part.mediaType } }]
  if ('sourceId' in part) return [{ notice: { type: 'source', title: part.title } }]
  return [{ notice: { type: 'data', name: part.type.slice(5), value: part.data } }]
}

/** A part's `messageId` only tells it from the other parts of the same log. */
const withoutNames = (items: readonly Item[]) => items.map((item) => ({ ...item, messageId: undefined }))

it.for(SDKS)(
  'agrees with SDK $version on 200 generated streams: live, as a message, and loaded again',
  async (sdk) => {
    const types = new Set<string>()
    for (let seed = 1; seed <= 200; seed++) {
      const chunks = generate(seed * 7919, sdk.version)
      for (const chunk of chunks) types.add(typeOf(chunk))
      const stream = convertArrayToReadableStream(structuredClone(chunks))
      let message: UIMessage | undefined
      for await (message of sdk.ai.readUIMessageStream({ stream, terminateOnError: true }));
      const timeline = buildTimeline(chunks, aiSdk)
      expect(timeline.items, `seed ${seed}`).toMatchObject(message?.parts.flatMap(expected) ?? [])
      expect(timeline.diagnostics, `seed ${seed}`).toEqual([])
      expect(plain(messagesOf(chunks, sdk.version)), `seed ${seed}`).toEqual(plain([message]))
      const loaded = buildTimeline([plain(message)], aiSdk)
      expect(withoutNames(loaded.items), `seed ${seed}`).toEqual(withoutNames(timeline.items))
      expect([loaded.turns[0]?.outcome, loaded.usage]).toEqual([timeline.turns[0]?.outcome, timeline.usage])
    }
    // The next test ends streams with these two.
    expect([...types, 'abort', 'error'].sort()).toEqual(chunkTypesOf(sdk))
  },
)

it('gives the same timeline in any batch size, and stops every spinner wherever an abort or an error comes', () => {
  for (let seed = 1; seed <= 200; seed++) {
    const whole = generate(seed * 104729)
    const ending = seed % 2 ? { type: 'abort' } : { type: 'error', errorText: 'Down.' }
    const cut = [...whole.slice(0, 1 + (seed % (whole.length - 1))), ending]
    for (const chunks of [whole, cut]) {
      const fold = createFold(aiSdk)
      const size = 1 + (seed % 5)
      for (let index = 0; index < chunks.length; index += size) {
        fold.add(chunks.slice(index, index + size))
        fold.timeline()
      }
      expect(fold.timeline(), `seed ${seed}`).toEqual(buildTimeline(chunks, aiSdk))
    }
    const { items, turns } = buildTimeline(cut, aiSdk)
    expect(turns.map(({ outcome }) => outcome)).toEqual([seed % 2 ? 'cancelled' : 'failed'])
    expect(JSON.stringify(items), `seed ${seed}`).not.toMatch(
      /"streaming":true|"running"|"awaiting-approval"/,
    )
  }
})
