// The turns of a log as a tree. Each prompt names its parent, and prompts with the same parent are versions of one turn.
//
// Here the user asks A, then B, edits B to B2, and goes back to B:
//
//   position   0         1       2         3       4          5       6
//   record     prompt A  reply   prompt B  reply   prompt B2  reply   show B
//   span       └─ A ──────────┘  └─ B ──────────┘  └─ B2 ──────────┘  └─ B ─┘
//
//   root ── A ─┬─ B
//              └─ B2
//
// Records 4 and 6 are jumps: they move the path. After 4, B's records are a gap in the path, and after 6, B2's are.
//
// If A and B were loaded as messages, they have no prompt records and so no nodes: both lie inside the root. B2 is then
// the root's child, with a cut at B. Its path has the root's records only up to that cut. The versions of that turn are
// the rest of the root (the original) and each child with that cut. So a path can end at a node whose children all have cuts.
import { asText, isObject } from '../../util/fields.ts'
import { type Path, pathAfter, STRAIGHT_PATH } from './path.ts'
import { isLocal, type RecordFormat, type RecordObject } from './record.ts'

/** One prompt and the records that follow it. The root has the records that come before any prompt. */
export interface Node {
  /** The turn's id. `null` for the root. */
  readonly id: string | null
  /** The prompt's record gave the id. If not, the id is `turn-<n>` for the nth node, as the reducer counts its turns. */
  readonly hasOwnId: boolean
  readonly parent?: Node
  readonly children: Node[]
  readonly cut?: Cut
  /** The prompt's record. Absent on the root, and after a `rewind` until its prompt comes. */
  prompt?: RecordObject
  /** The position of the record that began it. */
  readonly position: number
  /** The position in the log at which the path last came to end at this node. */
  shownAt: number
}

/**
 * A history that was loaded as messages has prompts with no node, inside the backend's own records. A new version
 * of such a prompt follows only the part of its parent that comes before it.
 */
export interface Cut {
  /** The prompt that the version replaces. */
  readonly messageId: string
  /** The position of the record that holds that prompt. */
  readonly position: number
  /** These take that record's place on the version's path. */
  readonly before: readonly unknown[]
}

/** The records from this position up to the next span belong to this node. */
export interface Span {
  readonly from: number
  readonly node: Node
}

/** A record that moved the path to another version. Until the next jump, the path only grows at its end. */
export interface Jump {
  readonly position: number
  readonly leaf: Node
  /** Worked out when it is first asked for. Usually only the last jump's is. */
  path?: Path
}

/** Where a new turn goes. */
export interface Place {
  readonly parent: Node
  readonly cut?: Cut
}

/** Names a turn. Either field may be missing from a `rewind` record. */
export interface TurnRef {
  readonly turnId?: string
  /** That of its prompt. */
  readonly messageId?: string
}

export interface Tree {
  readonly records: readonly unknown[]
  readonly format: RecordFormat
  readonly nodes: Map<string | null, Node>
  readonly spans: Span[]
  readonly jumps: Jump[]
  /** The last node of the path that is shown. New records belong to it. */
  leaf: Node
  /** How many records have been read. */
  length: number
}

export function readTree(records: readonly unknown[], format: RecordFormat): Tree {
  const root: Node = { id: null, hasOwnId: true, children: [], position: -1, shownAt: -1 }
  const tree: Tree = {
    records,
    format,
    nodes: new Map([[root.id, root]]),
    spans: [{ from: 0, node: root }],
    jumps: [],
    leaf: root,
    length: 0,
  }
  readNewRecords(tree)
  return tree
}

/** Brings a tree up to date with its log, which has grown, and may have changed from `changedFrom` on. */
export function updateTree(tree: Tree, records: readonly unknown[], changedFrom: number): Tree {
  if (changedFrom <= (tree.spans.at(-1)?.from ?? 0)) return readTree(records, tree.format)
  const updated = { ...tree, records, length: Math.min(tree.length, changedFrom) }
  readNewRecords(updated)
  return updated
}

/** The path that was shown when the log had this many records. */
export function pathAt(tree: Tree, count: number): Path {
  const jump = tree.jumps.findLast(({ position }) => position < count)
  if (!jump) return STRAIGHT_PATH
  jump.path ??= pathAfter(tree, jump)
  return jump.path
}

function readNewRecords(tree: Tree): void {
  const { records } = tree
  for (let position = tree.length; position < records.length; position++) {
    const record = records[position]
    if (!isObject(record) || !isLocal(record)) continue
    if (record.type === 'turnline.prompt') readPrompt(tree, record, position)
    else if (record.type === 'turnline.show') readShow(tree, record, position)
    else if (record.type === 'turnline.rewind') readRewind(tree, record, position)
  }
  tree.length = records.length
}

