'use client'
import { useState } from 'react'
import { openLink, webLink } from '../shared/links.ts'

type LinkState =
  | { readonly status: 'idle' | 'asking' | 'failed' }
  | { readonly status: 'ready'; readonly href: string; readonly keptUntil: number }

export interface FileLink {
  readonly status: LinkState['status']
  readonly open: () => Promise<void>
}

/** A browser may block a tab that opens long after its click. For this long, a second click needs no request. */
const KEEP_MS = 60_000

/** Opens a file whose link has to be asked for. */
export function useFileLink(name: string, link: (() => Promise<string>) | undefined): FileLink {
  const [state, setState] = useState<LinkState>({ status: 'idle' })

  async function open(): Promise<void> {
    if (!link || state.status === 'asking') return
    // By the clock, since a timer stands still while the device sleeps and the link expires.
    if (state.status === 'ready' && Date.now() < state.keptUntil) return openLink(name, state.href)
    setState({ status: 'asking' })
    const href = await link().then(webLink, () => undefined)
    setState(href ? { status: 'ready', href, keptUntil: Date.now() + KEEP_MS } : { status: 'failed' })
    if (href) openLink(name, href)
  }

  return { status: state.status, open }
}
