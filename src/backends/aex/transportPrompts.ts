import { LOCAL_PREFIX, orderBefore, type RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isOpen, type OutgoingMessage } from '../../core/timeline/timeline.ts'
import { backoff, isRetryable, sleep } from '../../net/retry.ts'
import { bisect } from '../../util/data.ts'
import { asCount, asFields, asTime, isObject } from '../../util/fields.ts'
import type { AexApi, PageCursor } from './client/api.ts'
import { canonicalType, readEnding } from './ending.ts'
import type { AexMessage } from './wire.ts'

/** No event carries a prompt. This reads them from `/messages` and logs each at the head of its turn. */
export interface PromptReader {
  observe(envelope: RecordObject, sequence: number): void
  /** Never rejects: without rows the session still shows, and `sync` tries again. */
  fetch(): Promise<AexMessage[]>
  log(rows: readonly AexMessage[]): void
  /** Reads again if a turn has begun or ended whose prompt is not in yet. */
  sync(): void
  /** Puts reading off, or the message would show twice until its send returns: as a chip and as a prompt. */
  whileSending(send: () => Promise<void>): Promise<void>
  /** Notes that a message may have arrived, and so may be the prompt of any turn after this one. */
  noteAttempt(message: OutgoingMessage, afterTurn: number): void
  /** Whether such a message is a prompt by now. If so, it leaves the outbox. */
  confirm(message: OutgoingMessage): boolean
}

export function createPromptReader(api: AexApi, link: SessionLink): PromptReader {
  const { sessionId, signal } = link
  /** Where in the log each turn's prompt belongs. */
  const orders = new Map<number, number>()
  const times: { sequence: number; time: unknown }[] = []
  let lastLogged = 0
  let lastAsked: string | undefined
  let sends = 0
  /** The prompts of each page read so far. Only the last page can grow, so a read starts there. */
  const pages = new Map<PageCursor | undefined, AexMessage[]>()
  let cursor: PageCursor | undefined

  async function read(): Promise<AexMessage[]> {
    for await (const page of api.messagePages(sessionId, { cursor, signal })) {
      cursor = page.cursor
      pages.set(
        cursor,
        page.rows.filter((row) => row.sender === 'user'),
      )
    }
    return [...pages.values()].flat()
  }

  /** For a row that does not name its turn: the first one that had not ended by then. */
  function guessTurn(row: AexMessage, previous: number): number {
    const { sequence } = row
    const next =
      sequence === undefined
        ? undefined
        : times[bisect(times.length, (at) => (times[at]?.sequence ?? 0) >= sequence)]
    const time = sequence === undefined ? (asTime(row.timestamp) ?? 0) : (asTime(next?.time) ?? Infinity)
    const { turns } = link.timeline()
    const index = bisect(
      turns.length,
      (at) => (turns[at]?.endedAt ?? turns[at + 1]?.startedAt ?? Infinity) >= time,
    )
    return Math.max(previous + 1, turns[index]?.number ?? (turns.at(-1)?.number ?? 0) + 1)
  }

  function log(rows: readonly AexMessage[]): void {
    const byTurn = new Map<number, AexMessage[]>()
    let turn = 0
    for (const row of rows) {
      turn = asCount(row.turnSeq) ?? guessTurn(row, turn)
      byTurn.set(turn, [...(byTurn.get(turn) ?? []), row])
      lastLogged = Math.max(lastLogged, turn)
    }
    link.append(
      [...byTurn].map(([turn, parts]) => {
        const text = parts.map((part) => part.text).join('\n\n')
        const key = `prompt:${turn}:${parts.length}`
        // A row can be ahead of the socket, and the earlier turn's last events must still come before it.
        const { sequence = -1, timestamp } = parts[0] ?? {}
        const ahead = sequence > (times.at(-1)?.sequence ?? Infinity) ? orderBefore(sequence) : undefined
        return localRecord('prompt', {
          text,
          turn,
          at: asTime(timestamp),
          key,
          order: orders.get(turn) ?? ahead,
        })
      }),
    )
  }

  function sync(): void {
    const turn = link.timeline().turns.at(-1)
    const ask = turn && `${turn.number} ${isOpen(turn.outcome)}`
    if (sends || !turn || turn.number <= lastLogged || ask === lastAsked) return
    lastAsked = ask
    readPatiently().then(log, (error: unknown) => link.fail(error))
  }

  function readPatiently(attempt = 0): Promise<AexMessage[]> {
    return read().catch(async (error: unknown) => {
      if (!isRetryable(error)) throw error
      await sleep(backoff(attempt, api.options.retry, error), signal)
      return readPatiently(attempt + 1)
    })
  }

  function findAttempt(id: string): RecordObject {
    return asFields(link.records().find((record) => asFields(record).attemptOf === id))
  }

  /** A row has no id of ours, so it stands for a message with the same words that left before its turn began. */
  function confirm({ id, text }: OutgoingMessage): boolean {
    const { items, turns } = link.timeline()
    const prompt = items.findLast((item) => item.kind === 'user' && item.text === text)
    const turn = prompt && turns.findLast((turn) => turn.id === prompt.turnId)
    const hasArrived = turn !== undefined && turn.number > Number(findAttempt(id).afterTurn)
    if (hasArrived) link.append([localRecord('discard', { id })])
    return hasArrived
  }

  link.beforeShow(() => {
    for (const message of link.timeline().pending) if (message.possiblyDelivered) confirm(message)
  })

  return {
    confirm,
    noteAttempt({ id }, afterTurn) {
      if (!findAttempt(id).type)
        link.remember({ type: `${LOCAL_PREFIX}attempt`, v: 1, attemptOf: id, afterTurn })
    },
    log,
    sync,
    fetch: () => read().catch(() => []),
    observe({ type, data, time }, sequence) {
      times.push({ sequence, time })
      const started = canonicalType(type) === 'RUN_STARTED' && isObject(data) && asCount(data.turnSeq)
      const ended = readEnding({ type, data })?.turn
      if (started && !orders.has(started)) orders.set(started, orderBefore(sequence))
      if (ended) orders.set(ended + 1, orderBefore(sequence + 1))
    },
    async whileSending(send) {
      sends++
      try {
        await send()
      } finally {
        sends--
        sync()
      }
    },
  }
}
