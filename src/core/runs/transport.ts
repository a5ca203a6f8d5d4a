import { equal } from '../data.ts'
import type { RecordObject } from '../dialect.ts'
import { isObject, toTurnlineError, TurnlineError } from '../errors.ts'
import { randomId } from '../id.ts'
import { factOf, localRecord } from '../local.ts'
import { backoff, retry, sleep } from '../retry.ts'
import { asFields } from '../shape.ts'
import { isOpen, isPaused, lastTurnCalls, type OutgoingMessage } from '../timeline.ts'
import type { Answer, Connection, SessionLink, Transport } from '../transport.ts'
import type { Protocol, Run, RunOptions } from './options.ts'
import { createSaver, loadSaved, SAVED_RUN } from './saving.ts'
import { type Batches, drain, openStream } from './stream.ts'
import { createBrowserTools, resultRecord } from './tools.ts'

const ATTACHMENTS = {
  accept: ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'application/pdf'],
  maxBytes: 5_000_000,
  maxFiles: 5,
}
/** Resumed streams in a row that may break off with nothing new. */
const MOST_RESUMES = 5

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
    connect: (link) => connect(link, protocol, options, fresh.delete(link.sessionId)),
  }
}

/** The rest of a task, which goes on after the task's caller has had their answer. */
type Rest = (() => Promise<void>) | void

