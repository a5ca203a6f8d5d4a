import type { Answer, Connection, SessionLink, Transport } from '../../core/session/transport.ts'
import { orderAfter, orderBefore } from '../../core/log/record.ts'
import { localRecord } from '../../core/timeline/local.ts'
import type { OutgoingMessage } from '../../core/timeline/timeline.ts'
import { isUnclear, toTurnlineError, TurnlineError } from '../../net/errors.ts'
import { retry, sleep } from '../../net/retry.ts'
import { asTime, isObject } from '../../util/fields.ts'
import { type AexApi, type AexApiOptions, createApi } from './client/api.ts'
import { aex } from './dialect/dialect.ts'
import { readEnding, recordEnding } from './ending.ts'
import { type Bookmark, followEvents } from './client/feed.ts'
import { durableSequence, isDelta } from './client/order.ts'
import { openStoredPreview } from './storedPreview.ts'
import { createFileLister } from './transportFiles.ts'
import { createPreviewKeeper } from './transportPreview.ts'
import { createPromptReader } from './transportPrompts.ts'
import { createRecordWatcher, statusOf, type WatchOptions } from './transportRecord.ts'
import { type AexControl, UNKNOWN_STATUS } from './wire.ts'

export interface AexTransportOptions extends AexApiOptions, WatchOptions {
  /** The body that opens a session. Leave it out behind `createAexHandler`, where the server supplies it. */
  readonly openBody?: unknown
}

/** For aex, usually through the app's own handler: history over HTTP, then a socket for the whole session. */
export function aexTransport(options: AexTransportOptions): Transport {
  const api = createApi(options)
  return {
    dialect: aex,
    idempotent: true,
    connect: (link) => connect(api, link, options),
    open: async ({ key, signal }) =>
      (await api.open(options.openBody ?? {}, { idempotencyKey: key, signal })).id,
    async list({ cursor, signal }) {
      const { sessions, nextCursor } = await api.list({ cursor }, { signal })
      const summaries = sessions.map((record) => ({
        id: record.id,
        status: record.status === UNKNOWN_STATUS ? 'idle' : statusOf(record),
        isStatusUnknown: record.status === UNKNOWN_STATUS || undefined,
        failed: Boolean(recordEnding(record)?.error),
        title: record.title,
        model: record.model,
        createdAt: asTime(record.createdAt),
        updatedAt: asTime(record.updatedAt),
      }))
      return { sessions: summaries, nextCursor }
    },
    async firstPrompt(sessionId, signal) {
      for await (const { rows } of api.messagePages(sessionId, { signal })) {
        for (const row of rows) if (row.sender === 'user') return row.text
      }
      return undefined
    },
    remove: (sessionId) => api.remove(sessionId),
    kept: (database) => ({
      unsaved: async () => [],
      remove: async (sessionId) => openStoredPreview(database, sessionId).write(undefined),
    }),
    archiveLink: (sessionId) => api.archiveLink(sessionId),
    files: createFileLister(api),
  }
}

