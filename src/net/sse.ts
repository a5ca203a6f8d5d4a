import { createParser } from 'eventsource-parser'
import { parseJson } from '../util/json.ts'
import { MAX_RECORD_LENGTH } from '../util/limits.ts'
import { TurnlineError } from './errors.ts'
import { overNetwork } from './http.ts'
import { LONGEST_TIMER_MS } from './retry.ts'

export interface SseOptions {
  readonly signal?: AbortSignal
  /** How long the stream may carry nothing at all, not even a comment. */
  readonly silenceMs?: number
}

/**
 * Yields a response's JSON events, a batch per network chunk. Data that is not JSON is passed on as text.
 * It throws at once if the response is no event stream.
 */
export function readSse(response: Response, options: SseOptions = {}): AsyncGenerator<unknown[]> {
  if (response.body && response.headers.get('content-type')?.includes('text/event-stream'))
    return readBatches(response.body, options)
  void response.body?.cancel().catch(() => {})
  throw new TurnlineError(
    'invalid_response',
    'The server did not answer with an event stream. Check the URL.',
  )
}

async function* readBatches(
  body: NonNullable<Response['body']>,
  options: SseOptions,
): AsyncGenerator<unknown[]> {
  const batch: unknown[] = []
  const parser = createParser({
    maxBufferSize: MAX_RECORD_LENGTH,
    onEvent: ({ data }) => batch.push(parseJson(data) ?? data),
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded')
        throw new TurnlineError(
          'invalid_response',
          `An event is over ${MAX_RECORD_LENGTH / 1e6} million characters long.`,
        )
    },
  })
  const reader = body.pipeThrough(new TextDecoderStream(), { signal: options.signal }).getReader()
  const stop = () => void reader.cancel().catch(() => {})
  let silent = false
  const giveUp = () => {
    silent = true
    stop()
  }
  try {
    for (;;) {
      const watchdog = options.silenceMs && setTimeout(giveUp, Math.min(options.silenceMs, LONGEST_TIMER_MS))
      const chunk = await overNetwork(reader.read(), options.signal).finally(() => clearTimeout(watchdog))
      if (silent) throw new TurnlineError('network', 'The stream went silent.')
      if (chunk.done) return
      parser.feed(chunk.value)
      if (batch.length) yield batch.splice(0)
    }
  } finally {
    stop()
  }
}
