// Merging stored `messages` into a log. Messages are one path, with no versions and no marks of what was removed.
import { lineageOf } from '../../../core/log/lineage.ts'
import type { RecordObject } from '../../../core/log/record.ts'
import { placeOf, readTree } from '../../../core/log/tree.ts'
import { leavesAmong, shownRecords } from '../../../core/log/versions.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import { localRecord } from '../../../core/timeline/local.ts'
import { isPaused, refToTurn } from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields, asList } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import { cancelPause } from '../pauses.ts'
import type { RunProtocol } from '../protocol.ts'
import { messagesToSave, withoutNotes } from '../savedMessages.ts'
import { savedRunStart } from '../savedRun.ts'
import {
  groupByPrompt,
  type Lag,
  type LineUp,
  lineUp,
  promptIdOf,
  replyIdsOf,
  type SavedMessages,
  type StoredTurn,
} from './lineUp.ts'
import type { Merged } from './merge.ts'
import { countSteps, isFromMessages } from './progress.ts'
import { isErased } from './removals.ts'
import { hasPrompt, readTurns, recordsOfKind, type TurnId, withTurnsReplaced } from './turns.ts'

type Protocol = RunProtocol<unknown>
type Records = readonly unknown[]

export interface MergedMessages extends Merged {
  /** All that the messages lack is whole turns. Those may never have been saved, or may have been deleted since. */
  readonly mayBeDeletion: boolean
}

/** The log is "ours" in the result, and the messages are "theirs". */
export function addMessages(protocol: Protocol, log: Records, saved: SavedMessages): MergedMessages {
  const shown = lineUp(protocol, log, saved)
  const match = bestMatch(protocol, shown, saved)
  const missing = isErasedHere(protocol, log, match.missing[0]) ? [] : match.missing
  const lacksTurns = missing !== match.missing || (!missing.length && shown.firstUnstored !== undefined)
  const mended = withTurnsMended(protocol, match)
  const closed = missing.length ? withPausesEnded(protocol, mended) : mended
  const merged = withMissingTurns(protocol, { ...match, log: closed, missing })
  const isNewToUs = merged !== match.log
  return {
    log: isNewToUs ? merged : log,
    isNewToUs,
    isNewToThem: lacksTurns || match.isFurther,
    mayBeDeletion: lacksTurns && !match.isFurther,
  }
}

/**
 * Whether to take a later revision in the place of a log that had been saved. It may differ in ways that no merge
 * sees, such as a message that was reworded. But it may also have been saved over a turn that was sent here.
 */
export function shouldGiveWay(
  protocol: Protocol,
  log: Records,
  merged: Merged,
  saved: SavedMessages,
): boolean {
  const { timeline, firstUnstored, missing, isFurther } = lineUp(protocol, log, saved)
  if (isFurther || hasVersionSetAside(log)) return false
  if (firstUnstored) {
    const isEditOrDeletion = !missing[0] || missing[0].prompt.messageId === firstUnstored.prompt.messageId
    const own = readTurns(log, protocol.dialect).records.get(firstUnstored.turn.id)
    return isEditOrDeletion || !own || isFromMessages(own)
  }
  // Messages may not be able to say that a turn waits.
  if (!merged.isNewToUs && isPaused(timeline.turns.at(-1)?.outcome)) return false
  const messages = protocol.messagesOf(shownRecords(merged.log, protocol.dialect))
  return (
    !equal(messages, withoutNotes(protocol, saved.messages)) ||
    (saved.state !== undefined && !equal(saved.state, timeline.state))
  )
}

/** Whether a version in this log was set aside for stored messages that went another way. Messages can never hold it. */
export function hasVersionSetAside(log: Records): boolean {
  return recordsOfKind(log, 'prompt').some(({ setsAside }) => setsAside)
}

/** The messages may be those of a version that is not shown here. */
function bestMatch(protocol: Protocol, shown: LineUp, saved: SavedMessages): LineUp {
  if (!shown.missing.length && !shown.behind.length) return shown
  const [, ...hidden] = leavesAmong(readTree(shown.log, protocol.dialect).nodes.values())
  const others = hidden.map(({ id }) =>
    lineUp(protocol, [...shown.log, localRecord('show', { leafId: id })], saved),
  )
  const [best = shown] = [shown, ...others].sort(
    (a, b) => a.missing.length - b.missing.length || a.behind.length - b.behind.length,
  )
  return best
}

/** A store may lag behind a deletion, or with no `save`, never hear of it. */
function isErasedHere({ dialect }: Protocol, log: Records, stored: StoredTurn | undefined): boolean {
  if (!stored) return false
  const erasedReplies = new Set(recordsOfKind(log, 'erased').flatMap(({ replyIds }) => asList(replyIds)))
  const { messageId } = stored.prompt
  const isPromptGone = isErased(log, messageId) && !hasPrompt(log, dialect, messageId)
  return isPromptGone || replyIdsOf(stored.messages).some((id) => erasedReplies.has(id))
}

