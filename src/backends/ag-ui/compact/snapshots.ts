// A MESSAGES_SNAPSHOT repeats the history. One that changes nothing can go, one that changes only some fields becomes
// an amendment, and one that changes only the last turns can be shortened to those. Each must hold
// both for the messages and for the timeline.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Cursor } from '../../../core/timeline/cursor.ts'
import type { EventOf } from '../../../core/timeline/events.ts'
import { equal } from '../../../util/data.ts'
import { asFields, asList } from '../../../util/fields.ts'
import { isTooDeep } from '../../../util/limits.ts'
import { messagesOf } from '../messages.ts'
import { mergeSnapshot } from '../snapshot/merge.ts'
import { readSnapshot } from '../snapshot/read.ts'
import { type AgUiDialectState, createRun } from '../state.ts'

/** What could be done with a snapshot, as far as the messages go. */
interface Options {
  readonly amendment?: RecordObject
  /** Shorter forms with the same effect, the shortest first. */
  readonly shortened: readonly RecordObject[]
}

/** A server may store a reply only when the next prompt comes, so its snapshot can change the turn before the last. */
const MAX_TURNS_KEPT = 2

export function optionsFor(path: readonly unknown[], unjudged: ReadonlySet<unknown>): Map<unknown, Options> {
  const options = new Map<unknown, Options>()
  messagesOf(path, (snapshot, { asAmendment, isSameAs }) => {
    if (!unjudged.has(snapshot) || isTooDeep(snapshot)) return
    options.set(snapshot, {
      amendment: asAmendment(),
      shortened: shortenedFormsOf(snapshot).filter(isSameAs),
    })
  })
  return options
}

function shortenedFormsOf(snapshot: RecordObject): RecordObject[] {
  const messages = asList(snapshot.messages)
  const prompts = messages.flatMap((message, index) => (asFields(message).role === 'user' ? index : []))
  const starts = prompts.slice(1).slice(-MAX_TURNS_KEPT).reverse()
  return starts.map((start) => ({ ...snapshot, messages: messages.slice(start), shortened: true }))
}

/** Whether a snapshot would give the same timeline as this event, which is about to be applied. */
export function showsTheSame(cursor: Cursor, snapshot: RecordObject, history: EventOf<'history'>): boolean {
  const state = dialectStateOf(cursor)
  // Reading a snapshot changes these two.
  const copy = {
    ...state,
    unanswered: new Map(state.unanswered),
    answeredEarly: new Set(state.answeredEarly),
  }
  return equal(history, mergeSnapshot(cursor.state, readSnapshot(snapshot, copy, state.run ?? createRun())))
}

/** All that a snapshot can change in the reducer: what is shown, and which calls still take a result. */
export function standingOf(cursor: Cursor): unknown {
  const { items, turns, diagnostics, current, abandonedCalls } = cursor.state
  return {
    items: [...items],
    turns: [...turns],
    diagnostics: [...diagnostics],
    calls: [current.openCalls, abandonedCalls].map((calls) => [...calls.values()].map(({ id }) => id)),
  }
}

/** Which calls the dialect waits on. A snapshot can change that, and an amendment cannot. */
export function awaitedCallsOf(cursor: Cursor): unknown {
  const { unanswered, answeredEarly } = dialectStateOf(cursor)
  return { unanswered: Object.fromEntries(unanswered), answeredEarly: [...answeredEarly] }
}

export function dialectStateOf(cursor: Cursor): AgUiDialectState {
  return cursor.dialectState as AgUiDialectState
}
