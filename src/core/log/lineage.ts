// A prompt's lineage is its own turn's id and its place in the tree, written into its record.
import { asFields, asText } from '../../util/fields.ts'
import type { RecordFormat } from './record.ts'
import { type Node, type Place, readTree, recordsByNode } from './tree.ts'

export interface Lineage {
  /** The turn that it follows. `null` for a first turn. */
  readonly parentTurnId: string | null
  /** The id of a prompt inside the parent's records that it replaces. */
  readonly cutAt?: string
}

export function lineageOf({ parent, cut }: Place): Lineage {
  return { parentTurnId: lastingIdOf(parent), cutAt: cut?.messageId }
}

/**
 * The same conversation, with a lineage on each prompt and no `rewind` records. Without that, a turn's id and place
 * depend on the records before it, and would change when one of those is erased.
 */
export function withLineage(records: readonly unknown[], format: RecordFormat): unknown[] {
  const written: unknown[] = []
  for (const { record, position, node } of recordsByNode(readTree(records, format))) {
    const { parent, cut, prompt } = node
    const hasLineage = node.hasOwnId && prompt?.parentTurnId !== undefined
    if (!parent || !prompt || hasLineage) written.push(record)
    // A node begins with its prompt, or with a `rewind`, whose place the prompt then takes.
    else if (position === node.position)
      written.push({ ...prompt, turnId: lastingIdOf(node), ...lineageOf({ parent, cut }) })
    else if (asFields(record).type === 'turnline.show')
      written.push({ ...asFields(record), leafId: lastingIdOf(node) })
    else if (record !== prompt) written.push(record)
  }
  return written
}

/** For a turn that had only a counted id, one that no other turn can get. */
function lastingIdOf(node: Node): string | null {
  return node.hasOwnId ? node.id : (asText(node.prompt?.pendingId) ?? `saved-${node.id}`)
}
