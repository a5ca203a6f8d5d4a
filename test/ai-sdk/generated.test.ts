import { getToolName, isToolUIPart, readUIMessageStream, type UIMessage, type UIMessageChunk } from 'ai'
import { convertArrayToReadableStream } from 'ai/test'
import { aiSdk, toUIMessages } from 'turnline/ai-sdk'
import { buildTimeline, createFold, type Item } from 'turnline/core'
import { expect, it } from 'vitest'

function generate(seed: number): UIMessageChunk[] {
  const below = (count: number) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * count)
  const pick = <T>(...choices: T[]) => choices[below(choices.length)] as T
  const some = <T>(most: number, make: (index: number) => T) =>
    Array.from({ length: below(most + 1) }, (_, index) => make(index))
  const meta = () => pick({}, { providerMetadata: { mock: { signature: `s${below(99)}` } } })
  /** The chunks of one group stay together when parts interleave. */
  type Groups = UIMessageChunk[][]

  function text(id: string): Groups {
    const kind = pick('text' as const, 'reasoning' as const)
    const delta = (piece: string): UIMessageChunk => ({ type: `${kind}-delta`, id, delta: piece, ...meta() })
    const start: UIMessageChunk = { type: `${kind}-start`, id, ...meta() }
    const end: UIMessageChunk = { type: `${kind}-end`, id, ...meta() }
    if (!below(8)) return [[start], [delta(' ')], [end]]
    return [
      [start, delta(pick('', '\n')), delta(`w${below(99)}`)],
      ...some(4, () => [delta(pick(' ', 'a', '🙂', ''))]),
      [end],
    ]
  }

  function call(toolCallId: string, last: boolean): Groups {
    const input = { city: `c${below(99)}`, days: [1, 2] }
    const extras = pick(
      {},
      { dynamic: true },
      { providerExecuted: true },
      { title: 'T', toolMetadata: { a: 1 } },
    )
    const head = { toolCallId, toolName: pick('weather', 'read-file'), ...extras }
    const pieces = JSON.stringify(input).match(/.{1,7}/g) ?? []
    const streamed: UIMessageChunk[] = pick(
      [],
      [
        { type: 'tool-input-start', ...head, ...meta() },
        ...pieces.map((inputTextDelta) => ({
          type: 'tool-input-delta' as const,
          toolCallId,
          inputTextDelta,
        })),
      ],
    )
    const ready: UIMessageChunk = { type: 'tool-input-available', ...head, input, ...meta() }
    const output = (more = {}): UIMessageChunk => ({
      type: 'tool-output-available',
      toolCallId,
      output: pick<unknown>('ok', { n: below(9) }, null, 0),
      ...meta(),
      ...more,
    })
    const error: UIMessageChunk = { type: 'tool-output-error', toolCallId, errorText: 'No.', ...meta() }
    const refused: UIMessageChunk = {
      type: 'tool-input-error',
      ...head,
      input: '{"ci',
      errorText: 'Bad.',
      ...meta(),
    }
    const asked: UIMessageChunk = {
      type: 'tool-approval-request',
      toolCallId,
      approvalId: `a-${toolCallId}`,
      ...pick({}, { signature: 'sig' }),
    }
    const rest = pick<UIMessageChunk[]>(
      [ready, output()],
      [ready, output(), output()],
      [ready, output({ preliminary: true }), output({ preliminary: true }), output()],
      [ready, error],
      [ready, output({ preliminary: true }), error],
      [ready, { type: 'tool-output-denied', toolCallId }],
      [refused],
      [refused, error],
      last ? [ready, asked] : [ready, output()],
    )
    return [...streamed, ...rest].map((chunk) => [chunk])
  }

  const aside = (): Groups => [
    [
      pick<UIMessageChunk>(
        {
          type: 'source-url',
          sourceId: 's',
          url: 'https://a.invalid',
          ...pick({}, { title: 'A' }),
          ...meta(),
        },
        { type: 'source-document', sourceId: 's', mediaType: 'text/plain', title: 'Doc', filename: 'd.txt' },
        { type: 'file', url: 'data:image/png;base64,AA==', mediaType: 'image/png', ...meta() },
        { type: `data-${pick('plan', 'map')}`, data: below(99), ...pick({}, { id: '1' }, { id: '2' }) },
        { type: 'data-plan', id: '1', data: below(99), ...pick({}, { transient: true }) },
        {
          type: 'message-metadata',
          messageMetadata: { deep: { [pick('a', 'b')]: pick<unknown>(1, [2], null) } },
        },
      ),
    ],
  ]

  const chunks: UIMessageChunk[] = [
    { type: 'start', messageId: 'm', ...pick({}, { messageMetadata: { a: 1 } }) },
  ]
  for (let steps = 1 + below(3); steps--;) {
    // Each step uses the same ids again.
    const parts = [
      ...some(3, (index) => text(`${index}`)),
      ...some(3, (index) => call(`c${index}`, !steps)),
      ...some(4, aside),
    ]
    chunks.push({ type: 'start-step' })
    for (let open = parts; open.length; open = open.filter((part) => part.length))
      chunks.push(...(pick(...open).shift() ?? []))
    chunks.push({ type: 'finish-step' })
  }
  return [...chunks, { type: 'finish', finishReason: 'stop', messageMetadata: { usage: { inputTokens: 7 } } }]
}

