// A path is one choice of versions, from the first turn to a last. Whatever reads a conversation reads one path.
import { asText } from '../../util/fields.ts'
import type { Cut, Jump, Node, Span, Tree, TurnRef } from './tree.ts'

export interface Path {
  /** The stretches of the log that belong to other versions, in order. All other records are on the path. */
  readonly gaps: readonly Gap[]
  /** The turns on the path that have other versions. */
  readonly forks: readonly Fork[]
}

export interface Gap {
  readonly from: number
  /** The first position after the gap. */
  readonly to: number
  /** Present when the gap begins inside its first record. */
  readonly cut?: Cut
}

export interface Fork extends TurnRef {
  readonly index: number
  readonly count: number
}

/** The path of a log that has no versions. */
export const STRAIGHT_PATH: Path = { gaps: [], forks: [] }

/** The path as it was right after a jump, whatever the tree has gained since. */
export function pathAfter(tree: Tree, { leaf, position }: Jump): Path {
  /** Each node on the path, with the child by which the path leaves it. */
  const exits = new Map<Node, Node | undefined>([[leaf, undefined]])
  for (let node = leaf; node.parent; node = node.parent) exits.set(node.parent, node)
  const spans = tree.spans.filter(({ from }) => from <= position)
  return {
    gaps: gapsOf(spans, exits),
    forks: [...exits].flatMap(([node, exit]) => forksUnder(node, exit, position)),
  }
}

function gapsOf(spans: readonly Span[], exits: ReadonlyMap<Node, Node | undefined>): Gap[] {
  const gaps: Gap[] = []
  for (const [index, { from, node }] of spans.entries()) {
    const to = spans[index + 1]?.from ?? Infinity
    const cut = exits.get(node)?.cut
    if (!exits.has(node) || (cut && cut.position < from)) addGap(gaps, { from, to })
    else if (cut && cut.position < to) addGap(gaps, { from: cut.position, to, cut })
  }
  return gaps
}

function addGap(gaps: Gap[], gap: Gap): void {
  const last = gaps.at(-1)
  if (last?.to === gap.from && !gap.cut) gaps[gaps.length - 1] = { ...last, to: gap.to }
  else if (gap.from < gap.to) gaps.push(gap)
}

function forksUnder(parent: Node, exit: Node | undefined, asOf: number): Fork[] {
  const cuts = new Set(parent.children.map((child) => child.cut?.messageId))
  return [...cuts].flatMap((cutAt) => {
    const versions = versionsUnder(parent, cutAt).filter(({ position }) => position <= asOf)
    const count = versions.length
    if (count < 2) return []
    if (exit && versions.includes(exit)) return { ...refTo(exit), index: versions.indexOf(exit), count }
    return cutAt === undefined ? [] : { messageId: cutAt, index: 0, count }
  })
}

/** The versions of one turn, oldest first. With a cut, the first is the original, which is part of the parent. */
export function versionsUnder(parent: Node, cutAt: string | undefined): Node[] {
  const children = parent.children.filter((child) => child.cut?.messageId === cutAt)
  return cutAt === undefined ? children : [parent, ...children]
}

function refTo(node: Node): TurnRef {
  const messageId = node.hasOwnId ? undefined : asText(node.prompt?.messageId)
  return messageId === undefined ? { turnId: node.id ?? undefined } : { messageId }
}

/** A path as a plain list of records. */
export function recordsOn({ gaps }: Path, records: readonly unknown[]): readonly unknown[] {
  if (!gaps.length) return records
  const stretches: (readonly unknown[])[] = []
  let from = 0
  for (const gap of gaps) {
    stretches.push(records.slice(from, gap.from), gap.cut?.before ?? [])
    from = gap.to
  }
  stretches.push(records.slice(from))
  return stretches.flat()
}

/** How many records from the start of the log two paths treat alike. */
export function sharedLength(a: Path, b: Path): number {
  if (a === b) return Infinity
  for (let index = 0; index < a.gaps.length || index < b.gaps.length; index++) {
    const one = a.gaps[index]
    const other = b.gaps[index]
    if (!one || !other || one.from !== other.from || one.cut?.messageId !== other.cut?.messageId)
      return Math.min(one?.from ?? Infinity, other?.from ?? Infinity)
    if (one.to !== other.to) return Math.min(one.to, other.to)
  }
  return Infinity
}
