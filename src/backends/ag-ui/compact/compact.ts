// Leaves out of a log what it repeats or replaces. A record has the same records ahead of it on every path that holds
// it, so it is judged once, by folding one such path and seeing what the record does there.
import { pathAfter, recordsOn } from '../../../core/log/path.ts'
import { isLocal } from '../../../core/log/record.ts'
import { type Node, readTree, recordsByNode, type Tree } from '../../../core/log/tree.ts'
import { buildTimeline } from '../../../core/timeline/fold.ts'
import { asFields, isObject } from '../../../util/fields.ts'
import { compactByTurn, flatten, isMarked, type TurnRecords } from '../../runs/compactTurns.ts'
import { agUi } from '../dialect.ts'
import { endsRun } from '../ending.ts'
import { isAmendment } from '../snapshot/amend.ts'
import { withoutEchoes } from './echoes.ts'
import { judgePath, type Verdicts } from './judge.ts'
import { joinStreams, shortenStreams } from './streams.ts'
import { isUpdate } from './updates.ts'

/** Fewer records, with the same timeline, messages and next request on every path. */
export const compact: (records: readonly unknown[]) => unknown[] = /* @__PURE__ */ compactByTurn({
  compact: compactTurns,
  ends: endsRun,
})

function compactTurns(given: readonly TurnRecords[], earlier: readonly TurnRecords[]): TurnRecords[] {
  const turns = given.map((turn) =>
    isMarked(turn) ? turn : joinStreams(withoutEchoes(turn)).map(withOwnIdentity),
  )
  const candidates = new Set(turns.flatMap((turn) => (isMarked(turn) ? [] : candidatesOf(turn))))
  const verdicts: Verdicts = candidates.size ? judge(flatten([...earlier, ...turns]), candidates) : new Map()
  return turns.map((turn) => (isMarked(turn) ? turn : shortenStreams(joinStreams(apply(verdicts, turn)))))
}

function apply(verdicts: Verdicts, records: readonly unknown[]): readonly unknown[] {
  return verdicts.size ? records.flatMap((record) => verdicts.get(record) ?? [record]) : records
}

/** Verdicts go by identity, and a log may hold one object twice. */
function withOwnIdentity(record: unknown): unknown {
  return isObject(record) && !isLocal(record) ? { ...record } : record
}

function isWholeSnapshot(record: unknown): boolean {
  const event = asFields(record)
  return event.type === 'MESSAGES_SNAPSHOT' && !event.saved && !event.shortened && !isAmendment(event)
}

/** A turn's snapshots of the messages, and its updates if one could replace another. */
function candidatesOf(turn: TurnRecords): unknown[] {
  const updates = turn.map(asFields).filter((event) => isUpdate(event) && !event.saved)
  return [...turn.filter(isWholeSnapshot), ...(updates.length > 1 ? updates : [])]
}

function judge(log: readonly unknown[], candidates: ReadonlySet<unknown>): Verdicts {
  const tree = readTree(log, agUi)
  const nodes = nodesOf(tree, candidates)
  // A version's `cutAt` is looked up in this snapshot.
  for (const { cut } of tree.nodes.values()) if (cut) nodes.delete(log[cut.position])
  const unjudged = new Set(nodes.keys())
  const verdicts: Verdicts = new Map()
  // The newest go first, since a path through one takes in its ancestors.
  for (const [record, leaf] of [...nodes].reverse()) {
    if (!unjudged.has(record)) continue
    const path = apply(verdicts, recordsOn(pathAfter(tree, { leaf, position: log.length }), log))
    const needed = neededPartOf(path, unjudged)
    judgePath(needed, unjudged, verdicts)
    for (const judged of needed) unjudged.delete(judged)
  }
  return verdicts
}

/** The node of each candidate, unless it came after the next turn had begun. What lies ahead of those differs by path. */
function nodesOf(tree: Tree, candidates: ReadonlySet<unknown>): Map<unknown, Node> {
  const nodes = new Map<unknown, Node>()
  for (const { record, position, node } of recordsByNode(tree)) {
    if (!candidates.has(record)) continue
    const isLate = node.children.some((child) => !child.cut && child.position < position)
    if (!isLate) nodes.set(record, node)
  }
  return nodes
}

/** A snapshot speaks of the whole path. Updates need nothing of the turns before their own but the state. */
function neededPartOf(path: readonly unknown[], unjudged: ReadonlySet<unknown>): readonly unknown[] {
  const own = path.filter((record) => unjudged.has(record))
  if (own.some(isWholeSnapshot)) return path
  const first = path.indexOf(own[0])
  const turnStart = path.findLastIndex(
    (record, index) => index < first && asFields(record).type === 'turnline.prompt',
  )
  const earlier = path.slice(0, Math.max(0, turnStart))
  const sinceWholeState = earlier.slice(Math.max(0, earlier.findLastIndex(setsWholeState)))
  return [...sinceWholeState.filter(isStateUpdate), ...path.slice(earlier.length)]
}

/** A snapshot that is malformed or past the limits leaves the state as it was. */
function setsWholeState(record: unknown): boolean {
  return asFields(record).type === 'STATE_SNAPSHOT' && buildTimeline([record], agUi).state !== undefined
}

function isStateUpdate(record: unknown): boolean {
  const { type } = asFields(record)
  return type === 'STATE_SNAPSHOT' || type === 'STATE_DELTA'
}
