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

interface PluginData {
  readonly micromarkExtensions?: NonNullable<Options['extensions']>
  readonly fromMarkdownExtensions?: NonNullable<Options['mdastExtensions']>
}

/** remark-parse with remark-gfm, but only the parts that a text needs: each slows the parser even where unused. */
export function remarkParseGfm(this: Processor): void {
  const parse = (source: string, parts: typeof GFM): Root => {
    const { micromarkExtensions = [], fromMarkdownExtensions = [] } = this.data() as PluginData
    return fromMarkdown(source, {
      extensions: [...parts.map((part) => part.syntax), ...micromarkExtensions],
      mdastExtensions: [...parts.map((part) => part.tree), ...fromMarkdownExtensions],
    })
  }
  this.parser = (source) => {
    const parts = GFM.filter(({ sign }) => sign.test(source))
    const tree = parse(source, parts)
    // An address can also hide behind an escape, or in what only looked like a link.
    return parts[0] !== GFM[0] && hasAddress(tree) ? parse(source, GFM) : tree
  }
}

function hasAddress(node: Nodes): boolean {
  return 'children' in node
    ? node.children.some(hasAddress)
    : node.type === 'text' && /@|www\.|:\/\//i.test(node.value)
}
