'use client'
import { clsx } from 'clsx'
import type { Element, Nodes } from 'hast'
import { type ComponentProps, type ReactElement, useId, useImperativeHandle, useMemo, useRef } from 'react'
import type { Components, Options } from 'react-markdown'
import { readFence } from './CodeBlock.tsx'
import { createDocument } from './document.ts'
import { createRenderer } from './elements.ts'
import { KeepSelection } from './KeepSelection.tsx'
import { defaultComponents } from './parts.tsx'
import { createPipeline } from './pipeline.ts'
import {
  defaultMarkdownLabels,
  type Highlighter,
  type MarkdownLabels,
  OpenFenceContext,
  type Settings,
  SettingsContext,
} from './settings.ts'
import { useStable } from './useStable.ts'

export interface MarkdownOptions {
  /** As in react-markdown, by tag name. */
  readonly components?: Components
  /** Applied after GFM, line breaks and CJK emphasis. */
  readonly remarkPlugins?: NonNullable<Options['remarkPlugins']>
  readonly rehypePlugins?: NonNullable<Options['rehypePlugins']>
  /** Replaces the built-in one, which loads when first needed. `false` leaves code plain. */
  readonly highlighter?: Highlighter | false
  /** A renderer per fence language, in place of the code block. */
  readonly fences?: Settings['fences']
  /** Hosts whose images load without a click, such as `cdn.example.com`. */
  readonly imageHosts?: readonly string[]
}

export interface MarkdownProps extends MarkdownOptions, Omit<ComponentProps<'div'>, 'children'> {
  readonly text: string
  /** More text is coming, so half-typed syntax at the end is repaired. */
  readonly streaming?: boolean
  readonly labels?: Partial<MarkdownLabels>
}

const loadHighlighter: Highlighter = async (language) =>
  (await import('./highlight.ts')).highlightLanguage(language)

/** Streaming Markdown whose finished parts are not parsed again, in a `<div>`. Raw HTML stays text. */
export function Markdown(props: MarkdownProps): ReactElement {
  const {
    text,
    streaming = false,
    components,
    remarkPlugins,
    rehypePlugins,
    highlighter = loadHighlighter,
    fences,
    imageHosts,
    labels,
    className,
    ref,
    ...rest
  } = props
  const root = useRef<HTMLDivElement>(null)
  useImperativeHandle(ref, () => root.current as HTMLDivElement, [])
  const own = useStable({ components, highlighter, fences, imageHosts, labels })
  const plugins = useStable({ remarkPlugins, rehypePlugins })
  const settings = useMemo(
    () => ({
      ...own,
      labels: { ...defaultMarkdownLabels, ...own.labels },
      customCode: Boolean(own.components?.code),
    }),
    [own],
  )
  const { footnotes, backToReference } = settings.labels
  const id = useId()
  const read = useMemo(
    () => createDocument(createPipeline({ ...plugins, idPrefix: `tl${id}`, footnotes, backToReference })),
    [plugins, id, footnotes, backToReference],
  )
  const render = useMemo(() => createRenderer({ ...defaultComponents, ...own.components }), [own.components])
  const tree = useMemo(() => read(text, streaming), [read, text, streaming])
  const open = streaming && fences ? readFence(lastFence(tree)) : undefined

  return (
    <div
      dir={directionOf(text)}
      {...rest}
      ref={root}
      className={clsx('tl-root tl-markdown', className)}
      data-streaming={streaming || undefined}
    >
      <SettingsContext value={settings}>
        <OpenFenceContext value={open && fences?.[open.language] && open.code}>
          <KeepSelection within={root}>{render(tree)}</KeepSelection>
        </OpenFenceContext>
      </SettingsContext>
    </div>
  )
}

/** Counts letters, because `dir="auto"` goes by the first one, and an answer in Arabic or Hebrew often opens with a Latin name. */
function directionOf(text: string): 'rtl' | 'auto' {
  const opening = text.slice(0, 300)
  const rightToLeft = opening.match(/[\u0590-\u08ff]/g)?.length ?? 0
  return rightToLeft && rightToLeft > (opening.match(/[a-z]/gi)?.length ?? 0) ? 'rtl' : 'auto'
}

function lastFence(node: Nodes): Element | undefined {
  if (node.type === 'element' && node.tagName === 'pre') return node
  const last = 'children' in node && node.children.findLast((child) => child.type !== 'text')
  return last ? lastFence(last) : undefined
}
