// Local records, of the kit's kinds and of those that only the nah transport writes.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Emit, TimelineSoFar } from '../../../core/timeline/dialect.ts'
import { localKindOf, readLocal } from '../../../core/timeline/local.ts'
import { asFields, asText } from '../../../util/fields.ts'
import { endPause, leaveTurn } from './runs.ts'
import type { NahDialectState } from './state.ts'
import { dropOthersSteers, noteDiscard, noteOwnSteer } from './steers.ts'

export function readNote(
  record: RecordObject,
  emit: Emit,
  state: NahDialectState,
  soFar: TimelineSoFar,
): void {
  const kind: string | undefined = localKindOf(record)
  switch (kind) {
    case 'attempt':
      return
    case 'dropped':
      state.droppedRunId = asText(record.runId)
      return
    case 'steered':
      return noteOwnSteer(record.text, state.steers)
    case 'lapsed':
      return endPause({ outcome: 'failed', error: { code: 'stale_hold' } }, emit, state, soFar)
    case 'cut':
      state.followsCut = true
      return endPause({ outcome: 'failed', error: { code: 'history_cut' } }, emit, state, soFar)
    case 'prompt':
      leaveTurn(emit, state, soFar)
      if (record.runId === undefined) state.steers.own = 'all'
      return readLocal(record, emit)
    case 'pending':
      readLocal(record, emit)
      return noteOwnSteer(asFields(record.message).text, state.steers)
    case 'discard':
      readLocal(record, emit)
      return noteDiscard(String(record.id), emit, state.steers)
    case 'broken':
      readLocal(record, emit)
      return dropOthersSteers(emit, state.steers)
    case 'answer':
      readLocal(record, emit)
      state.unconfirmed.add(String(record.toolCallId))
      return
    default:
      return readLocal(record, emit)
  }
}