function connect(api: AexApi, link: SessionLink, options: AexTransportOptions): Connection {
  const { sessionId, signal } = link
  /** The sequences of the last stored event, and of the last one that ended a run. */
  let cursor = -1
  let ending: number | undefined
  let listening = false
  let bookmark: Bookmark = { after: -1 }
  /** The order for a local record that is made now. */
  const here = () => orderAfter(cursor)
  const lastTurnNumber = () => link.timeline().turns.at(-1)?.number ?? 0
  const oneTry = createApi({ ...options, retry: { attempts: 1 } })
  const prompts = createPromptReader(api, link)
  const previews = createPreviewKeeper(link)
  const record = createRecordWatcher(api, link, here, options)

  function observe(envelopes: readonly unknown[]): void {
    for (const envelope of envelopes) {
      const sequence = durableSequence(envelope)
      if (sequence === undefined || !isObject(envelope)) continue
      cursor = Math.max(cursor, sequence)
      if (readEnding(envelope)) ending = sequence
      prompts.observe(envelope, sequence)
    }
  }

  async function follow(): Promise<void> {
    observe(link.records())
    const firstPrompts = prompts.fetch()
    let loaded = false
    const onState = (state: 'live' | 'reconnecting') => {
      listening = true
      if (loaded || state !== 'live') link.setState(state)
    }
    const onBookmark = (last: Bookmark) => {
      bookmark = last
    }
    const feed = {
      from: cursor + 1,
      history: true,
      signal,
      onState,
      onBookmark,
      onSocketOpen: previews.onSocketOpen,
    }
    for await (const batch of followEvents(api, sessionId, feed)) {
      // The history waits for its prompts, so that it appears whole.
      const rows = loaded ? undefined : await firstPrompts
      const endingBefore = ending
      observe(batch)
      previews.append(batch)
      if (!loaded) previews.restore()
      if (loaded && batch.every(isDelta)) continue
      if (rows) prompts.log(rows)
      prompts.sync()
      if (!loaded || ending !== endingBefore) record.watch({ justEnded: loaded })
      if (!loaded) link.setState('live')
      loaded = true
    }
  }

  /** An approval names no call, so a late click could approve one that the user never saw. */
  async function respond(answer: Answer): Promise<void> {
    if (!('approved' in answer))
      throw new TurnlineError('unsupported', 'aex takes only approvals and denials.')
    const seen = ending
    const order = here()
    // Only pages whose events have all been seen may be skipped.
    const from = bookmark.after < order ? bookmark.cursor : undefined
    let latest: number | undefined
    // The record can say "running" for a moment after the turn has paused.
    let status = 'running'
    for (let tries = 0; status === 'running' && tries < 20; tries++) {
      await sleep(tries && 250, signal)
      status = (await api.get(sessionId, { signal })).status
    }
    for await (const { rows } of api.eventPages(sessionId, { cursor: from, signal })) {
      latest = durableSequence(rows.findLast(readEnding)) ?? latest
    }
    if (status !== 'awaiting_approval' || (latest ?? 0) > (seen ?? 0)) refuseLateAnswer()
    await control(answer.approved ? 'approve' : 'deny').catch((error: unknown) => {
      // Another tab's answer can also get in between the check and this request.
      if ([400, 409].includes(toTurnlineError(error).status ?? 0)) refuseLateAnswer()
      throw error
    })
    link.remember(localRecord('answer', { approved: answer.approved, order }))
  }

  function refuseLateAnswer(): never {
    record.watch()
    throw new TurnlineError('stale_hold', 'This approval is no longer waiting.')
  }

  async function send(message: OutgoingMessage, signal: AbortSignal): Promise<void> {
    const { id, text } = message
    // Deltas are never replayed, so an answer that outran the socket would lack its start.
    for (let tries = 0; !listening && tries < 20; tries++) await sleep(50, signal)
    previews.onSend()
    const lastTurn = lastTurnNumber()
    /** The failure of a try that may have arrived, however the later ones are refused. */
    let unclear: unknown

    function onFailedTry(error: unknown): never {
      if (signal.aborted || isUnclear(toTurnlineError(error))) {
        unclear = error
        prompts.noteAttempt(message, lastTurn)
      }
      throw error
    }

    try {
      const tryOnce = () => oneTry.send(sessionId, text, { idempotencyKey: id, signal }).catch(onFailedTry)
      const { turnSeq: turn, eventCursor } = await retry(tryOnce, options.retry, signal)
      // The turn's number places the prompt. The order only keeps an earlier turn's late events ahead of it.
      const order = eventCursor !== undefined && eventCursor > cursor ? orderBefore(eventCursor) : undefined
      // An order can sort the prompt ahead of its own pending record, so a second copy with none removes that.
      for (const place of new Set([order, undefined]))
        link.append([localRecord('prompt', { text, turn, pendingId: id, order: place })])
    } catch (thrown) {
      signal.throwIfAborted()
      // The socket has shown a new turn, whose prompt says whether it is this message's.
      if (unclear && lastTurnNumber() > lastTurn) prompts.log(await prompts.fetch())
      if (prompts.confirm(message)) return
      const { code, status, details } = toTurnlineError(thrown)
      const state = String(details?.status)
      if (status === 409 && state !== 'running') record.watch()
      if (code !== 'session_busy') throw unclear ?? thrown
      if (!['expired', 'deleted', 'deleting'].includes(state)) throw thrown
      throw new TurnlineError('session_closed', `The session is ${state}.`, { status })
    }
  }

  async function control(action: AexControl): Promise<void> {
    await api.control(sessionId, action, { signal })
    // Between runs, a command can change the record and send no event.
    record.watch()
  }

  follow().catch((error: unknown) => link.fail(error))

  return {
    send: (message, stop = signal) =>
      prompts.whileSending(() => send(message, AbortSignal.any([signal, stop]))),
    cancel: () => control('cancel'),
    suspend: () => control('suspend'),
    resume: () => control('resume'),
    respond,
  }
}
