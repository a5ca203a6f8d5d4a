// Merging stored `messages` into a log. Messages are one path, with no versions, and a server may have renamed them.
// So they are lined up with the log's turns by the last id that both have, and from there by what each prompt says.
import { lineageOf } from '../../../core/log/lineage.ts'
import type { RecordObject } from '../../../core/log/record.ts'
import { nodeOf, type Place, placeOf, readTree } from '../../../core/log/tree.ts'
import { erase, leavesAmong, shownRecords } from '../../../core/log/versions.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import { localRecord } from '../../../core/timeline/local.ts'
import {
  isOpen,
  isPrompt,
  type Item,
  loggedIdOf,
  refToTurn,
  type Timeline,
  type Turn,
  type UserItem,
} from '../../../core/timeline/timeline.ts'
import { equal } from '../../../util/data.ts'
import { asFields } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import { REMOVED_FILE } from '../files.ts'
import type { RunProtocol } from '../protocol.ts'
import { lastRunId } from '../resume.ts'
import { isSavedRun, savedRunStart, withMessageId } from '../savedRun.ts'
import type { Merged } from './merge.ts'
import { compareItems } from './progress.ts'
import { isErased } from './removals.ts'
import { recordsOfKind } from './turns.ts'

type Protocol = RunProtocol<unknown>
type Records = readonly unknown[]

export interface SavedMessages {
  readonly messages: readonly unknown[]
  readonly state?: unknown
}

interface ShownTurn {
  readonly turn: Turn
  readonly prompt: UserItem
  readonly items: readonly Item[]
}

/** A prompt and the messages up to the next. */
interface StoredTurn extends ShownTurn, SavedMessages {}

/** How the stored messages stand to one path of the log. */
interface Comparison {
  /** The log, showing that path. */
  readonly log: Records
  readonly timeline: Timeline
  /** The stored turns that the path lacks. */
  readonly missing: readonly StoredTurn[]
  /** The turn in whose place they go: the store has more of it, or has `another` version. Without one, they follow the path. */
  readonly instead?: { readonly turnId: string; readonly reason: 'more' | 'another' }
  /** The path has something that the store lacks. */
  readonly isAhead: boolean
}

/** The log is "ours" in the result, and the messages are "theirs". */
export function addMessages(protocol: Protocol, log: Records, saved: SavedMessages): Merged {
  const shown = compare(protocol, log, saved)
  const hidden = shown.instead?.reason === 'another' ? matchInOtherVersion(protocol, log, saved) : undefined
  const match = hidden ?? shown
  const [first] = match.missing
  if (!first || isErased(log, first.prompt.messageId))
    return { log, isNewToUs: false, isNewToThem: shown.isAhead || first !== undefined }
  return { log: withMissingTurns(protocol, match), isNewToUs: true, isNewToThem: false }
}

/** Whether a version in this log was set aside for stored messages that went another way. Messages can never hold it. */
export function hasVersionSetAside(log: Records): boolean {
  return recordsOfKind(log, 'prompt').some(({ setsAside }) => setsAside)
}

function matchInOtherVersion(protocol: Protocol, log: Records, saved: SavedMessages): Comparison | undefined {
  const [, ...hiddenLeaves] = leavesAmong(readTree(log, protocol.dialect).nodes.values())
  for (const { id } of hiddenLeaves) {
    const comparison = compare(protocol, [...log, localRecord('show', { leafId: id })], saved)
    if (comparison.instead?.reason !== 'another') return comparison
  }
  return undefined
}

function compare(protocol: Protocol, log: Records, saved: SavedMessages): Comparison {
  const timeline = buildTimeline(log, protocol.dialect)
  const allOwn = turnsOf(timeline)
  const indexById = new Map<unknown, number>()
  for (const [index, { prompt }] of allOwn.entries()) {
    indexById.set(loggedIdOf(prompt), index)
    indexById.set(prompt.messageId, index)
  }
  const groups = groupByPrompt(saved)
  const indexOf = (group?: SavedMessages) => indexById.get(asFields(group?.messages[0]).id)
  const lastShared = Math.max(
    0,
    groups.findLastIndex((group) => indexOf(group) !== undefined),
  )
  const own = allOwn.slice(indexOf(groups[lastShared]) ?? 0)
  const stored = groups.slice(lastShared).flatMap((group) => readStoredTurn(protocol, group))

  for (const [index, ours] of own.entries()) {
    const theirs = stored[index]
    if (!theirs) return { log, timeline, missing: [], isAhead: true }
    const instead = (reason: 'more' | 'another'): Comparison => ({
      log,
      timeline,
      missing: stored.slice(index),
      instead: { turnId: ours.turn.id, reason },
      isAhead: reason === 'another',
    })
    if (isAnotherVersion(protocol, log, ours, theirs)) return instead('another')
    if (ours !== own.at(-1)) continue
    const lead = compareItems(ours.items.filter(isReply), theirs.items.filter(isReply))
    if (lead < 0 && mayHaveGoneOn(protocol, log, ours.turn)) return instead('more')
    if (lead > 0 && theirs === stored.at(-1)) return { log, timeline, missing: [], isAhead: true }
  }
  return { log, timeline, missing: stored.slice(own.length), isAhead: false }
}