function connect<Message>(
  link: SessionLink,
  protocol: Protocol<Message>,
  options: RunOptions<Message>,
  fresh: boolean,
): Connection {
  const { sessionId } = link
  const tools = createBrowserTools(link, options.tools)
  const save = createSaver(link, protocol, options)
  const lastTurn = () => link.timeline().turns.at(-1)
  const isCutOff = () => lastTurn()?.outcome === 'running' || lastTurn()?.error?.code === 'stream_ended'
  const lastRunId = () =>
    asFields(link.records().findLast((record) => factOf(asFields(record)) === 'run')).runId
  let stop = new AbortController()
  let queue: Promise<unknown> = Promise.resolve()
  link.signal.addEventListener('abort', () => stop.abort())

  /** One thing at a time: a run, with the tools and further runs that it leads to. */
  function enqueue(task: () => Promise<Rest>): Promise<void> {
    const release = link.hold()
    const accepted = queue.then(() => (link.signal.throwIfAborted(), task()))
    queue = accepted
      .then(
        (rest) => rest?.().catch(breakOff).then(save),
        () => {},
      )
      .finally(release)
    return accepted.then(() => {})
  }

  function breakOff(thrown?: unknown): void {
    if (lastTurn()?.outcome !== 'running') return
    const { code, message } = toTurnlineError(thrown)
    const error = thrown === undefined || code === 'network' ? { code: 'stream_ended' } : { code, message }
    link.append([localRecord('broken', { error })])
  }

  /** Begins a run. Its `notes` enter the log only once the server has taken it, so a refusal changes nothing. */
  async function post(notes: readonly unknown[], replaced?: Run['replaced']): Promise<Batches> {
    // The last run's stream may still be open.
    stop.abort()
    const { signal } = (stop = new AbortController())
    const { body: extra = {}, prepare = (body) => body, url } = options
    const runId = randomId()
    const run = {
      sessionId,
      runId,
      records: [...link.records(), ...notes],
      state: link.timeline().state,
      replaced,
    }
    const body = await prepare(
      protocol.bodyOf(run, typeof extra === 'function' ? await extra(sessionId) : extra),
    )
    const batches = await openStream(options, url, { body, signal })
    if (!batches) throw new TurnlineError('invalid_response', 'The server answered with no content.')
    link.append([...notes, localRecord('run', { runId })])
    tools.disown()
    save()
    return batches
  }

  /** The run in progress from its start, if the server has one and can give it. */
  async function reopen(): Promise<Batches | undefined> {
    const { signal } = stop
    if (!protocol.resumeUrl) return undefined
    const open = async () => openStream(options, protocol.resumeUrl?.(sessionId) ?? '', { signal })
    return retry(open, { attempts: 8, ...options.retry }, signal).catch(() => undefined)
  }

  /** Reads a run to its end, through drops. Says whether it left calls for the browser. */
  async function follow(first: Batches, resumed: boolean): Promise<boolean> {
    const { signal } = stop
    let batches: Batches | undefined = first
    let over = false
    let forBrowser = false
    let settled = false
    let longest = 0
    for (let failures = 0; batches && failures < MOST_RESUMES; resumed = true) {
      let count = 0
      await drain(batches, protocol, (records) => {
        if (signal.aborted) return true
        if (resumed && !count) link.append([headFor(records[0])])
        count += records.length
        accept(records, !resumed)
        if (settled) save()
        if (settled || !(over || records.some((record) => isObject(record) && protocol.ends(record))))
          return settled
        // At once, or the outbox would take the turn for finished.
        const due = lastTurn()?.outcome === 'succeeded' && tools.areDue()
        if (due) link.append([localRecord('resume', {})])
        forBrowser ||= due
        return (over = forBrowser || lastTurn()?.outcome !== 'running')
      }).catch(() => {})
      if (over || signal.aborted || !protocol.resumeUrl) break
      failures = count > longest ? 0 : failures + 1
      longest = Math.max(longest, count)
      link.setState('reconnecting')
      batches = await sleep(backoff(failures, options.retry), signal).then(reopen, () => undefined)
      link.setState('live')
    }
    settled = true
    if (!over && !signal.aborted) breakOff()
    return forBrowser && !signal.aborted
  }

  /** The head of the same run voids what the log has of it. */
  function headFor(first: unknown): RecordObject {
    const same = isCutOff() || protocol.repeats?.(asFields(first), protocol.messagesOf(link.records()))
    return localRecord('run', { runId: same ? String(lastRunId()) : randomId() })
  }

  function accept(records: readonly unknown[], live: boolean): void {
    const now = Date.now()
    for (const record of records.filter(isObject)) {
      // Durations come from these. A replay arrives all at once, and so has no times to give.
      if (live) record.timestamp ??= now
      if (options.onRecord) queueMicrotask(() => options.onRecord?.(record, sessionId))
    }
    link.append(records)
  }

  /** Goes on until the turn ends or waits for the user. */
  async function carryOn(first?: Batches, resumed = false): Promise<void> {
    for (let batches = first; !batches || (await follow(batches, resumed)); resumed = false) {
      await tools.run(stop.signal)
      if (holdForApp()) return
      batches = await post([])
    }
  }

  function holdForApp(): boolean {
    const holds = tools.asked().map(({ toolCallId }) => localRecord('hold', { toolCallId }))
    link.append(holds)
    return holds.length > 0
  }

  async function open(): Promise<Rest> {
    if (!fresh && !link.timeline().turns.length) link.append(await loadSaved(link, protocol, options))
    const unwatched = lastRunId() === SAVED_RUN
    const batches = !fresh && (unwatched || isCutOff()) ? await reopen() : undefined
    if (!batches && !(unwatched && !isPaused(lastTurn()?.outcome) && holdForApp())) breakOff()
    link.setState('live')
    return batches && (() => carryOn(batches, true))
  }

  async function send({ id, text, files, replaces }: OutgoingMessage): Promise<Rest> {
    if (isOpen(lastTurn()?.outcome)) throw new TurnlineError('session_busy', 'A turn is in progress.')
    const prompt = localRecord('prompt', {
      text,
      files,
      messageId: replaces ?? id,
      pendingId: id,
      at: Date.now(),
    })
    const old = link.timeline().items.findLast((item) => item.kind === 'user' && item.messageId === replaces)
    let batches: Batches
    if (replaces === undefined) batches = await post([prompt])
    else if (old?.kind !== 'user')
      throw new TurnlineError('not_found', 'The message that this replaces is gone.')
    else {
      const undo = protocol.undo?.(link.records(), replaces) ?? []
      const rewind = localRecord('rewind', { turnId: old.turnId, messageId: replaces })
      const replaced = { messageId: replaces, same: equal([text, files], [old.text, old.files]) }
      batches = await post([rewind, ...undo, prompt], replaced)
    }
    return () => carryOn(batches)
  }

  /** The ids of the calls and questions that wait for an answer. */
  function holds(): string[] {
    const turn = lastTurn()
    if (!isOpen(turn?.outcome)) return []
    const waiting = lastTurnCalls(link.timeline()).filter(
      ({ status, approval, suspension }) =>
        suspension || (status === 'awaiting-approval' && approval && approval.approved === undefined),
    )
    return [...waiting.map(({ toolCallId }) => toolCallId), ...(turn?.questions ?? []).map(({ id }) => id)]
  }

  async function respond(answer: Answer, shown: readonly string[]): Promise<Rest> {
    const open = holds()
    const chosen = open.filter((id) => shown.includes(id) && (answer.toolCallId ?? id) === id)
    if (!chosen.length) throw new TurnlineError('stale_hold', 'This approval is no longer waiting.')
    const suspended = lastTurn()?.outcome === 'suspended'
    const notes = chosen.map((toolCallId) => {
      if (!suspended) return localRecord('answer', { approved: true, ...answer, toolCallId })
      if ('data' in answer) return resultRecord(toolCallId, answer.data)
      throw new TurnlineError('unsupported', 'This call waits for `data`, not for an approval.')
    })
    // One request resumes the run, so it waits for the last answer.
    if (chosen.length < open.length) return (link.append(notes), suspended && holdForApp(), save())
    notes.push(localRecord('resume', {}))
    if (!suspended && tools.areDue()) return (link.append(notes), () => carryOn())
    try {
      const batches = await post(notes)
      return () => carryOn(batches)
    } catch (error) {
      // The server may have acted on the answer, so the buttons must not come back as if it had not.
      if (toTurnlineError(error).code !== 'network') throw error
      link.append(notes)
      return () => Promise.reject(error)
    }
  }

  enqueue(open).catch((error: unknown) => link.fail(error))

  return {
    replace: true,
    send: (message) => enqueue(() => send(message)),
    respond(answer) {
      // By the time that its turn comes, there may be a new hold, which the user has not seen.
      const shown = holds()
      return enqueue(() => respond(answer, shown))
    },
    async cancel() {
      if (!isOpen(lastTurn()?.outcome)) return
      stop.abort()
      link.append([localRecord('cancel', {})])
      save()
    },
  }
}
