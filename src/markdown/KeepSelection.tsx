'use client'
import { Component, type ReactNode, type RefObject } from 'react'

interface Props {
  readonly within: RefObject<HTMLElement | null>
  readonly children: ReactNode
}

/** An end of the selection, with its distance in characters from the start of the Markdown if it lies inside it. */
interface End {
  readonly node: Node
  readonly offset: number
  readonly distance?: number
}

/**
 * React rewrites a text node to add a token, which collapses a selection inside it. This puts the selection
 * back. It is a class because no hook runs before the DOM changes.
 */
export class KeepSelection extends Component<Props> {
  override getSnapshotBeforeUpdate(): readonly [End, End] | null {
    const root = this.props.within.current
    const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0 } = getSelection() ?? {}
    if (!root || !anchorNode || !focusNode || (anchorNode === focusNode && anchorOffset === focusOffset))
      return null
    if (!root.contains(anchorNode) && !root.contains(focusNode)) return null
    return [measure(root, anchorNode, anchorOffset), measure(root, focusNode, focusOffset)]
  }

  override componentDidUpdate(_props: Props, _state: unknown, ends: readonly [End, End] | null): void {
    const root = this.props.within.current
    const selection = getSelection()
    if (!ends || !root || !selection) return
    const [anchor, focus] = ends
    const find = (end: End, node: Node | null, offset: number) =>
      node === end.node && offset === end.offset ? ([node, offset] as const) : locate(root, end)
    const from = find(anchor, selection.anchorNode, selection.anchorOffset)
    const to = find(focus, selection.focusNode, selection.focusOffset)
    if (from && to) selection.setBaseAndExtent(...from, ...to)
  }

  override render(): ReactNode {
    return this.props.children
  }
}

function measure(root: HTMLElement, node: Node, offset: number): End {
  if (!root.contains(node)) return { node, offset }
  const before = new Range()
  before.setStart(root, 0)
  before.setEnd(node, offset)
  return { node, offset, distance: before.toString().length }
}

function locate(root: HTMLElement, { distance }: End): readonly [Node, number] | undefined {
  if (distance === undefined) return undefined
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  let left = distance
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const length = node.nodeValue?.length ?? 0
    if (left <= length) return [node, left]
    left -= length
  }
  return undefined
}
