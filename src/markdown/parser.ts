import type { Nodes, Root } from 'mdast'
import { fromMarkdown, type Options } from 'mdast-util-from-markdown'
import { gfmAutolinkLiteralFromMarkdown } from 'mdast-util-gfm-autolink-literal'
import { gfmFootnoteFromMarkdown } from 'mdast-util-gfm-footnote'
import { gfmStrikethroughFromMarkdown } from 'mdast-util-gfm-strikethrough'
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table'
import { gfmTaskListItemFromMarkdown } from 'mdast-util-gfm-task-list-item'
import { gfmAutolinkLiteral } from 'micromark-extension-gfm-autolink-literal'
import { gfmFootnote } from 'micromark-extension-gfm-footnote'
import { gfmStrikethrough } from 'micromark-extension-gfm-strikethrough'
import { gfmTable } from 'micromark-extension-gfm-table'
import { gfmTaskListItem } from 'micromark-extension-gfm-task-list-item'
import type { Processor } from 'unified'
import { checkDepth, limits, LONG_WORD } from './limits.ts'

/** The parts of remark-gfm, each with what a text must hold for that part to matter. */
const GFM = [
  {
    sign: /@|www\.|(?<!\]\()https?:\/\//i,
    syntax: gfmAutolinkLiteral(),
    tree: gfmAutolinkLiteralFromMarkdown(),
  },
  { sign: /\[\^/, syntax: gfmFootnote(), tree: gfmFootnoteFromMarkdown() },
  { sign: /~/, syntax: gfmStrikethrough({ singleTilde: false }), tree: gfmStrikethroughFromMarkdown() },
  { sign: /\||:-|-:/, syntax: gfmTable(), tree: gfmTableFromMarkdown() },
  { sign: /\[[\sx]/i, syntax: gfmTaskListItem(), tree: gfmTaskListItemFromMarkdown() },
]

const ADDRESS = /@|www\.|:\/\//i

interface PluginData {
  readonly micromarkExtensions?: NonNullable<Options['extensions']>
  readonly fromMarkdownExtensions?: NonNullable<Options['mdastExtensions']>
}

/** remark-parse with remark-gfm, but only the parts that a text needs: each slows the parser even where unused. */
export function remarkParseGfm(this: Processor): void {
  const parse = (source: string, parts: typeof GFM): Root => {
    const { micromarkExtensions = [], fromMarkdownExtensions = [] } = this.data() as PluginData
    return fromMarkdown(source, {
      // The last extension is tried first.
      extensions: [...parts.map((part) => part.syntax), ...micromarkExtensions, limits],
      mdastExtensions: [
        { transforms: [(tree) => checkDepth(tree)] },
        ...parts.map((part) => part.tree),
        ...fromMarkdownExtensions,
      ],
    })
  }
  this.parser = (source) => {
    const needed = GFM.filter(({ sign }) => sign.test(source))
    const parts = needed[0] === GFM[0] && LONG_WORD.test(source) ? needed.slice(1) : needed
    const tree = parse(source, parts)
    // An address can also hide behind an escape, or in what only looked like a link.
    const missesLinks = parts[0] !== GFM[0] && hasText(tree, ADDRESS) && !hasText(tree, LONG_WORD)
    return missesLinks ? parse(source, GFM) : tree
  }
}

function hasText(node: Nodes, pattern: RegExp): boolean {
  return 'children' in node
    ? node.children.some((child) => hasText(child, pattern))
    : node.type === 'text' && pattern.test(node.value)
}
