'use client'
import { type ComponentProps, type JSX, use, useState } from 'react'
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
}

function Link({ node: _, href, ...rest }: Props<'a'>) {
  // An unsafe URL arrives empty.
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

/** Loading an image is a request that a model chose, and its URL can carry what the model has read. */
function Image({ node: _, src, alt, ...rest }: Props<'img'>) {
  const { labels, imageHosts } = use(SettingsContext)
  const [clicked, setClicked] = useState<string>()
  if (typeof src !== 'string' || !src || !URL.canParse(src, `https://${OWN_SITE}`)) return alt
  // With the page's own scheme, `https:host/a.png` is a path. With another, it names a host.
  const { host } = URL.canParse(src) ? new URL(src) : new URL(src, `https://${OWN_SITE}`)
  if (clicked === src || imageHosts?.includes(host))
    return <img src={src} alt={alt} referrerPolicy="no-referrer" {...rest} />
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

function Checkbox({ node: _, ...rest }: Props<'input'>) {
  const { labels } = use(SettingsContext)
  return <input aria-label={rest.checked ? labels.taskDone : labels.taskOpen} {...rest} />
}

function Table({ node: _, ...rest }: Props<'table'>) {
  return (
    <div className="tl-table" tabIndex={0}>
      <table {...rest} />
    </div>
  )
}