function readPrompt(tree: Tree, prompt: RecordObject, position: number): void {
  const { leaf, nodes } = tree
  const followsRewind = leaf.parent && !leaf.prompt
  if (followsRewind) {
    leaf.prompt = prompt
    tree.spans.push({ from: position, node: leaf })
    return
  }
  const turnId = asText(prompt.turnId)
  if (turnId !== undefined && nodes.has(turnId)) return
  // A prompt that names no parent, or one that the log lacks, goes last, where it can at least be seen.
  const parent = nodeNamed(tree, prompt.parentTurnId) ?? leaf
  const cutAt = asText(prompt.cutAt)
  const cut = cutAt === undefined ? undefined : findCut(tree, parent, cutAt)
  addNode(tree, { parent, cut }, position, turnId, prompt)
}

function readShow(tree: Tree, { leafId }: RecordObject, position: number): void {
  const node = nodeNamed(tree, leafId)
  if (!node) return
  setLeaf(tree, node, position)
  tree.jumps.push({ position, leaf: node })
}

/**
 * A `rewind` begins a new version of the turn that it names, and the version's prompt follows it. The run engine writes
 * none. They are in conversations that turnline 0.1.0 saved, and a transport of one's own may write them.
 */
function readRewind(tree: Tree, record: RecordObject, position: number): void {
  const place = placeOf(tree, { turnId: asText(record.turnId), messageId: asText(record.messageId) })
  if (place) addNode(tree, place, position)
}

function addNode(tree: Tree, place: Place, position: number, id?: string, prompt?: RecordObject): void {
  const { parent, cut } = place
  const extendsPath = parent === tree.leaf && !cut && canEndPath(parent)
  const node: Node = {
    id: id ?? `turn-${tree.nodes.size}`,
    hasOwnId: id !== undefined,
    parent,
    children: [],
    cut,
    prompt,
    position,
    shownAt: position,
  }
  parent.children.push(node)
  tree.nodes.set(node.id, node)
  setLeaf(tree, node, position)
  if (!extendsPath) tree.jumps.push({ position, leaf: node })
}

/** A child with a cut is another version of a turn inside its parent, and so does not follow the parent's last turn. */
export function canEndPath(node: Node): boolean {
  return node.children.every((child) => child.cut)
}

function setLeaf(tree: Tree, node: Node, position: number): void {
  tree.leaf = node
  node.shownAt = position
  tree.spans.push({ from: position, node })
}

function nodeNamed(tree: Tree, id: unknown): Node | undefined {
  return id === null || typeof id === 'string' ? tree.nodes.get(id) : undefined
}

/** The node of a turn on the path that is shown. A turn that was loaded as messages has none. */
export function nodeOf(tree: Tree, turn: TurnRef): Node | undefined {
  for (let node = tree.leaf; node.parent; node = node.parent) {
    const messageId = node.prompt?.messageId
    // The reducer also counts turns that have no node, so for a counted id the prompt's `messageId` is the safer match.
    const byMessage = !node.hasOwnId && messageId !== undefined && turn.messageId !== undefined
    if (byMessage ? messageId === turn.messageId : node.id === turn.turnId) return node
  }
  return undefined
}

/** Where the versions of a turn on the shown path go. */
export function placeOf(tree: Tree, turn: TurnRef): Place | undefined {
  const node = nodeOf(tree, turn)
  if (node?.parent) return { parent: node.parent, cut: node.cut }
  if (turn.messageId === undefined) return undefined
  let earliest: Place | undefined
  for (let parent: Node | undefined = tree.leaf; parent; parent = parent.parent) {
    const cut = findCut(tree, parent, turn.messageId)
    if (cut) earliest = { parent, cut }
  }
  return earliest
}

/** Each record of the log, in order, with the node that it belongs to. */
export function* recordsByNode({
  records,
  spans,
}: Tree): Generator<{ record: unknown; position: number; node: Node }> {
  for (const [index, { from, node }] of spans.entries()) {
    const to = spans[index + 1]?.from ?? records.length
    for (let position = from; position < to; position++) yield { record: records[position], position, node }
  }
}

/** Looks for a prompt inside a node's own records. */
function findCut({ records, format, spans }: Tree, node: Node, messageId: string): Cut | undefined {
  for (const [index, span] of spans.entries()) {
    if (span.node !== node) continue
    const end = spans[index + 1]?.from ?? records.length
    for (let position = span.from; position < end; position++) {
      const record = records[position]
      const before = isObject(record) ? format.before?.(record, messageId) : undefined
      if (before) return { messageId, position, before }
    }
  }
  return undefined
}
