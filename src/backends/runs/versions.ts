// The engine's part in versions: where a prompt goes, which version the saved messages are, and erasing one.
import { lineageOf } from '../../core/log/lineage.ts'
import type { RecordObject } from '../../core/log/record.ts'
import { type Place, placeOf, readTree, type Tree } from '../../core/log/tree.ts'
import { leavesAmong, shownRecords } from '../../core/log/versions.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localKindOf, localRecord } from '../../core/timeline/local.ts'
import {
  isPrompt,
  type Item,
  type Outcome,
  type OutgoingMessage,
  refToTurn,
  type Timeline,
} from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { equal } from '../../util/data.ts'
import { asFields } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import { replyIdsOf } from './merge/lineUp.ts'
import { nextMoveTime } from './merge/moves.ts'
import { eraseTurn, isErased, markOfErasure } from './merge/removals.ts'
import { cancelPause } from './pauses.ts'
import type { Engine, Run } from './protocol.ts'
import { startOfLastRun } from './resume.ts'
import { logInPlace } from './serverTurns.ts'

/** The record that begins a message's turn: after the last turn, or as a new version of the one that it replaces. */
export function promptFor(
  engine: Engine,
  { id, text, files, replaces }: OutgoingMessage,
): { readonly prompt: RecordObject; readonly replaced?: Run['replaced'] } {
  const { link, protocol } = engine
  // A page that knows the turn only from stored messages gives it the same id. An app's own `key` may come twice, though.
  const turnId = isErased(link.records(), id) ? randomId() : id
  const tree = readTree(link.records(), protocol.dialect)
  const at = Date.now()
  const moveTime = nextMoveTime(tree)
  const times = { at, movedAt: moveTime > at + 1 ? moveTime : undefined }
  // All versions of a prompt have one `messageId`, which is how a server knows an edit.
  const fields = { text, files, messageId: replaces ?? id, turnId, pendingId: id, ...times }
  if (replaces === undefined)
    return { prompt: localRecord('prompt', { ...fields, ...lineageOf({ parent: tree.leaf }) }) }

  const shown = shownPrompt(link.timeline(), replaces)
  const place = shown
    ? placeOf(tree, refToTurn(link.timeline(), shown.turnId))
    : placeInOtherVersion(tree, replaces)
  if (!place) throw new TurnlineError('not_found', 'The message that this replaces is gone.')
  const same = shown?.kind === 'user' && equal([text, files], [shown.text, shown.files])
  return {
    prompt: localRecord('prompt', { ...fields, ...lineageOf(place) }),
    replaced: { messageId: replaces, same },
  }
}

export function shownPrompt({ items }: Timeline, messageId: string | undefined): Item | undefined {
  return messageId === undefined
    ? undefined
    : items.findLast((item) => isPrompt(item) && item.messageId === messageId)
}

/** An edit that failed can be retried after the user has switched to a path that lacks its prompt. */
function placeInOtherVersion(tree: Tree, messageId: string): Place | undefined {
  const node = [...tree.nodes.values()].findLast(({ prompt }) => prompt?.messageId === messageId)
  return node?.parent ? { parent: node.parent, cut: node.cut } : placeOf(tree, { messageId })
}

/**
 * The path whose messages are saved. An app may store nothing but those, so a new version takes over only once it has
 * output. Until then, it is the path that was last shown and has.
 */
export function pathToSave(
  { link, protocol: { dialect } }: Engine,
  records: readonly unknown[],
): { readonly records: readonly unknown[]; readonly timeline: Timeline } {
  const shown = link.timeline()
  if (!newestVersionHasOutput(shown)) {
    const [, ...earlierLeaves] = leavesAmong(readTree(records, dialect).nodes.values())
    for (const leaf of earlierLeaves) {
      const log = [...records, localRecord('show', { leafId: leaf.id })]
      const timeline = buildTimeline(log, dialect)
      if (newestVersionHasOutput(timeline)) return { records: shownRecords(log, dialect), timeline }
    }
  }
  return { records: shownRecords(records, dialect), timeline: shown }
}

