// Opening a session, and keeping it up to date while this page is not the one that writes to it.
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import { isPaused } from '../../core/timeline/timeline.ts'
import { sleep } from '../../net/retry.ts'
import { firstChange } from '../../util/data.ts'
import { asFields } from '../../util/fields.ts'
import { isDeleted, deleted } from './copies/appStore.ts'
import type { Copies } from './copies/copies.ts'
import { upgradeLog } from './copies/loading.ts'
import { watchPage } from './copies/tabs.ts'
import type { WriterLock } from './copies/writerLock.ts'
import { outcomeOf } from './follow.ts'
import { hasPrompt } from './merge/turns.ts'
import type { Engine } from './protocol.ts'
import { isCutOff, lastRunId } from './resume.ts'
import type { Runner } from './runner.ts'
import { isSavedRun } from './savedRun.ts'
import { hasSwitchedSinceLastRun, isWorthSaving } from './versions.ts'
import type { Started, Writer } from './writer.ts'

interface Parts {
  readonly copies: Copies
  readonly lock: WriterLock
  readonly writer: Writer
  readonly runner: Runner
  /** The session was opened here, so no server has a run for it. */
  readonly isNew: boolean
}

const POLL_MS = 1000
const SLOW_POLL_MS = 5000

/** Resolves once the history is in the log. The watching goes on until the session closes. */
export async function openAndWatch(
  engine: Engine,
  { copies, lock, writer, runner, isNew }: Parts,
): Promise<void> {
  const { link, protocol, options } = engine
  /** It stays set until the session is open, so that nothing is watched before there is a history. */
  let isWatching = true
  let isLookingOut = false
  const isPreloaded = link.timeline().turns.length > 0
  let checkedPending = link.timeline().pending

  const isRunByOthers = () => !copies.isWriting() && outcomeOf(link) === 'running'

  async function load(): Promise<void> {
    if (link.timeline().status === 'deleted') throw deleted()
    if (isPreloaded) upgradePreloaded()
    // The journal goes first: what has left it by then is in the store.
    const hasJournal = await copies.readJournal('reader')
    // Only the store can say whether another device is running the turn.
    if (isPreloaded && outcomeOf(link) !== 'running') return
    await copies.pull().catch((error: unknown) => {
      // The journal has the whole conversation as it was, so the user can read it while the store is down.
      if (!(hasJournal || isPreloaded) || isDeleted(error)) throw error
    })
  }

  /** `initialRecords` need not have come through `load`. */
  function upgradePreloaded(): void {
    const records = upgradeLog(link.records(), protocol.dialect)
    if (firstChange(records, link.records()) < records.length) link.reset(records)
  }

  async function rejoin(): Promise<Started> {
    if (link.isDormant?.()) return {}
    // Only a browser with storage knows its own earlier pages, and so can be sure that the device is another.
    if (link.database && copies.isRunOnAnotherDevice()) return {}
    const runId = lastRunId(link.records())
    // Messages do not say whether a run is in progress, and nor does a lack of history.
    const mayBeRunning = isSavedRun(runId) || (runId === undefined && !isNew) || isCutOff(link)
    return mayBeRunning && !hasSwitchedSinceLastRun(link.records()) ? runner.rejoin() : {}
  }

  /** After `clearDrafts`, a run that the server still has is taken up only once the user has acted. */
  async function rejoinOnceAwake(): Promise<void> {
    while (link.isDormant?.()) await sleep(POLL_MS, link.signal)
    await writer.recover(rejoin)
  }

  /** Follows the last turn until the page that runs it has ended it, or has gone. */
  async function watch(): Promise<void> {
    isWatching = true
    let isSettled = false
    while (!isSettled) {
      const isInOtherTab = await lock.isHeldElsewhere()
      const isFromMessages = isSavedRun(lastRunId(link.records()))
      // Saved messages cannot say that their run goes on.
      if (isInOtherTab && isFromMessages && outcomeOf(link) === 'failed' && isCutOff(link))
        link.append([localRecord('resume', {})])
      await sleep(POLL_MS, link.signal)
      isSettled = copies.isWriting() || (await look())
    }
    isWatching = false
    watchIfNeeded()
  }

  /** Says whether there is no more to wait for. */
  async function look(): Promise<boolean> {
    const isInOtherTab = await lock.isHeldElsewhere()
    if (isInOtherTab && copies.isFollowingTab()) return false
    await copies.pull().catch(() => {})
    takeBackCutOff()
    if (isInOtherTab || (isRunByOthers() && copies.isRunOnAnotherDevice())) return false
    return writer.recover(async () => (isRunByOthers() ? rejoin() : {}))
  }

  /** The device that was taken to be gone has saved again. */
  function takeBackCutOff(): void {
    const last = link.records().findLast(isWorthSaving)
    const wasGivenUp = localKindOf(asFields(last)) === 'broken' && !copies.isWriting()
    if (wasGivenUp && copies.isRunOnAnotherDevice())
      link.reset(link.records().filter((record) => record !== last))
  }

  /** A message waits behind an approval that may have been answered elsewhere, or a run elsewhere has gone silent. */
  function expectsNews(): boolean {
    const isHeldUp =
      isPaused(outcomeOf(link)) && link.timeline().pending.some(({ phase }) => phase === 'queued')
    return (
      options.load !== undefined &&
      !copies.isWriting() &&
      (isHeldUp || (isCutOff(link) && copies.mayComeBack()))
    )
  }

  async function lookOut(): Promise<void> {
    if (isLookingOut) return
    isLookingOut = true
    while (expectsNews()) {
      await refresh()
      await sleep(SLOW_POLL_MS, link.signal)
    }
    isLookingOut = false
  }

  function watchIfNeeded(): void {
    // It rejects only when the session closes.
    if (!isWatching && isRunByOthers()) watch().catch(() => {})
    else if (!isWatching) lookOut().catch(() => {})
  }

  /** A message can arrive with nobody hearing of it: its response is lost, or its tab is killed. The history says so. */
  function dropWhatArrived(): void {
    const { pending } = link.timeline()
    if (pending === checkedPending) return
    checkedPending = pending
    const arrived = pending.filter(({ id }) => hasPrompt(link.records(), protocol.dialect, id))
    if (arrived.length) link.append(arrived.map(({ id }) => localRecord('discard', { id })))
  }

  async function refresh(): Promise<void> {
    if (isWatching || copies.isWriting() || copies.isSaving()) return
    isWatching = true
    await look().finally(() => {
      isWatching = false
    })
    watchIfNeeded()
  }

  function onReturn(): void {
    refresh().catch(() => {})
  }

  link.beforeShow(dropWhatArrived)
  link.beforeShow(watchIfNeeded)
  await writer.enqueue(load)
  const isRecovered = await writer.recover(rejoin)
  link.setState('live')
  isWatching = false
  if (isRecovered) watchIfNeeded()
  else watch().catch(() => {})
  if (link.isDormant?.()) rejoinOnceAwake().catch(() => {})
  // `initialRecords` may be from a cached page.
  if (isPreloaded) onReturn()
  watchPage(link.signal, onReturn, copies.flushJournal)
}
