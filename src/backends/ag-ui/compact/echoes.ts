// What an agent only passes back or on: the request and its ids, and its framework's own events.
import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asFields, asList, isObject } from '../../../util/fields.ts'
import { endsRun } from '../ending.ts'
import { isAnnouncement } from '../interrupts/pause.ts'
import { badFieldsOf } from '../shapes.ts'

/** Only the runs that the kit made are changed. In any other, the input is the only trace of the prompt. */
export function withoutEchoes(records: readonly unknown[]): unknown[] {
  return splitIntoRuns(records).flatMap((run) =>
    localKindOf(asFields(run[0])) === 'run' ? runWithoutEchoes(run) : run,
  )
}

/** Splits a log wherever the kit begins a run or a turn, or shows another version. */
export function splitIntoRuns(records: readonly unknown[]): unknown[][] {
  const runs: unknown[][] = [[]]
  for (const record of records) {
    const kind = localKindOf(asFields(record))
    if (kind === 'run' || kind === 'prompt' || kind === 'show' || kind === 'rewind') runs.push([])
    runs.at(-1)?.push(record)
  }
  return runs
}

function runWithoutEchoes(run: readonly unknown[]): unknown[] {
  const named = new Set(run.flatMap((record) => idsNamedBy(asFields(record))))
  const kept: unknown[] = []
  const { runId } = asFields(run[0])
  let isInsideRun = false
  for (const record of run) {
    const event = withoutRequestIds(asFields(record), runId)
    const { type } = event
    if (type === 'RUN_STARTED') isInsideRun = true
    if (endsRun(event)) isInsideRun = false
    // A RAW that is malformed or outside a run has a diagnostic.
    if (type === 'RAW' && isInsideRun && !badFieldsOf(event).length) continue
    if (type === 'RUN_STARTED' && isObject(event.input)) kept.push(withoutInput(event, named))
    // An announcement's raw event has the id of its pause, and says who asks.
    else if ('rawEvent' in event && !isAnnouncement(event)) kept.push(withoutRawEvent(event))
    else kept.push(isObject(record) ? event : record)
  }
  return kept
}

/** The session and the kit's own record of the run have these ids. The fields stay, since the protocol requires them. */
function withoutRequestIds(event: RecordObject, runId: unknown): RecordObject {
  const hasIds = event.type === 'RUN_STARTED' || event.type === 'RUN_FINISHED'
  const isEcho =
    hasIds && typeof event.threadId === 'string' && typeof runId === 'string' && event.runId === runId
  return isEcho ? { ...event, threadId: '', runId: '' } : event
}

/** The input also says whose each message is, which matters for those that the run goes on with. */
function withoutInput({ input, ...event }: RecordObject, named: ReadonlySet<unknown>): RecordObject {
  const start = withoutRawEvent(event)
  const messages = asList(asFields(input).messages).filter((message) =>
    idsHeldBy(message).some((id) => named.has(id)),
  )
  return messages.length ? { ...start, input: { messages } } : start
}

function withoutRawEvent({ rawEvent: _, ...event }: RecordObject): RecordObject {
  return event
}

/** The messages and calls that an event adds to. A result is a message of its own. */
export function idsNamedBy({
  type,
  messageId,
  toolCallId,
  parentMessageId,
  entityId,
}: RecordObject): unknown[] {
  if (type === 'TOOL_CALL_RESULT') return []
  return [messageId, toolCallId, parentMessageId, entityId].filter((id) => id !== undefined)
}

/** A message's own id, and those of its calls. */
export function idsHeldBy(message: unknown): string[] {
  const { id, toolCalls } = asFields(message)
  return [id, ...asList(toolCalls).map((call) => asFields(call).id)].map(String)
}