/** Looks from the last turn that has other versions to the end of the path. */
function newestVersionHasOutput({ turns, items }: Timeline): boolean {
  const fork = turns.findLastIndex(({ versions }) => versions)
  if (fork < 0) return true
  const outcomes = new Map(turns.slice(fork).map(({ id, outcome }) => [id, outcome]))
  return items.some((item) => outcomes.has(item.turnId) && isOutput(item, outcomes.get(item.turnId)))
}

/** Reasoning and notices, such as a status, often come ahead of a failure. They count only in a turn that succeeded. */
function isOutput({ kind }: Item, outcome: Outcome | undefined): boolean {
  return kind === 'text' || kind === 'tool' || (kind !== 'user' && outcome === 'succeeded')
}

/** If so, a run that the server can still give again belongs to another version, or to one that was erased. */
export function hasSwitchedSinceLastRun(records: readonly unknown[]): boolean {
  const latest = records.findLast((record) => ['run', 'show'].includes(localKindOf(asFields(record)) ?? ''))
  return localKindOf(asFields(latest)) === 'show'
}

/**
 * A server keeps one pause for a session, and a new turn ends it. So if the user has switched away from a paused
 * version and now starts a turn, these records cancel that version, whose buttons would no longer work.
 */
export function cancelHiddenPause({ link, protocol: { dialect } }: Engine): RecordObject[] {
  const records = link.records()
  if (!hasSwitchedSinceLastRun(records)) return []
  const lastRun = startOfLastRun(records)
  const leaf = readTree(records, dialect).spans.findLast(({ from }) => from <= lastRun)?.node
  return leaf ? cancelPause(records, dialect, leaf.id) : []
}

interface ErasedVersion {
  /** The key of the mark that the erasure leaves in every copy that has it. */
  readonly markKey: unknown
  /** Puts the version back, unless more has happened. */
  readonly undo: () => void
}

/** Takes a turn, and all that followed it, out of the log. */
export function eraseVersion(engine: Engine, turnId: string): ErasedVersion {
  const { link, protocol } = engine
  const { dialect } = protocol
  const timeline = link.timeline()
  const isShown = timeline.turns.some(({ id }) => id === turnId)
  if (isShown) logInPlace(engine, turnId)
  const before = link.records()
  const turn = refToTurn(timeline, turnId)
  const erasure = isShown && eraseTurn(protocol, before, turn)
  if (!erasure) throw new TurnlineError('not_found', `No turn that is shown has the id "${turnId}".`)

  const { usage, cost } = buildTimeline(erasure.erased, dialect)
  const hasSpent = usage.models !== undefined || cost.usd !== undefined
  const tree = readTree(before, dialect)
  const mark = markOfErasure(tree, turn, replyIdsOf(protocol.messagesOf(erasure.erased)))
  const spent = localRecord('spent', {
    models: usage.models ?? [],
    estimated: usage.estimated,
    costUsd: cost.usd,
    key: `spent ${String(mark.key)}`,
  })
  const show = localRecord('show', { leafId: erasure.leafId, at: nextMoveTime(tree) })
  replaceLog(link, [...erasure.kept, mark, ...(hasSpent ? [spent] : []), show])
  return {
    markKey: mark.key,
    undo() {
      if (link.records().findLast(isWorthSaving) === show) replaceLog(link, before)
    },
  }
}

/** The outbox's old records hold the text of every message that was sent, so only its present state is carried over. */
export function replaceLog(link: SessionLink, records: readonly unknown[]): void {
  const pending = link.timeline().pending.map((message) => localRecord('pending', { message }))
  link.reset([...records.filter(isWorthSaving), ...pending])
}

/** The outbox saves its own messages, a failure to save is over once the log has been saved, and a sign of life is for one save. */
export function isWorthSaving(record: unknown): boolean {
  const kind = localKindOf(asFields(record))
  return kind !== 'pending' && kind !== 'discard' && kind !== 'error' && kind !== 'alive'
}
