'use client'
import type Anser from 'anser'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode, useId, useMemo, useRef } from 'react'
import { useLoaded } from '../../markdown/useLoaded.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'
import { useWindow } from '../shared/useWindow.tsx'
import { ESCAPES } from '../tool/toolSummary.ts'

export interface TerminalProps extends ComponentProps<'div'> {
  readonly text: string
  /** Shows control characters and obeys none, for text that someone may be asked to approve. */
  readonly literal?: boolean
  /** Inside a timeline, remembers "show all" under this key. */
  readonly stateKey?: string
}

const CLAMP = /^(?:[^\n]{0,1500}\n){0,11}[^\n]*/
const CLAMP_CHARS = 1500
const CHUNK = 1000
/** Longer text is windowed. */
const LONG = 40_000
const ESCAPE = '\u001b'
const loadAnser = () => import('anser').then((module) => module.default)

/** A program's output with its ANSI colours, in a `<div>`. Long output is clamped until the reader asks for all. */
export function Terminal({ text, literal, stateKey, className, ...rest }: TerminalProps): ReactElement {
  const labels = useLabels()
  const id = useId()
  const anser = useLoaded(loadAnser)
  const [all, toggle] = useDisclosure(stateKey ?? id)
  const length = useMemo(() => text.trimEnd().length, [text])
  const clamp = boundary(text, CLAMP.exec(text.slice(0, CLAMP_CHARS))?.[0].length ?? 0)
  const starts = useMemo(
    () => (all && length > LONG ? chunkStarts(text, length) : undefined),
    [all, text, length],
  )
  const paint = (from: number, to: number) =>
    literal ? reveal(text.slice(from, to)) : colour(text, from, to, anser)
  return (
    <div {...rest} className={clsx('tl-root tl-terminal', className)}>
      {starts ? (
        <Chunks starts={starts} paint={(index) => paint(starts[index] ?? 0, starts[index + 1] ?? length)} />
      ) : (
        <pre className="tl-pre" dir="ltr">
          {paint(0, all ? length : Math.min(clamp, length))}
        </pre>
      )}
      {clamp < length && (
        <Button variant="quiet" aria-expanded={all} onClick={toggle}>
          {all ? labels.showLess : labels.showAll}
        </Button>
      )}
    </div>
  )
}

function Chunks({ starts, paint }: { starts: readonly number[]; paint: (index: number) => ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null)
  const render = (start: number, index: number) => (
    <pre key={start} className="tl-pre" dir="ltr">
      {paint(index)}
    </pre>
  )
  return (
    <div ref={scroller} className="tl-terminal-window" tabIndex={0}>
      {useWindow({ items: starts, render, scroller, maxUnwindowed: 12, estimatedHeight: 400 })}
    </div>
  )
}

/** Each chunk ends with a line where it can. */
function chunkStarts(text: string, length: number): number[] {
  const starts: number[] = []
  for (let start = 0; start < length;) {
    starts.push(start)
    start = boundary(text, start + (text.slice(start, start + CHUNK).lastIndexOf('\n') + 1 || CHUNK))
  }
  return starts
}

/** Moves a cut out of an escape sequence or a surrogate pair. */
function boundary(text: string, at: number): number {
  const from = Math.max(0, at - 24)
  const escape = text.slice(from, at).lastIndexOf(ESCAPE)
  if (escape >= 0 && at < text.length && /^\[?[\d;]*$/.test(text.slice(from + escape + 1, at)))
    return from + escape
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at
}

function reveal(text: string): string {
  return text.replace(
    /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`,
  )
}

function colour(text: string, from: number, to: number, anser: typeof Anser | undefined): ReactNode {
  // The escapes just before a chunk say which colours are still on.
  const context = Array.from(
    text.slice(Math.max(0, from - CHUNK), from).matchAll(new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g')),
  ).join('')
  // A progress bar redraws its line, and only its last state is left on a screen.
  const lines = text
    .slice(from, to)
    .split(/(?<!\r)\r*\n/)
    .map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1))
  if (!anser) return lines.join('\n').replace(ESCAPES, '')
  return anser
    .ansiToJson(context + lines.join('\n'), { use_classes: true, remove_empty: true })
    .map((part, index) => {
      const { content, fg, bg, decorations } = part
      // Reversed text is there to stand out, and its own colours would not suit both themes.
      const hue = /red|green|yellow|blue|magenta|cyan|bright-black/.exec(`${bg} ${fg}`)?.[0]
      const marks = [hue, ...decorations, bg && 'bold'].filter(Boolean).join(' ')
      return marks ? (
        <span key={index} data-ansi={marks}>
          {content}
        </span>
      ) : (
        content
      )
    })
}
