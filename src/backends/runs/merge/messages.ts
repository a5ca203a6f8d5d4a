// Merging stored `messages` into a log. Messages are one path, with no versions and no marks of what was removed.
import { lineageOf } from '../../../core/log/lineage.ts'
import type { RecordObject } from '../../../core/log/record.ts'
import { placeOf, readTree } from '../../../core/log/tree.ts'
import { leavesAmong } from '../../../core/log/versions.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import { localRecord } from '../../../core/timeline/local.ts'
import { refToTurn } from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import type { RunProtocol } from '../protocol.ts'
import { savedRunStart } from '../savedRun.ts'
import {
  groupByPrompt,
  type LineUp,
  lineUp,
  promptIdOf,
  type SavedMessages,
  type ShownTurn,
  type StoredTurn,
} from './lineUp.ts'
import type { Merged } from './merge.ts'
import { countSteps, isFromMessages } from './progress.ts'
import { isErased } from './removals.ts'
import { readTurns, recordsOfKind, type TurnId, withTurnsReplaced } from './turns.ts'

type Protocol = RunProtocol<unknown>
type Records = readonly unknown[]

export interface MergedMessages extends Merged {
  /** All that the messages lack is whole turns. Those may never have been saved, or may have been deleted since. */
  readonly mayBeDeletion: boolean
}

/** The log is "ours" in the result, and the messages are "theirs". */
export function addMessages(protocol: Protocol, log: Records, saved: SavedMessages): MergedMessages {
  const shown = lineUp(protocol, log, saved)
  const match = (hasDiverged(shown) ? matchInOtherVersion(protocol, log, saved) : undefined) ?? shown
  const isStale = isErased(log, match.missing[0]?.prompt.messageId)
  const mended = withTurnsMended(protocol, match)
  const merged = isStale ? mended : withMissingTurns(protocol, { ...match, log: mended })
  const isNewToUs = merged !== match.log
  const lacksTurns = isStale || (!isNewToUs && shown.firstUnstored !== undefined)
  return {
    log: isNewToUs ? merged : log,
    isNewToUs,
    isNewToThem:
      lacksTurns || match.isFurther || (!match.missing.length && match.firstUnstored !== undefined),
    mayBeDeletion: lacksTurns && !match.isFurther,
  }
}

/** Whether a version in this log was set aside for stored messages that went another way. Messages can never hold it. */
export function hasVersionSetAside(log: Records): boolean {
  return recordsOfKind(log, 'prompt').some(({ setsAside }) => setsAside)
}

function hasDiverged({ firstUnstored, missing }: LineUp): boolean {
  return firstUnstored !== undefined && missing.length > 0
}

/** Of the paths that are not shown, the one that has the most of the stored turns, if that is more than the shown one has. */
function matchInOtherVersion(protocol: Protocol, log: Records, saved: SavedMessages): LineUp | undefined {
  const leaves = leavesAmong(readTree(log, protocol.dialect).nodes.values())
  const lineUps = leaves.map(({ id }) =>
    lineUp(protocol, [...log, localRecord('show', { leafId: id })], saved),
  )
  const [best] = lineUps.toSorted((a, b) => a.missing.length - b.missing.length)
  return best === lineUps[0] ? undefined : best
}

/** Gives each turn that got further in the store the store's reply. */
function withTurnsMended(protocol: Protocol, { log, behind }: LineUp): Records {
  if (!behind.length) return log
  const { tree, records } = readTurns(log, protocol.dialect)
  const replacements = new Map<TurnId, Records>()
  for (const { ours, theirs } of behind) {
    const own = records.get(ours.turn.id)
    if (own && mayHaveGoneOn(own, ours, theirs))
      replacements.set(ours.turn.id, [own[0], ...replyOf(protocol, theirs, ours.turn.id)])
  }
  const loaded = behind.filter(({ ours }) => !records.has(ours.turn.id)).map(({ theirs }) => theirs)
  const history = historyWith(protocol, records.get(null) ?? [], loaded)
  if (history) replacements.set(null, history)
  return replacements.size ? withTurnsReplaced(tree, replacements) : log
}

/** A turn that was seen to end stays as it was seen, though a store may add to its text. It takes only calls that it missed. */
function mayHaveGoneOn(own: Records, { turn, items }: ShownTurn, theirs: StoredTurn): boolean {
  const wasSeenToEnd = !isFromMessages(own) && (turn.outcome === 'succeeded' || turn.outcome === 'cancelled')
  return !wasSeenToEnd || countSteps(theirs.items) > countSteps(items)
}

/** A history that was loaded as messages, with other messages for some of its turns. `undefined` if it has none of them. */
function historyWith(
  protocol: Protocol,
  history: Records,
  turns: readonly StoredTurn[],
): Records | undefined {
  if (!turns.length) return undefined
  const given = protocol.messagesOf(history)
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
    // The tab that sent a message gives its turn the same id, so the two copies can be merged later.
    const turnId = tree.nodes.has(messageId) ? randomId() : messageId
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
  return equal(protocol.messagesOf([record]), [message]) ? record : { ...record, message }
}

function replyOf(protocol: Protocol, { messages, state }: StoredTurn, turnId: string): unknown[] {
  return protocol.recordsOf({ messages, state, from: 1 }, savedRunStart(turnId))
}
