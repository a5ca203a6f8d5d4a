// What can be done with a log's versions: read the shown one, choose another, add one and erase one.
import { asText, isObject } from '../../util/fields.ts'
import { recordsOn, versionsUnder } from './path.ts'
import type { RecordFormat, RecordObject } from './record.ts'
import {
  type Cut,
  type Node,
  nodeOf,
  pathAt,
  type Place,
  placeOf,
  readTree,
  type Tree,
  type TurnRef,
} from './tree.ts'

/** The fields by which a prompt's record names its place. */
export interface Lineage {
  /** The turn that it follows. `null` for a first turn. */
  readonly parentId: string | null
  /** The id of a prompt inside the parent's records that it replaces. */
  readonly cutAt?: string
}

/** The records of the path that a log shows, without those of other versions. */
export function shownRecords(records: readonly unknown[], format: RecordFormat): readonly unknown[] {
  return recordsOn(pathAt(readTree(records, format), records.length), records)
}

export function lineageOf({ parent, cut }: Place): Lineage {
  return { parentId: parent.id, cutAt: cut?.messageId }
}

/** The node at which a path through one version of a turn ends: the one that was shown last. */
export function leafOfVersion(tree: Tree, turn: TurnRef, index: number): Node | undefined {
  const place = placeOf(tree, turn)
  if (!place) return undefined
  const version = versionsUnder(place.parent, place.cut?.messageId)[index]
  return version && leavesAmong(nodesOfVersion(tree, place, version))[0]
}

/** The nodes at which a path can end, the latest shown first. */
export function leavesAmong(nodes: Iterable<Node>): Node[] {
  const leaves = [...nodes].filter((node) => node.children.every((child) => child.cut))
  return leaves.sort((a, b) => b.shownAt - a.shownAt)
}

/** A version's node, and those of all the turns that followed it. */
function nodesOfVersion(tree: Tree, { parent, cut }: Place, version: Node): Set<Node> {
  const isOriginal = version === parent && cut !== undefined
  const nodes = new Set([version])
  // A set's loop also visits what is added during it.
  for (const node of nodes) {
    for (const child of node.children) {
      if (node !== version || !isOriginal || comesAfter(tree, child, cut)) nodes.add(child)
    }
  }
  return nodes
}

/** Whether a child's path holds the prompt at a cut in its parent. */
function comesAfter({ format }: Tree, child: Node, cut: Cut): boolean {
  if (!child.cut) return true
  if (child.cut.position !== cut.position) return child.cut.position > cut.position
  return child.cut.before.some((record) => isObject(record) && format.before?.(record, cut.messageId))
}

export interface Erasure {
  /** The log without the version. */
  readonly kept: unknown[]
  readonly erased: unknown[]
  /** Where the path should end now: in the nearest version that is left, or at the turn before. */
  readonly leafId: string | null
}

/** Takes a turn on the shown path out of the log, with all the turns that followed it. */
export function erase(tree: Tree, turn: TurnRef): Erasure | undefined {
  const place = placeOf(tree, turn)
  if (!place) return undefined
  const { parent, cut } = place
  const version = nodeOf(tree, turn) ?? parent
  const doomed = nodesOfVersion(tree, place, version)
  // An original is the end of its parent, whose start stays.
  const trim = version === parent ? cut : undefined
  doomed.delete(parent)

  const versions = versionsUnder(parent, cut?.messageId)
  const index = versions.indexOf(version)
  const nearest = versions[index - 1] ?? versions[index + 1]
  const leaf = nearest && leavesAmong(nodesOfVersion(tree, place, nearest))[0]
  const { kept, erased } = rewrite(tree, doomed, trim && { node: parent, cut: trim })
  return { kept, erased, leafId: lastingIdOf(leaf ?? parent) }
}

/** The same log, with an id and a parent on each prompt. Without them, a turn's id and place depend on its neighbours. */
export function withLineage(records: readonly unknown[], format: RecordFormat): unknown[] {
  return rewrite(readTree(records, format), new Set()).kept
}

interface Trim {
  readonly node: Node
  readonly cut: Cut
}

function rewrite(tree: Tree, doomed: ReadonlySet<Node>, trim?: Trim): Omit<Erasure, 'leafId'> {
  const { records, spans } = tree
  const kept: unknown[] = []
  const erased: unknown[] = []
  for (const [index, { from, node }] of spans.entries()) {
    const to = spans[index + 1]?.from ?? records.length
    const cut = node === trim?.node ? trim.cut : undefined
    for (let position = from; position < to; position++) {
      const record = records[position]
      if (position === cut?.position) kept.push(...cut.before)
      if (doomed.has(node) || (cut && position >= cut.position)) erased.push(record)
      else if (position === from && isObject(record)) kept.push(...rewriteHead(tree, node, record, trim))
      else kept.push(record)
    }
  }
  return { kept, erased }
}

/** The first record of a span is what ties it to its node. */
function rewriteHead(tree: Tree, node: Node, head: RecordObject, trim: Trim | undefined): unknown[] {
  if (head.type === 'turnline.show') return [{ ...head, leafId: lastingIdOf(node) }]
  if (!node.parent || !node.prompt) return [head]
  // After a `rewind` the prompt heads a second span, and has been written in the first.
  const isSecondSpan = head === node.prompt && followsRewind(tree, node)
  if (isSecondSpan) return []
  const replacedIsGone = node.parent === trim?.node && node.cut?.messageId === trim.cut.messageId
  const cutAt = replacedIsGone ? undefined : node.cut?.messageId
  return [{ ...node.prompt, turnId: lastingIdOf(node), parentId: lastingIdOf(node.parent), cutAt }]
}

function followsRewind({ records, spans }: Tree, node: Node): boolean {
  if (node.hasOwnId) return false
  const firstSpan = spans.find((span) => span.node === node)
  return firstSpan !== undefined && records[firstSpan.from] !== node.prompt
}

/** A counted id would pass to another turn once an earlier one is erased. */
function lastingIdOf(node: Node): string | null {
  return node.hasOwnId ? node.id : (asText(node.prompt?.pendingId) ?? `saved-${node.id}`)
}
