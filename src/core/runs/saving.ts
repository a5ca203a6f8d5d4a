import { messageOf, TurnlineError } from '../errors.ts'
import { factOf, localRecord } from '../local.ts'
import { asFields } from '../shape.ts'
import type { SessionLink } from '../transport.ts'
import type { Conversation, Protocol, RunOptions } from './options.ts'

/** The run that heads saved messages, which no tab has watched. */
export const SAVED_RUN = 'saved'

export async function loadSaved<Message>(
  { sessionId, signal }: SessionLink,
  protocol: Protocol<Message>,
  { load }: RunOptions<Message>,
): Promise<readonly unknown[]> {
  const loaded = (await load?.(sessionId, signal)) ?? []
  const { records, messages, state }: Partial<Conversation> = Array.isArray(loaded)
    ? { messages: loaded }
    : asFields(loaded)
  if (Array.isArray(records)) return records
  // To go on without the history would be to save over it.
  if (!Array.isArray(messages))
    throw new TurnlineError(
      'invalid_response',
      '`load` must give a list of messages, or an object with `messages` or `records`.',
    )
  return protocol.recordsOf({ messages, state }, localRecord('run', { runId: SAVED_RUN }))
}

/** Gives a function that saves the session, and keeps it open for as long as its log may be the only copy. */
export function createSaver<Message>(
  link: SessionLink,
  protocol: Protocol<Message>,
  { load, save }: RunOptions<Message>,
): () => void {
  let queue: Promise<void> = Promise.resolve()
  let releaseUnsaved = () => {}
  let savedLast: unknown
  let failing = false

  async function write(): Promise<void> {
    const { sessionId } = link
    const records = compact(link.records())
    if (save && link.records().at(-1) !== savedLast) {
      const last = link.records().at(-1)
      await save({ sessionId, messages: protocol.messagesOf(records), state: link.timeline().state, records })
      savedLast = last
    }
    failing = false
  }

  function report(error: unknown): void {
    const message = `The conversation could not be saved. ${messageOf(error) ?? ''}`
    if (!failing) link.append([localRecord('error', { message })])
    failing = true
  }

  return () => {
    const release = link.hold()
    queue = queue.then(async () => {
      await write().catch(report)
      releaseUnsaved()
      releaseUnsaved = release
      if (load && !failing) release()
    })
  }
}

/** Joins each run of deltas into its first and last, which leaves the timeline the same. The outbox saves its own messages, and a failure to save is past once this is saved. */
function compact(records: readonly unknown[]): unknown[] {
  const kept: unknown[] = []
  const rest = (record: unknown) => JSON.stringify({ ...asFields(record), delta: 0, timestamp: 0 })
  let kind: string | undefined
  let count = 0
  for (const record of records) {
    const fields = asFields(record)
    const fact = factOf(fields)
    if (fact === 'pending' || fact === 'discard' || fact === 'error') continue
    const next = typeof fields.delta === 'string' ? rest(record) : undefined
    count = next !== undefined && next === kind ? count + 1 : 0
    kind = next
    kept.push(
      count > 1 ? { ...fields, delta: String(asFields(kept.pop()).delta) + String(fields.delta) } : record,
    )
  }
  return kept
}