const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value))
const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value))
const STATUSES: Record<string, string> = {
  'output-available': 'succeeded',
  'approval-requested': 'awaiting-approval',
  'output-denied': 'denied',
}

function expected(part: UIMessage['parts'][number]): object[] {
  if (part.type === 'step-start') return []
  if (part.type === 'text' || part.type === 'reasoning')
    return part.text.trim() ? [{ kind: part.type, text: part.text, streaming: false }] : []
  if (isToolUIPart(part)) {
    const input = part.input ?? ('rawInput' in part ? part.rawInput : undefined)
    const output = part.errorText ?? asText(part.output)
    const status = STATUSES[part.state] ?? 'failed'
    return [
      { toolCallId: part.toolCallId, name: getToolName(part), input, status, ...(output && { output }) },
    ]
  }
  if (part.type === 'file') return [{ notice: { type: 'file', url: part.url, mediaType: part.mediaType } }]
  if ('sourceId' in part) return [{ notice: { type: 'source', title: part.title } }]
  return [{ notice: { type: 'data', name: part.type.slice(5), value: part.data } }]
}

/** A part's `messageId` only tells it from the other parts of the same log. */
const withoutNames = (items: readonly Item[]) => items.map((item) => ({ ...item, messageId: undefined }))

it('agrees with the SDK on 200 generated streams: live, as a message, and loaded again', async () => {
  const types = new Set<string>()
  for (let seed = 1; seed <= 200; seed++) {
    const chunks = generate(seed * 7919)
    for (const { type } of chunks) types.add(type)
    const stream = convertArrayToReadableStream(structuredClone(chunks))
    let message: UIMessage | undefined
    for await (message of readUIMessageStream({ stream, terminateOnError: true }));
    const timeline = buildTimeline(chunks, aiSdk)
    expect(timeline.items, `seed ${seed}`).toMatchObject(message?.parts.flatMap(expected) ?? [])
    expect(timeline.diagnostics, `seed ${seed}`).toEqual([])
    expect(plain(toUIMessages(chunks)), `seed ${seed}`).toEqual(plain([message]))
    const loaded = buildTimeline([plain(message)], aiSdk)
    expect(withoutNames(loaded.items), `seed ${seed}`).toEqual(withoutNames(timeline.items))
    expect([loaded.turns[0]?.outcome, loaded.usage]).toEqual([timeline.turns[0]?.outcome, timeline.usage])
  }
  expect(types.size).toBe(24)
})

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
