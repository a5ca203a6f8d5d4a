import type { Element, Nodes, Parents, RootContent, Text } from 'hast'

/** What a mark in the source stands for. */
export interface Hole {
  readonly nodes: readonly RootContent[]
  /** The element that the stand-in rendered as, which the nodes replace. Without one, they replace the mark. */
  readonly shell?: Element
}

// A mark is a number between U+FDD0 and U+FDD1. Unicode reserves those for internal use, and Markdown reads them as letters.
export const MARK_START = '\uFDD0'
const MARK = /(\uFDD0\d+\uFDD1)/

export function createMark(id: number): string {
  return `${MARK_START}${id}\uFDD1`
}

/** Puts each hole's nodes in place of its stand-in, and adds its mark to `filled`. `nodes` is left as it is. */
export function fill(
  nodes: readonly RootContent[],
  holes: ReadonlyMap<string, Hole>,
  filled: string[] = [],
): RootContent[] {
  let result: RootContent[] = []
  for (const node of nodes) {
    const parts = node.type === 'text' || node.type === 'element' ? textToMatch(node).split(MARK) : []
    const mark = parts[1] ?? ''
    const hole = holes.get(mark)
    if (hole?.shell && same(node, hole.shell)) {
      filled.push(mark)
      result = result.concat(hole.nodes)
    } else if (node.type === 'element') {
      result.push({ ...node, children: fill(node.children, holes, filled) as Element['children'] })
    } else if (parts.length > 1) {
      const pieces = parts.map((value): readonly RootContent[] => {
        const inline = holes.get(value)
        if (!inline || inline.shell) return [{ type: 'text', value }]
        filled.push(value)
        return inline.nodes
      })
      result = result.concat(pieces.reduce(join))
    } else result.push(node)
  }
  return result
}

/** Finds what `mark` must stand for to turn `pattern` into `actual`. `undefined` if nothing can. */
export function solve(pattern: Parents, actual: Parents, mark: string, tag?: RegExp): Hole | undefined {
  const hole = guess(pattern, actual, mark, tag)
  return hole &&
    same({ ...pattern, children: fill(pattern.children, new Map([[mark, hole]])) } as Parents, actual)
    ? hole
    : undefined
}

function guess(pattern: Parents, actual: Parents, mark: string, tag?: RegExp): Hole | undefined {
  const index = pattern.children.findIndex((child) => holds(child, mark))
  const [child, twin] = [pattern.children[index], actual.children[index]]
  const nodes = actual.children.slice(index, actual.children.length - (pattern.children.length - index - 1))
  if (child?.type === 'element') {
    const isShell = tag?.test(child.tagName) && !child.children.some((inner) => holds(inner, mark, tag))
    if (isShell) return { nodes, shell: child }
    return twin?.type === 'element' ? guess(child, twin, mark, tag) : undefined
  }
  if (child?.type !== 'text' || tag) return undefined
  const [before = '', after = ''] = child.value.split(mark)
  return {
    nodes: nodes.map((node, at) => {
      if (node.type !== 'text') return node
      const end = node.value.length - (at === nodes.length - 1 ? after.length : 0)
      return { type: 'text', value: node.value.slice(at === 0 ? before.length : 0, end) }
    }),
  }
}

/** Whether the mark is in `node`, or with `tag`, in such an element at or below it. */
function holds(node: Nodes, mark: string, tag?: RegExp): boolean {
  if (node.type !== 'element') return !tag && node.type === 'text' && node.value.includes(mark)
  return node.children.some((child) => holds(child, mark, tag?.test(node.tagName) ? undefined : tag))
}

/** The text in which a node's mark would be: all of a text node, or the first text of an element. */
function textToMatch(node: Text | Element): string {
  return node.type === 'text' ? node.value : firstText(node)
}

function firstText(node: Nodes): string {
  if (node.type === 'text') return node.value.trim()
  if ('children' in node) {
    for (const child of node.children) {
      const text = firstText(child)
      if (text) return text
    }
  }
  return ''
}

/** Concatenates, making one text node of two that meet. */
function join(left: readonly RootContent[], right: readonly RootContent[]): readonly RootContent[] {
  const [a, b] = [left.at(-1), right[0]]
  if (a?.type !== 'text' || b?.type !== 'text') return left.concat(right)
  return left.slice(0, -1).concat({ type: 'text', value: a.value + b.value }, right.slice(1))
}

/** Whether two nodes render alike. */
export function same(a: Nodes, b: Nodes | undefined): boolean {
  if (a === b) return true
  if (!b || !sameSelf(a, b)) return false
  if (!('children' in a && 'children' in b)) return true
  return (
    a.children.length === b.children.length &&
    a.children.every((child, index) => same(child, b.children[index]))
  )
}

/** As `same`, leaving children aside. */
export function sameSelf(a: Nodes, b: Nodes): boolean {
  if (a.type === 'element' && b.type === 'element') {
    return (
      a.tagName === b.tagName &&
      JSON.stringify([a.properties, a.data]) === JSON.stringify([b.properties, b.data])
    )
  }
  return a.type === b.type && ('value' in a && a.value) === ('value' in b && b.value)
}
