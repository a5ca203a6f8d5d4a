import type { Element, Root as Hast, Nodes as HastNode } from 'hast'
import { urlAttributes } from 'html-url-attributes'
import type { Root as Mdast, Nodes as MdastNode } from 'mdast'
import { defaultUrlTransform } from 'react-markdown'
import remarkBreaks from 'remark-breaks'
import remarkCjkFriendly from 'remark-cjk-friendly/parseOnly'
import remarkRehype from 'remark-rehype'
import { type PluggableList, unified } from 'unified'
import { remarkParseGfm } from './parser.ts'

export interface PipelineOptions {
  readonly remarkPlugins?: PluggableList
  readonly rehypePlugins?: PluggableList
  /** Keeps the ids of one message's footnotes apart from another's. */
  readonly idPrefix: string
  readonly footnotes: string
  readonly backToReference: string
}

export interface Pipeline {
  /** The app's plugins may look at the whole document, so a part of it cannot be trusted to render alike. */
  readonly custom: boolean
  parse(source: string): Mdast
  /** Changes `tree` in place, so the caller must not use it afterwards. */
  transform(tree: Mdast, source: string): Hast
}

/** react-markdown's own steps, split so that the tree can be read between them, and built once. */
export function createPipeline(options: PipelineOptions): Pipeline {
  const { remarkPlugins = [], rehypePlugins = [], idPrefix } = options
  const processor = unified()
    .use([remarkParseGfm, remarkCjkFriendly, remarkBreaks, remarkCellBreaks])
    .use(remarkPlugins)
    .use(remarkRehype, {
      allowDangerousHtml: true,
      clobberPrefix: idPrefix,
      footnoteLabel: options.footnotes,
      footnoteLabelProperties: { className: ['tl-hidden'] },
      footnoteBackLabel: (index) => `${options.backToReference} ${index + 1}`,
    })
    .use(rehypePlugins)
  return {
    custom: remarkPlugins.length + rehypePlugins.length > 0,
    parse: (source) => processor.parse(source) as Mdast,
    transform(tree, source) {
      const root = processor.runSync(tree, source)
      defuse(root, idPrefix)
      return root
    },
  }
}

export function rawBlock(value: string): Element {
  return {
    type: 'element',
    tagName: 'div',
    properties: { className: ['tl-raw'] },
    children: [{ type: 'text', value }],
  }
}

/** Raw HTML becomes text, and URLs with unsafe schemes are emptied. */
function defuse(node: HastNode, idPrefix: string, parent?: HastNode): void {
  if (node.type === 'raw') {
    // A block of raw HTML keeps its line breaks.
    const isBlock =
      parent?.type !== 'element' ||
      parent.tagName === 'blockquote' ||
      (parent.tagName === 'li' && node.value.includes('\n'))
    Object.assign(node, isBlock ? rawBlock(node.value) : { type: 'text' })
  }
  if (node.type === 'element') {
    const { properties } = node
    for (const name in properties) {
      const value = String(properties[name] ?? '')
      const tags = Object.hasOwn(urlAttributes, name) ? urlAttributes[name] : []
      if (tags?.includes(node.tagName) ?? true) properties[name] = defaultUrlTransform(value)
      // `clobberPrefix` is not applied to the id of the footnotes' heading, so that one is prefixed here.
      if (value === 'footnote-label' && (name === 'id' || name === 'ariaDescribedBy'))
        Object.assign(properties, { [name]: idPrefix + value })
    }
  }
  if ('children' in node) for (const child of node.children) defuse(child, idPrefix, node)
}

/** `<br>` is the only way to break a line in a table cell, and models use it. */
function remarkCellBreaks() {
  const visit = (node: MdastNode, inCell: boolean): void => {
    if (inCell && node.type === 'html' && /^<br\s*\/?>$/i.test(node.value))
      Object.assign(node, { type: 'break' })
    if ('children' in node)
      for (const child of node.children) visit(child, inCell || node.type === 'tableCell')
  }
  return (tree: Mdast) => visit(tree, false)
}
