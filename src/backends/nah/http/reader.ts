// Reads a session from nah, one GET after another, for as long as it is left to. A GET closes at a `finish` with no run
// active, and otherwise stays open. Nothing marks the end of the history, so only a silence can say that it is over.
import type { SessionLink } from '../../../core/session/transport.ts'
import { sleep } from '../../../net/retry.ts'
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
  /** If its first frame fails this, it takes none. */
  readonly expects?: (frame: unknown) => boolean
}

/** What a GET gives when the server's numbers seem to be other than the log's, as after a restart. */
const LOST_PLACE = Symbol('lost place')
const LOSSES_BEFORE_TRUST = 3
/** How long a replay is taken to last once it has begun. */
const REPLAY_MS = 250
/** The wait for a first response in a session of which this browser knows nothing, and which is probably empty. */
const UNKNOWN_SESSION_MS = 400
/** The same, in a session that has had turns. */
const KNOWN_SESSION_MS = 2500
/** A tab that only looks leaves when that wait ends, so on a slow network one look in this many has to wait longer. */
const LOOKS_PER_LONG_WAIT = 4
/** Headers, and then this long with no frame, mean that the server has none. */
const EMPTY_LOG_MS = 1000

export function createReader(link: SessionLink, endpoint: Endpoint, sequencer: Sequencer): Reader {
  /** How long the last replay took to begin. */
  let latencyMs = 0
  let awaitsFirstFrame = false
  /** The GETs from the start that were given up before any frame came. */
  let emptyLooks = 0

  /** Gives the last frame that it read, or `LOST_PLACE`. */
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
        if (last === undefined && query.expects?.(frames[0]) === false) return LOST_PLACE
        if (last === undefined) onFirstFrame(frames[0])
        for (const frame of frames) sequencer.offer(frame)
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
   * for a frame that the log has, and finds out whether the server has it too.
   */
  async function getAgain(seq: number, reading: Reading): Promise<unknown> {
    const silence = new AbortController()
    const signal = AbortSignal.any([reading.signal, silence.signal])
    const query = { ...queryAfter(seq - 1, () => silence.abort()), expects: sequencer.has }
    try {
      return (await get(query, { ...reading, signal })) ?? LOST_PLACE
    } catch (error) {
      if (silence.signal.aborted) return LOST_PLACE
      throw error
    }
  }

  /**
   * The GET that follows a `finish`. A restart between the two requests fails neither, so if this one stays silent, a
   * second request checks that it waits in the right place.
   */
  async function getNext(after: number, reading: Reading): Promise<unknown> {
    const doubt = new AbortController()
    const signal = AbortSignal.any([reading.signal, doubt.signal])
    let checking: Promise<void> | undefined

    async function check(): Promise<void> {
      // A tab that only looks leaves within this time, and its next look makes the same check.
      await sleep(REPLAY_MS, signal)
      if ((await getAgain(after, { signal, onCaughtUp() {} })) === LOST_PLACE) doubt.abort(LOST_PLACE)
    }

    function onSilence(): void {
      reading.onCaughtUp()
      checking ??= check().catch((error: unknown) => doubt.abort(error))
    }

    try {
      return await get(
        { ...queryAfter(after, onSilence), expects: sequencer.canTake },
        { ...reading, signal },
      )
    } catch (error) {
      if (doubt.signal.reason === LOST_PLACE) return LOST_PLACE
      throw error
    } finally {
      doubt.abort()
    }
  }

  async function getFromStart(reading: Reading): Promise<unknown> {
    const known = [...sequencer.runs()]
    const hadTurns = known.length > 0 || link.pins.read().some((pin) => asFields(pin).runId)

    function onSilence(hasHeaders: boolean): void {
      // Without headers, an empty log cannot be told from a slow network.
      if (hasHeaders) sequencer.abandon(known)
      reading.onCaughtUp()
    }

    const waitsLong = hadTurns || emptyLooks % LOOKS_PER_LONG_WAIT === 1
    const headersMs = waitsLong ? KNOWN_SESSION_MS : UNKNOWN_SESSION_MS
    const frameMs = waitsLong ? EMPTY_LOG_MS : REPLAY_MS
    awaitsFirstFrame = true
    const last = await get({ after: 0, headersMs, frameMs, onSilence }, reading).finally(() => {
      if (awaitsFirstFrame && reading.signal.aborted) emptyLooks++
    })
    if (last === undefined) sequencer.abandon(known)
    return last
  }

  /** Goes on from a GET that has read `first` last. It gives the `seq` after which it has lost its place, if it has. */
  async function readTurns(first: unknown, reading: Reading, trusted?: number): Promise<number | undefined> {
    let last = first
    let after = 0
    while (asFields(last).type === 'finish') {
      const next = Math.max(sequencer.cursor(), asCount(asFields(last).seq) ?? 0)
      // A server that ignores `after` would otherwise be asked without a pause.
      if (next <= after) return undefined
      after = next
      if (after === trusted) last = await get(queryAfter(after, reading.onCaughtUp), reading)
      else last = await getNext(after, reading)
    }
    return last === LOST_PLACE ? after : undefined
  }

  async function read(reading: Reading): Promise<void> {
    awaitsFirstFrame = false
    const cursor = sequencer.cursor()
    const last = cursor ? await getAgain(cursor, reading) : LOST_PLACE
    let lostAfter = last === LOST_PLACE ? 0 : await readTurns(last, reading)
    const losses: number[] = []
    while (lostAfter !== undefined) {
      losses.push(lostAfter)
      // If reading from the start keeps leading back to one place, that place is right.
      const isTrusted = losses.filter((place) => place === lostAfter).length >= LOSSES_BEFORE_TRUST
      lostAfter = await readTurns(await getFromStart(reading), reading, isTrusted ? lostAfter : undefined)
    }
  }

  return {
    read,
    isInDoubt: () => awaitsFirstFrame && sequencer.runs().some(({ state }) => state === 'open'),
  }
}
