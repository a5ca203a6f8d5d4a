import type { Root as Hast, Nodes as HastNode } from 'hast'
import type { Nodes, Root } from 'mdast'
import { endOf, openSpine } from './splitter.ts'

/** Gives the tree with more text at its end, or `undefined` if that text could be syntax and needs the parser. */
export type Extend = (root: Hast, added: string) => Hast | undefined

const SYNTAX = /[^\p{L}\p{N}\p{M} ,.;:?!'"()%’“”—，。、：-]|www\./iu
const FENCE = /^\s*[`~]|\r/m

/**
 * Most tokens only lengthen the last run of words, or an open code block. This shows them without a parse.
 * The tokens stay in the source, so the next parse corrects any mistake.
 */
export function findExtension(tree: Root, source: string): Extend | undefined {
  const spine = openSpine(tree)
  const leaf = spine.at(-1)
  const line = source.slice(source.lastIndexOf('\n') + 1)

  if (leaf?.type === 'code' && spine.length === 2) {
    const isOpenFence =
      leaf.value &&
      endOf(leaf) === source.length &&
      /^[`~]/.test(source.charAt(leaf.position?.start.offset ?? 0))
    if (!isOpenFence || leaf.position?.start.column !== 1) return undefined
    // Rendered code always ends with one line break, whether or not that has been typed.
    const grow = (code: string, added: string) =>
      (line ? code.slice(0, -1) : code) + (added.endsWith('\n') ? added : `${added}\n`)
    return (root, added) =>
      FENCE.test(line + added) ? undefined : changeLastText(root, (code) => grow(code, added))
  }

  const inline: readonly Nodes[] = leaf && 'children' in leaf ? leaf.children : []
  const last = inline.at(-1)
  const words = line.trimEnd()
  const gap = line.slice(words.length)
  if (last?.type !== 'text' || endOf(last) !== source.length - gap.length || !/\p{L}/u.test(words))
    return undefined
  if (inline.some((node) => node.type === 'text' && /[*_~`[<]/.test(node.value))) return undefined
  const word = gap ? '' : words.slice(words.lastIndexOf(' ') + 1).replace(/\uFDD0\d+\uFDD1/, '')
  return (root, added) =>
    SYNTAX.test(word + added) ? undefined : changeLastText(root, (text) => text + (gap + added).trimEnd())
}

function changeLastText<Node extends HastNode>(
  node: Node,
  change: (text: string) => string,
): Node | undefined {
  if (node.type === 'text') return node.value === '\n' ? undefined : { ...node, value: change(node.value) }
  const children: readonly HastNode[] = 'children' in node ? node.children : []
  for (let index = children.length - 1; index >= 0; index--) {
    const child = children[index]
    const changed = child && changeLastText(child, change)
    if (changed) return { ...node, children: children.with(index, changed) }
  }
  return undefined
}
