// Cutting a streamed response into records.
import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { parseJson } from '../util/json.ts'
import { MAX_RECORD_LENGTH } from '../util/limits.ts'
import { TurnlineError } from './errors.ts'
import { overNetwork } from './http.ts'
import { LONGEST_TIMER_MS } from './retry.ts'

/** How a server marks off one record from the next. */
export interface Framing {
  /** The `Accept` header of each request. */
  readonly accept: string
  /** Whether a response of this `Content-Type` is such a stream. */
  reads(contentType: string): boolean
  /** A parser for one response. It gives each whole record to `onRecord`. */
  createParser(onRecord: (record: unknown) => void): FrameParser
}

export interface FrameParser {
  /** Takes the next piece of the response's text. */
  feed(text: string): void
  /** The response has ended. */
  end?(): void
}

export interface StreamOptions {
  readonly signal?: AbortSignal
  /** How long the stream may carry nothing at all, not even a comment. */
  readonly silenceMs?: number
}

/** Server-Sent Events. Each event's `data` is a record: its JSON, or else its text. */
export const sse: Framing = /* @__PURE__ */ sseOf(({ data }) => parseJson(data) ?? data)

/** Server-Sent Events whose names matter. Each record is `{ event, data }`, both as text: a token can look like JSON. */
export const namedSse: Framing = /* @__PURE__ */ sseOf(({ event = 'message', data }) => ({ event, data }))

/** One JSON value on each line. */
export const ndjson: Framing = {
  accept: 'application/x-ndjson',
  // Servers label it in many ways. HTML is what a wrong URL or a sign-in page gives.
  reads: (contentType) => !/html|event-stream/.test(contentType),
  createParser(onRecord) {
    let unfinished = ''
    function feed(text: string): void {
      const lines = text.split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ''
      if (unfinished.length > MAX_RECORD_LENGTH) throw tooLong()
      for (const line of lines) if (line.trim()) onRecord(parseJson(line) ?? line.trim())
    }
    return { feed, end: () => feed('\n') }
  },
}

function sseOf(toRecord: (message: EventSourceMessage) => unknown): Framing {
  return {
    accept: 'text/event-stream',
    reads: (contentType) => contentType.includes('text/event-stream'),
    createParser: (onRecord) =>
      createParser({
        maxBufferSize: MAX_RECORD_LENGTH,
        onEvent: (message) => onRecord(toRecord(message)),
        onError({ type }) {
          if (type === 'max-buffer-size-exceeded') throw tooLong()
        },
      }),
  }
}

function tooLong(): TurnlineError {
  return new TurnlineError(
    'invalid_response',
    `An event is over ${MAX_RECORD_LENGTH / 1e6} million characters long.`,
  )
}

/** `readStream` for Server-Sent Events. */
export function readSse(response: Response, options: StreamOptions = {}): AsyncGenerator<unknown[]> {
  return readStream(response, sse, options)
}

/** Yields a response's records, a batch per network chunk. It throws at once if the response is of another type. */
export function readStream(
  response: Response,
  framing: Framing,
  options: StreamOptions,
): AsyncGenerator<unknown[]> {
  const { body, headers } = response
  if (body && framing.reads(headers.get('content-type') ?? '')) return readBatches(body, framing, options)
  body?.cancel().catch(() => {})
  throw new TurnlineError(
    'invalid_response',
    'The server did not answer with an event stream. Check the URL.',
  )
}

async function* readBatches(
  body: NonNullable<Response['body']>,
  framing: Framing,
  { signal, silenceMs }: StreamOptions,
): AsyncGenerator<unknown[]> {
  const batch: unknown[] = []
  const parser = framing.createParser((record) => batch.push(record))
  const reader = body.pipeThrough(new TextDecoderStream(), { signal }).getReader()
  let wentSilent = false

  function stopReading(): void {
    reader.cancel().catch(() => {})
  }

  function giveUp(): void {
    wentSilent = true
    stopReading()
  }

  try {
    for (;;) {
      const watchdog = silenceMs && setTimeout(giveUp, Math.min(silenceMs, LONGEST_TIMER_MS))
      const chunk = await overNetwork(reader.read(), signal).finally(() => clearTimeout(watchdog))
      if (wentSilent) throw new TurnlineError('network', 'The stream went silent.')
      if (chunk.done) parser.end?.()
      else parser.feed(chunk.value)
      if (batch.length) yield batch.splice(0)
      if (chunk.done) return
    }
  } finally {
    stopReading()
  }
}
