// Lining stored `messages` up with one path of a log. A server may have renamed them, or may give only the latest.
// So the two are lined up at the first prompt whose id both have, and from there by what each prompt says.
import { shownRecords } from '../../../core/log/versions.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import {
  isPrompt,
  type Item,
  loggedIdOf,
  type Timeline,
  type Turn,
  type UserItem,
} from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields } from '../../../util/fields.ts'
import { REMOVED_FILE } from '../files.ts'
import type { RunProtocol } from '../protocol.ts'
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

export interface LineUp {
  readonly log: readonly unknown[]
  readonly timeline: Timeline
  /** The turns that both have, and that got further in the store. */
  readonly behind: readonly { readonly ours: ShownTurn; readonly theirs: StoredTurn }[]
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
  const ourGroups = new Map(
    groupByPrompt({ messages: ourMessages }).map((group) => [promptIdOf(group), group]),
  )
  const ourIds = new Set(ourMessages.map((message) => asFields(message).id))
  const { own, stored } = fromFirstShared(turnsOf(timeline), groupByPrompt(saved))
  const behind = []
  let isFurther = false
  let shared = 0
  for (const [index, ours] of own.entries()) {
    const group = stored[index]
    // Nearly all turns are alike, and that spares a fold of each.
    const isAlike = group && equal(group.messages, ourGroups.get(ours.prompt.messageId)?.messages)
    if (!isAlike) {
      const theirs = group && readStoredTurn(protocol, group)
      if (!theirs || isAnotherVersion(ours, theirs, ourIds)) break
      const lead = compareItems(ours.items.filter(isReply), theirs.items.filter(isReply))
      if (lead < 0) behind.push({ ours, theirs })
      if (lead > 0) isFurther = true
    }
    shared++
  }
  const missing = stored.slice(shared).flatMap((group) => readStoredTurn(protocol, group) ?? [])
  return { log, timeline, behind, isFurther, firstUnstored: own[shared], missing }
}

function fromFirstShared(
  own: ShownTurn[],
  stored: SavedMessages[],
): { own: ShownTurn[]; stored: SavedMessages[] } {
  const indexById = new Map<unknown, number>()
  for (const [index, { prompt }] of own.entries()) {
    indexById.set(loggedIdOf(prompt), index)
    indexById.set(prompt.messageId, index)
  }
  const first = Math.max(
    0,
    stored.findIndex((group) => indexById.has(promptIdOf(group))),
  )
  return { own: own.slice(indexById.get(promptIdOf(stored[first])) ?? 0), stored: stored.slice(first) }
}

/** Many stores keep no reasoning or notices, so those say nothing of how far a reply got. */
function isReply({ kind }: Item): boolean {
  return kind === 'text' || kind === 'tool'
}

/** A store may reword a message, so a reply that it has under an id of the log's is the same turn, whatever it says. */
function isAnotherVersion(ours: ShownTurn, theirs: StoredTurn, ourIds: ReadonlySet<unknown>): boolean {
  const replyIds = theirs.messages.slice(1).map((message) => asFields(message).id)
  if (replyIds.some((id) => !isMadeUp(id) && ourIds.has(id))) return false
  if (wordsOf(ours.prompt) !== wordsOf(theirs.prompt)) return true
  if (!theirs.items.some(isReply)) return false
  // A new version that has no output yet has not taken over the stored messages.
  if (!ours.items.some(isReply)) return ours.turn.versions !== undefined
  const [ourText, theirText] = [textOf(ours), textOf(theirs)]
  return !ourText.startsWith(theirText) && !theirText.startsWith(ourText)
}

/** Ids that the kit gives by counting are the same in every version. */
function isMadeUp(id: unknown): boolean {
  return typeof id !== 'string' || /^(saved|reply)-\d+$/.test(id)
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
