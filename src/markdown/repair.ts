import type { Nodes, Root } from 'mdast'
import remend from 'remend'
import { endOf, startOf } from './splitter.ts'

/** Only emphasis and code spans: its other repairs drop text, such as `<Order>` or the bracket of `[0, 10)`. */
const CLOSERS_ONLY = {
  comparisonOperators: false,
  htmlTags: false,
  images: false,
  katex: false,
  links: false,
  setextHeadings: false,
  singleTilde: false,
}

const BARE_MARKERS = /^[-+*_=#`~|:>\s]+$/
const TABLE_ROW = /^[>\s]*\|/

/** The source as it should show while more is coming: half-typed syntax at its end is closed or held back. */
export function repair(tree: Root, source: string): string {
  const spine: Nodes[] = []
  for (
    let node: Nodes | undefined = tree;
    node;
    node = 'children' in node ? node.children.at(-1) : undefined
  ) {
    spine.push(node)
    if (node.type === 'paragraph' || node.type === 'heading' || node.type === 'tableCell') break
  }
  const leaf = spine.at(-1) ?? tree
  // Half an emoji shows as a broken glyph.
  let shown = source.replace(/[\uD800-\uDBFF]$/, '')
  const lineStart = shown.lastIndexOf('\n') + 1
  const line = shown.slice(lineStart)

  if (leaf.type !== 'html' && 'value' in leaf && endOf(leaf) >= lineStart) {
    const fence = /^[>\s]*([`~]+)$/.exec(line)?.[1]
    return fence && leaf.value.endsWith(fence) ? shown.slice(0, lineStart) : shown
  }
  if (BARE_MARKERS.test(line)) shown = shown.slice(0, lineStart)

  // Until its delimiter row is complete, a table is a line of raw pipes.
  const table = spine.find((node) => node.type === 'table')
  if (!table || (tree.position?.end.line ?? 0) <= (table.position?.start.line ?? 0) + 1) {
    const rowStart = shown.lastIndexOf('\n', shown.length - 2) + 1
    if (TABLE_ROW.test(shown.slice(rowStart))) return shown.slice(0, rowStart)
  }
  if (!('children' in leaf) || shown.length < source.length - 1) return shown

  // The parser has paired all that it can, so only what it left as text may still be open.
  const open = leaf.children.find(
    (child) => child.type === 'text' && child.position && /[*_~`[]/.test(child.value),
  )
  const words = shown.trimEnd()
  if (
    !open ||
    endOf(leaf.children.at(-1) ?? leaf) < words.length ||
    /\n[>\s]*\n/.test(shown.slice(words.length))
  )
    return shown
  const tail = words
    .slice(startOf(open))
    .replace(/!?\[([^[\]]*)\]\([^()]*$/, '$1')
    .replace(/(?<=^|\s)[*_~`]+$/, '')
  const mended = words.slice(0, startOf(open)) + remend(tail, CLOSERS_ONLY)
  return mended === words ? shown : mended
}
