// What can be done with a log's versions: read the shown one, choose another, and erase one.
import { isObject } from '../../util/fields.ts'
import { recordsOn, versionsUnder } from './path.ts'
import type { RecordFormat } from './record.ts'
import {
  canEndPath,
  type Cut,
  type Node,
  nodeOf,
  pathAt,
  type Place,
  placeOf,
  readTree,
  recordsByNode,
  type Tree,
  type TurnRef,
} from './tree.ts'

/** The records of the path that a log shows, without those of other versions. */
export function shownRecords(records: readonly unknown[], format: RecordFormat): readonly unknown[] {
  return recordsOn(pathAt(readTree(records, format), records.length), records)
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
  const leaves = [...nodes].filter(canEndPath)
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

/** Takes a turn on the shown path out of the log, with all the turns that followed it. The log must be `withLineage`. */
export function erase(tree: Tree, turn: TurnRef): Erasure | undefined {
  const place = placeOf(tree, turn)
  if (!place) return undefined
  const { parent, cut } = place
  const version = nodeOf(tree, turn) ?? parent
  const erasedNodes = nodesOfVersion(tree, place, version)
  // The original of a cut is only the end of its parent, whose start stays.
  const trim = version === parent ? cut : undefined
  erasedNodes.delete(parent)

  const kept: unknown[] = []
  const erased: unknown[] = []
  for (const { record, position, node } of recordsByNode(tree)) {
    const isTrimmed = trim !== undefined && node === parent && position >= trim.position
    const replacedOriginal =
      trim !== undefined && node.parent === parent && node.cut?.messageId === trim.messageId
    if (position === trim?.position) kept.push(...trim.before)
    if (erasedNodes.has(node) || isTrimmed) erased.push(record)
    else if (replacedOriginal && record === node.prompt) kept.push({ ...node.prompt, cutAt: undefined })
    else kept.push(record)
  }

  const versions = versionsUnder(parent, cut?.messageId)
  const index = versions.indexOf(version)
  const nearest = versions[index - 1] ?? versions[index + 1]
  const leaf = nearest && leavesAmong(nodesOfVersion(tree, place, nearest))[0]
  return { kept, erased, leafId: (leaf ?? parent).id }
}
