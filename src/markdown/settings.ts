'use client'
import { type ComponentType, type Context, createContext } from 'react'

export interface MarkdownLabels {
  readonly copy: string
  readonly copied: string
  readonly copyFailed: string
  /** `host` is empty for an image on the app's own site. */
  readonly loadImage: (host: string) => string
  readonly footnotes: string
  readonly backToReference: string
  readonly taskDone: string
  readonly taskOpen: string
}

export const defaultMarkdownLabels: MarkdownLabels = {
  copy: 'Copy',
  copied: 'Copied',
  copyFailed: 'The browser did not allow copying',
  loadImage: (host) => (host ? `Load image from ${host}` : 'Load image'),
  footnotes: 'Footnotes',
  backToReference: 'Back to reference',
  taskDone: 'Done',
  taskOpen: 'To do',
}

export interface CodeToken {
  readonly text: string
  /** Becomes `data-token`. The stylesheet colours `keyword`, `string`, `comment`, `class`, `property` and `entity`. */
  readonly kind?: string
  readonly color?: string
}

/** Colours one line, which has no line break. `state` is whatever it returned for the line before. */
export type LineHighlighter = (
  line: string,
  state: unknown,
) => { readonly tokens: readonly CodeToken[]; readonly state?: unknown }

/** Gives the highlighter for a language, or `undefined` to leave it plain. */
export type Highlighter = (
  language: string,
) => LineHighlighter | undefined | Promise<LineHighlighter | undefined>

export interface FenceProps {
  readonly code: string
  readonly language: string
  /** The block may still grow. */
  readonly streaming: boolean
}

export interface Settings {
  readonly labels: MarkdownLabels
  readonly highlighter: Highlighter | false
  readonly fences?: Readonly<Record<string, ComponentType<FenceProps>>>
  readonly imageHosts?: readonly string[]
  /** The app draws `<code>` itself. */
  readonly customCode?: boolean
}

export const SettingsContext: Context<Settings> = createContext<Settings>({
  labels: defaultMarkdownLabels,
  highlighter: false,
})

/** The code of the block that the stream is in, when an app's renderer draws it. */
export const OpenFenceContext: Context<string | undefined> = createContext<string | undefined>(undefined)
