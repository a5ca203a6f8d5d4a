// The runs that this tab starts. Each lives only as long as its request, whose response also brings its frames.
import type { RecordObject } from '../../../core/log/record.ts'
import type { SessionLink } from '../../../core/session/transport.ts'
import { TurnlineError } from '../../../net/errors.ts'
import { sleep } from '../../../net/retry.ts'
import { asFields } from '../../../util/fields.ts'
import type { Batches, Endpoint } from './endpoint.ts'
import type { Feed } from './feed.ts'
import type { RunNotes } from './runNotes.ts'
import type { Sequencer } from './sequencer.ts'

export interface OwnRun {
  readonly first: RecordObject
  /** Aborting it drops the request. */
  readonly request: AbortController
  /** The user wants it to end, so a dropped request is no failure. */
  isStopping: boolean
}

interface StartOptions {
  /** Gets the run's first frame, which may have to wait for earlier ones before it enters the log. */
  readonly onStart?: (first: RecordObject) => void
  /** Takes the request back, but only until the run has begun. */
  readonly stop?: AbortSignal
}

export interface OwnRuns {
  /** Resolves once the run's first frames are in the log. */
  start(body: object, options?: StartOptions): Promise<OwnRun>
  /** Those whose requests are still open. */
  active(): readonly OwnRun[]
}

interface Parts {
  readonly link: SessionLink
  readonly endpoint: Endpoint
  readonly sequencer: Sequencer
  readonly feed: Feed
  readonly notes: RunNotes
}

/** How long a run's frames wait for those ahead of them, before they enter the log all the same. */
const EARLIER_FRAMES_MS = 2500
const CHECK_MS = 20

export function createOwnRuns({ link, endpoint, sequencer, feed, notes }: Parts): OwnRuns {
  const active = new Set<OwnRun>()

  async function waitUntil(isDone: () => boolean): Promise<void> {
    for (let waited = 0; waited < EARLIER_FRAMES_MS && !isDone(); waited += CHECK_MS)
      await sleep(CHECK_MS, link.signal)
  }

  /** A response has only its own run's frames, so another tab's turn can be missing ahead of one. */
  async function waitForEarlier(frame: unknown): Promise<void> {
    await feed.catchUp()
    await waitUntil(() => sequencer.canTake(frame))
  }

  /** After a restart that the feed has yet to notice, a run's number can be the next one by chance. */
  async function letFeedCheck(first: RecordObject): Promise<void> {
    let hasCaughtUp = false
    function noteCaughtUp(): void {
      hasCaughtUp = true
    }
    feed.catchUp().then(noteCaughtUp, () => {})
    await waitUntil(() => hasCaughtUp || sequencer.has(first))
  }

  async function take(frames: readonly unknown[]): Promise<void> {
    for (const frame of frames) {
      if (!sequencer.canTake(frame)) await waitForEarlier(frame)
      sequencer.take(frame)
    }
  }

  function noteDrop({ first, isStopping }: OwnRun): void {
    if (!isStopping) notes.add('dropped', first.runId, {})
  }

  async function readRest(own: OwnRun, firstFrames: readonly unknown[], batches: Batches): Promise<void> {
    let hasFinished = firstFrames.some(isFinish)
    try {
      for await (const frames of batches) {
        hasFinished ||= frames.some(isFinish)
        await take(frames)
      }
    } catch {
      // However the request ended, nah aborts its run, and the feed reads how that went.
    }
    active.delete(own)
    if (hasFinished) return
    noteDrop(own)
    abandonUnlessFinished(own).catch(() => {})
  }

  async function abandonUnlessFinished({ first }: OwnRun): Promise<void> {
    await feed.catchUp()
    const run = sequencer.find(first.runId)
    if (run) sequencer.abandon([run])
  }

  async function open(body: object, request: AbortController, stop?: AbortSignal) {
    const abort = () => request.abort(stop?.reason)
    stop?.throwIfAborted()
    stop?.addEventListener('abort', abort)
    try {
      const batches = await endpoint.run(body, AbortSignal.any([link.signal, request.signal]))
      const { done, value } = await batches.next()
      if (done) throw new TurnlineError('network', 'The stream ended before the run began.')
      return { batches, frames: value }
    } finally {
      stop?.removeEventListener('abort', abort)
    }
  }

  async function start(body: object, { onStart, stop }: StartOptions = {}): Promise<OwnRun> {
    const request = new AbortController()
    // Closing the session would drop the request, and so abort the run.
    const releases = [link.hold()]
    const releaseAll = () => releases.forEach((release) => release())
    try {
      const { batches, frames } = await open(body, request, stop)
      const own: OwnRun = { first: asFields(frames[0]), request, isStopping: false }
      const isPlaceKnown = feed.isFollowing() || own.first.seq === 1
      active.add(own)
      releases.push(sequencer.reserve(own.first.runId), feed.rest())
      onStart?.(own.first)
      if (!isPlaceKnown) await letFeedCheck(own.first)
      await take(frames)
      void readRest(own, frames, batches).finally(releaseAll)
      return own
    } catch (error) {
      releaseAll()
      throw error
    }
  }

  // A reload drops each request too, and may give it no time to fail.
  globalThis.addEventListener?.('pagehide', () => active.forEach(noteDrop), { signal: link.signal })

  return { start, active: () => [...active] }
}

function isFinish(frame: unknown): boolean {
  return asFields(frame).type === 'finish'
}