/** Many stores keep no reasoning or notices, so those say nothing of how far a reply got. */
function isReply({ kind }: Item): boolean {
  return kind === 'text' || kind === 'tool'
}

/** A store may reword a reply, so one that it has under the same id is the same reply. */
function isAnotherVersion(protocol: Protocol, log: Records, ours: ShownTurn, theirs: StoredTurn): boolean {
  if (wordsOf(ours.prompt) !== wordsOf(theirs.prompt)) return true
  const [ourText, theirText] = [textOf(ours), textOf(theirs)]
  if (ourText.startsWith(theirText) && theirText) return false
  if (theirText.startsWith(ourText) && (ourText || !ours.turn.versions)) return false
  if (!theirs.items.some(isReply)) return false
  const replyId = asFields(theirs.messages.at(-1)).id
  const ourMessages = protocol.messagesOf(shownRecords(log, protocol.dialect))
  return !ourMessages.some((message) => asFields(message).id === replyId)
}

function wordsOf({ text }: UserItem): string {
  return text.trim() || REMOVED_FILE
}

function textOf({ items }: ShownTurn): string {
  return items.map((item) => (item.kind === 'text' ? item.text.trim() : '')).join('')
}

/** Whether the last turn can have gone on without this log. One that was itself read from messages may only seem to be over. */
function mayHaveGoneOn({ dialect }: Protocol, log: Records, { outcome, error }: Turn): boolean {
  return (
    isOpen(outcome) || error?.code === 'stream_ended' || isSavedRun(lastRunId(shownRecords(log, dialect)))
  )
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

/** The shared state goes with the last turn. */
function groupByPrompt({ messages, state }: SavedMessages): SavedMessages[] {
  const groups: unknown[][] = []
  for (const message of messages.map(withMessageId)) {
    if (asFields(message).role === 'user') groups.push([])
    groups.at(-1)?.push(message)
  }
  return groups.map((group) => ({ messages: group, state: group === groups.at(-1) ? state : undefined }))
}

function readStoredTurn(protocol: Protocol, group: SavedMessages): StoredTurn[] {
  const timeline = buildTimeline(protocol.recordsOf(group, savedRunStart()), protocol.dialect)
  return turnsOf(timeline).map((turn) => ({ ...turn, ...group }))
}

function withMissingTurns(protocol: Protocol, { log, timeline, missing, instead }: Comparison): Records {
  const tree = readTree(log, protocol.dialect)
  const turn = instead && refToTurn(timeline, instead.turnId)
  const place: Place = (turn && placeOf(tree, turn)) ?? { parent: tree.leaf }
  const replaced = instead?.reason === 'more' ? turn : undefined
  const ownPrompt = replaced && nodeOf(tree, replaced)?.prompt
  const added = [...((replaced && erase(tree, replaced)?.kept) ?? log)]
  // A turn that lay inside its parent's records has been cut off them, so nothing is left there to replace.
  let lineage = lineageOf(replaced && !ownPrompt ? { parent: place.parent } : place)

  for (const stored of missing) {
    const isFirst = stored === missing[0]
    const { messageId = '' } = stored.prompt
    // The tab that sent a message gives its turn the same id, so the two copies can be merged later.
    const isTaken = tree.nodes.has(messageId) && (ownPrompt !== undefined || !replaced)
    const setsAside = (isFirst && instead?.reason === 'another') || undefined
    const fields = { turnId: isTaken ? randomId() : messageId, ...lineage, setsAside }
    const prompt = (isFirst && ownPrompt) || promptOf(protocol, stored, fields)
    const turnId = String(prompt.turnId)
    added.push(prompt, ...protocol.recordsOf({ ...stored, from: 1 }, savedRunStart(turnId)))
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
