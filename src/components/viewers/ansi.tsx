import type Anser from 'anser'
import type { ReactNode } from 'react'

const ESCAPE = '\u001b'
const ESCAPE_SEQUENCES = new RegExp(`${ESCAPE}\\[[\\d;?]*[a-z]`, 'gi')
const COLOUR_SEQUENCES = new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g')
const MAX_SEQUENCE_LENGTH = 24
/** How far before a stretch of text to look for the colours that are still on. */
const COLOUR_LOOKBACK = 1000

export function stripEscapes(text: string): string {
  return text.replace(ESCAPE_SEQUENCES, '')
}

/** The nearest place to `at` where cutting the text splits neither an escape sequence nor a surrogate pair. */
export function safeCut(text: string, at: number): number {
  const from = Math.max(0, at - MAX_SEQUENCE_LENGTH)
  const before = text.slice(from, at)
  const escape = before.lastIndexOf(ESCAPE)
  const inSequence = escape >= 0 && at < text.length && /^\[?[\d;]*$/.test(before.slice(escape + 1))
  if (inSequence) return from + escape
  const inSurrogatePair = (text.codePointAt(at - 1) ?? 0) > 0xffff
  return inSurrogatePair ? at + 1 : at
}

/** Writes out control characters and changes of direction, which could otherwise hide or reorder part of a text. */
export function spellOutControls(text: string): string {
  return text.replace(
    /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (control) => `\\u{${control.charCodeAt(0).toString(16)}}`,
  )
}

/** A stretch of a program's output as a terminal would show it. It has no colours until `anser` has loaded. */
export function renderAnsi(
  text: string,
  from: number,
  to: number,
  anser: typeof Anser | undefined,
): ReactNode {
  // A progress bar redraws its line after a carriage return, and only its last state is left on a screen.
  const visible = text
    .slice(from, to)
    .split(/(?<!\r)\r*\n/)
    .map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1))
    .join('\n')
  if (!anser) return stripEscapes(visible)

  const earlierColours = text.slice(Math.max(0, from - COLOUR_LOOKBACK), from).match(COLOUR_SEQUENCES) ?? []
  const parts = anser.ansiToJson(earlierColours.join('') + visible, { use_classes: true, remove_empty: true })
  return parts.map(({ content, fg, bg, decorations }, index) => {
    // Text on a coloured background becomes bold text in that colour, since no fixed background suits both themes.
    const hue = /red|green|yellow|blue|magenta|cyan|bright-black/.exec(`${bg} ${fg}`)?.[0]
    const styles = [hue, ...decorations, bg && 'bold'].filter(Boolean).join(' ')
    if (!styles) return content
    return (
      <span key={index} data-ansi={styles}>
        {content}
      </span>
    )
  })
}
