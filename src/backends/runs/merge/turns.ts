// A log taken apart into its turns, which is the unit in which two copies of it are compared and merged.
import type { RecordFormat, RecordObject } from '../../../core/log/record.ts'
import { readTree, recordsByNode, type Tree } from '../../../core/log/tree.ts'
import { localKindOf } from '../../../core/timeline/local.ts'
import { asFields } from '../../../util/fields.ts'

/** `null` stands for the records that come before any prompt, such as a history that was loaded as messages. */
export type TurnId = string | null

export interface Turns {
  readonly tree: Tree
  /** Each turn's own records, its prompt first. Parents come before their children. */
  readonly records: ReadonlyMap<TurnId, readonly unknown[]>
}

const MARKS = new Set<unknown>(['show', 'erased', 'withdrawn', 'unfiled', 'spent'])

/** A mark speaks of the whole session. It lies among one turn's records only because that turn was shown at the time. */
export function isMark(record: unknown): record is RecordObject {
  return MARKS.has(localKindOf(asFields(record)))
}

export function readTurns(log: readonly unknown[], format: RecordFormat): Turns {
  const tree = readTree(log, format)
  const records = new Map<TurnId, unknown[]>([...tree.nodes.keys()].map((id) => [id, []]))
  for (const { record, node } of recordsByNode(tree)) if (!isMark(record)) records.get(node.id)?.push(record)
  return { tree, records }
}

/** The log with other records for some of its turns. Each of these turns keeps its place, and every mark stays. */
export function withTurnsReplaced(
  tree: Tree,
  replacements: ReadonlyMap<TurnId, readonly unknown[]>,
): unknown[] {
  const stretches: (readonly unknown[])[] = []
  const placed = new Set<TurnId>()
  for (const [index, { from, node }] of tree.spans.entries()) {
    const stretch = tree.records.slice(from, tree.spans[index + 1]?.from)
    const replacement = replacements.get(node.id)
    if (replacement && !placed.has(node.id)) stretches.push(replacement)
    placed.add(node.id)
    stretches.push(replacement ? stretch.filter(isMark) : stretch)
  }
  return stretches.flat()
}

/** The log with another id for one of its turns. */
export function withTurnRenamed(log: readonly unknown[], from: string, to: string): unknown[] {
  return log.map((record) => {
    const fields = asFields(record)
    const kind = localKindOf(fields)
    if (kind === 'prompt' && fields.turnId === from) return { ...fields, turnId: to }
    if (kind === 'prompt' && fields.parentTurnId === from) return { ...fields, parentTurnId: to }
    if (kind === 'show' && fields.leafId === from) return { ...fields, leafId: to }
    return record
  })
}

export function recordsOfKind(log: readonly unknown[], kind: ReturnType<typeof localKindOf>): RecordObject[] {
  return log.filter((record): record is RecordObject => localKindOf(asFields(record)) === kind)
}

/** Whether any version in a log has a prompt with this id. */
export function hasPrompt(records: readonly unknown[], format: RecordFormat, messageId: unknown): boolean {
  if (typeof messageId !== 'string') return false
  const holds = (record: RecordObject) =>
    localKindOf(record) === 'prompt'
      ? record.messageId === messageId || record.pendingId === messageId
      : format.before?.(record, messageId) !== undefined
  return records.findLastIndex((record) => holds(asFields(record))) >= 0
}
