// Lining stored `messages` up with one path of a log. A server may have renamed them, or may give only the latest.
// So the two are lined up at the first prompt whose id both have, and from there by what each prompt says.
import { shownRecords } from '../../../core/log/versions.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import {
  isOpen,
  isPrompt,
  type Item,
  loggedIdOf,
  type Timeline,
  type Turn,
  type UserItem,
} from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields, asText } from '../../../util/fields.ts'
import { REMOVED_FILE } from '../files.ts'
import type { RunProtocol } from '../protocol.ts'
import { haveNotes } from '../savedMessages.ts'
import { savedRunStart, withMessageId } from '../savedRun.ts'
import { compareItems } from './progress.ts'

type Protocol = RunProtocol<unknown>

export interface SavedMessages {
  readonly messages: readonly unknown[]
  readonly state?: unknown
}

export interface ShownTurn {
  readonly turn: Turn
  readonly prompt: UserItem
  readonly items: readonly Item[]
}

/** A prompt and the messages up to the next. */
export interface StoredTurn extends ShownTurn, SavedMessages {}

export interface Lag {
  readonly ours: ShownTurn
  readonly theirs: StoredTurn
  /** The store has the same reply, and more messages after it. */
  readonly wasAddedTo: boolean
}

export interface LineUp {
  readonly log: readonly unknown[]
  readonly timeline: Timeline
  /** The turns that both have, and that got further in the store. */
  readonly behind: readonly Lag[]
  /** Whether a turn that both have got further in the log. */
  readonly isFurther: boolean
  /** The path's first turn that the store lacks. */
  readonly firstUnstored?: ShownTurn
  /** The stored turns that the path lacks. With `firstUnstored`, they are another version of that. */
  readonly missing: readonly StoredTurn[]
}

export function lineUp(protocol: Protocol, log: readonly unknown[], saved: SavedMessages): LineUp {
  const timeline = buildTimeline(log, protocol.dialect)
  const ourMessages = protocol.messagesOf(shownRecords(log, protocol.dialect))
  const ourGroups = groupsById(ourMessages)
  const ourNotedGroups = protocol.notes && groupsById(protocol.notes.add(ourMessages, timeline))
  const ourIds = new Set(ourMessages.map((message) => asFields(message).id))
  const { own, stored } = fromFirstShared(protocol, turnsOf(timeline), groupByPrompt(saved))
  const behind = []
  let isFurther = false
  let firstUnstored: ShownTurn | undefined
  let shared = 0
  for (const ours of own) {
    const group = stored[shared]
    const ourGroup = ourGroups.get(ours.prompt.messageId) ?? []
    const ourNotedGroup = ourNotedGroups?.get(ours.prompt.messageId)
    // Nearly all turns are alike, and that spares a fold of each.
    const isAlike = group && (equal(group.messages, ourNotedGroup) || equal(group.messages, ourGroup))
    if (!isAlike) {
      const theirs = group && readStoredTurn(protocol, group)
      if (!theirs || isAnotherVersion(ours, theirs, ourIds)) {
        firstUnstored ??= ours
        // A route may store only the turns that succeeded, so the next one may match again.
        if (theirs && ours.turn.outcome !== 'succeeded') continue
        break
      }
      const lead =
        compareItems(ours.items.filter(isReply), theirs.items.filter(isReply)) ||
        compareEndings(protocol, ours, theirs)
      const wasAddedTo = theirs.messages.length > ourGroup.length && textOf(theirs).startsWith(textOf(ours))
      if (lead < 0) behind.push({ ours, theirs, wasAddedTo })
      if (lead > 0) isFurther = true
    }
    firstUnstored = undefined
    shared++
  }
  const missing = stored.slice(shared).flatMap((group) => readStoredTurn(protocol, group) ?? [])
  return { log, timeline, behind, isFurther, firstUnstored, missing }
}

function groupsById(messages: readonly unknown[]): Map<unknown, readonly unknown[]> {
  return new Map(groupByPrompt({ messages }).map((group) => [promptIdOf(group), group.messages]))
}

/** Of two copies with the same reply, one that has ended is further on than one that is cut off. Only a note can tell. */
function compareEndings(protocol: Protocol, ours: ShownTurn, theirs: StoredTurn): number {
  if (!haveNotes(protocol, theirs.messages) || isOpen(ours.turn.outcome) || isOpen(theirs.turn.outcome))
    return 0
  return Number(isCutOff(theirs)) - Number(isCutOff(ours))
}

