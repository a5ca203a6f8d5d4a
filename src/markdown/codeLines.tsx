import { Fragment, type ReactNode } from 'react'
import type { LineHighlighter } from './settings.ts'

const LINES_PER_CHUNK = 24
/** A longer line is left plain, and is laid out in pieces of this size so that its end can grow cheaply. */
const LONG_LINE = 2000

/** Renders growing code. A line is highlighted for good once it is complete, and finished chunks are reused. */
export function createCodeRenderer(highlight: LineHighlighter | undefined): (code: string) => ReactNode {
  let done = ''
  let state: unknown
  let chunks: ReactNode[] = []
  let lines: ReactNode[] = []

  function renderLine(line: string): { element: ReactNode; state?: unknown } {
    const key = lines.length
    if (line.length > LONG_LINE) return { element: <LongLine key={key} line={line} /> }
    const result = highlight?.(line, state)
    // A highlighter may colour the text, but never change it.
    if (!result || result.tokens.map((token) => token.text).join('') !== line)
      return { element: `${line}\n`, state }
    const tokens = result.tokens.map(({ text, kind, color }, index) =>
      kind || color ? (
        <span key={index} data-token={kind} style={color ? { color } : undefined}>
          {text}
        </span>
      ) : (
        text
      ),
    )
    return {
      element: (
        <Fragment key={key}>
          {tokens}
          {'\n'}
        </Fragment>
      ),
      state: result.state,
    }
  }

  const chunk = (children: ReactNode[]) => (
    <span key={chunks.length} className="tl-code-chunk">
      {children}
    </span>
  )

  return (code) => {
    const grew = code.slice(0, done.length) === done
    if (!grew) {
      done = ''
      state = undefined
      chunks = []
      lines = []
    }
    const fresh = code.slice(done.length).split('\n')
    const open = fresh.pop() ?? ''
    for (const line of fresh) {
      const rendered = renderLine(line)
      state = rendered.state
      lines.push(rendered.element)
      if (lines.length < LINES_PER_CHUNK) continue
      chunks.push(chunk(lines))
      lines = []
    }
    done = code.slice(0, code.length - open.length)
    return [...chunks, chunk([...lines, renderLine(open).element])]
  }
}

function LongLine({ line }: { line: string }) {
  const pieces: ReactNode[] = []
  for (let start = 0, end; start < line.length; start = end) {
    end = start + LONG_LINE
    if ((line.codePointAt(end - 1) ?? 0) > 0xffff) end++
    pieces.push(
      <span key={start} className="tl-code-piece">
        {line.slice(start, end)}
      </span>,
    )
  }
  return (
    <>
      {pieces}
      {'\n'}
    </>
  )
}
