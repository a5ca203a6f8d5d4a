import type { Answer, Connection, SessionLink, Transport } from '../core/session/transport.ts'
import { localRecord } from '../core/timeline/local.ts'
import { timeAt } from '../core/timeline/replay.ts'
import { TurnlineError } from '../net/errors.ts'
import { asFields, isObject } from '../util/fields.ts'
import { scripted, type ScriptedRecord } from './perform.ts'
import type { Moment, Recording } from './scenario.ts'

/** Nothing happens in a playback until its clock is moved. What it plays reaches React on the next frame. */
export interface Clock {
  /** How many records have been played. */
  readonly position: () => number
  /** The session's own time, in epoch milliseconds, if its records have times. */
  readonly now: () => number | undefined
  /** Plays on to the next such moment. It throws if there is none. */
  readonly until: (moment: Moment) => void
  readonly step: (records?: number) => void
  /** Plays what happens in this much of the session's time. */
  readonly advance: (ms: number) => void
  readonly finish: () => void
  /** Goes to a moment counted from the start, backwards if need be. */
  readonly seek: (moment: Moment) => void
  readonly subscribe: (listener: () => void) => () => void
}

export type Action =
  | { readonly type: 'send' | 'steer'; readonly text: string }
  | { readonly type: 'respond'; readonly answer: Answer }
  | { readonly type: 'cancel' }

export interface Playback {
  /** Serves the same session under any id. */
  readonly transport: Transport
  readonly clock: Clock
  /** What the UI has asked of the transport, oldest first. */
  readonly actions: readonly Action[]
}

/** Plays a scenario or a recording through an in-memory transport, from a moment or from its start. */
export function play(source: Recording, start: Moment = 0): Playback {
  const { records, marks, dialect } = source
  const links = new Set<SessionLink>()
  const listeners = new Set<() => void>()
  const actions: Action[] = []
  let position = source.positionOf(start)
  /** The records played so far. Where the UI has acted, its action replaces the scripted one. */
  let log = slice(0, position)
  let now = timeAt(marks, position || 1)

  function slice(from: number, to: number): unknown[] {
    return records.slice(from, to).filter((record) => !isWaitingToBeSent(record))
  }

  function cues<Type extends ScriptedRecord['type']>(type: Type) {
    const all = dialect === scripted ? (log as ScriptedRecord[]) : []
    return all.filter((record): record is ScriptedRecord & { type: Type } => record.type === type)
  }

  function moveTo(next: number, played = slice(position, next)): void {
    const isBackwards = next < position
    const changesState = isBackwards || played.some((record) => asFields(record).type === 'connection')
    if (isBackwards) log = slice(0, next)
    else for (const record of played) log.push(record)
    for (const link of links) {
      if (isBackwards) link.reset(log)
      else link.append(played)
      if (changesState) reportState(link)
    }
    position = next
    now = timeAt(marks, position || 1)
    for (const listener of listeners) listener()
  }

  function reportState(link: SessionLink): void {
    link.setState(cues('connection').at(-1)?.state ?? 'live')
  }

  /** The index of the next record whose event passes `test`, or else the end. */
  function nextWhere(test: (event: string | undefined) => boolean): number {
    const index = marks.findIndex(({ event }, at) => at >= position && test(event))
    return index < 0 ? records.length : index
  }

  const connection: Connection = {
    async send({ id, text, files }) {
      actions.push({ type: 'send', text })
      const prompt = nextWhere((event) => event === 'prompt')
      if (prompt === records.length) throw unscripted('The scenario has no more turns.')
      moveTo(prompt + 1, [...slice(position, prompt), localRecord('prompt', { text, files, pendingId: id })])
    },
    async steer({ id, text }) {
      actions.push({ type: 'steer', text })
      const message = { id, text, delivery: 'steer', phase: 'queued', accepted: true } as const
      moveTo(position, [localRecord('pending', { message })])
    },
    async cancel() {
      actions.push({ type: 'cancel' })
      moveTo(
        nextWhere((event) => event === 'prompt'),
        [localRecord('cancel', {})],
      )
    },
    async respond(answer) {
      actions.push({ type: 'respond', answer })
      const end = nextWhere((event) => event !== 'approval-answer')
      const call = source.timeline(end).items.findLast((item) => item.id === marks[position]?.itemId)
      if (end === position || call?.kind !== 'tool' || !('approved' in answer))
        throw unscripted('The scenario has no answer here.')
      if (call.approval?.approved !== answer.approved)
        throw unscripted(`In this scenario the call is ${answer.approved ? 'denied' : 'approved'}.`)
      moveTo(Math.min(end + 1, records.length))
    },
  }

  return {
    actions,
    transport: {
      dialect,
      files: async () =>
        cues('file').map(({ name, bytes, at }) => ({ id: `${at} ${name}`, name, bytes, createdAt: at })),
      connect(link) {
        links.add(link)
        link.signal.addEventListener('abort', () => links.delete(link))
        link.reset(log)
        link.setState('live')
        reportState(link)
        return connection
      },
    },
    clock: {
      position: () => position,
      now: () => now,
      until: (moment) => moveTo(source.positionOf(moment, position)),
      step: (count = 1) => moveTo(source.positionOf(position + count)),
      finish: () => moveTo(records.length),
      seek: (moment) => moveTo(source.positionOf(moment)),
      advance(ms) {
        const end = (now ?? 0) + ms
        let next = position
        while (next < records.length && (marks[next]?.at ?? end) <= end) next++
        moveTo(next)
        now &&= end
      },
      subscribe(listener) {
        listeners.add(listener)
        return () => {
          listeners.delete(listener)
        }
      },
    },
  }
}

/** Whether a record is an unsent message. Playback leaves these out, or the session's outbox would send them. */
function isWaitingToBeSent(record: unknown): boolean {
  const { type, message } = asFields(record)
  return type === 'turnline.pending' && isObject(message) && message.phase === 'queued' && !message.accepted
}

function unscripted(message: string): TurnlineError {
  return new TurnlineError('unscripted', message)
}
