// The run engine: a transport for a backend that takes the whole conversation in a POST, and streams one run back.
import { readTree } from '../../core/log/tree.ts'
import { showRecord } from '../../core/session/show.ts'
import type { Connection, Transport } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isOpen, isPaused, type OutgoingMessage } from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { asFields } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import { respond } from './answers.ts'
import { createCopies } from './copies/copies.ts'
import { keptSessions } from './copies/kept.ts'
import { createWriterLock } from './copies/writerLock.ts'
import { outcomeOf } from './follow.ts'
import { nextMoveTime } from './merge/moves.ts'
import { dropFiles } from './merge/removals.ts'
import { hasPrompt } from './merge/turns.ts'
import type { RunOptions } from './options.ts'
import type { Engine, RunProtocol } from './protocol.ts'
import { createRunner } from './runner.ts'
import { logInPlace } from './serverTurns.ts'
import { createBrowserTools } from './tools.ts'
import { cancelHiddenPause, eraseVersion, promptFor, replaceLog, shownPrompt } from './versions.ts'
import { openAndWatch } from './watcher.ts'
import { createWriter, type Started } from './writer.ts'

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
  // The engine only passes messages between the protocol and the app, and need not know their type.
  const settings = { protocol, options } as Omit<Engine, 'link'>
  /** Sessions that were opened here, and have not been connected to yet. They have nothing to load. */
  const newSessions = new Set<string>()
  return {
    dialect: protocol.dialect,
    attachments:
      options.attachments === false ? undefined : { ...DEFAULT_ATTACHMENTS, ...options.attachments },
    takesFiles: true,
    kept: (database) => keptSessions(database, settings.options),
    async open() {
      const sessionId = randomId()
      newSessions.add(sessionId)
      return sessionId
    },
    connect(link) {
      const isNew = newSessions.delete(link.sessionId)
      return connect({ ...settings, link }, isNew)
    },
  }
}

function connect(given: Engine, isNew: boolean): Connection {
  const copies = createCopies(given, isNew)
  const engine = { ...given, link: copies.link }
  const { link, protocol, options } = engine
  const lock = createWriterLock(engine)
  const tools = createBrowserTools(link, copies.appendSafely, options.tools)
  const writer = createWriter(engine, copies, lock, tools)
  const runner = createRunner(engine, tools, copies, writer)

  function send(message: OutgoingMessage, signal?: AbortSignal): Promise<void> {
    const stopped = runner.nextStop()
    async function begin(): Promise<Started> {
      signal?.throwIfAborted()
      // An earlier try has arrived after all, from this tab or from another.
      if (hasPrompt(link.records(), protocol.dialect, message.id)) {
        given.link.append([localRecord('discard', { id: message.id })])
        return {}
      }
      // While the message waited here, the last turn may have gone on, or the user may have pressed Stop.
      if (isOpen(outcomeOf(link)) || stopped.aborted)
        throw new TurnlineError('session_busy', 'A turn is in progress.')
      const replacedTurnId = shownPrompt(link.timeline(), message.replaces)?.turnId
      if (replacedTurnId) logInPlace(engine, replacedTurnId)
      const { prompt, replaced } = promptFor(engine, message)
      return runner.start([...cancelHiddenPause(engine), prompt], { replaced, signal })
    }
    return writer.write(begin, { signal })
  }

  async function cancel(): Promise<void> {
    // Stop shows a result that is on its way into the journal, and a reload just then would lose it.
    const journaling = copies.waitForHeldBack()
    if (journaling) await journaling
    const outcome = outcomeOf(link)
    runner.cancel()
    if (!copies.isWriting() && outcome === 'running') {
      const isStoppedThere = await stopElsewhere()
      if (isStoppedThere) return
    }
    // Another tab may have answered a paused turn since, so this catches up first.
    if (!copies.isWriting() && isOpen(outcome)) await writer.write(cancelIdleTurn, { isLocal: true })
    // The next run waits for the app's `cancel`, which could otherwise stop that run instead.
    if (options.cancel) await writer.enqueue(async () => options.cancel?.(link.sessionId))
  }

  /** Says whether another tab has been asked to do it all. */
  async function stopElsewhere(): Promise<boolean> {
    const isLiveInOtherTab = copies.isFollowingTab() && copies.isRunOnAnotherDevice()
    if (isLiveInOtherTab || (await lock.isHeldElsewhere())) {
      if (copies.askTabToStop()) return true
      throw new TurnlineError('other_tab', 'This turn is running in another tab. Stop it there.')
    }
    if (copies.isRunOnAnotherDevice() && !options.cancel)
      throw new TurnlineError('other_device', 'This turn is running on another device. Stop it there.')
    return false
  }

  async function cancelIdleTurn(): Promise<Started> {
    if (isPaused(outcomeOf(link))) runner.cancel()
    return {}
  }

  async function deleteVersion(turnId: string): Promise<Started> {
    // What the last run might still send would be taken for part of another version.
    runner.dropStream()
    const { markKey, undo } = eraseVersion(engine, turnId)
    const isSaved = await copies.save()
    if (isSaved) return {}
    // The version comes back, so that the user sees what is stored, and can delete it again.
    undo()
    // The save may have landed with its response lost. The store's copy then erases the version again.
    await copies.pull().catch(() => {})
    if (copies.wholeLog().some((record) => asFields(record).key === markKey)) return {}
    throw new TurnlineError('not_saved', 'The version was not deleted: the conversation could not be saved.')
  }

  async function dropEarlierFiles(): Promise<Started> {
    replaceLog(link, dropFiles(protocol, link.records()))
    link.report({ hasTooManyFiles: undefined })
    return {}
  }

  /** The switch shows at once, and is stored afterwards. */
  async function showVersion(turnId: string, index: number): Promise<void> {
    runner.dropStream()
    copies.showAtOnce({
      ...showRecord(link, protocol.dialect, turnId, index),
      at: nextMoveTime(readTree(link.records(), protocol.dialect)),
    })
    writer.write(storeSwitch, { isLocal: true }).catch(() => {})
  }

  async function storeSwitch(): Promise<Started> {
    copies.touch()
    return {}
  }

  copies.onAskedToStop(() => {
    if (copies.isWriting()) cancel().catch(() => {})
  })
  openAndWatch(engine, { copies, lock, writer, runner, isNew }).catch((error: unknown) => link.fail(error))

  return {
    replace: true,
    send,
    respond: (answer) => respond(engine, { copies, writer, runner, tools }, answer),
    cancel,
    showVersion: (turnId, index) => writer.enqueue(() => showVersion(turnId, index)),
    deleteVersion: (turnId) => writer.write(() => deleteVersion(turnId)),
    dropFiles: () => writer.write(dropEarlierFiles),
    idle: copies.idle,
  }
}
