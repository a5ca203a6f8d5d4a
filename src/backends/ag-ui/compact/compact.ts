// Leaves out of a log what it repeats or replaces. A record has the same records ahead of it on every path that holds
// it, so it is judged once, by folding one such path and seeing what the record does there.
import { pathAfter, recordsOn } from '../../../core/log/path.ts'
import { canEndPath, type Node, readTree, recordsByNode, type Tree } from '../../../core/log/tree.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asFields } from '../../../util/fields.ts'
import { joinDeltas } from '../../runs/joinDeltas.ts'
import { agUi } from '../dialect.ts'
import { splitIntoRuns, withoutEchoes } from './echoes.ts'
import { judgePath, type Verdicts } from './judge.ts'
import { isUpdate } from './updates.ts'

/** Fewer records, with the same timeline, messages and next request on every path. */
export function compact(records: readonly unknown[]): unknown[] {
  // Verdicts go by identity, and a log may hold one object twice.
  const log = join(withoutEchoes(records)).map((record) =>
    isCandidate(record) ? { ...asFields(record) } : record,
  )
  const tree = readTree(log, agUi)
  if (hasLateRecords(tree)) return log
  const verdicts: Verdicts = new Map()
  const apply = (list: readonly unknown[]) => list.flatMap((record) => verdicts.get(record) ?? [record])
  // A version's `cutAt` is looked up in this snapshot.
  for (const { cut } of tree.nodes.values()) if (cut) verdicts.set(log[cut.position], [log[cut.position]])

  const unjudged = nodesWorthJudging(tree)
  // The newest go first, since a path through one takes in its ancestors.
  for (const leaf of [...unjudged].reverse()) {
    if (!unjudged.has(leaf)) continue
    const path = recordsOn(pathAfter(tree, { leaf, position: log.length }), log)
    judgePath(apply(path), verdicts)
    for (let node: Node | undefined = leaf; node; node = node.cut ? undefined : node.parent)
      unjudged.delete(node)
  }
  return join(apply(log))
}

/** Arguments that were cut off show as they were last parsed, which depends on their pieces. So those stay apart. */
function join(records: readonly unknown[]): unknown[] {
  return joinDeltas(records, new Set(splitIntoRuns(records).flatMap(cutOffArgumentsOf)))
}

function cutOffArgumentsOf(run: readonly unknown[]): unknown[] {
  const cutOff: unknown[] = []
  const ended = new Set<unknown>()
  let hasEnding = false
  for (const record of run.toReversed()) {
    const { type, toolCallId } = asFields(record)
    if (type === 'RUN_FINISHED' || type === 'RUN_ERROR') hasEnding = true
    if (type === 'TOOL_CALL_END') ended.add(toolCallId)
    if (type === 'TOOL_CALL_ARGS' && !ended.has(toolCallId)) cutOff.push(record)
    if (type === 'TOOL_CALL_CHUNK' && !hasEnding) cutOff.push(record)
  }
  return cutOff
}

function isCandidate(record: unknown): boolean {
  const fields = asFields(record)
  return !fields.saved && (fields.type === 'MESSAGES_SNAPSHOT' || isUpdate(fields))
}

/** The turns with a snapshot of the messages, or with an update that another could replace. */
function nodesWorthJudging(tree: Tree): Set<Node> {
  const updated = new Set<Node>()
  const nodes = new Set<Node>()
  for (const { record, node } of recordsByNode(tree)) {
    if (!isCandidate(record)) continue
    if (updated.has(node) || !isUpdate(asFields(record))) nodes.add(node)
    updated.add(node)
  }
  return nodes
}

/** Whether a turn got events after the next had begun. What lies ahead of those differs from path to path. */
function hasLateRecords(tree: Tree): boolean {
  for (const { record, position, node } of recordsByNode(tree)) {
    if (canEndPath(node) || localKindOf(asFields(record)) === 'show') continue
    const next = node.children.find((child) => !child.cut)
    if (next && next.position < position && !asFields(record).saved) return true
  }
  return false
}
