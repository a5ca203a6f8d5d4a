// Reads a session from nah, one GET after another, for as long as it is left to. A GET closes at a `finish` with no run
// active, and otherwise stays open. Nothing marks the end of the history, so only a silence can say that it is over.
import type { SessionLink } from '../../../core/session/transport.ts'
import { asCount, asFields } from '../../../util/fields.ts'
import type { Endpoint } from './endpoint.ts'
import type { Sequencer } from './sequencer.ts'

export interface Reading {
  readonly signal: AbortSignal
  /** The log has all that nah has, as far as silence can tell. It may be called again. */
  readonly onCaughtUp: () => void
}

export interface Reader {
  /** Resolves if the server closes a stream anywhere but at a `finish`. It rejects at an abort or a failure. */
  read(reading: Reading): Promise<void>
  /** Whether a run is shown as open that a restart may have ended. Only the response that is awaited can say. */
  isInDoubt(): boolean
}

/** One GET. */
interface Query {
  readonly after: number
  /** How long to wait for the headers, and then for a first frame, before `onSilence`. */
  readonly headersMs: number
  readonly frameMs: number
  readonly onSilence: (hasHeaders: boolean) => void
  /** Its first frame must be one that the log has. If not, it takes none. */
  readonly overlaps?: boolean
}

/** How long a replay is taken to last once it has begun. */
const REPLAY_MS = 250
/** The wait for a first response in a session of which this browser knows nothing, and which is probably empty. */
const UNKNOWN_SESSION_MS = 400
/** The same, in a session that has had turns. */
const KNOWN_SESSION_MS = 2500
/** Headers, and then this long with no frame, mean that the server has none. */
const EMPTY_LOG_MS = 1000

export function createReader(link: SessionLink, endpoint: Endpoint, sequencer: Sequencer): Reader {
  /** How long the last replay took to begin. */
  let latencyMs = 0
  let awaitsFirstFrame = false

  /** Gives the last frame that it read. */
  async function get(query: Query, { signal, onCaughtUp }: Reading): Promise<unknown> {
    const askedAt = Date.now()
    let timer: ReturnType<typeof setTimeout> | undefined
    let wasSilent = false
    let last: unknown

    function awaitSilence(ms: number, hasHeaders: boolean): void {
      clearTimeout(timer)
      timer = setTimeout(() => {
        wasSilent = true
        query.onSilence(hasHeaders)
      }, ms)
    }

    function onFirstFrame(frame: unknown): void {
      // A new frame after a silence may be live, and then says nothing of the network.
      if (!wasSilent || sequencer.has(frame)) latencyMs = Math.min(Date.now() - askedAt, KNOWN_SESSION_MS)
      awaitsFirstFrame = false
      clearTimeout(timer)
      timer = setTimeout(onCaughtUp, REPLAY_MS)
    }

    try {
      awaitSilence(query.headersMs, false)
      const batches = await endpoint.read(query.after, signal)
      awaitSilence(query.frameMs, true)
      for await (const frames of batches) {
        if (last === undefined && query.overlaps && !sequencer.has(frames[0])) return undefined
        if (last === undefined) onFirstFrame(frames[0])
        for (const frame of frames) sequencer.take(frame)
        last = frames.at(-1)
      }
      return last
    } finally {
      clearTimeout(timer)
    }
  }

  function queryAfter(after: number, onSilence: () => void): Query {
    return { after, headersMs: REPLAY_MS + 2 * latencyMs, frameMs: REPLAY_MS, onSilence }
  }

  /**
   * After a restart, a GET from the cursor would wait for numbers that the new process has yet to reach. So this asks
   * for the cursor's own frame again. It gives `undefined` if the server does not have that.
   */
  async function getFromCursor(reading: Reading): Promise<unknown> {
    const silence = new AbortController()
    const signal = AbortSignal.any([reading.signal, silence.signal])
    const query = queryAfter(sequencer.cursor() - 1, () => silence.abort())
    try {
      return await get({ ...query, overlaps: true }, { ...reading, signal })
    } catch (error) {
      if (silence.signal.aborted) return undefined
      throw error
    }
  }

  async function getFromStart(reading: Reading): Promise<unknown> {
    const known = [...sequencer.runs()]
    const hadTurns = known.length > 0 || link.pins.read().length > 0

    function onSilence(hasHeaders: boolean): void {
      // Without headers, an empty log cannot be told from a slow network.
      if (hasHeaders) sequencer.abandon(known)
      reading.onCaughtUp()
    }

    const headersMs = hadTurns ? KNOWN_SESSION_MS : UNKNOWN_SESSION_MS
    const frameMs = hadTurns ? EMPTY_LOG_MS : REPLAY_MS
    awaitsFirstFrame = true
    const last = await get({ after: 0, headersMs, frameMs, onSilence }, reading)
    if (last === undefined) sequencer.abandon(known)
    return last
  }

  async function read(reading: Reading): Promise<void> {
    awaitsFirstFrame = false
    let last = sequencer.cursor() ? await getFromCursor(reading) : undefined
    last ??= await getFromStart(reading)
    let after = 0
    while (asFields(last).type === 'finish') {
      const next = Math.max(sequencer.cursor(), asCount(asFields(last).seq) ?? 0)
      // A server that ignores `after` would otherwise be asked without a pause.
      if (next <= after) return
      after = next
      last = await get(queryAfter(after, reading.onCaughtUp), reading)
    }
  }

  return {
    read,
    isInDoubt: () => awaitsFirstFrame && sequencer.runs().some(({ state }) => state === 'open'),
  }
}
