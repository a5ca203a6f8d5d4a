// Messages in nah's own queue. Every reader of the endpoint sees one being queued, but none can see it being retried,
// since no frame has a prompt. So one that its run never took goes back only to the browser that sent it.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Emit } from '../../../core/timeline/dialect.ts'
import { asCount, asText, asTime, needOneOf } from '../../../util/fields.ts'
import type { SteerState } from './state.ts'

export function readUserMessage(record: RecordObject, emit: Emit, steers: SteerState): void {
  const phase = needOneOf(record, 'phase', ['queued', 'delivered'])
  const delivery = needOneOf(record, 'delivery', ['steer', 'follow-up'])
  const text = asText(record.text) ?? ''
  const id = phase === 'queued' ? idOf(record) : undefined
  if (id !== undefined) {
    steers.queued.push({ id, text })
    steers.counted.push(steers.own === 'all' ? id : undefined)
    if (steers.dismissed.has(id)) return
  }
  emit({ type: `message-${phase}`, id, text, delivery, at: asTime(record.at) })
}

/** The same in every tab, however much of the history it has. An in-process event has none, and only one reader. */
function idOf(record: RecordObject): string | undefined {
  const runId = asText(record.runId)
  const seq = asCount(record.seq)
  return runId && seq ? `queued-${runId}-${seq}` : undefined
}

export function noteOwnSteer(text: unknown, { own }: SteerState): void {
  if (own !== 'all' && typeof text === 'string') own.push(text.trim())
}

export function noteDiscard(id: string, emit: Emit, steers: SteerState): void {
  const [, count] = /^queued-(\d+)$/.exec(id) ?? []
  const renamed = steers.counted[Number(count) - 1]
  if (renamed) emit({ type: 'discard', id: renamed })
  if (id.startsWith('queued-')) steers.dismissed.add(id)
}

/** Call it as a run ends. */
export function dropOthersSteers(emit: Emit, steers: SteerState): void {
  const { queued, own } = steers
  for (const { id, text } of queued) {
    if (own !== 'all' && !own.includes(text.trim())) emit({ type: 'discard', id })
  }
  steers.queued = []
  steers.own = []
}
