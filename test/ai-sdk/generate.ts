import type { UIMessageChunk } from 'ai'

export function generate(seed: number): UIMessageChunk[] {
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
