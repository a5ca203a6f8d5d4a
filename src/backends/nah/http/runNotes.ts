// What only this browser knows of a run, such as its prompt. Each note names its run, since a `seq` can come again
// after a restart. It enters the log once that run has, in this tab, in other tabs and after a reload.
import { LOCAL_PREFIX, orderBefore, type RecordObject } from '../../../core/log/record.ts'
import type { SessionLink } from '../../../core/session/transport.ts'
import { localKindOf, localRecord } from '../../../core/timeline/local.ts'
import { asFields, asText } from '../../../util/fields.ts'
import { orderBehind, type Sequencer } from './sequencer.ts'

/** The fields of each kind of note. */
interface RunFacts {
  prompt: { text: string; pendingId: string }
  /** This browser sent the run these words as a steer. */
  steered: { text: string }
  /** The run's request dropped, so its abort was not a Stop. */
  dropped: object
  /** The user stopped the turn where this run had paused it. */
  cancel: object
  /** nah refused the answer to this run's pause, and nobody else had answered. */
  lapsed: object
}

export interface RunNotes {
  add<Kind extends keyof RunFacts>(kind: Kind, runId: unknown, fact: RunFacts[Kind]): void
}

const TRAILING_KINDS = new Set<unknown>(['cancel', 'lapsed'])

export function createRunNotes(link: SessionLink, sequencer: Sequencer): RunNotes {
  /** By key, the notes that wait for their runs. */
  const waiting = new Map<unknown, RecordObject>()
  const seenKeys = new Set<unknown>()

  function orderFor(note: RecordObject): number | undefined {
    const run = sequencer.find(note.runId)
    if (!run) return undefined
    if (!TRAILING_KINDS.has(localKindOf(note))) return orderBefore(run.firstOrder)
    return run.state === 'finished' ? orderBehind(run) : undefined
  }

  function place(notes: readonly unknown[]): void {
    for (const note of notes.map(asFields)) {
      // A pin with no key is an attempt, which belongs to no run.
      if (note.key !== undefined && !seenKeys.has(note.key)) waiting.set(note.key, note)
      seenKeys.add(note.key)
    }
    for (const [key, note] of waiting) {
      const order = orderFor(note)
      if (order === undefined) continue
      waiting.delete(key)
      link.append([{ ...note, order }])
      const id = asText(note.pendingId)
      // A prompt can sort ahead of its message's last pending record.
      if (id !== undefined) link.append([localRecord('discard', { id })])
    }
  }

  const placeStored = () => place(link.pins.read())
  sequencer.onRunChange(placeStored)
  link.pins.onChange(placeStored)
  placeStored()

  return {
    add(kind, runId, fact) {
      // Two tabs can come to note the same thing, which must then count once.
      const key = JSON.stringify([kind, runId, fact])
      const note = { type: LOCAL_PREFIX + kind, v: 1, ...fact, runId, key }
      link.pins.add(note)
      // With storage blocked or turned off, the note may not come back from there.
      place([note])
    },
  }
}
