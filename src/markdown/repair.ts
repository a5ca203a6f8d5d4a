import type { Root } from 'mdast'
import { endOf, openSpine, startOf } from './splitter.ts'

const BARE_MARKERS = /^[-+*_=#`~|:>\s]+$/
const DELIMITERS = /\\.|`+|\*+|_+|~~/g
const TABLE_ROW = /^[>\s]*\|/

/** The source as it should show while more is coming: half-typed syntax at its end is closed or hidden. */
export function repair(tree: Root, source: string): string {
  const spine = openSpine(tree)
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
  const tail = words.slice(startOf(open)).replace(/!?\[([^[\]]*)\]\([^()]*$/, '$1')
  const mended = words.slice(0, startOf(open)) + close(tail)
  return mended === words ? shown : mended
}

/** Closes the emphasis and code spans that are open at the end of `text`. */
function close(text: string): string {
  // Delimiters at the very end are half typed: those that belong there are put back below.
  const stem = text.replace(/(?<=^|[^\\*_~`]|\\[*_~`])[*_~`]+$/, '').trimEnd()
  const open: string[] = []
  for (const { 0: run, index } of stem.matchAll(DELIMITERS)) {
    const [before, after] = [stem[index - 1] ?? ' ', stem[index + run.length] ?? ' ']
    const inner = open.at(-1)
    if (inner?.startsWith('`')) {
      if (run === inner) open.pop()
    } else if (run.startsWith('`')) open.push(run)
    else if (inner?.[0] === run[0] && /\S/.test(before)) {
      // `***` may close two at once, or one that opened as `***` may close in parts.
      let left = run.length
      while (left > 0 && open.at(-1)?.[0] === run[0]) left -= open.pop()?.length ?? left
      if (left < 0) open.push(run.charAt(0).repeat(-left))
    } else if (run[0] !== '\\' && !/\w/.test(before) && /[\p{L}\d`[“"]/u.test(after)) open.push(run)
  }
  // A word may really end in a star or an underscore.
  return open.length || /(?:^|\s)[*_~`]+$/.test(text) ? stem + open.reverse().join('') : text
}
