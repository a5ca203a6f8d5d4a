'use client'
import { type ComponentProps, type JSX, use, useLayoutEffect, useRef, useState } from 'react'
import type { Components, ExtraProps } from 'react-markdown'
import { CodeBlock } from './CodeBlock.tsx'
import { SettingsContext } from './settings.ts'

type Props<Tag extends keyof JSX.IntrinsicElements> = ComponentProps<Tag> & ExtraProps

export const defaultComponents: Components = {
  a: Link,
  img: Image,
  input: Checkbox,
  pre: CodeBlock,
  table: Table,
  td: Cell,
  th: Cell,
}

function Link({ node: _, href, ...rest }: Props<'a'>) {
  // The pipeline has already emptied any unsafe URL.
  if (!href) return <span>{rest.children}</span>
  return (
    <a
      href={href}
      {...(!href.startsWith('#') && { target: '_blank', rel: 'noopener noreferrer' })}
      {...rest}
    />
  )
}

const OWN_SITE = 'own.invalid'

/** An image loads only after a click, because the model chose its URL, which can leak what the model has read. */
function Image({ node: _, src, alt, ...rest }: Props<'img'>) {
  const { labels, imageHosts } = use(SettingsContext)
  const [clicked, setClicked] = useState<string>()
  if (typeof src !== 'string' || !src || !URL.canParse(src, `https://${OWN_SITE}`)) return alt
  // With the page's own scheme, `https:host/a.png` is a path. With another, it names a host.
  const { host } = URL.canParse(src) ? new URL(src) : new URL(src, `https://${OWN_SITE}`)
  if (clicked === src || imageHosts?.includes(host))
    return (
      <img
        src={src}
        alt={alt}
        referrerPolicy="no-referrer"
        {...(clicked === src && { tabIndex: -1, ref: takeFocus })}
        {...rest}
      />
    )
  return (
    <button
      type="button"
      className="tl-image-placeholder"
      title={src}
      onClick={(event) => {
        event.preventDefault()
        setClicked(src)
      }}
    >
      {alt && <span>{alt} </span>}
      <span className="tl-image-action">
        {labels.loadImage(host === OWN_SITE && !src.includes(OWN_SITE) ? '' : host)}
      </span>
    </button>
  )
}

/** Gives the image the focus, since it replaces the button that had it. */
function takeFocus(image: HTMLImageElement | null): void {
  image?.focus({ preventScroll: true })
}

function Checkbox({ node: _, ...rest }: Props<'input'>) {
  const { labels } = use(SettingsContext)
  return <input aria-label={rest.checked ? labels.taskDone : labels.taskOpen} {...rest} />
}

/** A strict content security policy refuses a `style` attribute in served HTML, so alignment does without one. */
function Cell({ node, style: { textAlign, ...style } = {}, ...rest }: Props<'td'>) {
  const Tag = node?.tagName === 'th' ? 'th' : 'td'
  return <Tag data-align={textAlign} style={style} {...rest} />
}

/** A streaming table's columns are fixed from this many rows on, and measured again each time that doubles. */
const LONG_TABLE = 32

function Table({ node, ...rest }: Props<'table'>) {
  const ref = useRef<HTMLTableElement>(null)
  const body = node?.children.findLast((child) => child.type === 'element')
  const rows = (body?.children.length ?? 0) / 2
  const stage = rows < LONG_TABLE ? 0 : Math.floor(Math.log2(rows))
  useLayoutEffect(() => {
    const table = ref.current
    if (!stage || !table?.closest('[data-streaming]')) return undefined
    const widths = Array.from(
      table.rows[0]?.cells ?? [],
      (cell) => `minmax(min-content, ${cell.offsetWidth}fr)`,
    )
    table.style.setProperty('--_columns', widths.join(' '))
    table.style.setProperty('--_width', `${table.offsetWidth}px`)
    table.toggleAttribute('data-columns', true)
    return () => table.removeAttribute('data-columns')
  }, [stage])
  return (
    <div className="tl-table" tabIndex={0}>
      <table ref={ref} {...rest} />
    </div>
  )
}
