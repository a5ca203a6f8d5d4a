// The run engine: a transport for a backend that takes the whole conversation in a POST, and streams one run back.
import { showRecord } from '../../core/session/show.ts'
import type { Answer, Connection, Transport } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isOpen, isPaused, isUndecided, lastTurnCalls, type Timeline } from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { firstChange } from '../../util/data.ts'
import { randomId } from '../../util/id.ts'
import { createComparer } from './comparer.ts'
import { outcomeOf } from './follow.ts'
import type { RunOptions } from './options.ts'
import type { Engine, RunProtocol } from './protocol.ts'
import { isCutOff, lastRunId } from './resume.ts'
import { createRunner, type Started } from './runner.ts'
import { createSaver } from './saver.ts'
import { isSavedRun, loadSaved, upgradeLog } from './loading.ts'
import { logInPlace } from './serverTurns.ts'
import { createSharing } from './sharing.ts'
import { createBrowserTools, resultRecord } from './tools.ts'
import {
  cancelHiddenPause,
  eraseVersion,
  hasSwitchedSinceLastRun,
  promptFor,
  shownPrompt,
} from './versions.ts'

const DEFAULT_ATTACHMENTS = {
  accept: ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'application/pdf'],
  maxBytes: 5_000_000,
  maxFiles: 5,
}

/** Gives a backend history, Stop, approvals, tools in the browser, files and versions. */
export function runTransport<Message>(
  protocol: RunProtocol<Message>,
  options: RunOptions<Message>,
): Transport {
  /** Sessions that were opened here, and have not been connected to yet. They have nothing to load. */
  const newSessions = new Set<string>()
  return {
    dialect: protocol.dialect,
    attachments:
      options.attachments === false ? undefined : { ...DEFAULT_ATTACHMENTS, ...options.attachments },
    takesFiles: true,
    async open() {
      const sessionId = randomId()
      newSessions.add(sessionId)
      return sessionId
    },
    connect(link) {
      const isNew = newSessions.delete(link.sessionId)
      return connect({ link, protocol, options }, isNew)
    },
  }
}

