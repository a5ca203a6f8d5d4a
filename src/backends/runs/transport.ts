import type { Answer, Connection, Transport } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import {
  isOpen,
  isPaused,
  lastTurnCalls,
  type OutgoingMessage,
  type Timeline,
} from '../../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { equal } from '../../util/data.ts'
import { randomId } from '../../util/id.ts'
import { isCutOff, lastRunId, outcomeOf } from './follow.ts'
import type { Protocol, RunOptions, Session } from './options.ts'
import { createRunner, type Rest } from './runner.ts'
import { createSaver, loadSaved, SAVED_RUN } from './saving.ts'
import { createBrowserTools, resultRecord } from './tools.ts'

const ATTACHMENTS = {
  accept: ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'application/pdf'],
  maxBytes: 5_000_000,
  maxFiles: 5,
}

/** A transport for a backend that takes the whole conversation in a POST, and streams one run back. */
export function runTransport<Message>(protocol: Protocol<Message>, options: RunOptions<Message>): Transport {
  /** Sessions made here have nothing to load. */
  const fresh = new Set<string>()
  return {
    dialect: protocol.dialect,
    attachments: options.attachments === false ? undefined : { ...ATTACHMENTS, ...options.attachments },
    async open() {
      const sessionId = randomId()
      fresh.add(sessionId)
      return sessionId
    },
    connect: (link) => connect({ link, protocol, options }, fresh.delete(link.sessionId)),
  }
}

function connect<Message>(session: Session<Message>, fresh: boolean): Connection {
  const { link, protocol, options } = session
  const tools = createBrowserTools(link, options.tools)
  const { save, markSaved } = createSaver(session)
  const runner = createRunner(session, tools, save)
  let cancels = 0

  async function open(): Promise<Rest> {
    if (!fresh && !link.timeline().turns.length) link.append(await loadSaved(session))
    markSaved()
    // Messages do not say whether a run is in progress, or whether a call waits for the app.
    const fromMessages = lastRunId(link) === SAVED_RUN
    const rest = fromMessages || isCutOff(link) ? await runner.rejoin() : undefined
    const outcome = outcomeOf(link)
    if (!rest && fromMessages && !isPaused(outcome) && outcome !== 'cancelled') tools.holdForApp()
    if (!rest) runner.breakOff()
    link.setState('live')
    return rest
  }

  async function send({ id, text, files, replaces }: OutgoingMessage): Promise<Rest> {
    const at = Date.now()
    const prompt = localRecord('prompt', { text, files, messageId: replaces ?? id, pendingId: id, at })
    if (replaces === undefined) return runner.start([prompt])
    const old = link.timeline().items.findLast((item) => item.kind === 'user' && item.messageId === replaces)
    if (old?.kind !== 'user') throw new TurnlineError('not_found', 'The message that this replaces is gone.')
    const rewind = localRecord('rewind', { turnId: old.turnId, messageId: replaces })
    const undo = protocol.undo?.(link.records(), replaces) ?? []
    const same = equal([text, files], [old.text, old.files])
    return runner.start([rewind, ...undo, prompt], { messageId: replaces, same })
  }

  async function respond(answer: Answer, shown: readonly string[]): Promise<Rest> {
    const waiting = holdsOf(link.timeline())
    const chosen = waiting.filter((id) => shown.includes(id) && (answer.toolCallId ?? id) === id)
    if (!chosen.length) throw new TurnlineError('stale_hold', 'This approval is no longer waiting.')
    const suspended = outcomeOf(link) === 'suspended'
    const notes = chosen.map((toolCallId) => {
      if (!suspended) return localRecord('answer', { approved: true, ...answer, toolCallId })
      if ('data' in answer) return resultRecord(toolCallId, answer.data)
      throw new TurnlineError('unsupported', 'This call waits for `data`, not for an approval.')
    })
    // One request resumes the run, so it waits for the last answer.
    if (chosen.length < waiting.length) {
      link.append(notes)
      if (suspended) tools.holdForApp()
      save()
      return undefined
    }
    notes.push(localRecord('resume', {}))
    if (!suspended && tools.areDue()) {
      link.append(notes)
      return runner.answerCalls
    }
    return runner.start(notes).catch((error: unknown) => {
      if (toTurnlineError(error).code !== 'network') throw error
      // The server may have acted on the answer, so the buttons must not come back as if it had not.
      link.append(notes)
      return () => Promise.reject(error)
    })
  }

  runner.enqueue(open).catch((error: unknown) => link.fail(error))

  return {
    replace: true,
    send(message) {
      const cancelsBefore = cancels
      return runner.enqueue(async () => {
        // While it waited, the last turn may have gone on, or the user may have pressed Stop.
        if (isOpen(outcomeOf(link)) || cancels > cancelsBefore)
          throw new TurnlineError('session_busy', 'A turn is in progress.')
        return send(message)
      })
    },
    respond(answer) {
      // By the time that its turn comes, there may be a new hold, which the user has not seen.
      const shown = holdsOf(link.timeline())
      return runner.enqueue(() => respond(answer, shown))
    },
    async cancel() {
      cancels++
      runner.cancel()
      if (!options.cancel) return
      // The next run waits for it, or it could stop that one instead.
      await runner.enqueue(async () => {
        await options.cancel?.(link.sessionId)
        return undefined
      })
    },
  }
}

/** The ids of the calls and questions that wait for an answer. */
function holdsOf(timeline: Timeline): string[] {
  const turn = timeline.turns.at(-1)
  if (!isOpen(turn?.outcome)) return []
  const waiting = lastTurnCalls(timeline).filter(
    ({ status, approval, suspension }) =>
      suspension || (status === 'awaiting-approval' && approval && approval.approved === undefined),
  )
  return [...waiting.map(({ toolCallId }) => toolCallId), ...(turn?.questions ?? []).map(({ id }) => id)]
}