/** Another device may have answered, and messages that have gone another way would not say so. The buttons must go. */
function withPausesEnded({ dialect }: Protocol, log: Records): Records {
  const { nodes, leaf } = readTree(log, dialect)
  const endings = leavesAmong(nodes.values()).flatMap(({ id }) => cancelPause(log, dialect, id))
  return endings.length ? [...log, ...endings, localRecord('show', { leafId: leaf.id })] : log
}

/** Gives each turn that got further in the store the store's reply. */
function withTurnsMended(protocol: Protocol, { log, behind }: LineUp): Records {
  if (!behind.length) return log
  const { tree, records } = readTurns(log, protocol.dialect)
  const replacements = new Map<TurnId, Records>()
  for (const lag of behind) {
    const { ours, theirs } = lag
    const own = records.get(ours.turn.id)
    if (own && mayHaveGoneOn(own, lag))
      replacements.set(ours.turn.id, [own[0], ...replyOf(protocol, theirs, ours.turn.id)])
  }
  const loaded = behind.filter(({ ours }) => !records.has(ours.turn.id)).map(({ theirs }) => theirs)
  const history = historyWith(protocol, records.get(null) ?? [], loaded)
  if (history) replacements.set(null, history)
  return replacements.size ? withTurnsReplaced(tree, replacements) : log
}

/** A turn that was seen to end stays as it was seen, though a store may add to its text. It takes only calls and messages that it missed. */
function mayHaveGoneOn(own: Records, { ours: { turn, items }, theirs, wasAddedTo }: Lag): boolean {
  const wasSeenToEnd = !isFromMessages(own) && (turn.outcome === 'succeeded' || turn.outcome === 'cancelled')
  return (
    !wasSeenToEnd ||
    (wasAddedTo && turn.outcome === 'succeeded') ||
    countSteps(theirs.items) > countSteps(items)
  )
}

/** A history that was loaded as messages, with other messages for some of its turns. `undefined` if it has none of them. */
function historyWith(
  protocol: Protocol,
  history: Records,
  turns: readonly StoredTurn[],
): Records | undefined {
  if (!turns.length) return undefined
  const given = messagesToSave(protocol, history)
  const groups = groupByPrompt({ messages: given })
  const byId = new Map(turns.map((turn) => [promptIdOf(turn), turn]))
  if (!groups.some((group) => byId.has(promptIdOf(group)))) return undefined
  const opening = given.slice(
    0,
    given.findIndex((message) => asFields(message).role === 'user'),
  )
  const messages = [...opening, ...groups.flatMap((group) => (byId.get(promptIdOf(group)) ?? group).messages)]
  const state = turns.at(-1)?.state ?? buildTimeline(history, protocol.dialect).state
  return protocol.recordsOf({ messages, state }, savedRunStart())
}

function withMissingTurns(protocol: Protocol, { log, timeline, missing, firstUnstored }: LineUp): Records {
  if (!missing.length) return log
  const tree = readTree(log, protocol.dialect)
  const place = firstUnstored && placeOf(tree, refToTurn(timeline, firstUnstored.turn.id))
  const added = [...log]
  let lineage = lineageOf(place ?? { parent: tree.leaf })
  for (const stored of missing) {
    const { messageId = '' } = stored.prompt
    // Every page that reads these messages, and the one that sent the first version, gives the turn the same id.
    const ids = [messageId, ...replyIdsOf(stored.messages)]
    const turnId = ids.find((id) => !tree.nodes.has(id) && !isErased(log, id)) ?? randomId()
    const setsAside = (place !== undefined && stored === missing[0]) || undefined
    added.push(
      promptOf(protocol, stored, { turnId, ...lineage, setsAside }),
      ...replyOf(protocol, stored, turnId),
    )
    lineage = { parentTurnId: turnId }
  }
  return added
}

function promptOf(
  protocol: Protocol,
  { prompt, messages: [message] }: StoredTurn,
  fields: object,
): RecordObject {
  const { text, files, messageId } = prompt
  const record = localRecord('prompt', { text, files, messageId, pendingId: messageId, ...fields })
  // Metadata, or a part that the kit does not know, must reach the next request and the next save.
  return equal(protocol.messagesOf([record]), withoutNotes(protocol, [message]))
    ? record
    : { ...record, message }
}

function replyOf(protocol: Protocol, { messages, state }: StoredTurn, turnId: string): unknown[] {
  return protocol.recordsOf({ messages, state, from: 1 }, savedRunStart(turnId))
}
