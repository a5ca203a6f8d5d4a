import type { UIMessageChunk } from 'ai'
import { createRandom } from './random.ts'

/** One reply as chunks, in orders and shapes that the protocol allows and `streamText` alone would not give. */
export function generate(seed: number, version: 5 | 6 | 7 = 7): UIMessageChunk[] {
  const { below, pick, some } = createRandom(seed)
  const since = <T>(first: number, ...choices: T[]) => (version >= first ? choices : [])
  const meta = () => pick({}, { providerMetadata: { mock: { signature: `s${below(99)}` } } })
  /** Version 5 has metadata only on a call's whole input. */
  const laterMeta = () => (version > 5 ? meta() : {})
  let sources = 0
  const nextTitle = () => `Source ${++sources}`
  /** The chunks of one group stay together when parts interleave. */
  type Groups = UIMessageChunk[][]

  function text(id: string): Groups {
    const kind = pick('text' as const, 'reasoning' as const)
    const delta = (piece: string): UIMessageChunk => ({ type: `${kind}-delta`, id, delta: piece, ...meta() })
    const start: UIMessageChunk = { type: `${kind}-start`, id, ...meta() }
    const end: UIMessageChunk = { type: `${kind}-end`, id, ...meta() }
    if (!below(8)) return [[start], [delta(' ')], [end]]
    if (version === 7 && kind === 'text' && !below(6)) {
      const source = { type: 'source', sourceType: 'url', id: 's', url: 'https://a.invalid' } as const
      const citations = [{ source: { ...source, title: nextTitle() }, startIndex: 0, endIndex: 1 }]
      return [[start, delta('Cited'), { type: 'text-end', id, citations }]]
    }
    return [
      [start, delta(pick('', '\n')), delta(`w${below(99)}`)],
      ...some(4, () => [delta(pick(' ', 'a', '🙂', ''))]),
      [end],
    ]
  }

  function call(toolCallId: string, last: boolean): Groups {
    const input = { city: `c${below(99)}`, days: [1, 2] }
    const extras = pick<object>(
      {},
      { dynamic: true },
      { providerExecuted: true },
      ...since(6, { title: 'T', toolMetadata: { a: 1 } }),
    )
    const head = { toolCallId, toolName: pick('weather', 'read-file'), ...extras }
    const pieces = JSON.stringify(input).match(/.{1,7}/g) ?? []
    const streamed: UIMessageChunk[] = pick(
      [],
      [
        { type: 'tool-input-start', ...head, ...laterMeta() },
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
      dynamic: 'dynamic' in extras || undefined,
      ...laterMeta(),
      ...more,
    })
    const error: UIMessageChunk = {
      type: 'tool-output-error',
      toolCallId,
      errorText: 'No.',
      dynamic: 'dynamic' in extras || undefined,
      ...laterMeta(),
    }
    const refused: UIMessageChunk = {
      type: 'tool-input-error',
      ...head,
      input: '{"ci',
      errorText: 'Bad.',
      ...meta(),
    }
    const asked: UIMessageChunk & { type: 'tool-approval-request' } = {
      type: 'tool-approval-request',
      toolCallId,
      approvalId: `a-${toolCallId}`,
      ...pick<object>(
        {},
        { signature: 'sig' },
        ...since(7, { reason: 'Costly', approvalDescriptor: { n: 1 } }),
      ),
    }
    function decided(approved: boolean): UIMessageChunk[] {
      const approvalId = `auto-${below(1e9)}`
      return [
        { ...asked, approvalId, isAutomatic: true },
        { type: 'tool-approval-response', approvalId, approved, ...meta() },
      ]
    }
    const denied: UIMessageChunk = { type: 'tool-output-denied', toolCallId }
    // Some adapters never send the whole input after its deltas.
    const readyIfNeeded = streamed.length ? [] : [ready]
    const rest = pick<UIMessageChunk[]>(
      [ready, output()],
      [ready, output(), output()],
      [ready, output({ preliminary: true }), output({ preliminary: true }), output()],
      [ready, error],
      [ready, output({ preliminary: true }), error],
      [...readyIfNeeded, output()],
      [...readyIfNeeded, error],
      ...since(6, [ready, denied]),
      ...since(7, [ready, ...decided(true), output()], [ready, ...decided(false), denied]),
      [refused],
      [refused, error],
      last && version > 5 ? [...pick([ready], readyIfNeeded), asked] : [ready, output()],
    )
    return [...streamed, ...rest].map((chunk) => [chunk])
  }

  const aside = (): Groups => [
    [
      pick<UIMessageChunk>(
        {
          type: 'source-url',
          sourceId: 's',
          url: `https://a.invalid/${++sources}`,
          ...pick({}, { title: 'A' }),
          ...meta(),
        },
        {
          type: 'source-document',
          sourceId: 's',
          mediaType: 'text/plain',
          title: nextTitle(),
          filename: 'd.txt',
        },
        { type: 'file', url: 'data:image/png;base64,AA==', mediaType: 'image/png', ...meta() },
        ...since<UIMessageChunk>(
          7,
          { type: 'custom', kind: 'mock.note', ...meta() },
          { type: 'reasoning-file', url: 'data:image/png;base64,AA==', mediaType: 'image/png', ...meta() },
        ),
        { type: `data-${pick('plan', 'map')}`, data: below(99), ...pick({}, { id: '1' }, { id: '2' }) },
        { type: 'data-plan', id: '1', data: below(99), ...pick({}, { transient: true }) },
        {
          type: 'message-metadata',
          messageMetadata: { deep: { [pick('a', 'b')]: pick<unknown>(1, [2], null) } },
        },
      ),
    ],
  ]

  /** Each step uses the same ids again. */
  function stepContent(last: boolean): UIMessageChunk[] {
    const content: UIMessageChunk[] = []
    const parts = [
      ...some(3, (index) => text(`${index}`)),
      ...some(3, (index) => call(`c${index}`, last)),
      ...some(4, aside),
    ]
    for (let open = parts; open.length; open = open.filter((part) => part.length))
      content.push(...(pick(...open).shift() ?? []))
    return content
  }

  const chunks: UIMessageChunk[] = [
    { type: 'start', messageId: 'm', ...pick({}, { messageMetadata: { a: 1 } }) },
  ]
  for (let steps = 1 + below(3); steps--;) {
    if (version === 7 && !below(5))
      chunks.push({ type: 'steering-message', id: `s${steps}`, parts: [{ type: 'text', text: 'Shorter' }] })
    chunks.push({ type: 'start-step' })
    if (version === 7 && !below(4)) {
      const firstTry = stepContent(true)
      chunks.push(...firstTry.slice(0, below(firstTry.length + 1)), { type: 'reset-step' })
    }
    chunks.push(...stepContent(!steps), { type: 'finish-step' })
  }
  return [...chunks, { type: 'finish', finishReason: 'stop', messageMetadata: { usage: { inputTokens: 7 } } }]
}