function connect<Message>(engine: Engine<Message>, isNew: boolean): Connection {
  const { link, protocol, options } = engine
  const tools = createBrowserTools(link, options.tools)
  const comparer = createComparer(engine)
  const saver = createSaver(engine, comparer)
  const runner = createRunner(engine, tools, saver)
  const sharing = createSharing(engine, saver, runner, comparer, isNew)
  let cancelCount = 0

  async function open(): Promise<Started> {
    const isPreloaded = link.timeline().turns.length > 0
    if (isPreloaded) upgradePreloaded()
    else if (!isNew) link.append((await loadSaved(engine)).log)
    if (!isNew) saver.markSaved()
    // Messages do not say whether a run is in progress, or whether a call waits for the app.
    const isFromMessages = isSavedRun(lastRunId(link.records()))
    const mayBeRunning = (isFromMessages || isCutOff(link)) && !hasSwitchedSinceLastRun(link.records())
    const rejoined = mayBeRunning ? await runner.rejoin() : {}
    const isRunningElsewhere = !rejoined.background && (await sharing.hasOtherWriter())
    if (isRunningElsewhere) {
      // Waiting to be the writer is what follows the other tab. There is then nothing to write.
      write(async () => ({})).catch(() => {})
    } else if (!rejoined.background) {
      const outcome = outcomeOf(link)
      if (isFromMessages && !isPaused(outcome) && outcome !== 'cancelled') tools.pauseForApp()
      runner.breakOff()
    }
    link.setState('live')
    const { background } = rejoined
    return { background: background && (() => sharing.whileRejoined(background)) }
  }

  /** `initialRecords` need not have come through `load`. */
  function upgradePreloaded(): void {
    const records = upgradeLog(link.records(), protocol.dialect)
    if (firstChange(records, link.records()) < records.length) link.reset(records)
  }

  /** `seen` is what was waiting when the user answered. */
  async function respond(answer: Answer, seen: readonly string[]): Promise<Started> {
    const cancelsBefore = cancelCount
    const waiting = waitingIn(link.timeline())
    const answered = waiting.filter((id) => seen.includes(id) && (answer.toolCallId ?? id) === id)
    if (!answered.length) throw new TurnlineError('stale_hold', 'This approval is no longer waiting.')
    const wantsData = outcomeOf(link) === 'suspended'
    const records = answered.map((id) => recordOfAnswer(link.timeline(), id, answer))
    // One request resumes the run, so it waits for the last answer.
    if (answered.length < waiting.length) {
      link.append(records)
      if (wantsData) tools.pauseForApp()
      void saver.save()
      return {}
    }
    records.push(localRecord('resume', {}))
    // Once the answer is stored, no reload and no other tab offers the buttons again.
    const isSaved = !options.load || (await saver.save(records))
    if (!isSaved)
      throw new TurnlineError('not_saved', 'The answer was not sent: the conversation could not be saved.')
    if (cancelCount > cancelsBefore) return {}
    if (!wantsData && tools.areDue()) {
      link.append(records)
      return { background: runner.answerCalls }
    }
    const wasOffline = isOffline()
    return runner.start(records).catch((error: unknown) => {
      const mayHaveArrived = toTurnlineError(error).code === 'network' && !(wasOffline && isOffline())
      if (!mayHaveArrived) {
        // The call is still waiting, and the store must say so too.
        void saver.save()
        throw error
      }
      // The server may have acted on the answer, so the buttons must not come back as if it had not.
      link.append(records)
      return { background: () => Promise.reject(error) }
    })
  }

  function write(task: () => Promise<Started>): Promise<void> {
    return runner.enqueue(() => sharing.asWriter(task))
  }

  async function deleteVersion(turnId: string): Promise<Started> {
    comparer.remember()
    // What the last run might still send would be taken for part of another version.
    runner.dropStream()
    const undo = eraseVersion(engine, turnId)
    const isSaved = await saver.save()
    if (isSaved) return {}
    // The version comes back, so that the user sees what is stored, and can delete it again.
    undo()
    throw new TurnlineError('not_saved', 'The version was not deleted: the conversation could not be saved.')
  }

  async function showVersion(turnId: string, index: number): Promise<Started> {
    runner.dropStream()
    link.append([showRecord(link, protocol.dialect, turnId, index)])
    // The switch shows at once. If it cannot be saved now, it is with the next change.
    write(saveNow).catch(() => {})
    return {}
  }

  async function cancelNow(): Promise<Started> {
    runner.cancel()
    return {}
  }

  async function saveNow(): Promise<Started> {
    void saver.save()
    return {}
  }

  runner.enqueue(open).catch((error: unknown) => link.fail(error))

  return {
    replace: true,
    send(message) {
      const cancelsBefore = cancelCount
      return write(async () => {
        // While the message waited here, the last turn may have gone on, or the user may have pressed Stop.
        if (isOpen(outcomeOf(link)) || cancelCount > cancelsBefore)
          throw new TurnlineError('session_busy', 'A turn is in progress.')
        const replacedTurnId = shownPrompt(link.timeline(), message.replaces)?.turnId
        if (replacedTurnId) logInPlace(engine, replacedTurnId)
        const { prompt, replaced } = promptFor(engine, message)
        return runner.start([...cancelHiddenPause(engine), prompt], replaced)
      })
    },
    respond(answer) {
      // While the answer waits here, a new approval may come up, which the user has not seen.
      const seen = waitingIn(link.timeline())
      return write(() => respond(answer, seen))
    },
    async cancel() {
      cancelCount++
      if (sharing.isFollowing())
        throw new TurnlineError('other_tab', 'This turn is running in another tab. Stop it there.')
      // Another tab may have answered a paused turn since, and to cancel it here would save over that.
      if (isPaused(outcomeOf(link)) && !sharing.isWriting()) await write(cancelNow).catch(runner.cancel)
      else runner.cancel()
      if (!options.cancel) return
      // The next run waits for the app's `cancel`, which could otherwise stop that run instead.
      await runner.enqueue(async () => {
        await options.cancel?.(link.sessionId)
        return {}
      })
    },
    showVersion: (turnId, index) => runner.enqueue(() => showVersion(turnId, index)),
    deleteVersion: (turnId) => write(() => deleteVersion(turnId)),
  }
}

function isOffline(): boolean {
  return globalThis.navigator?.onLine === false
}

/** It throws if the answer is of the wrong kind, so that no data is ever taken for a yes. */
function recordOfAnswer({ turns }: Timeline, toolCallId: string, answer: Answer): unknown {
  const turn = turns.at(-1)
  if (turn?.outcome === 'suspended') {
    if ('data' in answer) return resultRecord(toolCallId, answer.data)
    throw new TurnlineError('unsupported', 'This call waits for `data`, not for an approval.')
  }
  const isQuestion = turn?.questions?.some(({ id }) => id === toolCallId)
  if (!isQuestion && !('approved' in answer))
    throw new TurnlineError('unsupported', 'This call waits for an approval, not for `data`.')
  return localRecord('answer', { approved: true, ...answer, toolCallId, at: Date.now() })
}

/** The ids of the calls and questions that wait for an answer. */
function waitingIn(timeline: Timeline): string[] {
  const turn = timeline.turns.at(-1)
  if (!isOpen(turn?.outcome)) return []
  const calls = lastTurnCalls(timeline).filter(
    (call) => call.suspension || (call.approval && isUndecided(call)),
  )
  return [...calls.map(({ toolCallId }) => toolCallId), ...(turn?.questions ?? []).map(({ id }) => id)]
}
