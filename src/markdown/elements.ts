import type { Element, Nodes, Root, RootContent } from 'hast'
import { toJsxRuntime } from 'hast-util-to-jsx-runtime'
import { cloneElement, type ReactElement, type ReactNode } from 'react'
import type { Components } from 'react-markdown'
import { Fragment, jsx, jsxs } from 'react/jsx-runtime'
import { same, sameSelf } from './holes.ts'

interface Rendered {
  readonly node: Nodes
  readonly element: ReactNode
  readonly children?: Children
}

interface Children {
  readonly each: readonly Rendered[]
  readonly groups: readonly ReactNode[]
}

/** The elements that can grow long. Others are converted whole. */
const CONTAINERS = new Set(['blockquote', 'ul', 'ol', 'li', 'table', 'tbody', 'p'])
/** React skips an unchanged group in one step, however long the list is. */
const GROUP = 16

/** Turns trees into React elements, and gives back the same element for whatever has not changed. */
export function createRenderer(components: Components): (root: Root) => ReactNode {
  let last: Children | undefined

  function convert(node: Element): ReactElement {
    const options = {
      Fragment,
      jsx,
      jsxs,
      components,
      ignoreInvalidStyle: true,
      passKeys: true,
      passNode: true,
    }
    return toJsxRuntime(node, options)
  }

  function render(node: RootContent, key: number, old: Rendered | undefined): Rendered {
    if (node === old?.node) return old
    if (node.type !== 'element') return { node, element: node.type === 'text' ? node.value : null }
    if (!CONTAINERS.has(node.tagName)) {
      return { node, element: same(node, old?.node) ? old?.element : cloneElement(convert(node), { key }) }
    }
    // React allows no white space directly inside `<table>` or `<tbody>`.
    const content = node.tagName.startsWith('t')
      ? node.children.filter((child) => child.type !== 'text')
      : node.children
    const children = renderAll(content, old?.children, false)
    if (old && children.groups === old.children?.groups && sameSelf(node, old.node))
      return { node, children, element: old.element }
    const shell = convert({ ...node, children: [] }) as ReactElement<{ node?: Element }>
    return {
      node,
      children,
      element: cloneElement(shell, { key, ...(shell.props.node && { node }) }, children.groups),
    }
  }

  function renderAll(nodes: readonly RootContent[], old: Children | undefined, isRoot: boolean): Children {
    const each = nodes.map((node, index) => render(node, index, old?.each[index]))
    const groups: ReactNode[] = []
    let changed = each.length !== old?.each.length
    for (let start = 0, size; start < each.length; start += size) {
      // The first children of an element stay ungrouped, since an app's component may look through them.
      size = isRoot || start >= GROUP ? GROUP : 1
      let unchanged = true
      for (let index = start; unchanged && index < start + size; index++)
        unchanged = each[index]?.element === old?.each[index]?.element
      changed ||= !unchanged
      if (unchanged) groups.push(old?.groups[groups.length])
      else if (size === 1) groups.push(each[start]?.element)
      else {
        const children = each.slice(start, start + size).map(({ element }) => element)
        groups.push(
          isRoot
            ? jsx('div', { className: 'tl-markdown-group', children }, start)
            : jsx(Fragment, { children }, start),
        )
      }
    }
    return { each, groups: changed || !old ? groups : old.groups }
  }

  return (root) => {
    last = renderAll(root.children, last, true)
    return last.groups
  }
}
