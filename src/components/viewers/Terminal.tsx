'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode, useId, useMemo, useRef } from 'react'
import { useLoaded } from '../../markdown/useLoaded.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'
import { useWindow } from '../shared/useWindow.tsx'
import { dropOverwritten, safeCut, spellOutControls, stripEscapes } from './ansi.ts'

export interface TerminalProps extends ComponentProps<'div'> {
  readonly text: string
  /** Shows control characters and obeys none, for text that someone may be asked to approve. */
  readonly literal?: boolean
  /** Inside a timeline, remembers "show all" under this key. */
  readonly stateKey?: string
}

/** Until the reader asks for all of a text, it is clamped to its first 12 lines or this many characters. */
const MAX_CLAMPED_LENGTH = 1500
const FIRST_LINES = /^(?:[^\n]*\n){0,11}[^\n]*/
/** A longer text is cut into chunks, of which only those near the view are rendered. */
const MAX_UNWINDOWED_LENGTH = 40_000
const CHUNK_LENGTH = 1000
const loadColours = () => import('./ansiColours.tsx')

/** A program's output with its ANSI colours, in a `<div>`. Long output is clamped until the reader asks for all. */
export function Terminal({ text, literal, stateKey, className, ...rest }: TerminalProps): ReactElement {
  const labels = useLabels()
  const id = useId()
  const colours = useLoaded(loadColours)
  const [showsAll, toggle] = useDisclosure(stateKey ?? id)
  const length = useMemo(() => text.trimEnd().length, [text])
  const clampedLength = safeCut(text, FIRST_LINES.exec(text.slice(0, MAX_CLAMPED_LENGTH))?.[0].length ?? 0)
  const starts = useMemo(
    () => (showsAll && length > MAX_UNWINDOWED_LENGTH ? chunkStarts(text, length) : undefined),
    [showsAll, text, length],
  )

  function paint(from: number, to: number): ReactNode {
    if (literal) return spellOutControls(text.slice(from, to))
    if (colours) return colours.renderColours(text, from, to)
    return stripEscapes(dropOverwritten(text.slice(from, to)))
  }

  return (
    <div {...rest} className={clsx('tl-root tl-terminal', className)}>
      {starts ? (
        <Chunks starts={starts} paint={(index) => paint(starts[index] ?? 0, starts[index + 1] ?? length)} />
      ) : (
        <pre className="tl-pre" dir="ltr">
          {paint(0, showsAll ? length : Math.min(clampedLength, length))}
        </pre>
      )}
      {clampedLength < length && (
        <Button variant="quiet" aria-expanded={showsAll} onClick={toggle}>
          {showsAll ? labels.showLess : labels.showAll}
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

/** Where each chunk begins. A chunk ends at a line break if it has one. */
function chunkStarts(text: string, length: number): number[] {
  const starts: number[] = []
  let start = 0
  while (start < length) {
    starts.push(start)
    const lastBreak = text.slice(start, start + CHUNK_LENGTH).lastIndexOf('\n')
    start = safeCut(text, start + (lastBreak < 0 ? CHUNK_LENGTH : lastBreak + 1))
  }
  return starts
}
