import type { RecordObject } from '../../core/log/record.ts'
import { factOf, localRecord } from '../../core/timeline/local.ts'
import { TurnlineError } from '../../net/errors.ts'
import { equal } from '../../util/data.ts'
import { asFields, isObject, messageOf } from '../../util/fields.ts'
import type { Saved, Session } from './options.ts'

/** The run that heads saved messages, which no tab has watched. */
export const SAVED_RUN = 'saved'

export async function loadSaved<Message>({
  link,
  protocol,
  options,
}: Session<Message>): Promise<readonly unknown[]> {
  const loaded = (await options.load?.(link.sessionId, link.signal)) ?? []
  const { records, messages, state }: Saved = Array.isArray(loaded) ? { messages: loaded } : asFields(loaded)
  if (Array.isArray(records)) return records
  // To go on without the history would be to save over it.
  if (!Array.isArray(messages))
    throw new TurnlineError(
      'invalid_response',
      '`load` must give a list of messages, or an object with `messages` or `records`.',
    )
  return protocol.recordsOf({ messages, state }, localRecord('run', { runId: SAVED_RUN }))
}

export interface Saver {
  /** Saves the log, and keeps the session open for as long as that may be the only copy. */
  readonly save: () => void
  /** The log so far came from storage. To write it back could only undo what has been saved since. */
  readonly markSaved: () => void
}

export function createSaver<Message>({ link, protocol, options }: Session<Message>): Saver {
  const { sessionId } = link
  let queue: Promise<void> = Promise.resolve()
  let releaseUnsaved = () => {}
  let savedLast: unknown
  let failing = false

  async function write(): Promise<void> {
    const last = link.records().findLast(isWorthSaving)
    if (!options.save || last === savedLast) return
    const records = joinDeltas(link.records().filter(isWorthSaving))
    const { state } = link.timeline()
    await options.save({ sessionId, messages: protocol.messagesOf(records), state, records })
    savedLast = last
    failing = false
  }

  function report(error: unknown): void {
    const message = `The conversation could not be saved. ${messageOf(error) ?? ''}`
    if (!failing) link.append([localRecord('error', { message })])
    failing = true
  }

  return {
    markSaved: () => void (savedLast = link.records().findLast(isWorthSaving)),
    save() {
      const release = link.hold()
      queue = queue.then(async () => {
        await write().catch(report)
        releaseUnsaved()
        releaseUnsaved = release
        if (options.load && !failing) release()
      })
    },
  }
}

/** The outbox saves its own messages, and a failure to save is past once this is saved. */
function isWorthSaving(record: unknown): boolean {
  const fact = factOf(asFields(record))
  return fact !== 'pending' && fact !== 'discard' && fact !== 'error'
}

/** Makes two of each series of deltas, since an item's times are those of its first visible delta and its last. */
function joinDeltas(records: readonly unknown[]): unknown[] {
  const kept: unknown[] = []
  for (let index = 0; index < records.length;) {
    const first = asFields(records[index])
    kept.push(records[index++])
    if (typeof first.delta !== 'string' || !first.delta.trim()) continue
    const from = index
    let delta = ''
    while (continues(records[index], first)) delta += String(asFields(records[index++]).delta)
    if (index > from) kept.push({ ...asFields(records[index - 1]), delta })
  }
  return kept
}

function continues(record: unknown, first: RecordObject): boolean {
  if (!isObject(record) || typeof record.delta !== 'string') return false
  for (const field in first) if (!(field in record) && field !== 'timestamp') return false
  for (const field in record)
    if (field !== 'delta' && field !== 'timestamp' && !equal(record[field], first[field])) return false
  return true
}
