'use client'
import type { Element, Nodes } from 'hast'
import {
  type ComponentProps,
  type ComponentType,
  memo,
  type ReactElement,
  use,
  useCallback,
  useMemo,
} from 'react'
import type { ExtraProps } from 'react-markdown'
import { createCodeRenderer } from './codeLines.tsx'
import { CopyButton } from './CopyButton.tsx'
import { type FenceProps, OpenFenceContext, SettingsContext } from './settings.ts'
import { useHandler } from './useHandler.ts'
import { useLoaded } from './useLoaded.ts'

/** Stands in for `<pre>`: a language label, a copy button, and the code. */
export function CodeBlock({ node, children, ...rest }: ComponentProps<'pre'> & ExtraProps): ReactElement {
  const { fences, customCode } = use(SettingsContext)
  const { code, language, plain } = readFence(node)
  const getText = useHandler(() => code)
  const Custom = fences && Object.hasOwn(fences, language) && fences[language]
  if (Custom) return <Fence as={Custom} code={code} language={language} />
  return (
    <div className="tl-code">
      <Head language={language} getText={getText} />
      <pre tabIndex={0} dir="ltr" {...rest}>
        {plain && !customCode ? <Code code={code} language={language} /> : children}
      </pre>
    </div>
  )
}

/** The code and language of a `<pre>`. `plain` is false when a plugin has put its own markup inside it. */
export function readFence(pre: Element | undefined): { code: string; language: string; plain: boolean } {
  const inner = pre?.children[0]
  const { properties, children = [] } = inner?.type === 'element' ? inner : {}
  const language = /language-([^,]+)/.exec(String(properties?.className))?.[1] ?? ''
  const text = pre ? textOf(pre) : ''
  const code = text.endsWith('\n') ? text.slice(0, -1) : text
  return { code, language, plain: children.length === 1 && children[0]?.type === 'text' }
}

function textOf(node: Nodes): string {
  if ('children' in node) return node.children.reduce((text, child) => text + textOf(child), '')
  return 'value' in node ? node.value : ''
}

const Head = memo(function Head({ language, getText }: { language: string; getText: () => string }) {
  return (
    <div className="tl-code-head">
      <span className="tl-code-language">{language}</span>
      <CopyButton getText={getText} labels={use(SettingsContext).labels} />
    </div>
  )
})

function Fence({ as: Custom, ...props }: Omit<FenceProps, 'streaming'> & { as: ComponentType<FenceProps> }) {
  return <Custom {...props} streaming={use(OpenFenceContext) === props.code} />
}

function Code({ code, language }: Omit<FenceProps, 'streaming'>) {
  const { highlighter } = use(SettingsContext)
  const highlight = useLoaded(
    useCallback(() => (highlighter && language ? highlighter(language) : undefined), [highlighter, language]),
  )
  const render = useMemo(() => createCodeRenderer(highlight), [highlight])
  return <code className={language ? `language-${language}` : undefined}>{render(code)}</code>
}
