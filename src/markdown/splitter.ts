import type { Code, Html, Nodes, Paragraph, Parents, Root } from 'mdast'
import { MARK_START } from './holes.ts'

/** A finished stretch of the source, and the short Markdown that can stand in for it without changing the rest. */
export interface Cut {
  readonly start: number
  readonly end: number
  readonly standIn: (mark: string) => string
  /** The element that the stand-in becomes. Without one, it is plain text. */
  readonly tag?: RegExp
  readonly topLevel?: boolean
  /** The stretch contains a character that later text could still pair with. */
  readonly risky?: boolean
}

/** Below the top level, a shorter cut costs more than it saves. */
const SHORTEST = 160
/** How much of a paragraph stays open, so that emphasis and links being typed are whole. */
const OPEN_TEXT = 200
const MID_WORD = /(?<![&#\w])\p{L}(?=[\p{L}\uFDD0])/gu

/**
 * Looks down the open end of the tree for something that no further text can change. This only proposes:
 * the caller checks that the stand-in really leaves the rest as it was.
 */
export function findCut(root: Root, source: string, hasDefinitions: boolean): Cut | undefined {
  const isPinned = (node: Nodes) => hasDefinitions && mayRefer(node)
  for (const node of openSpine(root)) {
    if (node.type === 'code' || node.type === 'html') return cutCode(node, source)
    if (node.type === 'paragraph') return isPinned(node) ? undefined : cutText(node, source)
    if (!isContainer(node)) break
    const cut = cutChildren(node, source, isPinned)
    if (cut) return cut
  }
  return undefined
}

/**
 * How many top-level blocks are certainly finished, and where the rest begins. After a blank line, an unindented
 * block starts afresh, so these need no stand-in and no check.
 */
export function countFinished(root: Root, source: string): { blocks: number; end: number } | undefined {
  const [before, last] = root.children.slice(-2)
  if (!before || !last || last.position?.start.column !== 1 || !followsBlank(last, before)) return undefined
  // Indented code leaves the parser in a state that changes how a list after it is read.
  const indented = (node: Nodes) => /^\s/.test(source.charAt(startOf(node)))
  if (indented(before) || indented(last) || !isSettled(root, source)) return undefined
  return { blocks: root.children.length - 1, end: startOf(last) }
}

/** The blocks that new text lands in, from the root down to the one that holds words or code. */
export function openSpine(node: Nodes): Nodes[] {
  const last = 'children' in node && !/paragraph|heading|tableCell/.test(node.type) && node.children.at(-1)
  return last ? [node, ...openSpine(last)] : [node]
}

/** Whether a node could refer to a link or footnote definition elsewhere in the document. */
function mayRefer(node: Nodes): boolean {
  if ('identifier' in node) return true
  if ('children' in node) return node.children.some(mayRefer)
  if (node.type === 'image') return node.alt?.includes('[') ?? false
  return node.type === 'text' && node.value.includes('[')
}

function isContainer(node: Nodes): node is Parents {
  return ['root', 'blockquote', 'list', 'listItem', 'table'].includes(node.type)
}

function cutChildren(parent: Parents, source: string, isPinned: (node: Nodes) => boolean): Cut | undefined {
  const { type, children } = parent
  // A table's header and an item's first line shape what follows them.
  const candidates = children.slice(
    type === 'table' || type === 'listItem' ? 1 : 0,
    isSettled(parent, source) ? -1 : -2,
  )
  let longest: Nodes[] = []
  let run: Nodes[] = []
  for (const child of candidates) {
    if (isPinned(child)) run = []
    else run.push(child)
    if (run.length > longest.length) longest = run
  }
  const [first, last] = [longest[0], longest.at(-1)]
  if (!first || !last || (first === last && sourceOf(first, source).includes(MARK_START))) return undefined
  const start = startOf(first)
  // A block's position can take in the start of the next line, which must not be cut.
  const end = /[\r\n]/.test(source.charAt(endOf(last))) ? endOf(last) : source.lastIndexOf('\n', endOf(last))
  if (end <= start) return undefined
  if (type !== 'root' && end - start < SHORTEST) return undefined
  if (type === 'table') return { start, end, tag: /^tr$/, standIn: (mark) => `|${mark}|` }
  if (type !== 'list' && type !== 'listItem') {
    return { start, end, tag: /^h\d$/, standIn: (mark) => `# ${mark}`, topLevel: type === 'root' }
  }

  // One blank line makes a whole list loose, so the stand-in must keep it.
  const loose = longest.some(
    (node, index) =>
      (type === 'list' && 'spread' in node && node.spread) || followsBlank(node, longest[index - 1]),
  )
  const blank = loose
    ? `\n${source.slice(start - (first.position?.start.column ?? 1) + 1, start).replace(/[^>]/g, ' ')}`
    : ''
  // A tight item's paragraphs would change if the list became loose later.
  if (type === 'listItem')
    return loose ? { start, end, tag: /^h\d$/, standIn: (mark) => `# ${mark}${blank}` } : undefined
  const marker = /^\s*\S+/.exec(sourceOf(first, source))?.[0]
  const task = longest.some((item) => 'checked' in item && item.checked !== null) ? '[ ] ' : ''
  return { start, end, tag: /^li$/, standIn: (mark) => `${marker} ${task}${mark}${blank}` }
}

/** Whether the last child is sure to stay a block of its own. A half-typed line may yet join the one before. */
function isSettled({ type, children }: Parents, source: string): boolean {
  const last = children.at(-1)
  // How indented code ends can depend on the block before it.
  if (!last || (last.type === 'code' && /\s/.test(source.charAt(startOf(last))))) return false
  const [firstLine = '', ...later] = source.slice(startOf(last)).split('\n', 3)
  if (later.length > (last.type === 'table' ? 1 : 0)) return true
  return (
    type === 'table' || (/\p{L}/u.test(firstLine) && (type === 'list' || followsBlank(last, children.at(-2))))
  )
}

/** Cuts a block's code from its first letter to its last, which leaves the fences and prefixes that the parser needs. */
function cutCode(code: Code | Html, source: string): Cut | undefined {
  const whole = sourceOf(code, source)
  // The last line of HTML may be what ends it.
  const text = code.type === 'html' ? whole.slice(0, whole.trimEnd().lastIndexOf('\n') + 1) : whole
  const body = code.type === 'html' || /^[`~]/.test(text) ? text.indexOf('\n') : 0
  const first = body < 0 ? -1 : text.slice(body).search(/[\p{L}\d\uFDD0]/u)
  const last = text.search(/[\p{L}\d][^\p{L}\d]*$/u)
  if (first < 0 || last - body - first < SHORTEST) return undefined
  return { start: startOf(code) + body + first, end: startOf(code) + last, standIn: (mark) => mark }
}

/** Cuts from inside one plain word to inside another, where joining the two ends makes no syntax. */
function cutText(paragraph: Paragraph, source: string): Cut | undefined {
  const limit = endOf(paragraph) - OPEN_TEXT
  if (limit - startOf(paragraph) < SHORTEST) return undefined
  const texts = paragraph.children.filter(
    (child) => child.type === 'text' && child.position && startOf(child) < limit,
  )
  const places = texts.flatMap((text) =>
    Array.from(
      source.slice(startOf(text), Math.min(endOf(text), limit)).matchAll(MID_WORD),
      (word) => startOf(text) + word.index + word[0].length,
    ),
  )
  const [start = 0, end = 0] = [places[0], places.at(-1)]
  if (end - start < SHORTEST) return undefined
  const risky = texts.some((text) => /[*_~`[<|]/.test(sourceOf(text, source)))
  return { start, end, risky, standIn: (mark) => mark }
}

function followsBlank(node: Nodes, before: Nodes | undefined): boolean {
  return (node.position?.start.line ?? 0) - (before?.position?.end.line ?? Infinity) > 1
}

export function startOf(node: Nodes): number {
  return node.position?.start.offset ?? 0
}

export function endOf(node: Nodes): number {
  return node.position?.end.offset ?? 0
}

function sourceOf(node: Nodes, source: string): string {
  return source.slice(startOf(node), endOf(node))
}
