// The engine's part in versions: where a prompt goes, which version the saved messages are, and erasing one.
import type { RecordObject } from '../../core/log/record.ts'
import { type Place, placeOf, readTree, type Tree } from '../../core/log/tree.ts'
import { erase, leavesAmong, lineageOf, shownRecords } from '../../core/log/versions.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { factOf, localRecord } from '../../core/timeline/local.ts'
import {
  isPrompt,
  type Item,
  type OutgoingMessage,
  refToTurn,
  type Timeline,
} from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { equal } from '../../util/data.ts'
import { asFields } from '../../util/fields.ts'
import { randomId } from '../../util/id.ts'
import type { Engine, Run } from './protocol.ts'

/** The record that begins a message's turn: after the last turn, or as a new version of the one that it replaces. */
export function promptFor<Message>(
  engine: Engine<Message>,
  { id, text, files, replaces }: OutgoingMessage,
): { readonly prompt: RecordObject; readonly replaced?: Run['replaced'] } {
  const { link, protocol } = engine
  // All versions of a prompt have one `messageId`, which is how a server knows an edit.
  const fields = { text, files, messageId: replaces ?? id, turnId: randomId(), pendingId: id, at: Date.now() }
  if (replaces === undefined) {
    const { leaf } = readTree(link.records(), protocol.dialect)
    return { prompt: localRecord('prompt', { ...fields, parentId: leaf.id }) }
  }

  const shown = link.timeline().items.findLast((item) => isPrompt(item) && item.messageId === replaces)
  if (shown) logAheadOfLaterTurns(engine, shown.turnId)
  const tree = readTree(link.records(), protocol.dialect)
  const place = shown ? placeOf(tree, shown) : placeInOtherVersion(tree, replaces)
  if (!place) throw new TurnlineError('not_found', 'The message that this replaces is gone.')
  const same = shown?.kind === 'user' && equal([text, files], [shown.text, shown.files])
  return {
    prompt: localRecord('prompt', { ...fields, ...lineageOf(place) }),
    replaced: { messageId: replaces, same },
  }
}

/**
 * A server that keeps its own history can tell of a turn in the midst of a later one. The tree would then have it
 * after the turns that follow it on screen. So before such a turn is replaced or erased, it is logged in its place too.
 */
function logAheadOfLaterTurns<Message>({ link, protocol }: Engine<Message>, turnId: string): void {
  const { dialect } = protocol
  const timeline = link.timeline()
  const tree = readTree(link.records(), dialect)
  const laterTurns = timeline.turns.slice(timeline.turns.findIndex(({ id }) => id === turnId) + 1)
  const laterNodes = laterTurns.flatMap(({ id }) => tree.nodes.get(id) ?? [])
  const holder = placeOf(tree, refToTurn(timeline, turnId))?.parent
  const [next] = laterNodes
  if (!holder || !next?.id || !laterNodes.includes(holder)) return

  const { messageId = '' } = refToTurn(timeline, next.id)
  const messages = protocol.messagesOf(shownRecords(tree.records, dialect))
  const history = protocol
    .recordsOf({ messages }, {})
    .flatMap((record) => dialect.before?.(asFields(record), messageId) ?? [])
  const afterParent = tree.spans[tree.spans.findIndex(({ node }) => node === next.parent) + 1]
  if (afterParent) link.reset(tree.records.toSpliced(afterParent.from, 0, ...history))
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
export function pathToSave<Message>(
  { link, protocol: { dialect } }: Engine<Message>,
  records: readonly unknown[],
): { readonly records: readonly unknown[]; readonly state: unknown } {
  const shown = link.timeline()
  if (!newestVersionHasOutput(shown)) {
    const [, ...earlierLeaves] = leavesAmong(readTree(records, dialect).nodes.values())
    for (const leaf of earlierLeaves) {
      const log = [...records, localRecord('show', { leafId: leaf.id })]
      const timeline = buildTimeline(log, dialect)
      if (newestVersionHasOutput(timeline))
        return { records: shownRecords(log, dialect), state: timeline.state }
    }
  }
  return { records: shownRecords(records, dialect), state: shown.state }
}

/** Looks from the last turn that is an edit or a regenerate to the end of the path. */
function newestVersionHasOutput({ turns, items }: Timeline): boolean {
  const fork = turns.findLastIndex(({ versions }) => versions && versions.index > 0)
  if (fork < 0) return true
  const turnIds = new Set(turns.slice(fork).map(({ id }) => id))
  return items.some((item) => turnIds.has(item.turnId) && isOutput(item))
}

function isOutput(item: Item): boolean {
  return item.kind === 'notice' ? item.notice.type !== 'error' : item.kind !== 'user'
}

/** Takes a turn, and all that followed it, out of the log. */
export function eraseVersion<Message>(engine: Engine<Message>, turnId: string): void {
  const { link, protocol } = engine
  const { dialect } = protocol
  const timeline = link.timeline()
  const isShown = timeline.turns.some(({ id }) => id === turnId)
  if (isShown) logAheadOfLaterTurns(engine, turnId)
  const erasure = isShown && erase(readTree(link.records(), dialect), refToTurn(timeline, turnId))
  if (!erasure) throw new TurnlineError('not_found', `No turn that is shown has the id "${turnId}".`)

  const { usage, cost } = buildTimeline(erasure.erased, dialect)
  const hasSpent = usage.models !== undefined || cost.usd !== undefined
  const spent = localRecord('spent', {
    models: usage.models ?? [],
    estimated: usage.estimated,
    costUsd: cost.usd,
  })
  link.reset([
    // The outbox's old records hold the text of every message that was sent, the erased ones included.
    ...erasure.kept.filter((record) => !isOutboxRecord(record)),
    localRecord('show', { leafId: erasure.leafId }),
    ...(hasSpent ? [spent] : []),
    ...timeline.pending.map((message) => localRecord('pending', { message })),
  ])
}

export function isOutboxRecord(record: unknown): boolean {
  const fact = factOf(asFields(record))
  return fact === 'pending' || fact === 'discard'
}