function isCutOff({ turn }: ShownTurn): boolean {
  return turn.error?.code === 'stream_ended'
}

function fromFirstShared(
  protocol: Protocol,
  own: ShownTurn[],
  stored: SavedMessages[],
): { own: ShownTurn[]; stored: SavedMessages[] } {
  const indexById = new Map<unknown, number>()
  for (const [index, { prompt }] of own.entries()) {
    indexById.set(loggedIdOf(prompt), index)
    indexById.set(prompt.messageId, index)
  }
  const first = stored.findIndex((group) => indexById.has(promptIdOf(group)))
  if (first < 0) return { own: own.slice(startByWords(protocol, own, stored)), stored }
  return { own: own.slice(indexById.get(promptIdOf(stored[first]))), stored: stored.slice(first) }
}

/** The turn from which the most prompts in a row say the same as the stored ones. */
function startByWords(
  protocol: Protocol,
  own: readonly ShownTurn[],
  stored: readonly SavedMessages[],
): number {
  const ourWords = own.map(({ prompt }) => wordsOf(prompt))
  const theirWords = stored
    .flatMap((group) => readStoredTurn(protocol, group) ?? [])
    .map(({ prompt }) => wordsOf(prompt))
  let best = { start: 0, length: 0 }
  for (let start = 0; start + best.length < ourWords.length; start++) {
    let length = 0
    while (length < theirWords.length && theirWords[length] === ourWords[start + length]) length++
    if (length > best.length) best = { start, length }
  }
  return best.start
}

/** Many stores keep no reasoning or notices, so those say nothing of how far a reply got. */
function isReply({ kind }: Item): boolean {
  return kind === 'text' || kind === 'tool'
}

/** A store may reword a message, so a reply that it has under an id of the log's is the same turn, whatever it says. */
function isAnotherVersion(ours: ShownTurn, theirs: StoredTurn, ourIds: ReadonlySet<unknown>): boolean {
  if (replyIdsOf(theirs.messages).some((id) => ourIds.has(id))) return false
  if (wordsOf(ours.prompt) !== wordsOf(theirs.prompt)) return true
  // Either reply may be cut short, but if both go on differently, one was regenerated.
  const [ourText, theirText] = [textOf(ours), textOf(theirs)]
  return !ourText.startsWith(theirText) && !theirText.startsWith(ourText)
}

/** The ids that tell one version from another. All versions of a prompt share one, and so do replies that the kit has counted. */
export function replyIdsOf(messages: readonly unknown[]): string[] {
  const replies = messages.map(asFields).filter(({ role }) => role !== 'user')
  return replies.flatMap(({ id }) => asText(id) ?? []).filter((id) => !/^(saved|reply)-\d+$/.test(id))
}

function wordsOf({ text }: UserItem): string {
  return text.trim() || REMOVED_FILE
}

function textOf({ items }: ShownTurn): string {
  return items.map((item) => (item.kind === 'text' ? item.text.trim() : '')).join('')
}

function turnsOf({ turns, items }: Timeline): ShownTurn[] {
  const itemsByTurn = new Map<string, Item[]>(turns.map(({ id }) => [id, []]))
  for (const item of items) itemsByTurn.get(item.turnId)?.push(item)
  return turns.flatMap((turn) => {
    const own = itemsByTurn.get(turn.id) ?? []
    const prompt = own.find(isPrompt)
    return prompt?.kind === 'user' ? { turn, prompt, items: own } : []
  })
}

/** What comes before the first prompt is left out, and the shared state goes with the last turn. */
export function groupByPrompt({ messages, state }: SavedMessages): SavedMessages[] {
  const groups: unknown[][] = []
  for (const message of messages.map(withMessageId)) {
    if (asFields(message).role === 'user') groups.push([])
    groups.at(-1)?.push(message)
  }
  return groups.map((group) => ({ messages: group, state: group === groups.at(-1) ? state : undefined }))
}

export function promptIdOf(group: SavedMessages | undefined): unknown {
  return asFields(group?.messages[0]).id
}

function readStoredTurn(protocol: Protocol, group: SavedMessages): StoredTurn | undefined {
  const [turn] = turnsOf(buildTimeline(protocol.recordsOf(group, savedRunStart()), protocol.dialect))
  return turn && { ...turn, ...group }
}
