// The local records that aex has rules of its own for: prompts, which name a turn's number, and the session record.
import * as v from 'valibot'
import type { RecordObject } from '../../../core/log/record.ts'
import type { EventOf } from '../../../core/timeline/events.ts'
import { FailureSchema, readLocal } from '../../../core/timeline/local.ts'
import { isPaused } from '../../../core/timeline/timeline.ts'
import { optionalCount, parseFields } from '../../../util/schema.ts'
import { lastTurnOf, type Reader } from './state.ts'
import { endRun, placePrompt, send } from './turns.ts'

const SnapshotSchema = v.object({
  turn: optionalCount,
  ending: v.optional(
    v.object({
      outcome: v.picklist([
        'succeeded',
        'failed',
        'cancelled',
        'timed-out',
        'limit-reached',
        'suspended',
        'awaiting-approval',
      ]),
      error: FailureSchema,
    }),
  ),
})

export function readAexLocal(reader: Reader, record: RecordObject): void {
  readLocal(record, (event) => {
    if (event.type === 'prompt') placePrompt(reader, event)
    else if (event.type === 'session') readSessionRecord(reader, event, record)
    else send(reader, event)
  })
}

/** Takes from the session record what the events cannot tell. The record may be stale, so events win. */
function readSessionRecord(reader: Reader, event: EventOf<'session'>, record: RecordObject): void {
  const { status } = event
  const { turn: number, ending } = parseFields(SnapshotSchema, record)
  if (status === 'expired' || status === 'deleted') send(reader, { type: 'session', status })
  const turn = lastTurnOf(reader)
  if (turn && (turn.outcome === 'running' || (number ?? turn.number) !== turn.number)) return
  send(reader, event)
  if (!turn) return

  const notes = reader.state.turn
  if (isPaused(turn.outcome)) {
    notes.ownEnding ??= { outcome: 'suspended', error: turn.error }
    if (status === 'awaiting-approval') send(reader, { type: 'run-end', outcome: status })
    if (status === 'idle' && ending?.outcome === 'cancelled') {
      endRun(reader, { outcome: 'cancelled', tentative: true })
      notes.deniedByRecord = true
    }
  } else if (turn.outcome === 'failed' && ending?.error) {
    notes.ownEnding ??= { outcome: turn.outcome, error: turn.error }
    const error = {
      code: turn.error?.code ?? ending.error.code,
      message: turn.error?.message ?? ending.error.message,
    }
    send(reader, { type: 'turn-update', turnId: turn.id, change: { outcome: ending.outcome, error } })
  }
}
